import { onDetach } from '../base/context.js';

const idle = {
  /** Publishes the commands that the game thread is holding back. */
  publish(): void {},
  /** Does this thread's other duties as far as it can without waiting, and says whether there were any. */
  pump: (): boolean => false,
  /** Milliseconds until `pump` wants another turn without being rung. */
  pollDelay: (): number => Number.POSITIVE_INFINITY,
  /** Why nothing could wake this thread if it blocked now, if so. */
  whyNoWake: (): string | undefined => undefined,
  /** On the game thread: hands out the results that have come back. */
  deliver(): void {},
};

/** What the layers below this one add to launching and waiting. */
export const hooks = {
  ...idle,
  runMadeReady(): void {},
  /** For a wait: handles the messages of this thread's windows, and returns the milliseconds until it should again. */
  pumpWindows: (): number => Number.POSITIVE_INFINITY,
};

onDetach(() => Object.assign(hooks, idle));
