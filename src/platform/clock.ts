import { platform } from '#platform';

/** Milliseconds, on one clock for all threads. */
export const { now } = platform;
