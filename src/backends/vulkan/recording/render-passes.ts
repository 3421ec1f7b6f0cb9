// The RHI's pass descriptions, as the structs of Vulkan's dynamic rendering.
import { Access, describe, type PassDescription, textureFormats } from '../../../rhi/driver/index.js';
import type { Input } from '../api/codecs.js';
import * as VK from '../api/generated/constants.js';
import {
  type VkCommandBufferInheritanceInfo,
  VkCommandBufferInheritanceRenderingInfo,
  type VkRenderingAttachmentInfo,
  type VkRenderingInfo,
} from '../api/generated/structs.js';
import { loadOperations, storeOperations } from '../enums.js';
import { attachmentFormats } from '../formats.js';
import type { DeviceProperties } from '../gpu.js';
import { attachmentView } from '../resources/textures.js';
import { layoutFor } from './barriers.js';

type Attachment = Input<typeof VkRenderingAttachmentInfo>;

export function renderingInfo(pass: PassDescription, secondaries: boolean): Input<typeof VkRenderingInfo> {
  const depth = pass.depth ? depthAttachment(pass.depth) : undefined;
  return {
    flags: secondaries ? VK.VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT : 0,
    renderArea: { extent: { width: pass.width, height: pass.height } },
    layerCount: 1,
    pColorAttachments: pass.colors.map(colorAttachment),
    pDepthAttachment: depth,
    pStencilAttachment: pass.depth && textureFormats[pass.depth.format].stencil ? depth : undefined,
  };
}

/** What a secondary must know of the pass that will execute it. */
export function inheritanceInfo(
  pass: PassDescription,
  properties: DeviceProperties,
): Input<typeof VkCommandBufferInheritanceInfo> {
  const formats = attachmentFormats(pass.colors, pass.depth, properties);
  return {
    pNext: VkCommandBufferInheritanceRenderingInfo.link({
      ...formats,
      rasterizationSamples: pass.sampleCount,
    }),
  };
}

function colorAttachment(color: PassDescription['colors'][number]): Attachment {
  const { sampleType } = textureFormats[color.format];
  const isInteger = sampleType === 'uint' || sampleType === 'sint';
  const imageLayout = VK.VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
  return {
    imageView: attachmentView(color.texture, color.mipLevel, color.arrayLayer),
    imageLayout,
    loadOp: loadOperations[color.loadOp],
    storeOp: storeOperations[color.storeOp],
    clearValue: { color: isInteger ? { uint32: color.clearValue } : { float32: color.clearValue } },
    ...(color.resolveTarget !== 0 && {
      resolveMode: isInteger ? VK.VK_RESOLVE_MODE_SAMPLE_ZERO_BIT : VK.VK_RESOLVE_MODE_AVERAGE_BIT,
      resolveImageView: attachmentView(color.resolveTarget, 0, 0),
      resolveImageLayout: imageLayout,
    }),
  };
}

function depthAttachment(depth: NonNullable<PassDescription['depth']>): Attachment {
  return {
    imageView: attachmentView(depth.texture, depth.mipLevel, depth.arrayLayer),
    imageLayout: layoutFor(
      depth.readOnly ? Access.depthRead : Access.depthWrite,
      describe(depth.texture, 'texture'),
    ),
    loadOp: loadOperations[depth.readOnly ? 'load' : depth.loadOp],
    // Even storing what did not change counts as a write.
    storeOp: depth.readOnly ? VK.VK_ATTACHMENT_STORE_OP_NONE : storeOperations[depth.storeOp],
    clearValue: { depthStencil: { depth: depth.clearValue, stencil: depth.stencilClearValue } },
  };
}
