export {};

declare module '../core.js' {
  interface ErrorCodes {
    /** A file cannot be written. */
    RP_FILE_UNWRITABLE: true;
  }
}
