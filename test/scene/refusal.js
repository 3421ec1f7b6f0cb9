/** For `toThrow`: an error with that code, in whose message the pattern is found. */
export const refusal = (code, pattern) => new RegExp(`^${code}: .*${pattern.source}`);
