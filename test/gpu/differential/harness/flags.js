// The specification's flag values. Cases are listed in processes that load no WebGPU, and so have no globals.
export const BUFFER = {
  MAP_READ: 1,
  MAP_WRITE: 2,
  COPY_SRC: 4,
  COPY_DST: 8,
  INDEX: 16,
  VERTEX: 32,
  UNIFORM: 64,
  STORAGE: 128,
  INDIRECT: 256,
  QUERY_RESOLVE: 512,
};
export const TEXTURE = {
  COPY_SRC: 1,
  COPY_DST: 2,
  TEXTURE_BINDING: 4,
  STORAGE_BINDING: 8,
  RENDER_ATTACHMENT: 16,
};
export const STAGE = { VERTEX: 1, FRAGMENT: 2, COMPUTE: 4 };
export const MAP = { READ: 1, WRITE: 2 };

export const READABLE = BUFFER.MAP_READ | BUFFER.COPY_DST;
export const WRITABLE = BUFFER.MAP_WRITE | BUFFER.COPY_SRC;
/** Every buffer usage but mapping, which excludes the others. */
export const ANY_USE = 1020;
export const COPIED = TEXTURE.COPY_SRC | TEXTURE.COPY_DST;
export const SAMPLED = COPIED | TEXTURE.TEXTURE_BINDING;
export const RENDERED = SAMPLED | TEXTURE.RENDER_ATTACHMENT;
export const STORED = SAMPLED | TEXTURE.STORAGE_BINDING;
