const known = new WeakMap<object, boolean>();

/**
 * Whether a callback does nothing, as three.js's own do. Its source tells, since a comparison with the prototype's
 * would miss an application that has replaced that.
 */
export function isEmpty(callback: unknown): boolean {
  if (typeof callback !== 'function') return true;
  let answer = known.get(callback);
  if (answer === undefined) {
    answer = /^[^{=]*(=>\s*)?\{\s*\}$/.test(String(callback).replace(/\/\*.*?\*\//gs, ''));
    known.set(callback, answer);
  }
  return answer;
}
