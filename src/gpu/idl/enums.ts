// WebGPU's enumerations that several descriptors share, and its flags. The RHI has tables of most of them, but to
// import those would load the user's copy of the core.
import { oneOf } from './convert.js';

export const compareFunction = oneOf(
  'never',
  'less',
  'equal',
  'less-equal',
  'greater',
  'not-equal',
  'greater-equal',
  'always',
);
export const viewDimension = oneOf('1d', '2d', '2d-array', 'cube', 'cube-array', '3d');
export const aspect = oneOf('all', 'stencil-only', 'depth-only');
export const indexFormat = oneOf('uint16', 'uint32');

export const GPUBufferUsage = Object.freeze({
  MAP_READ: 0x1,
  MAP_WRITE: 0x2,
  COPY_SRC: 0x4,
  COPY_DST: 0x8,
  INDEX: 0x10,
  VERTEX: 0x20,
  UNIFORM: 0x40,
  STORAGE: 0x80,
  INDIRECT: 0x100,
  QUERY_RESOLVE: 0x200,
});
export const GPUTextureUsage = Object.freeze({
  COPY_SRC: 0x1,
  COPY_DST: 0x2,
  TEXTURE_BINDING: 0x4,
  STORAGE_BINDING: 0x8,
  RENDER_ATTACHMENT: 0x10,
  TRANSIENT_ATTACHMENT: 0x20,
});
export const GPUMapMode = Object.freeze({ READ: 0x1, WRITE: 0x2 });
export const GPUShaderStage = Object.freeze({ VERTEX: 0x1, FRAGMENT: 0x2, COMPUTE: 0x4 });
export const GPUColorWrite = Object.freeze({ RED: 0x1, GREEN: 0x2, BLUE: 0x4, ALPHA: 0x8, ALL: 0xf });
