// Descriptions are what a back end gets in place of the user's descriptors: checked, with every default filled in. A
// resource's description has `null` for what is absent.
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
  width: number;
  height: number;
  layers: number;
  format: TextureFormat;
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

export interface GroupEntry {
  binding: number;
  buffer: { buffer: number; offset: number; size: number } | null;
  sampler: number | null;
  texture: ({ texture: number; dimension: Choice<'viewDimension'> } & Subresources) | null;
}

export interface BindGroupDescription extends Labelled<'bindGroup'> {
  layout: number;
  /** One for each entry of the layout, in the same order. */
  entries: GroupEntry[];
}

export interface QuerySetDescription extends Labelled<'querySet'> {
  count: number;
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
  | QuerySetDescription;

export type ResourceKind = Description['kind'];
export type Descriptions = { [Each in Description as Each['kind']]: Each };
export type DescriptionOf<Kind extends ResourceKind> = Descriptions[Kind];

export interface AttachmentDescription {
  texture: number;
  format: TextureFormat;
  mipLevel: number;
  arrayLayer: number;
  loadOp: Choice<'loadOp'>;
  storeOp: Choice<'storeOp'>;
}

/** A render pass. A new field also goes in rhi/pass-codec.ts, which carries it between threads. */
export interface PassDescription {
  label: string;
  optional: boolean;
  width: number;
  height: number;
  sampleCount: number;
  /** `resolveTarget` is 0 when there is none. */
  colors: (AttachmentDescription & { clearValue: number[]; resolveTarget: number })[];
  depth:
    | (AttachmentDescription & { clearValue: number; stencilClearValue: number; readOnly: boolean })
    | undefined;
}
