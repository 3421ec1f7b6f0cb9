// A render pass's descriptor, with its views, as the RHI takes it.
import type { ColorAttachment, DepthStencilAttachment, OpenList, RenderPassDescriptor } from '../../core.js';
import { refuse } from '../errors.js';
import {
  type Converted,
  color,
  dictionary,
  flag,
  float,
  label,
  nullable,
  oneOf,
  optional,
  sequence,
  u32,
  u64,
} from '../idl/convert.js';
import { GPUTextureUsage } from '../idl/enums.js';
import { type ViewState, viewOf } from '../resources/texture.js';
import { STATE, type State } from '../state.js';
import { asQuerySet, timestampWrites } from './timestamps.js';

const loadOp = oneOf('load', 'clear');
const storeOp = oneOf('store', 'discard');

const colorAttachment = dictionary({
  view: viewOf,
  depthSlice: optional(u32),
  resolveTarget: optional(viewOf),
  clearValue: optional(color),
  loadOp,
  storeOp,
});

const depthStencilAttachment = dictionary({
  view: viewOf,
  depthClearValue: optional(float),
  depthLoadOp: optional(loadOp),
  depthStoreOp: optional(storeOp),
  depthReadOnly: optional(flag, false),
  stencilClearValue: optional(u32, 0),
  stencilLoadOp: optional(loadOp),
  stencilStoreOp: optional(storeOp),
  stencilReadOnly: optional(flag, false),
});

export const renderPassDescriptor = dictionary({
  label,
  colorAttachments: sequence(nullable(colorAttachment)),
  depthStencilAttachment: optional(depthStencilAttachment),
  occlusionQuerySet: optional(asQuerySet),
  timestampWrites,
  maxDrawCount: optional(u64, 50_000_000),
});

export type PassDescriptor = Converted<typeof renderPassDescriptor>;

const isTransient = (view: ViewState): boolean => (view.usage & GPUTextureUsage.TRANSIENT_ATTACHMENT) !== 0;

function partOf({ texture, part }: ViewState) {
  return { texture: texture.handle, mipLevel: part.baseMipLevel, arrayLayer: part.baseArrayLayer };
}

function attach(user: State, view: ViewState) {
  view.useIn(user);
  const { dimension, mipLevelCount, arrayLayerCount } = view.part;
  view.texture.requireUsage('RENDER_ATTACHMENT', view.usage);
  if (mipLevelCount !== 1 || arrayLayerCount !== 1 || dimension === '1d')
    refuse(`${view} of ${view.texture} is attached, so it must have one level and one layer.`);
  return partOf(view);
}

function checkTransient(view: ViewState, load: string | undefined, store: string | undefined): void {
  if (isTransient(view) && (load !== 'clear' || store !== 'discard'))
    refuse(`${view.texture} is transient, so it must be cleared and discarded.`);
}

function colorOf(user: State, given: Converted<typeof colorAttachment>): ColorAttachment {
  const { view, resolveTarget, depthSlice, clearValue, loadOp, storeOp } = given;
  const { texture, mipLevel, arrayLayer } = attach(user, view);
  const { format } = view.part;
  const resolve = resolveTarget && attach(user, resolveTarget);
  checkTransient(view, loadOp, storeOp);
  if (resolveTarget && (resolveTarget.part.format !== format || isTransient(resolveTarget)))
    refuse(`a view in ${format} must be resolved to one in that format, which is not transient.`);
  return {
    texture,
    mipLevel,
    arrayLayer,
    depthSlice,
    format,
    resolveTarget: resolve?.texture,
    resolveMipLevel: resolve?.mipLevel,
    resolveArrayLayer: resolve?.arrayLayer,
    loadOp,
    storeOp,
    clearValue,
  };
}

function depthStencilOf(
  user: State,
  given: Converted<typeof depthStencilAttachment>,
): DepthStencilAttachment {
  const { view, depthLoadOp, depthStoreOp, depthReadOnly, stencilLoadOp, stencilStoreOp, stencilReadOnly } =
    given;
  const { texture, mipLevel, arrayLayer } = attach(user, view);
  const { traits } = view.texture;
  if (view.part.aspect !== 'all' && traits.depth && traits.stencil)
    refuse(`${view} is attached, so it needs both aspects.`);
  for (const aspect of ['depth', 'stencil'] as const) {
    const [load, store] = [given[`${aspect}LoadOp`], given[`${aspect}StoreOp`]];
    const isWritten = traits[aspect] && !given[`${aspect}ReadOnly`];
    if ((load !== undefined) !== isWritten || (store !== undefined) !== isWritten)
      refuse(
        `give ${aspect}LoadOp and ${aspect}StoreOp if, and only if, ${view.texture} has ${aspect} that is not read-only.`,
      );
    if (traits[aspect]) checkTransient(view, load, store);
  }
  if (depthLoadOp === 'clear' && given.depthClearValue === undefined)
    refuse('clearing the depth needs a depthClearValue.');
  return {
    texture,
    mipLevel,
    arrayLayer,
    depthLoadOp: depthLoadOp ?? 'load',
    depthStoreOp,
    depthClearValue: depthLoadOp === 'clear' ? given.depthClearValue : undefined,
    depthReadOnly,
    stencilLoadOp: stencilLoadOp ?? 'load',
    stencilStoreOp: stencilStoreOp ?? 'store',
    stencilClearValue: given.stencilClearValue & 0xff,
    stencilReadOnly,
  };
}

export function rhiPassOf(user: State, given: PassDescriptor): RenderPassDescriptor {
  return {
    label: given.label,
    colorAttachments: given.colorAttachments.map((color) => color && colorOf(user, color)),
    depthStencilAttachment:
      given.depthStencilAttachment && depthStencilOf(user, given.depthStencilAttachment),
    occlusionQuerySet: given.occlusionQuerySet && user.use(given.occlusionQuerySet[STATE]),
  };
}

/** What WebGPU discards reads as zeros, and Vulkan leaves it undefined. Nothing can read a transient attachment. */
export function zeroDiscarded(list: OpenList, given: PassDescriptor): void {
  const label = 'Zero what was discarded';
  for (const color of given.colorAttachments) {
    if (color?.storeOp !== 'discard' || isTransient(color.view)) continue;
    const attachment = { ...partOf(color.view), depthSlice: color.depthSlice, loadOp: 'clear' } as const;
    list.beginRenderPass({ label, colorAttachments: [attachment] }).end();
  }
  const { view, depthStoreOp, stencilStoreOp } = given.depthStencilAttachment ?? {};
  if (view === undefined || isTransient(view) || (depthStoreOp !== 'discard' && stencilStoreOp !== 'discard'))
    return;
  const depthStencilAttachment = {
    ...partOf(view),
    depthLoadOp: depthStoreOp === 'discard' ? 'clear' : 'load',
    stencilLoadOp: stencilStoreOp === 'discard' ? 'clear' : 'load',
    depthClearValue: 0,
  } as const;
  list.beginRenderPass({ label, depthStencilAttachment }).end();
}
