// What WebGPU's specification says of each texture and vertex format.
import type { FeatureName } from './features.js';

export const aspects = ['all', 'depth-only', 'stencil-only'] as const;

export type SampleType = 'float' | 'unfilterable-float' | 'depth' | 'uint' | 'sint';

/** Whether a format can do something: always, never, or on a device with this feature. */
export type Capability = boolean | FeatureName;

/** What `textureFormats` says of one format. */
export interface FormatTraits {
  /** Bytes in one block, which is one texel unless it is compressed. With depth, those of the depth: 0 if it is opaque. */
  readonly bytes: number;
  readonly blockWidth: number;
  readonly blockHeight: number;
  /** Of a format that can be drawn to. */
  readonly channels: number;
  /** With both depth and stencil, that of the depth. */
  readonly sampleType: SampleType;
  readonly depth: boolean;
  readonly stencil: boolean;
  readonly available: Capability;
  readonly renderable: Capability;
  readonly storage: Capability;
  /** What it adds to `maxColorAttachmentBytesPerSample`, and the multiple at which that starts. */
  readonly targetBytes: number;
  readonly targetAlignment: number;
}

function color(
  channels: number,
  channelBytes: number,
  sampleType: SampleType,
  more?: Partial<FormatTraits>,
): FormatTraits {
  const bytes = channels * channelBytes;
  return {
    bytes,
    blockWidth: 1,
    blockHeight: 1,
    channels,
    sampleType,
    depth: false,
    stencil: false,
    available: true,
    renderable: true,
    storage: false,
    targetBytes: bytes,
    targetAlignment: channelBytes,
    ...more,
  };
}

function depth(bytes: number, more?: Partial<FormatTraits>): FormatTraits {
  return color(1, bytes, 'depth', { depth: true, ...more });
}

function compressed(
  family: 'bc' | 'etc2' | 'astc',
  bytes: number,
  blockWidth = 4,
  blockHeight = 4,
): FormatTraits {
  const available = `texture-compression-${family}` as const;
  return color(1, bytes, 'float', { blockWidth, blockHeight, available, renderable: false });
}

function withSrgb<Name extends string>(name: Name, traits: FormatTraits) {
  return { [name]: traits, [`${name}-srgb`]: { ...traits, storage: false } } as Record<
    Name | `${Name}-srgb`,
    FormatTraits
  >;
}

function astc<Width extends number, Height extends number>(width: Width, height: Height) {
  return withSrgb(`astc-${width}x${height}-unorm` as const, compressed('astc', 16, width, height));
}

const storage = true;

/**
 * The size, aspects and capabilities of each texture format.
 *
 * @example
 * const { bytes, blockWidth } = textureFormats['bc7-rgba-unorm']; // 16 and 4
 */
