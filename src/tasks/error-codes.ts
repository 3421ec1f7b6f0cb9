export {};

declare module '../base/errors.js' {
  interface ErrorCodes {
    /** A command, task or listener threw. */
    RP_BODY_THREW: true;
    /** A wait depends on something that only the waiting thread can do. */
    RP_WOULD_DEADLOCK: true;
    /** A blocking wait was called on a page. */
    RP_CANNOT_BLOCK: true;
    /** A cloned or transferred object was sent where it cannot go. */
    RP_OBJECT_ARGUMENT: true;
    /** The command was dropped, so it has no result. */
    RP_ABORTED: true;
  }
}
