const listeners = new WeakMap<AbortSignal, Set<() => void>>();

function tellAll(this: AbortSignal): void {
  // The latest first, so that no call which waits is started in the place of one that has just gone.
  for (const listener of [...(listeners.get(this) ?? [])].reverse()) listener();
}

/** Returns the function that stops listening. Node warns past ten listeners, so the calls of one signal share one. */
export function onAbort(signal: AbortSignal, listener: () => void): () => void {
  const shared = listeners.get(signal) ?? new Set();
  listeners.set(signal, shared.add(listener));
  signal.addEventListener('abort', tellAll);
  return () => {
    shared.delete(listener);
    if (shared.size === 0) signal.removeEventListener('abort', tellAll);
  };
}
