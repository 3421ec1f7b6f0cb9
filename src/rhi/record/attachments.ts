// Checks a render pass's descriptor, and fills in its defaults.

import { quote } from '../../base/errors.js';
import { depthLoadOpOf, descriptorKeys } from '../descriptor-keys.js';
import {
  type Choice,
  type ColorAttachment,
  type DepthStencilAttachment,
  fixedLimits,
  type RenderPassDescriptor,
  TextureUsage,
} from '../descriptors.js';
import type { AttachmentDescription, PassDescription, Subresources } from '../driver/descriptions.js';
import { Access } from '../driver/driver.js';
import { mipSize, textureFormats } from '../formats.js';
import { Checker, requireUsage } from '../resources/checker.js';
import { lookUp } from '../resources/lifetime.js';
import type { Resource } from '../resources/resource.js';
import { resourceOf } from '../resources/table.js';
import { ALL_TEXELS } from './list-row.js';
import type { UsageScope } from './usage-scope.js';

const CHANNELS = [0, 1, 2, 3].map((channel) => `clearValue[${channel}]`);
const MOST_NAMES = 256;
/** A cache, since each pass of each frame has its name ready for errors. */
const names = new Map<string, string>();

export function passName(label: string): string {
  if (names.size === MOST_NAMES) names.clear();
  if (!names.has(label)) names.set(label, `pass ${quote(label)}`);
  return names.get(label) as string;
}

export function describePass(descriptor: RenderPassDescriptor): PassDescription {
  const label = String(descriptor?.label ?? '');
  return new PassReader(label).read(descriptor);
}

// This runs every frame, so it avoids `{ ...object, more }`: V8 makes new hidden classes for each, which pile up.
class PassReader {
  private readonly check: Checker;
  private readonly pass: PassDescription;
  private readonly taken = new Set<number>();

  constructor(label: string) {
    this.check = new Checker(passName(label));
    this.pass = { label, optional: false, width: 0, height: 0, sampleCount: 0, colors: [], depth: undefined };
  }

  read(descriptor: RenderPassDescriptor): PassDescription {
    const { check, pass } = this;
    const {
      colorAttachments = [],
      depthStencilAttachment: depth,
      optional = false,
    } = check.keys('', descriptor, descriptorKeys.renderPass);
    pass.optional = optional;
    pass.colors = check
      .objects(
        'colorAttachments',
        colorAttachments,
        fixedLimits.maxColorAttachments,
        descriptorKeys.colorAttachment,
      )
      .map((color) => this.color(color));
    if (depth)
      pass.depth = this.depth(
        check.keys('depthStencilAttachment', depth, descriptorKeys.depthStencilAttachment),
      );
    if (pass.width === 0) check.fail('it has no attachment. Give it a color or depth attachment.');
    return pass;
  }

  private color(given: ColorAttachment): PassDescription['colors'][number] {
    const { check } = this;
    const { clearValue, loadOp = clearValue ? 'clear' : 'load' } = given;
    check.sequence('clearValue', clearValue ?? undefined, 4);
    const attachment = this.attachment(given, false, loadOp, given.storeOp);
    if (given.resolveTarget !== undefined) {
      const target = this.checkTarget(given.resolveTarget, 0, 0);
      const { format, sampleCount } = target.description;
      if (
        this.pass.sampleCount === 1 ||
        sampleCount !== 1 ||
        format !== attachment.format ||
        textureFormats[format].sampleType !== 'float'
      ) {
        check.fail(
          `${resourceOf(given.texture)} cannot be resolved to ${target}. Resolve from 4 samples to 1, in one filterable format.`,
          'RP_INCOMPATIBLE',
        );
      }
    }
    return Object.assign(attachment, {
      clearValue: CHANNELS.map((name, channel) => (clearValue ? check.number(name, clearValue[channel]) : 0)),
      resolveTarget: given.resolveTarget ?? 0,
    });
  }

