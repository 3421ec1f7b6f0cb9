/** For all scenes of a runtime together. The tables are reserved whole, but untouched rows cost no memory. */
export const MAX_INSTANCES = 2 ** 18;

/** The most numbers in one command, so that a huge model cannot exceed the queue's limit. */
export const MAX_NUMBERS_PER_COMMAND = 2 ** 15;
