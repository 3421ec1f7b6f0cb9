export {};

declare module '../core.js' {
  interface ErrorCodes {
    /** The model has no such animation. */
    RP_UNKNOWN_ANIMATION: true;
  }
}
