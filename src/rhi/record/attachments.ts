// Checks a render pass's descriptor, and fills in its defaults.

import { quote } from '../../base/errors.js';
import { rhiContext } from '../context.js';
import { descriptorKeys } from '../descriptor-keys.js';
import {
  type ColorAttachment,
  type DepthStencilAttachment,
  type RenderPassDescriptor,
  TextureUsage,
} from '../descriptors.js';
import type {
  ColorDescription,
  DepthStencilDescription,
  Operations,
  PassDescription,
  TargetDescription,
} from '../driver/descriptions.js';
import { Access } from '../driver/driver.js';
import { isDepthOrStencil, mipSize, textureFormats } from '../formats.js';
import { Checker, requireUsage } from '../resources/checker.js';
import { checkBytesPerSample, checkViewFormat } from '../resources/format-checks.js';
import { lookUp } from '../resources/lifetime.js';
import type { Resource } from '../resources/resource.js';
import { oneLevel, sliceOf } from '../resources/slices.js';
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
    this.pass = {
      label,
      optional: false,
      width: 0,
      height: 0,
      sampleCount: 0,
      colors: [],
      depthStencil: null,
      depthReadOnly: false,
      stencilReadOnly: false,
      occlusionQuerySet: 0,
      occlusionQueries: [],
    };
  }

  read(descriptor: RenderPassDescriptor): PassDescription {
    const { check, pass } = this;
    const {
      colorAttachments = [],
      depthStencilAttachment,
      occlusionQuerySet,
      optional = false,
    } = check.keys('', descriptor, descriptorKeys.renderPass);
    pass.optional = optional;
    pass.colors = check
      .slots(
        'colorAttachments',
        colorAttachments,
        rhiContext().limits.maxColorAttachments,
        descriptorKeys.colorAttachment,
      )
      .map((color) => color && this.color(color));
    checkBytesPerSample(check, pass.colors);
    if (depthStencilAttachment)
      pass.depthStencil = this.depthStencil(
        check.keys('depthStencilAttachment', depthStencilAttachment, descriptorKeys.depthStencilAttachment),
      );
    if (pass.width === 0) check.fail('it has no attachment. Give it a color or depth attachment.');
    if (occlusionQuerySet !== undefined) {
      const querySet = lookUp(occlusionQuerySet, 'querySet');
      if (querySet.description.type !== 'occlusion')
        check.fail(`${querySet} holds timestamps. Give a set of the type "occlusion".`, 'RP_WRONG_USAGE');
      pass.occlusionQuerySet = occlusionQuerySet;
    }
    return pass;
  }

  private color(given: ColorAttachment): ColorDescription {
    const { check } = this;
    const {
      mipLevel = 0,
      arrayLayer = 0,
      depthSlice,
      clearValue,
      loadOp = clearValue ? 'clear' : 'load',
      storeOp = 'store',
    } = given;
    check.sequence('clearValue', clearValue ?? undefined, 4);
    const texture = this.attach(given.texture, false, mipLevel, arrayLayer, depthSlice);
    const format = checkViewFormat(check, texture, given.format);
    return {
      texture: texture.handle,
      mipLevel,
      layer: depthSlice ?? arrayLayer,
      format,
      loadOp,
      storeOp,
      clearValue: CHANNELS.map((name, channel) =>
        clearValue ? clampedFor(format, check.number(name, clearValue[channel])) : 0,
      ),
      resolve: this.resolve(given, format),
    };
  }

  private resolve(given: ColorAttachment, format: ColorDescription['format']): TargetDescription | null {
    const { resolveTarget, resolveMipLevel: mipLevel = 0, resolveArrayLayer: layer = 0 } = given;
    if (resolveTarget === undefined) {
      if (mipLevel === 0 && layer === 0) return null;
      this.check.fail('it has a level or layer to resolve to, but no resolveTarget. Give one.');
    }
    const target = lookUp(resolveTarget as number, 'texture');
    const { description } = target;
    if (
      this.pass.sampleCount === 1 ||
      description.sampleCount !== 1 ||
      description.dimension !== '2d' ||
      (format !== description.format && format !== description.viewFormat) ||
      textureFormats[format].sampleType !== 'float'
    ) {
      this.check.fail(
        `${resourceOf(given.texture)} cannot be resolved to ${target}. Resolve from 4 samples to 1, in 2D and in one filterable format.`,
        'RP_INCOMPATIBLE',
      );
    }
    this.checkTarget(target, mipLevel, layer);
    return { texture: target.handle, mipLevel, layer };
  }

  private depthStencil(given: DepthStencilAttachment): DepthStencilDescription {
    const { check, pass } = this;
    const {
      mipLevel = 0,
      arrayLayer = 0,
      depthClearValue,
      stencilClearValue,
      stencilLoadOp,
      stencilStoreOp,
    } = given;
    const texture = this.attach(given.texture, true, mipLevel, arrayLayer);
    const { format } = texture.description;
    const traits = textureFormats[format];
    const clearValue = traits.depth ? depthClearValue : stencilClearValue;
    const {
      depthLoadOp = clearValue === undefined ? 'load' : 'clear',
      depthStoreOp = 'store',
      depthReadOnly = false,
      stencilReadOnly = depthReadOnly && stencilLoadOp === undefined && stencilStoreOp === undefined,
    } = given;
    const depth = {
      loadOp: depthLoadOp,
      storeOp: depthStoreOp,
      clearValue: check.number('depthClearValue', depthClearValue ?? 1, 0, 1),
    };
    const stencil = {
      loadOp: stencilLoadOp ?? (stencilReadOnly ? 'load' : depthLoadOp),
      storeOp: stencilStoreOp ?? (stencilReadOnly ? 'store' : depthStoreOp),
      clearValue: check.integer('stencilClearValue', stencilClearValue ?? 0, 0, 255),
    };
    pass.depthReadOnly = traits.depth && depthReadOnly;
    pass.stencilReadOnly = traits.stencil && stencilReadOnly;
    if (pass.depthReadOnly) this.requireKept(texture, 'depth', depth);
    if (pass.stencilReadOnly) this.requireKept(texture, 'stencil', stencil);
    return {
      texture: texture.handle,
      mipLevel,
      layer: arrayLayer,
      format,
      depth: traits.depth ? depth : null,
      stencil: traits.stencil ? stencil : null,
    };
  }

  private requireKept(texture: Resource, aspect: string, { loadOp, storeOp }: Operations<number>): void {
    if (loadOp === 'clear' || storeOp === 'discard')
      this.check.fail(
        `the ${aspect} of ${texture} is read-only, so it cannot be cleared or discarded. Load and store it.`,
      );
  }

  private attach(
    handle: number,
    isDepth: boolean,
    mipLevel: number,
    arrayLayer: number,
    depthSlice?: number,
  ): Resource<'texture'> {
    const { check, pass } = this;
    const texture = lookUp(handle, 'texture');
    this.checkTarget(texture, mipLevel, arrayLayer, depthSlice);
    const { format, sampleCount } = texture.description;
    if (isDepthOrStencil(format) !== isDepth) {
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
    return texture;
  }

  /** Checks that a level and layer can be drawn to, has the pass's size, and is given only once. */
  private checkTarget(
    texture: Resource<'texture'>,
    mipLevel: number,
    arrayLayer: number,
    depthSlice?: number,
  ): void {
    const { check, pass } = this;
    const { description, handle } = texture;
    requireUsage(texture, TextureUsage.RENDER_ATTACHMENT);
    // Level and layer 0 always exist, so most passes skip these checks and never build their messages.
    if (mipLevel !== 0)
      check.integer(`mipLevel of ${texture}`, mipLevel, 0, description.mipLevelCount - 1, 'RP_OUT_OF_BOUNDS');
    if (arrayLayer !== 0)
      check.integer(`arrayLayer of ${texture}`, arrayLayer, 0, description.layers - 1, 'RP_OUT_OF_BOUNDS');
    if (description.dimension === '3d')
      check.integer(
        `depthSlice of ${texture}`,
        depthSlice,
        0,
        mipSize(description.depth, mipLevel) - 1,
        'RP_OUT_OF_BOUNDS',
      );
    else if (depthSlice !== undefined)
      check.fail(`${texture} is not 3D, so it has no depthSlice. Use arrayLayer.`);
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
    const key = handle + 2 ** 32 * ((depthSlice ?? arrayLayer) * description.mipLevelCount + mipLevel);
    if (this.taken.has(key))
      check.fail(`${texture} is attached twice. Use another texture, level or layer.`, 'RP_WRONG_USAGE');
    this.taken.add(key);
  }
}

