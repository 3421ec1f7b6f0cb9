/** Descriptions say "absent" with null, and WebGPU with undefined. */
export function withoutNulls<Result>(fields: object): Result {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null)) as Result;
}
