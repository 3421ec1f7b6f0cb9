export {};

declare module '../base/errors.js' {
  interface ErrorCodes {
    /** A file is not a trace that this version can read, or is cut off or too large. */
    RP_BAD_TRACE: true;
    /** A command-line flag is unknown or has a bad value. */
    RP_BAD_FLAG: true;
    /** Redis cannot be reached or refuses a command, or the packages for a queue are not installed. */
    RP_QUEUE_FAILED: true;
    /** A worker refused a job: it is malformed, or points outside the worker's root. */
    RP_JOB_REFUSED: true;
    /** A job ended several workers, or failed with no code of its own. */
    RP_JOB_FAILED: true;
  }
}
