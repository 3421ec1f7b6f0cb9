export {};

declare module '../base/errors.js' {
  interface ErrorCodes {
    /** The model has no such animation. */
    RP_UNKNOWN_ANIMATION: true;
  }
}
