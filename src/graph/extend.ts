/** `{ ...base, ...more }` for code that runs every frame: for a leading spread, V8 makes hidden classes that pile up. */
export function extend<Base extends object, More extends object>(
  base: Base,
  more: More,
): Omit<Base, keyof More> & More {
  return Object.assign({}, base, more);
}
