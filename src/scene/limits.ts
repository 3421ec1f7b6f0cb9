/** In one scene. */
export const MAX_INSTANCES = 2 ** 18;

/** Primitives in one scene, over all instances. */
export const MAX_PARTS = 2 ** 20;

/** In one view, besides its sun. */
export const MAX_LIGHTS = 4096;

/** The point and spot lights of one view that cast shadows. */
export const MAX_LAMPS = 8;

/** The most words in one command, so that a huge scene cannot exceed the queue's limit. */
export const MAX_WORDS_PER_COMMAND = 2 ** 16;
