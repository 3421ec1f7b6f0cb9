// The releases of three.js that the bridge is tested with. It imports nothing, so that the Vite plugin can use it.
const OLDEST = 170;
const NEWEST = 188;

export const isTooOld = (revision: number): boolean => revision < OLDEST;

/** What to tell the user about their release, or undefined if it is in the range. */
export function versionNotice(revision: number): string | undefined {
  const range = `the render thread is made for three.js 0.${OLDEST} to 0.${NEWEST}, and this is 0.${revision}.`;
  if (isTooOld(revision)) return `${range} Upgrade three.`;
  if (revision > NEWEST) return `${range} What is new in it may not be mirrored.`;
  return undefined;
}
