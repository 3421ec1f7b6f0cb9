// All that a component needs of the scene. "renderpipe/scene" exports the whole of it, and built-in/ may import no more.
export { boundsOf, type Vector3 } from '../../model/index.js';
export type { Instance, Material } from '../instance-api.js';
export { standardMaterial } from '../materials/standard.js';
export type * from './api.js';
export { posedSurface } from './cpu-surface.js';
export { defineComponent } from './define.js';
export type * from './follow-api.js';
export type * from './mesh-api.js';
export { componentMesh, writeAttributes, writeIndices, writeVertices } from './write.js';
