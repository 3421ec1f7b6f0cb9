// The RHI's pass descriptions, as the structs of Vulkan's dynamic rendering.
import {
  Access,
  type ColorDescription,
  describe,
  type PassDescription,
  textureFormats,
} from '../../../rhi/driver/index.js';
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
  return {
    flags: secondaries ? VK.VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT : 0,
    renderArea: { extent: { width: pass.width, height: pass.height } },
    layerCount: 1,
    pColorAttachments: pass.colors.map((color) => (color ? colorAttachment(color) : {})),
    pDepthAttachment: aspectAttachment(pass, 'depth', pass.depthReadOnly),
    pStencilAttachment: aspectAttachment(pass, 'stencil', pass.stencilReadOnly),
  };
}

/** What a secondary must know of the pass that will execute it. */
export function inheritanceInfo(
  pass: PassDescription,
  properties: DeviceProperties,
): Input<typeof VkCommandBufferInheritanceInfo> {
  const formats = attachmentFormats(pass.colors, pass.depthStencil, properties);
  return {
    pNext: VkCommandBufferInheritanceRenderingInfo.link({
      ...formats,
      rasterizationSamples: pass.sampleCount,
    }),
  };
}

function colorAttachment(color: ColorDescription): Attachment {
  const { sampleType } = textureFormats[color.format];
  const isInteger = sampleType === 'uint' || sampleType === 'sint';
  const imageLayout = VK.VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
  return {
    imageView: attachmentView(color, color.format),
    imageLayout,
    loadOp: loadOperations[color.loadOp],
    storeOp: storeOperations[color.storeOp],
    clearValue: { color: isInteger ? { uint32: color.clearValue } : { float32: color.clearValue } },
    ...(color.resolve && {
      resolveMode: VK.VK_RESOLVE_MODE_AVERAGE_BIT,
      resolveImageView: attachmentView(color.resolve, color.format),
      resolveImageLayout: imageLayout,
    }),
  };
}

function aspectAttachment(
  pass: PassDescription,
  aspect: 'depth' | 'stencil',
  readOnly: boolean,
): Attachment | undefined {
  const { depthStencil, depthReadOnly, stencilReadOnly } = pass;
  const operations = depthStencil?.[aspect];
  if (!depthStencil || !operations) return undefined;
  const { texture, format, depth, stencil } = depthStencil;
  const depthAccess = depthReadOnly ? Access.depthRead : Access.depthWrite;
  const stencilAccess = stencilReadOnly ? Access.stencilRead : Access.stencilWrite;
  return {
    imageView: attachmentView(depthStencil, format),
    imageLayout: layoutFor(
      (depth ? depthAccess : 0) | (stencil ? stencilAccess : 0),
      describe(texture, 'texture'),
    ),
    loadOp: loadOperations[operations.loadOp],
    // Even storing what did not change counts as a write.
    storeOp: readOnly ? VK.VK_ATTACHMENT_STORE_OP_NONE : storeOperations[operations.storeOp],
    clearValue: { depthStencil: { depth: depth?.clearValue, stencil: stencil?.clearValue } },
  };
}
