/**
 * Picks between what `npm test` does and what `npm test -- --mode thorough` does. Starting threads is most of the
 * suite's time, and the first must fit CI on two slow cores.
 */
export const scaled = (quick, thorough) => (import.meta.env?.MODE === 'thorough' ? thorough : quick);
