export {};

declare module '../base/errors.js' {
  interface ErrorCodes {
    /** The model has no such animation. */
    RP_UNKNOWN_ANIMATION: true;
    /** The model has no such variant. */
    RP_UNKNOWN_VARIANT: true;
    /** The scene has more lights, or more that cast shadows, than its limit. */
    RP_TOO_MANY_LIGHTS: true;
    /** The scene cannot run its WebAssembly: a limit on address space or a content security policy forbids it. */
    RP_NO_WEBASSEMBLY: true;
  }
}
