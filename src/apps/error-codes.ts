export {};

declare module '../base/errors.js' {
  interface ErrorCodes {
    /** A file is not a trace that this version can read, or is cut off or too large. */
    RP_BAD_TRACE: true;
    /** A command-line flag is unknown or has a bad value. */
    RP_BAD_FLAG: true;
  }
}
