// "renderpipe/three": the real three.js renderer draws a mirror of the page's scene on the render thread.
//
//   page/     ThreadedRenderer.render -> FramePacer -> Tracker walks the scene -> each Link writes its changes to the Outbox
//             | protocol.ts says what a frame contains, and commands.ts carries it
//   thread/   MirrorRenderer applies the changes to the Mirror, and has three.js draw that
export { createRenderer, type RendererOptions } from './page/create.js';
export type { ThreadedRenderer } from './page/renderer.js';
export type { RendererHooks } from './thread/hooks.js';
export { serveRenderer } from './thread/serve.js';
