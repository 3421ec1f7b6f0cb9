// lavapipe 22.3 resolves an attachment into layer 0, whichever layer its view names. So there, a resolve into another
// layer is a command of its own after the pass.
import {
  Access,
  type Barrier,
  type ColorDescription,
  describe,
  type PassDescription,
  Queue,
  type TargetDescription,
} from '../../../rhi/driver/index.js';
import * as VK from '../api/generated/constants.js';
import type { DeviceApi } from '../api/library.js';
import type { Pointer } from '../api/scratch.js';
import type { DeviceProperties } from '../gpu.js';
import { objectOf } from '../shared-words.js';
import { recordBarriers } from './barriers.js';
import { layersOf } from './regions.js';

function isLate(color: ColorDescription | null): boolean {
  if (!color?.resolve || color.resolve.layer === 0) return false;
  // The command cannot take view formats.
  return describe(color.texture, 'texture').format === describe(color.resolve.texture, 'texture').format;
}

export function hasLateResolves({ colors }: PassDescription, { info }: DeviceProperties): boolean {
  return colors.some(isLate) && info.name.startsWith('llvmpipe');
}

/** The pass, with the samples stored in place of each late resolve. */
export function withoutLateResolves(pass: PassDescription): PassDescription {
  const colors = pass.colors.map((color) =>
    color && isLate(color) ? { ...color, storeOp: 'store' as const, resolve: null } : color,
  );
  return { ...pass, colors };
}

export function recordLateResolves(
  vk: DeviceApi,
  commands: Pointer,
  { colors, width, height }: PassDescription,
): void {
  for (const color of colors) {
    if (!color?.resolve || !isLate(color)) continue;
    const { resolve } = color;
    const toCopy = [fromAttachment(color, Access.copySource), fromAttachment(resolve, Access.copyTarget)];
    const region = {
      srcSubresource: layersOf(color.texture, 0, 0, 1),
      dstSubresource: layersOf(resolve.texture, resolve.mipLevel, resolve.layer, 1),
      extent: { width, height, depth: 1 },
    };
    recordBarriers(vk, commands, Queue.graphics, toCopy);
    vk.vkCmdResolveImage(
      commands,
      objectOf(color.texture),
      VK.VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
      objectOf(resolve.texture),
      VK.VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
      [region],
    );
    const back = toCopy.map((barrier) => ({ ...barrier, before: barrier.after, after: barrier.before }));
    recordBarriers(vk, commands, Queue.graphics, back);
  }
}

function fromAttachment({ texture, mipLevel, layer }: TargetDescription, after: number): Barrier {
  return {
    resource: texture,
    isTexture: true,
    before: Access.colorAttachment,
    after,
    baseMipLevel: mipLevel,
    mipLevelCount: 1,
    baseArrayLayer: layer,
    arrayLayerCount: 1,
  };
}