export const textureFormats = {
  r8unorm: color(1, 1, 'float'),
  r8snorm: color(1, 1, 'float', { renderable: false }),
  r8uint: color(1, 1, 'uint'),
  r8sint: color(1, 1, 'sint'),
  rg8unorm: color(2, 1, 'float'),
  rg8snorm: color(2, 1, 'float', { renderable: false }),
  rg8uint: color(2, 1, 'uint'),
  rg8sint: color(2, 1, 'sint'),
  ...withSrgb('rgba8unorm', color(4, 1, 'float', { storage, targetBytes: 8 })),
  rgba8snorm: color(4, 1, 'float', { storage, renderable: false }),
  rgba8uint: color(4, 1, 'uint', { storage }),
  rgba8sint: color(4, 1, 'sint', { storage }),
  ...withSrgb('bgra8unorm', color(4, 1, 'float', { storage: 'bgra8unorm-storage', targetBytes: 8 })),
  r16uint: color(1, 2, 'uint'),
  r16sint: color(1, 2, 'sint'),
  r16float: color(1, 2, 'float'),
  rg16uint: color(2, 2, 'uint'),
  rg16sint: color(2, 2, 'sint'),
  rg16float: color(2, 2, 'float'),
  rgba16uint: color(4, 2, 'uint', { storage }),
  rgba16sint: color(4, 2, 'sint', { storage }),
  rgba16float: color(4, 2, 'float', { storage }),
  r32uint: color(1, 4, 'uint', { storage }),
  r32sint: color(1, 4, 'sint', { storage }),
  r32float: color(1, 4, 'unfilterable-float', { storage }),
  rg32uint: color(2, 4, 'uint', { storage }),
  rg32sint: color(2, 4, 'sint', { storage }),
  rg32float: color(2, 4, 'unfilterable-float', { storage }),
  rgba32uint: color(4, 4, 'uint', { storage }),
  rgba32sint: color(4, 4, 'sint', { storage }),
  rgba32float: color(4, 4, 'unfilterable-float', { storage }),
  rgb10a2uint: color(1, 4, 'uint', { channels: 4, targetBytes: 8 }),
  rgb10a2unorm: color(1, 4, 'float', { channels: 4, targetBytes: 8 }),
  rg11b10ufloat: color(1, 4, 'float', {
    channels: 3,
    targetBytes: 8,
    renderable: 'rg11b10ufloat-renderable',
  }),
  rgb9e5ufloat: color(1, 4, 'float', { renderable: false }),

  stencil8: color(1, 1, 'uint', { stencil: true }),
  depth16unorm: depth(2),
  depth24plus: depth(0),
  'depth24plus-stencil8': depth(0, { stencil: true }),
  depth32float: depth(4),
  'depth32float-stencil8': depth(4, { stencil: true, available: 'depth32float-stencil8' }),

  ...withSrgb('bc1-rgba-unorm', compressed('bc', 8)),
  ...withSrgb('bc2-rgba-unorm', compressed('bc', 16)),
  ...withSrgb('bc3-rgba-unorm', compressed('bc', 16)),
  'bc4-r-unorm': compressed('bc', 8),
  'bc4-r-snorm': compressed('bc', 8),
  'bc5-rg-unorm': compressed('bc', 16),
  'bc5-rg-snorm': compressed('bc', 16),
  'bc6h-rgb-ufloat': compressed('bc', 16),
  'bc6h-rgb-float': compressed('bc', 16),
  ...withSrgb('bc7-rgba-unorm', compressed('bc', 16)),
  ...withSrgb('etc2-rgb8unorm', compressed('etc2', 8)),
  ...withSrgb('etc2-rgb8a1unorm', compressed('etc2', 8)),
  ...withSrgb('etc2-rgba8unorm', compressed('etc2', 16)),
  'eac-r11unorm': compressed('etc2', 8),
  'eac-r11snorm': compressed('etc2', 8),
  'eac-rg11unorm': compressed('etc2', 16),
  'eac-rg11snorm': compressed('etc2', 16),
  ...astc(4, 4),
  ...astc(5, 4),
  ...astc(5, 5),
  ...astc(6, 5),
  ...astc(6, 6),
  ...astc(8, 5),
  ...astc(8, 6),
  ...astc(8, 8),
  ...astc(10, 5),
  ...astc(10, 6),
  ...astc(10, 8),
  ...astc(10, 10),
  ...astc(12, 10),
  ...astc(12, 12),
};

/** The texture formats, by WebGPU's names. Some need one of `device.features`. */
export type TextureFormat = keyof typeof textureFormats;

export function isDepthOrStencil(format: TextureFormat): boolean {
  return textureFormats[format].depth || textureFormats[format].stencil;
}

export function isCompressed(format: TextureFormat): boolean {
  return textureFormats[format].blockWidth > 1;
}

/** Formats that are the same without sRGB can view and be copied to each other. */
export function withoutSrgb(format: TextureFormat): TextureFormat {
  return format.replace(/-srgb$/, '') as TextureFormat;
}

/** The bytes in one block of a single aspect. */
export function blockBytes(format: TextureFormat, aspect: (typeof aspects)[number]): number {
  return aspect === 'stencil-only' ? 1 : textureFormats[format].bytes;
}

/** A texture's width, height or depth at a mip level. */
export function mipSize(size: number, level: number): number {
  return Math.max(1, size >> level);
}

interface TextureShape {
  readonly format: TextureFormat;
  readonly width: number;
  readonly height: number;
  readonly depth: number;
  readonly layers: number;
}

/** What copies can reach of a level: its width and height in texels, rounded up to whole blocks, and its layers or slices. */
export function levelSize(
  { format, width, height, depth, layers }: TextureShape,
  level: number,
): [number, number, number] {
  const { blockWidth, blockHeight } = textureFormats[format];
  return [
    Math.ceil(mipSize(width, level) / blockWidth) * blockWidth,
    Math.ceil(mipSize(height, level) / blockHeight) * blockHeight,
    mipSize(depth, level) * layers,
  ];
}

export function levelBytes(texture: TextureShape, level: number): number {
  const { bytes, blockWidth, blockHeight } = textureFormats[texture.format];
  const [width, height, layers] = levelSize(texture, level);
  return (width / blockWidth) * (height / blockHeight) * layers * bytes;
}

/** The bytes in each vertex format. */
export const vertexFormats = {
  uint8: 1,
  sint8: 1,
  unorm8: 1,
  snorm8: 1,
  uint16: 2,
  sint16: 2,
  unorm16: 2,
  snorm16: 2,
  float16: 2,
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
  'unorm10-10-10-2': 4,
  'unorm8x4-bgra': 4,
};

/** The formats of vertex attributes, by WebGPU's names. */
export type VertexFormat = keyof typeof vertexFormats;
