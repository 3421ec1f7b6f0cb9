// What happens on Ctrl-C. A signal with a listener is handled on the event loop, so it cannot end the process in the
// middle of synchronous work. Until there is something to protect there is no listener, and a signal kills at once.
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

const cleanUps = new Set<() => unknown>();
/** A signal has come, and the process ends once it has cleaned up. */
export let isEnding = false;

/** Cleans up, and lets the signal end the process, so that a shell sees why it ended. */
export async function endBy(signal: NodeJS.Signals): Promise<void> {
  // A second signal does not wait.
  for (const each of SIGNALS) process.off(each, endBy);
  isEnding = true;
  await Promise.allSettled([...cleanUps].map(async (cleanUp) => cleanUp()));
  // For a signal that Node ignores.
  process.exitCode = 1;
  process.kill(process.pid, signal);
}

/** From now on, a signal ends the process only between two turns of the event loop. */
export function deferSignals(): void {
  for (const signal of isEnding ? [] : SIGNALS) {
    if (!process.listeners(signal).includes(endBy)) process.on(signal, endBy);
  }
}

/** Has a signal wait for `cleanUp`. Returns a function that takes this back. */
export function beforeSignalEnds(cleanUp: () => unknown): () => void {
  deferSignals();
  cleanUps.add(cleanUp);
  return () => cleanUps.delete(cleanUp);
}
