// `requestAnimationFrame`. A window's presents set its pace, and without those a timer does.
const FRAME_MS = 1000 / 60;

const callbacks = new Map<number, FrameRequestCallback>();
let lastId = 0;
let lastFrame = Number.NEGATIVE_INFINITY;
let cancelFrame: (() => void) | undefined;
/** The last two presents. The older must be done before the next frame, so that the CPU is one frame ahead. */
let presents: Promise<unknown>[] = [];
let hasPresented = false;

export function notePresent(done: Promise<unknown>): void {
  presents = [presents.at(-1) ?? Promise.resolve(), done];
  hasPresented = true;
}

function runFrame(): void {
  const time = performance.now();
  lastFrame = time;
  cancelFrame = undefined;
  hasPresented = false;
  for (const [id, callback] of [...callbacks]) {
    // Each is a task of its own in effect, so one that throws leaves the others to run.
    queueMicrotask(() => callbacks.delete(id) && callback(time));
  }
}

function scheduleFrame(): () => void {
  let timer: NodeJS.Timeout | undefined;
  let isCancelled = false;
  const run = (): unknown => isCancelled || runFrame();
  // After the presents of this frame, which are at its end.
  setImmediate(() =>
    setImmediate(() => {
      if (hasPresented) void presents[0].then(run);
      else if (!isCancelled) timer = setTimeout(run, Math.max(lastFrame + FRAME_MS - performance.now(), 0));
    }),
  );
  return () => {
    isCancelled = true;
    clearTimeout(timer);
  };
}

export function requestAnimationFrame(callback: FrameRequestCallback): number {
  if (typeof callback !== 'function') throw new TypeError('requestAnimationFrame() takes a function.');
  callbacks.set(++lastId, callback);
  cancelFrame ??= scheduleFrame();
  return lastId;
}

export function cancelAnimationFrame(id: number): void {
  if (!callbacks.delete(id) || callbacks.size > 0) return;
  cancelFrame?.();
  cancelFrame = undefined;
}
