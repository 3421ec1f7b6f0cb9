// Holds back the page's animation frames, as a browser does by itself when the GPU is behind a plain renderer. It is
// the one way to slow an application's own loop whose frames cannot be dropped, such as a simulation on the GPU.
// requestAnimationFrame is replaced only while a hold lasts.

const holders = new Set<object>();
/** The browser's current request for each held one, by the id that the application was given. */
const requests = new Map<number, number>();
let native: Pick<typeof globalThis, 'requestAnimationFrame' | 'cancelAnimationFrame'> | undefined;

function request(callback: FrameRequestCallback): number {
  const { requestAnimationFrame } = native as NonNullable<typeof native>;
  const attempt = (time: number): void => {
    if (holders.size > 0) {
      requests.set(id, requestAnimationFrame(attempt));
      return;
    }
    requests.delete(id);
    restoreIfIdle();
    callback(time);
  };
  const id = requestAnimationFrame(attempt);
  requests.set(id, id);
  return id;
}

function cancel(id: number): void {
  const { cancelAnimationFrame } = native as NonNullable<typeof native>;
  cancelAnimationFrame(requests.get(id) ?? id);
  requests.delete(id);
}

function restoreIfIdle(): void {
  const isOurs = globalThis.requestAnimationFrame === request;
  if (isOurs && holders.size === 0 && requests.size === 0) Object.assign(globalThis, native);
  isReplaced &&= globalThis.requestAnimationFrame !== native?.requestAnimationFrame;
}

/** Stays true if something else has wrapped our functions, since they cannot then be taken out. */
let isReplaced = false;

export function holdAnimationFrames(holder: object, isHeld: boolean): void {
  if (!isHeld) {
    if (holders.delete(holder)) restoreIfIdle();
    return;
  }
  holders.add(holder);
  if (isReplaced) return;
  isReplaced = true;
  native = { requestAnimationFrame, cancelAnimationFrame };
  Object.assign(globalThis, { requestAnimationFrame: request, cancelAnimationFrame: cancel });
}
