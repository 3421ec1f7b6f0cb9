import { RenderpipeError } from '../../../base/errors.js';
import { allocate, free } from '../../../memory/heap.js';
import { i32 } from '../../../memory/views.js';
import {
  type DescriptionOf,
  describe,
  isDepthOrStencil,
  mipSize,
  nameOf,
  nativeOf,
  type Subresources,
  type TargetDescription,
  type TextureFormat,
  TextureUsage,
  type TextureView,
} from '../../../rhi/driver/index.js';
import * as VK from '../api/generated/constants.js';
import { VkImageFormatListCreateInfo, VkImageViewUsageCreateInfo } from '../api/generated/structs.js';
import type { Pointer } from '../api/scratch.js';
import { imageTypes, translateFlags, viewTypes } from '../enums.js';
import { aspectMaskOf, formatOf } from '../formats.js';
import type { Allocator } from '../memory/allocator.js';
import { HANDLE_WORDS, loadHandle, Native, storeHandle } from '../shared-words.js';
import { mayBeLinear } from './linear-textures.js';
import type { ResourceObjects } from './resource-objects.js';

type Texture = DescriptionOf<'texture'>;

const CUBE_FACES = 6;

function usageOf({ usage, format, mipLevelCount, sampleCount }: Texture): number {
  const attachment = isDepthOrStencil(format)
    ? VK.VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
    : VK.VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
  // For generating mips, and for recording/late-resolves.ts.
  const isCopied = mipLevelCount > 1 || (sampleCount > 1 && !isDepthOrStencil(format));
  return translateFlags(usage | TextureUsage.COPY_DST | (isCopied ? TextureUsage.COPY_SRC : 0), [
    [TextureUsage.COPY_SRC, VK.VK_IMAGE_USAGE_TRANSFER_SRC_BIT],
    [TextureUsage.COPY_DST, VK.VK_IMAGE_USAGE_TRANSFER_DST_BIT],
    [TextureUsage.TEXTURE_BINDING, VK.VK_IMAGE_USAGE_SAMPLED_BIT],
    [TextureUsage.STORAGE_BINDING, VK.VK_IMAGE_USAGE_STORAGE_BIT],
    [TextureUsage.RENDER_ATTACHMENT, attachment],
  ]);
}

function flagsOf({ dimension, width, height, layers, usage, viewFormat }: Texture): number {
  const canBeCube = width === height && layers >= CUBE_FACES;
  const drawsToSlices = dimension === '3d' && usage & TextureUsage.RENDER_ATTACHMENT;
  return (
    (canBeCube ? VK.VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0) |
    (drawsToSlices ? VK.VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT : 0) |
    (viewFormat === null ? 0 : VK.VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT)
  );
}

export function createTexture(
  objects: ResourceObjects,
  allocator: Allocator,
  resource: number,
  texture: Texture,
): Pointer {
  const { vk, api, device, properties } = objects.gpu;
  const { width, height, depth, layers, sampleCount, viewFormat } = texture;
  const imageType = imageTypes[texture.dimension];
  const format = formatOf(texture.format, properties);
  const usage = usageOf(texture);
  const isAttachment = (texture.usage & TextureUsage.RENDER_ATTACHMENT) !== 0;
  const flags = flagsOf(texture);
  const { sampleCounts } = api.vkGetPhysicalDeviceImageFormatProperties(
    properties.physical,
    format,
    imageType,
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
  const isLinear = mayBeLinear(objects.gpu, texture, usage);
  const image = vk.vkCreateImage(device, {
    // The list lets a driver keep the image compressed.
    pNext:
      viewFormat === null
        ? undefined
        : VkImageFormatListCreateInfo.link({ pViewFormats: [format, formatOf(viewFormat, properties)] }),
    flags,
    imageType,
    format,
    extent: { width, height, depth },
    mipLevels: texture.mipLevelCount,
    arrayLayers: layers,
    samples: sampleCount,
    usage,
    ...(isLinear && { tiling: VK.VK_IMAGE_TILING_LINEAR, initialLayout: VK.VK_IMAGE_LAYOUT_PREINITIALIZED }),
    // Attachments never leave the graphics queue. Sharing them would turn off their compression on some GPUs.
    ...(isAttachment ? {} : objects.gpu.sharing()),
  });
  objects.own('image', image);
  const allocation = allocator.allocate(
    vk.vkGetImageMemoryRequirements(device, image),
    isLinear ? 'linear' : 'tiled',
  );
  objects.onDestroy(() => allocator.free(allocation));
  vk.vkBindImageMemory(device, image, allocation.block.memory.handle, allocation.offset);
  if (isLinear && allocation.block.isMappable) objects.writable = allocation;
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
  const formats = texture.viewFormat === null ? [texture.format] : [texture.format, texture.viewFormat];
  const views = allocate(formats.length * viewsPerFormat(texture) * HANDLE_WORDS * 4);
  objects.onDestroy(() => free(views));
  i32[nativeOf(resource) + Native.views] = views;
  for (const format of formats) {
    for (let level = 0; level < texture.mipLevelCount; level++) {
      for (let layer = 0; layer < texture.layers * mipSize(texture.depth, level); layer++) {
        const view = createView(objects, image, texture, {
          dimension: '2d',
          format,
          aspect: 'all',
          baseMipLevel: level,
          mipLevelCount: 1,
          baseArrayLayer: layer,
          arrayLayerCount: 1,
        });
        storeHandle(views + viewIndex(texture, format, level, layer) * HANDLE_WORDS, view);
      }
    }
  }
}

function viewsPerFormat({ layers, depth, mipLevelCount }: Texture): number {
  return layers * depth * mipLevelCount;
}

function viewIndex(texture: Texture, format: TextureFormat, mipLevel: number, layer: number): number {
  return (format === texture.format ? 0 : viewsPerFormat(texture)) + layer * texture.mipLevelCount + mipLevel;
}

export function attachmentView(
  { texture, mipLevel, layer }: TargetDescription,
  format: TextureFormat,
): Pointer {
  const index = viewIndex(describe(texture, 'texture'), format, mipLevel, layer);
  return loadHandle(i32[nativeOf(texture) + Native.views] + index * HANDLE_WORDS);
}

export function createView(
  objects: ResourceObjects,
  image: Pointer,
  texture: Texture,
  part: Omit<TextureView, 'texture'>,
): Pointer {
  const { vk, device, properties } = objects.gpu;
  if (part.dimension === 'cube-array' && !properties.features.includes('imageCubeArray'))
    throw new RenderpipeError('RP_UNSUPPORTED', 'the device has no cube arrays. Bind one cube at a time.');
  // An sRGB view of a storage texture cannot be one itself.
  const usage = usageOf(texture) & ~VK.VK_IMAGE_USAGE_STORAGE_BIT;
  const view = vk.vkCreateImageView(device, {
    pNext: part.format === texture.format ? undefined : VkImageViewUsageCreateInfo.link({ usage }),
    image,
    viewType: viewTypes[part.dimension],
    format: formatOf(part.format, properties),
    subresourceRange: subresourceRange(aspectMaskOf(texture.format, part.aspect), part),
  });
  return objects.own('imageView', view);
}

export function subresourceRange(aspectMask: number, part: Subresources) {
  const { baseMipLevel, mipLevelCount, baseArrayLayer, arrayLayerCount } = part;
  return { aspectMask, baseMipLevel, levelCount: mipLevelCount, baseArrayLayer, layerCount: arrayLayerCount };
}
