// A model as plain data, and the operations on it that the loader and the scene share.
export * from './compressed-image.js';
export * from './deferred-image.js';
export * from './material.js';
export { memoize } from './memoize.js';
export * from './model.js';
export {
  attributesOf,
  dropUnusedVertices,
  type PrimitiveGeometry,
  pickVertices,
  type VertexValues,
} from './pick-vertices.js';
export * from './placed-cameras.js';
export type * from './vectors.js';
