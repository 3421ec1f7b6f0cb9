import { type TextureFormat, textureFormats, type VertexFormat } from '../../rhi/driver/index.js';
import * as VK from './api/generated/constants.js';
import type { DeviceProperties } from './gpu.js';

const exactFormats = {
  r8unorm: VK.VK_FORMAT_R8_UNORM,
  rg8unorm: VK.VK_FORMAT_R8G8_UNORM,
  rgba8unorm: VK.VK_FORMAT_R8G8B8A8_UNORM,
  'rgba8unorm-srgb': VK.VK_FORMAT_R8G8B8A8_SRGB,
  bgra8unorm: VK.VK_FORMAT_B8G8R8A8_UNORM,
  'bgra8unorm-srgb': VK.VK_FORMAT_B8G8R8A8_SRGB,
  rgb10a2unorm: VK.VK_FORMAT_A2B10G10R10_UNORM_PACK32,
  r16float: VK.VK_FORMAT_R16_SFLOAT,
  rg16float: VK.VK_FORMAT_R16G16_SFLOAT,
  rgba16float: VK.VK_FORMAT_R16G16B16A16_SFLOAT,
  r32float: VK.VK_FORMAT_R32_SFLOAT,
  rg32float: VK.VK_FORMAT_R32G32_SFLOAT,
  rgba32float: VK.VK_FORMAT_R32G32B32A32_SFLOAT,
  r32uint: VK.VK_FORMAT_R32_UINT,
  r32sint: VK.VK_FORMAT_R32_SINT,
  rgba8uint: VK.VK_FORMAT_R8G8B8A8_UINT,
  rgba32uint: VK.VK_FORMAT_R32G32B32A32_UINT,
  depth16unorm: VK.VK_FORMAT_D16_UNORM,
  depth32float: VK.VK_FORMAT_D32_SFLOAT,
};

export function formatOf(format: TextureFormat, properties: DeviceProperties): number {
  if (format === 'depth24plus') return properties.depthFormat;
  if (format === 'depth24plus-stencil8') return properties.depthStencilFormat;
  return exactFormats[format];
}

export function isDepth(format: TextureFormat): boolean {
  return textureFormats[format].sampleType === 'depth';
}

/** The aspect that is sampled or copied. */
export function mainAspect(format: TextureFormat): number {
  return isDepth(format) ? VK.VK_IMAGE_ASPECT_DEPTH_BIT : VK.VK_IMAGE_ASPECT_COLOR_BIT;
}

export function allAspects(format: TextureFormat): number {
  return mainAspect(format) | (textureFormats[format].stencil ? VK.VK_IMAGE_ASPECT_STENCIL_BIT : 0);
}

/** The filter for scaling a texture. */
export function filterFor(format: TextureFormat): number {
  return textureFormats[format].sampleType === 'float' ? VK.VK_FILTER_LINEAR : VK.VK_FILTER_NEAREST;
}

/** A pipeline and the secondaries that use it must describe their attachments alike. */
export function attachmentFormats(
  colors: readonly { format: TextureFormat }[],
  depth: { format: TextureFormat } | null | undefined,
  properties: DeviceProperties,
) {
  const depthFormat = depth ? formatOf(depth.format, properties) : VK.VK_FORMAT_UNDEFINED;
  return {
    pColorAttachmentFormats: colors.map(({ format }) => formatOf(format, properties)),
    depthAttachmentFormat: depthFormat,
    stencilAttachmentFormat:
      depth && textureFormats[depth.format].stencil ? depthFormat : VK.VK_FORMAT_UNDEFINED,
  };
}

export const attributeFormats: Record<VertexFormat, number> = {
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
};
