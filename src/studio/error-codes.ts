export {};

declare module '../base/errors.js' {
  interface ErrorCodes {
    /** A file cannot be written. */
    RP_FILE_UNWRITABLE: true;
  }
}
