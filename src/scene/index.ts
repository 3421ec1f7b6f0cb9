// "renderpipe/scene". The worker entry must import it too, so that every thread knows the scene's commands.
//
// api.ts has the public types. game/ is the game thread's side, which sends changes as commands; render/ is the render
// thread's copy, and its passes. skeletal/ has a pipe of its own, and so has each kind of component in built-in/.
import './settings.js';

export {
  type LoadModelOptions,
  loadImage,
  loadModel,
  loadModelWithFiles,
  type ModelInfo,
  type ModelLimits,
  type ModelWithFiles,
  type ModelWithFilesOptions,
  readModelInfo,
  type TextureSummary,
} from '../gltf/index.js';
export type {
  AddressMode,
  Bounds,
  ClipChannel,
  JointSet,
  MaterialLobes,
  MaterialMaps,
  Model,
  ModelCamera,
  ModelClip,
  ModelImage,
  ModelLight,
  ModelMaterial,
  ModelMesh,
  ModelNode,
  ModelPrimitive,
  ModelSampler,
  ModelSkin,
  MorphTarget,
  PropertyChannel,
  TextureMap,
  Topology,
  UvTransform,
  UvTransformParts,
  Vector3,
  Vector4,
} from '../model/index.js';
export {
  boundsOf,
  DEFAULT_MATERIAL,
  DEFAULT_SAMPLER,
  IDENTITY_UV_TRANSFORM,
  NO_PARENT,
} from '../model/index.js';
export type * from './api.js';
export type * from './built-in/api.js';
export * from './components/index.js';
export type * from './environment/api.js';
export { loadEnvironment } from './environment/load.js';
export { createScene } from './game/scene.js';
export type * from './instance-api.js';
export type * from './materials/api.js';
export { defineMaterial } from './materials/define.js';
export { type StandardParameters, standardMaterial } from './materials/standard.js';
export type * from './meshes/api.js';
export type * from './passes/api.js';
export { bloom } from './passes/bloom.js';
export { definePass } from './passes/define.js';
export { viewWgsl } from './passes/shaders.js';
export type * from './picture-api.js';
export type * from './views/api.js';
