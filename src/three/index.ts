// "renderpipe/three": the real three.js renderer draws a mirror of the page's scene on a render thread.
//
//   plugin/        what `new WebGLRenderer()` gives under the Vite plugin
//   page/          ThreadedRenderer -> Recorder turns its calls into steps, and runs the application's callbacks
//   page/links/    Tracker walks the scene, and each Link writes its changes to the Outbox
//   page/frames/   FrameQueue sends frames when there is room, less the passes that later ones make needless
//                  | protocol.ts says what a frame contains
//   thread/        Player applies the changes to the Mirror, and has three.js draw that
export { createRenderer, type RendererOptions } from './page/create.js';
export type { ThreadedRenderer } from './page/renderer.js';
export type { RendererHooks } from './thread/hooks.js';
export { serveRenderer } from './thread/serve.js';