/** Drivers clamp a 32-bit integer to the format, but differ on a number that is not one. */
function clampedFor(format: ColorDescription['format'], value: number): number {
  const { sampleType } = textureFormats[format];
  if (sampleType === 'uint') return Math.min(Math.max(value, 0), 2 ** 32 - 1);
  return sampleType === 'sint' ? Math.min(Math.max(value, -(2 ** 31)), 2 ** 31 - 1) : value;
}

export function useAttachments(scope: UsageScope, pass: PassDescription): void {
  const { colors, depthStencil, occlusionQuerySet } = pass;
  for (const color of colors) {
    if (color === null) continue;
    useTarget(scope, color, color.layer, Access.colorAttachment, color.loadOp);
    if (color.resolve) useTarget(scope, color.resolve, color.resolve.layer, Access.colorAttachment, 'clear');
  }
  if (occlusionQuerySet !== 0) scope.keep(resourceOf(occlusionQuerySet));
  if (depthStencil === null) return;
  const { texture, layer, depth, stencil } = depthStencil;
  if (depth)
    useTarget(
      scope,
      depthStencil,
      layer,
      pass.depthReadOnly ? Access.depthRead : Access.depthWrite,
      depth.loadOp,
    );
  if (stencil) {
    const slice = sliceOf(resourceOf<'texture'>(texture).description, 'stencil-only', layer);
    useTarget(
      scope,
      depthStencil,
      slice,
      pass.stencilReadOnly ? Access.stencilRead : Access.stencilWrite,
      stencil.loadOp,
    );
  }
}

function useTarget(
  scope: UsageScope,
  { texture, mipLevel }: TargetDescription,
  slice: number,
  access: number,
  loadOp: string,
): void {
  scope.useTexture(
    resourceOf(texture),
    access,
    oneLevel(mipLevel, slice, 1),
    loadOp === 'clear' ? ALL_TEXELS : 0,
  );
}
