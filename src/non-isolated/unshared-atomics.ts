// Sleeping and waking for a thread that shares its memory with no other, where Atomics refuses to wait. There is one
// sleeper, the thread's own loop, and any ring wakes it. A page never gains isolation, so this is never undone.
import { atomics } from '../platform/atomics.js';

const sleeper: { wake?(): void; wasRung: boolean } = { wasRung: false };

function notify(): number {
  sleeper.wasRung = true;
  sleeper.wake?.();
  return 0;
}

async function waitAsync(
  _words: Int32Array,
  _at: number,
  _expected: number,
  timeoutMs = Infinity,
): Promise<void> {
  if (!sleeper.wasRung) {
    let timer: ReturnType<typeof setTimeout> | undefined;
    await new Promise<void>((resolve) => {
      sleeper.wake = resolve;
      if (timeoutMs !== Infinity) timer = setTimeout(resolve, timeoutMs);
    });
    clearTimeout(timer);
  }
  sleeper.wasRung = false;
}

export function useUnsharedAtomics(): void {
  Object.assign(atomics, { notify, waitAsync });
}
