export {};

declare module '../base/errors.js' {
  interface ErrorCodes {
    /** The shared heap has no room. */
    RP_HEAP_FULL: true;
    /** A table or handle pool has no free row. */
    RP_TABLE_FULL: true;
    /** A handle names something that was freed, or nothing. */
    RP_STALE_HANDLE: true;
    /** The call needs shared memory, and the page is not cross-origin isolated. */
    RP_NEEDS_ISOLATION: true;
  }
}
