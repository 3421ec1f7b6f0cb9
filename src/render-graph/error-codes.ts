export {};

declare module '../base/errors.js' {
  interface ErrorCodes {
    /** A render graph is malformed. */
    RP_BAD_GRAPH: true;
  }
}
