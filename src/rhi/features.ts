/** WebGPU's optional features that the RHI knows. */
export const featureNames = [
  'core-features-and-limits',
  'depth32float-stencil8',
  'texture-compression-bc',
  'texture-compression-bc-sliced-3d',
  'texture-compression-etc2',
  'texture-compression-astc',
  'texture-compression-astc-sliced-3d',
  'timestamp-query',
  'indirect-first-instance',
  'shader-f16',
  'rg11b10ufloat-renderable',
  'bgra8unorm-storage',
  'float32-filterable',
  'float32-blendable',
  'clip-distances',
  'primitive-index',
  'subgroups',
] as const;

/** What `device.features` may hold, by WebGPU's names. */
export type FeatureName = (typeof featureNames)[number];
