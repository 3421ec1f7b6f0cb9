import {
  type Choice,
  isDepthOrStencil,
  type PassLayout,
  type TextureFormat,
  textureFormats,
  type VertexFormat,
} from '../../rhi/driver/index.js';
import * as VK from './api/generated/constants.js';
import type { DeviceProperties } from './gpu.js';

export const exactFormats = {
  r8unorm: VK.VK_FORMAT_R8_UNORM,
  r8snorm: VK.VK_FORMAT_R8_SNORM,
  r8uint: VK.VK_FORMAT_R8_UINT,
  r8sint: VK.VK_FORMAT_R8_SINT,
  rg8unorm: VK.VK_FORMAT_R8G8_UNORM,
  rg8snorm: VK.VK_FORMAT_R8G8_SNORM,
  rg8uint: VK.VK_FORMAT_R8G8_UINT,
  rg8sint: VK.VK_FORMAT_R8G8_SINT,
  rgba8unorm: VK.VK_FORMAT_R8G8B8A8_UNORM,
  rgba8snorm: VK.VK_FORMAT_R8G8B8A8_SNORM,
  rgba8uint: VK.VK_FORMAT_R8G8B8A8_UINT,
  rgba8sint: VK.VK_FORMAT_R8G8B8A8_SINT,
  r16uint: VK.VK_FORMAT_R16_UINT,
  r16sint: VK.VK_FORMAT_R16_SINT,
  r16float: VK.VK_FORMAT_R16_SFLOAT,
  rg16uint: VK.VK_FORMAT_R16G16_UINT,
  rg16sint: VK.VK_FORMAT_R16G16_SINT,
  rg16float: VK.VK_FORMAT_R16G16_SFLOAT,
  rgba16uint: VK.VK_FORMAT_R16G16B16A16_UINT,
  rgba16sint: VK.VK_FORMAT_R16G16B16A16_SINT,
  rgba16float: VK.VK_FORMAT_R16G16B16A16_SFLOAT,
  r32uint: VK.VK_FORMAT_R32_UINT,
  r32sint: VK.VK_FORMAT_R32_SINT,
  r32float: VK.VK_FORMAT_R32_SFLOAT,
  rg32uint: VK.VK_FORMAT_R32G32_UINT,
  rg32sint: VK.VK_FORMAT_R32G32_SINT,
  rg32float: VK.VK_FORMAT_R32G32_SFLOAT,
  rgba32uint: VK.VK_FORMAT_R32G32B32A32_UINT,
  rgba32sint: VK.VK_FORMAT_R32G32B32A32_SINT,
  rgba32float: VK.VK_FORMAT_R32G32B32A32_SFLOAT,
  'rgba8unorm-srgb': VK.VK_FORMAT_R8G8B8A8_SRGB,
  bgra8unorm: VK.VK_FORMAT_B8G8R8A8_UNORM,
  'bgra8unorm-srgb': VK.VK_FORMAT_B8G8R8A8_SRGB,
  rgb10a2uint: VK.VK_FORMAT_A2B10G10R10_UINT_PACK32,
  rgb10a2unorm: VK.VK_FORMAT_A2B10G10R10_UNORM_PACK32,
  rg11b10ufloat: VK.VK_FORMAT_B10G11R11_UFLOAT_PACK32,
  rgb9e5ufloat: VK.VK_FORMAT_E5B9G9R9_UFLOAT_PACK32,
  depth16unorm: VK.VK_FORMAT_D16_UNORM,
  depth32float: VK.VK_FORMAT_D32_SFLOAT,
  'depth32float-stencil8': VK.VK_FORMAT_D32_SFLOAT_S8_UINT,
  'bc1-rgba-unorm': VK.VK_FORMAT_BC1_RGBA_UNORM_BLOCK,
  'bc1-rgba-unorm-srgb': VK.VK_FORMAT_BC1_RGBA_SRGB_BLOCK,
  'bc2-rgba-unorm': VK.VK_FORMAT_BC2_UNORM_BLOCK,
  'bc2-rgba-unorm-srgb': VK.VK_FORMAT_BC2_SRGB_BLOCK,
  'bc3-rgba-unorm': VK.VK_FORMAT_BC3_UNORM_BLOCK,
  'bc3-rgba-unorm-srgb': VK.VK_FORMAT_BC3_SRGB_BLOCK,
  'bc4-r-unorm': VK.VK_FORMAT_BC4_UNORM_BLOCK,
  'bc4-r-snorm': VK.VK_FORMAT_BC4_SNORM_BLOCK,
  'bc5-rg-unorm': VK.VK_FORMAT_BC5_UNORM_BLOCK,
  'bc5-rg-snorm': VK.VK_FORMAT_BC5_SNORM_BLOCK,
  'bc6h-rgb-ufloat': VK.VK_FORMAT_BC6H_UFLOAT_BLOCK,
  'bc6h-rgb-float': VK.VK_FORMAT_BC6H_SFLOAT_BLOCK,
  'bc7-rgba-unorm': VK.VK_FORMAT_BC7_UNORM_BLOCK,
  'bc7-rgba-unorm-srgb': VK.VK_FORMAT_BC7_SRGB_BLOCK,
  'etc2-rgb8unorm': VK.VK_FORMAT_ETC2_R8G8B8_UNORM_BLOCK,
  'etc2-rgb8unorm-srgb': VK.VK_FORMAT_ETC2_R8G8B8_SRGB_BLOCK,
  'etc2-rgb8a1unorm': VK.VK_FORMAT_ETC2_R8G8B8A1_UNORM_BLOCK,
  'etc2-rgb8a1unorm-srgb': VK.VK_FORMAT_ETC2_R8G8B8A1_SRGB_BLOCK,
  'etc2-rgba8unorm': VK.VK_FORMAT_ETC2_R8G8B8A8_UNORM_BLOCK,
  'etc2-rgba8unorm-srgb': VK.VK_FORMAT_ETC2_R8G8B8A8_SRGB_BLOCK,
  'eac-r11unorm': VK.VK_FORMAT_EAC_R11_UNORM_BLOCK,
  'eac-r11snorm': VK.VK_FORMAT_EAC_R11_SNORM_BLOCK,
  'eac-rg11unorm': VK.VK_FORMAT_EAC_R11G11_UNORM_BLOCK,
  'eac-rg11snorm': VK.VK_FORMAT_EAC_R11G11_SNORM_BLOCK,
  'astc-4x4-unorm': VK.VK_FORMAT_ASTC_4x4_UNORM_BLOCK,
  'astc-4x4-unorm-srgb': VK.VK_FORMAT_ASTC_4x4_SRGB_BLOCK,
  'astc-5x4-unorm': VK.VK_FORMAT_ASTC_5x4_UNORM_BLOCK,
  'astc-5x4-unorm-srgb': VK.VK_FORMAT_ASTC_5x4_SRGB_BLOCK,
  'astc-5x5-unorm': VK.VK_FORMAT_ASTC_5x5_UNORM_BLOCK,
  'astc-5x5-unorm-srgb': VK.VK_FORMAT_ASTC_5x5_SRGB_BLOCK,
  'astc-6x5-unorm': VK.VK_FORMAT_ASTC_6x5_UNORM_BLOCK,
  'astc-6x5-unorm-srgb': VK.VK_FORMAT_ASTC_6x5_SRGB_BLOCK,
  'astc-6x6-unorm': VK.VK_FORMAT_ASTC_6x6_UNORM_BLOCK,
  'astc-6x6-unorm-srgb': VK.VK_FORMAT_ASTC_6x6_SRGB_BLOCK,
  'astc-8x5-unorm': VK.VK_FORMAT_ASTC_8x5_UNORM_BLOCK,
  'astc-8x5-unorm-srgb': VK.VK_FORMAT_ASTC_8x5_SRGB_BLOCK,
  'astc-8x6-unorm': VK.VK_FORMAT_ASTC_8x6_UNORM_BLOCK,
  'astc-8x6-unorm-srgb': VK.VK_FORMAT_ASTC_8x6_SRGB_BLOCK,
  'astc-8x8-unorm': VK.VK_FORMAT_ASTC_8x8_UNORM_BLOCK,
  'astc-8x8-unorm-srgb': VK.VK_FORMAT_ASTC_8x8_SRGB_BLOCK,
  'astc-10x5-unorm': VK.VK_FORMAT_ASTC_10x5_UNORM_BLOCK,
  'astc-10x5-unorm-srgb': VK.VK_FORMAT_ASTC_10x5_SRGB_BLOCK,
  'astc-10x6-unorm': VK.VK_FORMAT_ASTC_10x6_UNORM_BLOCK,
  'astc-10x6-unorm-srgb': VK.VK_FORMAT_ASTC_10x6_SRGB_BLOCK,
  'astc-10x8-unorm': VK.VK_FORMAT_ASTC_10x8_UNORM_BLOCK,
  'astc-10x8-unorm-srgb': VK.VK_FORMAT_ASTC_10x8_SRGB_BLOCK,
  'astc-10x10-unorm': VK.VK_FORMAT_ASTC_10x10_UNORM_BLOCK,
  'astc-10x10-unorm-srgb': VK.VK_FORMAT_ASTC_10x10_SRGB_BLOCK,
  'astc-12x10-unorm': VK.VK_FORMAT_ASTC_12x10_UNORM_BLOCK,
  'astc-12x10-unorm-srgb': VK.VK_FORMAT_ASTC_12x10_SRGB_BLOCK,
  'astc-12x12-unorm': VK.VK_FORMAT_ASTC_12x12_UNORM_BLOCK,
  'astc-12x12-unorm-srgb': VK.VK_FORMAT_ASTC_12x12_SRGB_BLOCK,
};

