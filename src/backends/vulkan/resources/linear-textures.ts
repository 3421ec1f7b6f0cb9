// On a software device, a texture's memory is the process's own, and no tiling is faster than plain rows. So a large
// image that is only sampled is made linear, and its first contents go straight into it. A staging buffer would hold all
// of a model's images a second time, until the queue came to their copies (benchmark: picture-memory).
import { encode } from 'koffi';
import { type Address, u8 } from '../../../memory/views.js';
import {
  type DescriptionOf,
  isCompressed,
  isDepthOrStencil,
  levelBytes,
  levelSize,
  paddedBytes,
  TextureUsage,
} from '../../../rhi/driver/index.js';
import { VulkanError } from '../api/bind.js';
import * as VK from '../api/generated/constants.js';
import type { Pointer } from '../api/scratch.js';
import { formatOf } from '../formats.js';
import type { Gpu } from '../gpu.js';
import type { Allocation } from '../memory/allocator.js';

type Texture = DescriptionOf<'texture'>;

/** Smaller ones share a staging buffer that exists anyway. */
const LEAST_BYTES = 256 * 1024;
const { RENDER_ATTACHMENT, STORAGE_BINDING } = TextureUsage;

/** `usage` is Vulkan's. */
export function mayBeLinear({ api, properties }: Gpu, texture: Texture, usage: number): boolean {
  const isPlain =
    texture.dimension === '2d' &&
    texture.layers === 1 &&
    texture.viewFormat === null &&
    (texture.usage & (RENDER_ATTACHMENT | STORAGE_BINDING)) === 0 &&
    !isCompressed(texture.format) &&
    !isDepthOrStencil(texture.format);
  if (properties.info.type !== 'software' || !isPlain || levelBytes(texture, 0) < LEAST_BYTES) return false;
  const format = formatOf(texture.format, properties);
  const features = api.vkGetPhysicalDeviceFormatProperties(properties.physical, format);
  if (features.optimalTilingFeatures & ~features.linearTilingFeatures) return false;
  try {
    const { maxMipLevels, maxExtent } = api.vkGetPhysicalDeviceImageFormatProperties(
      properties.physical,
      format,
      VK.VK_IMAGE_TYPE_2D,
      VK.VK_IMAGE_TILING_LINEAR,
      usage,
      0,
    );
    const { mipLevelCount, width, height } = texture;
    return mipLevelCount <= maxMipLevels && width <= maxExtent.width && height <= maxExtent.height;
  } catch (error) {
    if (error instanceof VulkanError && error.result === VK.VK_ERROR_FORMAT_NOT_SUPPORTED) return false;
    throw error;
  }
}

/** Writes every level of a linear image that nothing has used yet. */
export function writeLevels(
  { vk, device }: Gpu,
  image: Pointer,
  { block, offset, size }: Allocation,
  texture: Texture,
  contents: Address,
): void {
  const memory = vk.vkMapMemory(device, block.memory.handle, offset, size, 0);
  for (let mipLevel = 0, from = contents * 4; mipLevel < texture.mipLevelCount; mipLevel++) {
    const layout = vk.vkGetImageSubresourceLayout(device, image, {
      aspectMask: VK.VK_IMAGE_ASPECT_COLOR_BIT,
      mipLevel,
    });
    const [bytes, [, rows]] = [levelBytes(texture, mipLevel), levelSize(texture, mipLevel)];
    const run = layout.rowPitch * rows === bytes ? bytes : bytes / rows;
    // Not through a view, whose length V8 would count as garbage to collect.
    for (let done = 0, to = layout.offset; done < bytes; done += run, to += layout.rowPitch)
      encode(memory, to, 'uint8_t', u8.subarray(from + done, from + done + run), run);
    from += paddedBytes(bytes);
  }
  vk.vkUnmapMemory(device, block.memory.handle);
}