  private depth(given: DepthStencilAttachment): PassDescription['depth'] {
    const { check } = this;
    const attachment = this.attachment(given, true, depthLoadOpOf(given), given.depthStoreOp);
    const readOnly = Boolean(given.depthReadOnly);
    if (readOnly && (attachment.loadOp === 'clear' || attachment.storeOp === 'discard')) {
      check.fail(
        `${resourceOf(given.texture)} is read-only, so it cannot be cleared or discarded. Load and store it.`,
      );
    }
    return Object.assign(attachment, {
      clearValue: check.number('depthClearValue', given.depthClearValue ?? 1, 0, 1),
      stencilClearValue: check.integer('stencilClearValue', given.stencilClearValue ?? 0, 0, 255),
      readOnly,
    });
  }

  private attachment(
    given: ColorAttachment | DepthStencilAttachment,
    isDepth: boolean,
    loadOp: Choice<'loadOp'>,
    storeOp: Choice<'storeOp'> = 'store',
  ): AttachmentDescription {
    const { check, pass } = this;
    const { mipLevel = 0, arrayLayer = 0 } = given;
    const texture = this.checkTarget(given.texture, mipLevel, arrayLayer);
    const { format, sampleCount } = texture.description;
    if ((textureFormats[format].sampleType === 'depth') !== isDepth) {
      check.fail(
        `${texture} is ${format}, so it cannot be a ${isDepth ? 'depth' : 'color'} attachment. Use another format.`,
        'RP_INCOMPATIBLE',
      );
    }
    pass.sampleCount ||= sampleCount;
    if (sampleCount !== pass.sampleCount) {
      check.fail(
        `${texture} has ${sampleCount}x samples, and another attachment ${pass.sampleCount}x. Give all the same.`,
        'RP_INCOMPATIBLE',
      );
    }
    return {
      texture: texture.handle,
      format,
      mipLevel,
      arrayLayer,
      loadOp,
      storeOp,
    };
  }

  /** Checks that a level and layer can be drawn to, has the pass's size, and is given only once. */
  private checkTarget(handle: number, mipLevel: number, arrayLayer: number): Resource<'texture'> {
    const { check, pass } = this;
    const texture = lookUp(handle, 'texture');
    const { description } = texture;
    requireUsage(texture, TextureUsage.RENDER_ATTACHMENT);
    // Level and layer 0 always exist, so most passes skip these checks and never build their messages.
    if (mipLevel !== 0)
      check.integer(`mipLevel of ${texture}`, mipLevel, 0, description.mipLevelCount - 1, 'RP_OUT_OF_BOUNDS');
    if (arrayLayer !== 0)
      check.integer(`arrayLayer of ${texture}`, arrayLayer, 0, description.layers - 1, 'RP_OUT_OF_BOUNDS');
    const width = mipSize(description.width, mipLevel);
    const height = mipSize(description.height, mipLevel);
    pass.width ||= width;
    pass.height ||= height;
    if (width !== pass.width || height !== pass.height) {
      check.fail(
        `${texture} is ${width}x${height}, and another attachment ${pass.width}x${pass.height}. Give all the same size.`,
        'RP_INCOMPATIBLE',
      );
    }
    const key = handle + 2 ** 32 * (arrayLayer * description.mipLevelCount + mipLevel);
    if (this.taken.has(key))
      check.fail(`${texture} is attached twice. Use another texture, level or layer.`, 'RP_WRONG_USAGE');
    this.taken.add(key);
    return texture;
  }
}

export function oneLevel(
  baseMipLevel: number,
  baseArrayLayer: number,
  arrayLayerCount: number,
): Subresources {
  return { baseMipLevel, mipLevelCount: 1, baseArrayLayer, arrayLayerCount };
}

export function useAttachments(scope: UsageScope, { colors, depth }: PassDescription): void {
  for (const { texture, mipLevel, arrayLayer, resolveTarget, loadOp } of colors) {
    scope.useTexture(
      resourceOf(texture),
      Access.colorAttachment,
      oneLevel(mipLevel, arrayLayer, 1),
      loadOp === 'clear' ? ALL_TEXELS : 0,
    );
    if (resolveTarget !== 0)
      scope.useTexture(resourceOf(resolveTarget), Access.colorAttachment, oneLevel(0, 0, 1), ALL_TEXELS);
  }
  if (depth === undefined) return;
  scope.useTexture(
    resourceOf(depth.texture),
    depth.readOnly ? Access.depthRead : Access.depthWrite,
    oneLevel(depth.mipLevel, depth.arrayLayer, 1),
    depth.loadOp === 'clear' ? ALL_TEXELS : 0,
  );
}
