// Textures that are no larger than a picture can show.
export { type FitOptions, FittedTextures, type PreparedTextures } from './fitted-textures.js';
export type { Shot } from './shots.js';
