export type SampleType = 'float' | 'unfilterable-float' | 'depth' | 'uint' | 'sint';

export interface FormatTraits {
  /** Bytes in one texel. 0 where the layout is the device's own, so that the format cannot be copied. */
  readonly bytes: number;
  readonly sampleType: SampleType;
  readonly storage: boolean;
  readonly stencil: boolean;
}

function format(bytes: number, sampleType: SampleType, extra?: 'storage' | 'stencil'): FormatTraits {
  return { bytes, sampleType, storage: extra === 'storage', stencil: extra === 'stencil' };
}

/** Every format can be sampled and rendered to. */
export const textureFormats = {
  r8unorm: format(1, 'float'),
  rg8unorm: format(2, 'float'),
  rgba8unorm: format(4, 'float', 'storage'),
  'rgba8unorm-srgb': format(4, 'float'),
  bgra8unorm: format(4, 'float'),
  'bgra8unorm-srgb': format(4, 'float'),
  rgb10a2unorm: format(4, 'float'),
  r16float: format(2, 'float'),
  rg16float: format(4, 'float'),
  rgba16float: format(8, 'float', 'storage'),
  r32float: format(4, 'unfilterable-float', 'storage'),
  rg32float: format(8, 'unfilterable-float'),
  rgba32float: format(16, 'unfilterable-float', 'storage'),
  r32uint: format(4, 'uint', 'storage'),
  r32sint: format(4, 'sint', 'storage'),
  rgba8uint: format(4, 'uint', 'storage'),
  rgba32uint: format(16, 'uint', 'storage'),
  depth16unorm: format(2, 'depth'),
  depth32float: format(4, 'depth'),
  depth24plus: format(0, 'depth'),
  'depth24plus-stencil8': format(0, 'depth', 'stencil'),
};

/** The texture formats, by WebGPU's names. Each can be sampled and rendered to. */
export type TextureFormat = keyof typeof textureFormats;

/** A texture's width or height at a mip level. */
export function mipSize(size: number, level: number): number {
  return Math.max(1, size >> level);
}

/** The bytes in each vertex format. */
export const vertexFormats = {
  uint8x2: 2,
  uint8x4: 4,
  sint8x2: 2,
  sint8x4: 4,
  unorm8x2: 2,
  unorm8x4: 4,
  snorm8x2: 2,
  snorm8x4: 4,
  uint16x2: 4,
  uint16x4: 8,
  sint16x2: 4,
  sint16x4: 8,
  unorm16x2: 4,
  unorm16x4: 8,
  snorm16x2: 4,
  snorm16x4: 8,
  float16x2: 4,
  float16x4: 8,
  float32: 4,
  float32x2: 8,
  float32x3: 12,
  float32x4: 16,
  uint32: 4,
  uint32x2: 8,
  uint32x3: 12,
  uint32x4: 16,
  sint32: 4,
  sint32x2: 8,
  sint32x3: 12,
  sint32x4: 16,
};

/** The formats of vertex attributes, by WebGPU's names. */
export type VertexFormat = keyof typeof vertexFormats;
