export const TRACE_FORMAT = 'renderpipe-trace';
/** Raise it when a reader of older traces would misread a new one. */
export const TRACE_VERSION = 1;
