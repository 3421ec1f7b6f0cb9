// Sleeping and waking for a thread that shares its memory with no other, where Atomics refuses to wait. There is one
// sleeper, the thread's own loop, and any ring wakes it.
import { onDetach } from '../base/context.js';
import { atomics } from '../platform/atomics.js';

const shared = { ...atomics };
let wake: (() => void) | undefined;
let wasRung = false;

onDetach(() => {
  if (atomics.notify !== notify) return;
  wake?.();
  Object.assign(atomics, shared);
});

function notify(): number {
  wasRung = true;
  wake?.();
  return 0;
}

async function waitAsync(
  _words: Int32Array,
  _at: number,
  _expected: number,
  timeoutMs = Infinity,
): Promise<void> {
  if (!wasRung) {
    let timer: ReturnType<typeof setTimeout> | undefined;
    await new Promise<void>((resolve) => {
      wake = resolve;
      if (timeoutMs !== Infinity) timer = setTimeout(resolve, timeoutMs);
    });
    clearTimeout(timer);
  }
  wasRung = false;
}

export function useLoneAtomics(): void {
  Object.assign(atomics, { notify, waitAsync });
}
