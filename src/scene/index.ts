// renderpipe/scene. The worker entry must import it too, so that every thread knows the scene's commands.
import './settings.js';

export { type LoadModelOptions, loadModel } from '../gltf/index.js';
export { loadModelWithFiles, type ModelWithFiles, type ModelWithFilesOptions } from '../gltf/with-files.js';
export type * from '../model/model.js';
export {
  boundsOf,
  DEFAULT_MATERIAL,
  DEFAULT_SAMPLER,
  IDENTITY_UV_TRANSFORM,
  NO_PARENT,
} from '../model/model.js';
export type * from './api.js';
export { createScene } from './game/scene.js';
