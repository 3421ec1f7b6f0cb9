/** For all scenes of a runtime together. The tables are reserved whole, but untouched rows cost no memory. */
export const MAX_INSTANCES = 2 ** 18;

/** Primitives in one scene, over all instances. Each costs about 400 bytes, and more for each frame in flight. */
export const MAX_PARTS = 2 ** 20;

/** The most numbers in one command, so that a huge model cannot exceed the queue's limit. */
export const MAX_NUMBERS_PER_COMMAND = 2 ** 15;
