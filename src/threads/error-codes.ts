export {};

declare module '../base/errors.js' {
  interface ErrorCodes {
    /** Some thread has not imported a command, task or pipe. */
    RP_UNKNOWN_DEFINITION: true;
    /** A thread failed to start, exited or ran out of heap, or close gave up on it. */
    RP_THREAD_FAILED: true;
  }
}
