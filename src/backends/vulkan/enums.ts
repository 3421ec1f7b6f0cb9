// The RHI's names for things, as Vulkan's numbers.
import * as VK from './api/generated/constants.js';

export const addressModes = {
  'clamp-to-edge': VK.VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
  repeat: VK.VK_SAMPLER_ADDRESS_MODE_REPEAT,
  'mirror-repeat': VK.VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT,
};

export const filters = {
  nearest: VK.VK_FILTER_NEAREST,
  linear: VK.VK_FILTER_LINEAR,
};

export const mipmapModes = {
  nearest: VK.VK_SAMPLER_MIPMAP_MODE_NEAREST,
  linear: VK.VK_SAMPLER_MIPMAP_MODE_LINEAR,
};

export const comparisons = {
  never: VK.VK_COMPARE_OP_NEVER,
  less: VK.VK_COMPARE_OP_LESS,
  equal: VK.VK_COMPARE_OP_EQUAL,
  'less-equal': VK.VK_COMPARE_OP_LESS_OR_EQUAL,
  greater: VK.VK_COMPARE_OP_GREATER,
  'not-equal': VK.VK_COMPARE_OP_NOT_EQUAL,
  'greater-equal': VK.VK_COMPARE_OP_GREATER_OR_EQUAL,
  always: VK.VK_COMPARE_OP_ALWAYS,
};

export const imageTypes = {
  '1d': VK.VK_IMAGE_TYPE_1D,
  '2d': VK.VK_IMAGE_TYPE_2D,
  '3d': VK.VK_IMAGE_TYPE_3D,
};

export const queryTypes = {
  timestamp: VK.VK_QUERY_TYPE_TIMESTAMP,
  occlusion: VK.VK_QUERY_TYPE_OCCLUSION,
};

export const viewTypes = {
  '1d': VK.VK_IMAGE_VIEW_TYPE_1D,
  '2d': VK.VK_IMAGE_VIEW_TYPE_2D,
  '2d-array': VK.VK_IMAGE_VIEW_TYPE_2D_ARRAY,
  cube: VK.VK_IMAGE_VIEW_TYPE_CUBE,
  'cube-array': VK.VK_IMAGE_VIEW_TYPE_CUBE_ARRAY,
  '3d': VK.VK_IMAGE_VIEW_TYPE_3D,
};

export const topologies = {
  'point-list': VK.VK_PRIMITIVE_TOPOLOGY_POINT_LIST,
  'line-list': VK.VK_PRIMITIVE_TOPOLOGY_LINE_LIST,
  'line-strip': VK.VK_PRIMITIVE_TOPOLOGY_LINE_STRIP,
  'triangle-list': VK.VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
  'triangle-strip': VK.VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP,
};

export const cullModes = {
  none: VK.VK_CULL_MODE_NONE,
  front: VK.VK_CULL_MODE_FRONT_BIT,
  back: VK.VK_CULL_MODE_BACK_BIT,
};

export const frontFaces = {
  ccw: VK.VK_FRONT_FACE_COUNTER_CLOCKWISE,
  cw: VK.VK_FRONT_FACE_CLOCKWISE,
};

export const inputRates = {
  vertex: VK.VK_VERTEX_INPUT_RATE_VERTEX,
  instance: VK.VK_VERTEX_INPUT_RATE_INSTANCE,
};

export const blendOperations = {
  add: VK.VK_BLEND_OP_ADD,
  subtract: VK.VK_BLEND_OP_SUBTRACT,
  'reverse-subtract': VK.VK_BLEND_OP_REVERSE_SUBTRACT,
  min: VK.VK_BLEND_OP_MIN,
  max: VK.VK_BLEND_OP_MAX,
};

export const blendFactors = {
  zero: VK.VK_BLEND_FACTOR_ZERO,
  one: VK.VK_BLEND_FACTOR_ONE,
  src: VK.VK_BLEND_FACTOR_SRC_COLOR,
  'one-minus-src': VK.VK_BLEND_FACTOR_ONE_MINUS_SRC_COLOR,
  'src-alpha': VK.VK_BLEND_FACTOR_SRC_ALPHA,
  'one-minus-src-alpha': VK.VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
  dst: VK.VK_BLEND_FACTOR_DST_COLOR,
  'one-minus-dst': VK.VK_BLEND_FACTOR_ONE_MINUS_DST_COLOR,
  'dst-alpha': VK.VK_BLEND_FACTOR_DST_ALPHA,
  'one-minus-dst-alpha': VK.VK_BLEND_FACTOR_ONE_MINUS_DST_ALPHA,
  'src-alpha-saturated': VK.VK_BLEND_FACTOR_SRC_ALPHA_SATURATE,
  constant: VK.VK_BLEND_FACTOR_CONSTANT_COLOR,
  'one-minus-constant': VK.VK_BLEND_FACTOR_ONE_MINUS_CONSTANT_COLOR,
};

export const stencilOperations = {
  keep: VK.VK_STENCIL_OP_KEEP,
  zero: VK.VK_STENCIL_OP_ZERO,
  replace: VK.VK_STENCIL_OP_REPLACE,
  invert: VK.VK_STENCIL_OP_INVERT,
  'increment-clamp': VK.VK_STENCIL_OP_INCREMENT_AND_CLAMP,
  'decrement-clamp': VK.VK_STENCIL_OP_DECREMENT_AND_CLAMP,
  'increment-wrap': VK.VK_STENCIL_OP_INCREMENT_AND_WRAP,
  'decrement-wrap': VK.VK_STENCIL_OP_DECREMENT_AND_WRAP,
};

export const loadOperations = {
  load: VK.VK_ATTACHMENT_LOAD_OP_LOAD,
  clear: VK.VK_ATTACHMENT_LOAD_OP_CLEAR,
};

export const storeOperations = {
  store: VK.VK_ATTACHMENT_STORE_OP_STORE,
  discard: VK.VK_ATTACHMENT_STORE_OP_DONT_CARE,
};

/** Each pair is a flag of the RHI's and the Vulkan flags that it stands for. */
export function translateFlags(flags: number, pairs: readonly (readonly [number, number])[]): number {
  return pairs.reduce((result, [ours, theirs]) => (flags & ours ? result | theirs : result), 0);
}
