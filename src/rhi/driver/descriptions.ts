// Descriptions are what a back end gets in place of the user's descriptors: checked, with every default filled in. A
// resource's description has `null` for what is absent.
import type { Address } from '../../memory/views.js';
import type { Choice } from '../descriptors.js';
import type { TextureFormat } from '../formats.js';
import type { Labelled } from './labelled.js';
import type {
  BindGroupLayoutDescription,
  ComputePipelineDescription,
  RenderPipelineDescription,
  ShaderDescription,
} from './pipeline-descriptions.js';

/** Whatever its usage, a buffer or texture is a copy target once, for its first contents. */
export interface BufferDescription extends Labelled<'buffer'> {
  size: number;
  usage: number;
}

export interface TextureDescription extends Labelled<'texture'> {
  dimension: Choice<'dimension'>;
  width: number;
  height: number;
  /** Only a 3D texture has a depth above 1, and only a 2D one more than one layer. */
  depth: number;
  layers: number;
  format: TextureFormat;
  /** The one other format that it may be viewed in. */
  viewFormat: TextureFormat | null;
  /** A texture with mips may also be a copy source, for `downsample`. */
  usage: number;
  mipLevelCount: number;
  sampleCount: number;
}

export interface SamplerDescription extends Labelled<'sampler'> {
  addressModeU: Choice<'addressMode'>;
  addressModeV: Choice<'addressMode'>;
  addressModeW: Choice<'addressMode'>;
  magFilter: Choice<'filter'>;
  minFilter: Choice<'filter'>;
  mipmapFilter: Choice<'filter'>;
  lodMinClamp: number;
  lodMaxClamp: number;
  compare: Choice<'compare'> | null;
  maxAnisotropy: number;
}

export interface Subresources {
  baseMipLevel: number;
  mipLevelCount: number;
  baseArrayLayer: number;
  arrayLayerCount: number;
}

export interface TextureView extends Subresources {
  texture: number;
  dimension: Choice<'viewDimension'>;
  /** The texture's `format` or `viewFormat`. */
  format: TextureFormat;
  /** 'all' only for colour. */
  aspect: Choice<'aspect'>;
}

export interface GroupEntry {
  binding: number;
  buffer: { buffer: number; offset: number; size: number } | null;
  sampler: number | null;
  texture: TextureView | null;
}

export interface BindGroupDescription extends Labelled<'bindGroup'> {
  layout: number;
  /** One for each entry of the layout, in the same order. */
  entries: GroupEntry[];
}

export interface QuerySetDescription extends Labelled<'querySet'> {
  type: Choice<'queryType'>;
  count: number;
}

/** What pipelines and bundles must know of the passes that they draw in. The last colour is never null. */
export interface PassLayout {
  colors: readonly ({ format: TextureFormat } | null)[];
  depthStencil: { format: TextureFormat } | null;
  sampleCount: number;
  /** False for an aspect that is not there. */
  depthReadOnly: boolean;
  stencilReadOnly: boolean;
}

export interface RenderBundleDescription extends Labelled<'renderBundle'>, PassLayout {
  /** A heap block that lasts as long as the bundle. It starts with the draws, which set no dynamic state. */
  stream: Address;
  draws: number;
  /** What the draws read and write, as an array of `Use` in that block. */
  uses: Address;
  useCount: number;
  /** All that it keeps alive. */
  resources: number[];
}

export type Description =
  | BufferDescription
  | TextureDescription
  | SamplerDescription
  | ShaderDescription
  | BindGroupLayoutDescription
  | BindGroupDescription
  | RenderPipelineDescription
  | ComputePipelineDescription
  | QuerySetDescription
  | RenderBundleDescription;

export type ResourceKind = Description['kind'];
export type Descriptions = { [Each in Description as Each['kind']]: Each };
export type DescriptionOf<Kind extends ResourceKind> = Descriptions[Kind];

/** One level and layer of a texture. `layer` is the slice of a 3D one. */
export interface TargetDescription {
  texture: number;
  mipLevel: number;
  layer: number;
}

/** A read-only aspect is loaded and stored. */
export interface Operations<Value> {
  loadOp: Choice<'loadOp'>;
  storeOp: Choice<'storeOp'>;
  clearValue: Value;
}

export interface ColorDescription extends TargetDescription, Operations<number[]> {
  /** Of the views of both textures. */
  format: TextureFormat;
  resolve: TargetDescription | null;
}

export interface DepthStencilDescription extends TargetDescription {
  format: TextureFormat;
  /** Null for an aspect that the format lacks. */
  depth: Operations<number> | null;
  stencil: Operations<number> | null;
}

/** A render pass. A new field also goes in rhi/pass-codec.ts, which carries it between threads. */
export interface PassDescription extends PassLayout {
  label: string;
  optional: boolean;
  width: number;
  height: number;
  colors: (ColorDescription | null)[];
  depthStencil: DepthStencilDescription | null;
  /** 0 when there is none. A pass that has one is never split over secondaries. */
  occlusionQuerySet: number;
  /** The queries that it writes, in rising order, once it has ended. */
  occlusionQueries: number[];
}
