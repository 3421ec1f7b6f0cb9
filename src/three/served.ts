// With `threads: 'none'` the page loads the worker file itself, and `serveRenderer` hands over through a global.
//
// A module's variable would not do. A bundler gives the worker file its own copies of this package and of three.js, and
// the mirror must be built from the same copy of three.js as the renderer.

type Serve = (port: MessagePort) => void;

const SERVED = Symbol.for('renderpipe/three served');
const scope = globalThis as { [SERVED]?: Map<string, Serve> & { latest?: Serve } };

export function offerOnPage(serve: Serve): void {
  scope[SERVED] = Object.assign(scope[SERVED] ?? new Map(), { latest: serve });
}

/** A module runs only once, so what each file offered is remembered. */
export async function loadOnPage(url: string): Promise<Serve> {
  await import(/* @vite-ignore */ /* webpackIgnore: true */ url);
  const served = scope[SERVED] as NonNullable<(typeof scope)[typeof SERVED]>;
  if (!served.has(url)) served.set(url, served.latest as Serve);
  return served.get(url) as Serve;
}
