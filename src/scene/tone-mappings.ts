/** In a file of its own, so that options can be checked without loading the scene. */
export const TONE_MAPPINGS = ['neutral', 'aces', 'agx', 'none'] as const;
