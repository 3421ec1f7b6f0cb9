// What the cases need to know of a texture format, read from its name.

/** The texel block that a copy of `aspect` moves. */
export function blockOf(format, aspect) {
  const astc = /^astc-(\d+)x(\d+)/.exec(format);
  if (astc) return { width: Number(astc[1]), height: Number(astc[2]), bytes: 16 };
  if (/^(bc[14]|etc2-rgb8|eac-r11)/.test(format)) return { width: 4, height: 4, bytes: 8 };
  if (isCompressed(format)) return { width: 4, height: 4, bytes: 16 };
  return { width: 1, height: 1, bytes: texelBytes(format, aspect) };
}

function texelBytes(format, aspect) {
  if (aspect === 'stencil-only' || format === 'stencil8') return 1;
  if (format === 'depth16unorm') return 2;
  if (/^(depth|rgb10|rg11|rgb9)/.test(format)) return 4;
  const [, channels, bits] = /^([rgba]+)(\d+)/.exec(format);
  return (channels.length * bits) / 8;
}

export const isCompressed = (format) => /^(bc|etc2|eac|astc)/.test(format);
export const isRenderable = (format) => !isCompressed(format) && !/snorm|rgb9e5/.test(format);

const combine = (channels, types) => channels.flatMap((name) => types.map((type) => name + type));

export const COLOR_FORMATS = [
  ...combine(
    ['r', 'rg', 'rgba'],
    ['8unorm', '8snorm', '8uint', '8sint', '16uint', '16sint', '16float', '32uint', '32sint', '32float'],
  ),
  ...[
    'rgba8unorm-srgb',
    'bgra8unorm',
    'bgra8unorm-srgb',
    'rgb10a2uint',
    'rgb10a2unorm',
    'rg11b10ufloat',
    'rgb9e5ufloat',
  ],
];
export const DEPTH_FORMATS = [
  'stencil8',
  'depth16unorm',
  'depth24plus',
  'depth24plus-stencil8',
  'depth32float',
  'depth32float-stencil8',
];
const ASTC_BLOCKS = '4x4 5x4 5x5 6x5 6x6 8x5 8x6 8x8 10x5 10x6 10x8 10x10 12x10 12x12'.split(' ');
export const COMPRESSED_FORMATS = [
  ...combine(
    ['bc1-rgba-', 'bc2-rgba-', 'bc3-rgba-', 'bc7-rgba-', 'etc2-rgb8', 'etc2-rgb8a1', 'etc2-rgba8'],
    ['unorm', 'unorm-srgb'],
  ),
  ...combine(['bc4-r-', 'bc5-rg-', 'eac-r11', 'eac-rg11'], ['unorm', 'snorm']),
  ...['bc6h-rgb-ufloat', 'bc6h-rgb-float'],
  ...combine(
    ASTC_BLOCKS.map((block) => `astc-${block}-`),
    ['unorm', 'unorm-srgb'],
  ),
];

/** The WGSL type of a channel. */
export const scalarOf = (format) => (/uint/.test(format) ? 'u32' : /sint/.test(format) ? 'i32' : 'f32');
