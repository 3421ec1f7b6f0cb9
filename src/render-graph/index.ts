// "renderpipe/graph": builds a frame from passes that declare what they read and write.
export { RenderGraph } from './render-graph.js';
export type {
  GraphBuffer,
  GraphBuilder,
  GraphComputePass,
  GraphListPass,
  GraphRenderPass,
  GraphReport,
  GraphResource,
  GraphTexture,
  PassResources,
} from './types.js';
