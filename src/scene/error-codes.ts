export {};

declare module '../base/errors.js' {
  interface ErrorCodes {
    /** The model has no such animation. */
    RP_UNKNOWN_ANIMATION: true;
    /** The scene cannot run its WebAssembly: a limit on address space or a content security policy forbids it. */
    RP_NO_WEBASSEMBLY: true;
  }
}
