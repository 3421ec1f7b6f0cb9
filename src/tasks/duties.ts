// A thread that waits must keep up its other work, or two threads could wait for each other. That work belongs to
// later layers, so waits reach it through this interface. runtime/wiring.ts says what each thread's is.

export interface Duties {
  /** Makes the commands that the game thread has buffered visible to the render thread. */
  publish(): void;
  /** Does this thread's work, such as the render queue, as far as it can without waiting. Says whether there was any. */
  pump(): boolean;
  /** Milliseconds until `pump` wants another turn without being rung. */
  pollDelay(): number;
  /** Why nothing could wake this thread if it blocked now, if so. */
  whyNoWake(): string | undefined;
  /** On the game thread: hands out the results that have come back. */
  deliver(): void;
}

declare module '../base/locals.js' {
  interface Locals {
    duties: Duties;
  }
}

/** The desktop's windows, which must answer their messages while this thread waits. */
export interface MessagePump {
  /** Handles what messages are due, and returns the milliseconds until it should be called again. */
  pump(): number;
  /** The runtime is about to let go of its memory. */
  leaveRuntime(): void;
}

/** A window can be opened before a runtime and outlive it, so it adds itself here. */
export const messagePumps = new Set<MessagePump>();

export function pumpMessages(): number {
  let delay = Number.POSITIVE_INFINITY;
  for (const pump of messagePumps) delay = Math.min(delay, pump.pump());
  return delay;
}