export function formatOf(format: TextureFormat, properties: DeviceProperties): number {
  if (format === 'depth24plus') return properties.depthFormat;
  // Few devices have a stencil without depth.
  if (format === 'depth24plus-stencil8' || format === 'stencil8') return properties.depthStencilFormat;
  return exactFormats[format];
}

const DEPTH = VK.VK_IMAGE_ASPECT_DEPTH_BIT;
const STENCIL = VK.VK_IMAGE_ASPECT_STENCIL_BIT;

/** 'all' is all that the Vulkan image has, which for 'stencil8' includes an unused depth. */
export function aspectMaskOf(format: TextureFormat, aspect: Choice<'aspect'> = 'all'): number {
  if (aspect !== 'all') return aspect === 'depth-only' ? DEPTH : STENCIL;
  if (!isDepthOrStencil(format)) return VK.VK_IMAGE_ASPECT_COLOR_BIT;
  return textureFormats[format].stencil ? DEPTH | STENCIL : DEPTH;
}

/** The filter for scaling a texture. */
export function filterFor(format: TextureFormat): number {
  return textureFormats[format].sampleType === 'float' ? VK.VK_FILTER_LINEAR : VK.VK_FILTER_NEAREST;
}

/** A pipeline and the secondaries that use it must describe their attachments alike. */
export function attachmentFormats(
  colors: PassLayout['colors'],
  depth: PassLayout['depthStencil'],
  properties: DeviceProperties,
) {
  const depthFormat = depth ? formatOf(depth.format, properties) : VK.VK_FORMAT_UNDEFINED;
  return {
    pColorAttachmentFormats: colors.map((color) =>
      color ? formatOf(color.format, properties) : VK.VK_FORMAT_UNDEFINED,
    ),
    depthAttachmentFormat: depth && textureFormats[depth.format].depth ? depthFormat : VK.VK_FORMAT_UNDEFINED,
    stencilAttachmentFormat:
      depth && textureFormats[depth.format].stencil ? depthFormat : VK.VK_FORMAT_UNDEFINED,
  };
}

