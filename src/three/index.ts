// "renderpipe/three": the real three.js renderer draws a mirror of the page's scene on the render thread.
export { createRenderer, type RendererOptions } from './page/create.js';
export type { ThreadedRenderer } from './page/renderer.js';
export { type RendererHooks, serveRenderer } from './thread/hooks.js';
