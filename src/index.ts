// The entry point "renderpipe": the core, with the settings and error codes of the package's other layers. A program
// can so give start() any documented setting, also when it loads the scene or a back end later, or not at all.
import './backends/vulkan/settings.js';
import './scene/materials/settings.js';
import './scene/settings.js';

export * from './core.js';
export type * from './gltf/error-codes.js';
export type * from './render-graph/error-codes.js';
export type * from './scene/error-codes.js';
export type * from './studio/error-codes.js';
