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
