import { RenderpipeError } from '../../../base/errors.js';
import { allocate, free } from '../../../memory/heap.js';
import { i32 } from '../../../memory/views.js';
import {
  type DescriptionOf,
  describe,
  nameOf,
  nativeOf,
  type Subresources,
  TextureUsage,
} from '../../../rhi/driver/index.js';
import * as VK from '../api/generated/constants.js';
import type { Pointer } from '../api/scratch.js';
import { translateFlags, viewTypes } from '../enums.js';
import { allAspects, formatOf, isDepth } from '../formats.js';
import type { Allocator } from '../memory/allocator.js';
import { HANDLE_WORDS, loadHandle, Native, storeHandle } from '../shared-words.js';
import type { ResourceObjects } from './resource-objects.js';

type Texture = DescriptionOf<'texture'>;

const CUBE_FACES = 6;

function usageOf({ usage, format, mipLevelCount }: Texture): number {
  const attachment = isDepth(format)
    ? VK.VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
    : VK.VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
  return translateFlags(usage | TextureUsage.COPY_DST | (mipLevelCount > 1 ? TextureUsage.COPY_SRC : 0), [
    [TextureUsage.COPY_SRC, VK.VK_IMAGE_USAGE_TRANSFER_SRC_BIT],
    [TextureUsage.COPY_DST, VK.VK_IMAGE_USAGE_TRANSFER_DST_BIT],
    [TextureUsage.TEXTURE_BINDING, VK.VK_IMAGE_USAGE_SAMPLED_BIT],
    [TextureUsage.STORAGE_BINDING, VK.VK_IMAGE_USAGE_STORAGE_BIT],
    [TextureUsage.RENDER_ATTACHMENT, attachment],
  ]);
}

export function createTexture(
  objects: ResourceObjects,
  allocator: Allocator,
  resource: number,
  texture: Texture,
): Pointer {
  const { vk, api, device, properties } = objects.gpu;
  const { width, height, layers, sampleCount } = texture;
  const format = formatOf(texture.format, properties);
  const usage = usageOf(texture);
  const isAttachment = (texture.usage & TextureUsage.RENDER_ATTACHMENT) !== 0;
  const flags = width === height && layers >= CUBE_FACES ? VK.VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0;
  const { sampleCounts } = api.vkGetPhysicalDeviceImageFormatProperties(
    properties.physical,
    format,
    VK.VK_IMAGE_TYPE_2D,
    VK.VK_IMAGE_TILING_OPTIMAL,
    usage,
    flags,
  );
  if ((sampleCounts & sampleCount) === 0) {
    throw new RenderpipeError(
      'RP_UNSUPPORTED',
      `the device cannot give ${nameOf(resource)} ${sampleCount} samples of ${texture.format}. Choose another format.`,
    );
  }
  const image = vk.vkCreateImage(device, {
    flags,
    imageType: VK.VK_IMAGE_TYPE_2D,
    format,
    extent: { width, height, depth: 1 },
    mipLevels: texture.mipLevelCount,
    arrayLayers: layers,
    samples: sampleCount,
    usage,
    // Attachments never leave the graphics queue. Sharing them would turn off their compression on some GPUs.
    ...(isAttachment ? {} : objects.gpu.sharing()),
  });
  objects.own('image', image);
  const allocation = allocator.allocate(vk.vkGetImageMemoryRequirements(device, image), 'image');
  objects.onDestroy(() => allocator.free(allocation));
  vk.vkBindImageMemory(device, image, allocation.block.memory.handle, allocation.offset);
  if (isAttachment) createAttachmentViews(objects, resource, image, texture);
  return image;
}

/** All are made now, so that translation on any thread only has to read them. */
function createAttachmentViews(
  objects: ResourceObjects,
  resource: number,
  image: Pointer,
  texture: Texture,
): void {
  const count = texture.layers * texture.mipLevelCount;
  const views = allocate(count * HANDLE_WORDS * 4);
  objects.onDestroy(() => free(views));
  i32[nativeOf(resource) + Native.views] = views;
  for (let index = 0; index < count; index++) {
    const view = createView(objects, image, texture, allAspects(texture.format), {
      dimension: '2d',
      baseMipLevel: index % texture.mipLevelCount,
      mipLevelCount: 1,
      baseArrayLayer: Math.floor(index / texture.mipLevelCount),
      arrayLayerCount: 1,
    });
    storeHandle(views + index * HANDLE_WORDS, view);
  }
}

export function attachmentView(texture: number, mipLevel: number, layer: number): Pointer {
  const index = layer * describe(texture, 'texture').mipLevelCount + mipLevel;
  return loadHandle(i32[nativeOf(texture) + Native.views] + index * HANDLE_WORDS);
}

export function createView(
  objects: ResourceObjects,
  image: Pointer,
  texture: Texture,
  aspectMask: number,
  part: Subresources & { dimension: keyof typeof viewTypes },
): Pointer {
  const { vk, device, properties } = objects.gpu;
  const view = vk.vkCreateImageView(device, {
    image,
    viewType: viewTypes[part.dimension],
    format: formatOf(texture.format, properties),
    subresourceRange: subresourceRange(aspectMask, part),
  });
  return objects.own('imageView', view);
}

export function subresourceRange(aspectMask: number, part: Subresources) {
  const { baseMipLevel, mipLevelCount, baseArrayLayer, arrayLayerCount } = part;
  return { aspectMask, baseMipLevel, levelCount: mipLevelCount, baseArrayLayer, layerCount: arrayLayerCount };
}
