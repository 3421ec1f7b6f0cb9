// "renderpipe/overlay". The worker entry must import it too, so that every thread knows its pass.
//
// It uses only what the entry points export. On the game thread, pen.ts turns calls into the shapes of shapes.ts, with
// glyphs from font.ts and atlas.ts. On the render thread, pass.ts draws them with shaders.ts.
export type * from './api.js';
export { loadFont } from './font.js';
export { createOverlay } from './overlay.js';
