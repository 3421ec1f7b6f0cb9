export {};

declare module '../base/errors.js' {
  interface ErrorCodes {
    /** This thread already has a runtime. */
    RP_ALREADY_STARTED: true;
  }
}