export const attributeFormats: Record<VertexFormat, number> = {
  uint8: VK.VK_FORMAT_R8_UINT,
  sint8: VK.VK_FORMAT_R8_SINT,
  unorm8: VK.VK_FORMAT_R8_UNORM,
  snorm8: VK.VK_FORMAT_R8_SNORM,
  uint16: VK.VK_FORMAT_R16_UINT,
  sint16: VK.VK_FORMAT_R16_SINT,
  unorm16: VK.VK_FORMAT_R16_UNORM,
  snorm16: VK.VK_FORMAT_R16_SNORM,
  float16: VK.VK_FORMAT_R16_SFLOAT,
  uint8x2: VK.VK_FORMAT_R8G8_UINT,
  uint8x4: VK.VK_FORMAT_R8G8B8A8_UINT,
  sint8x2: VK.VK_FORMAT_R8G8_SINT,
  sint8x4: VK.VK_FORMAT_R8G8B8A8_SINT,
  unorm8x2: VK.VK_FORMAT_R8G8_UNORM,
  unorm8x4: VK.VK_FORMAT_R8G8B8A8_UNORM,
  snorm8x2: VK.VK_FORMAT_R8G8_SNORM,
  snorm8x4: VK.VK_FORMAT_R8G8B8A8_SNORM,
  uint16x2: VK.VK_FORMAT_R16G16_UINT,
  uint16x4: VK.VK_FORMAT_R16G16B16A16_UINT,
  sint16x2: VK.VK_FORMAT_R16G16_SINT,
  sint16x4: VK.VK_FORMAT_R16G16B16A16_SINT,
  unorm16x2: VK.VK_FORMAT_R16G16_UNORM,
  unorm16x4: VK.VK_FORMAT_R16G16B16A16_UNORM,
  snorm16x2: VK.VK_FORMAT_R16G16_SNORM,
  snorm16x4: VK.VK_FORMAT_R16G16B16A16_SNORM,
  float16x2: VK.VK_FORMAT_R16G16_SFLOAT,
  float16x4: VK.VK_FORMAT_R16G16B16A16_SFLOAT,
  float32: VK.VK_FORMAT_R32_SFLOAT,
  float32x2: VK.VK_FORMAT_R32G32_SFLOAT,
  float32x3: VK.VK_FORMAT_R32G32B32_SFLOAT,
  float32x4: VK.VK_FORMAT_R32G32B32A32_SFLOAT,
  uint32: VK.VK_FORMAT_R32_UINT,
  uint32x2: VK.VK_FORMAT_R32G32_UINT,
  uint32x3: VK.VK_FORMAT_R32G32B32_UINT,
  uint32x4: VK.VK_FORMAT_R32G32B32A32_UINT,
  sint32: VK.VK_FORMAT_R32_SINT,
  sint32x2: VK.VK_FORMAT_R32G32_SINT,
  sint32x3: VK.VK_FORMAT_R32G32B32_SINT,
  sint32x4: VK.VK_FORMAT_R32G32B32A32_SINT,
  'unorm10-10-10-2': VK.VK_FORMAT_A2B10G10R10_UNORM_PACK32,
  'unorm8x4-bgra': VK.VK_FORMAT_B8G8R8A8_UNORM,
};
