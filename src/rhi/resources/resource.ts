import { quote } from '../../base/errors.js';
import type { Address } from '../../memory/views.js';
import type { Description, Descriptions, ResourceKind } from '../driver/descriptions.js';
import type { Slices } from './slices.js';

/** What a bind group does to one of its buffers or textures. */
export interface GroupUse {
  readonly resource: Resource;
  readonly access: number;
  readonly range: Slices | null;
}

export interface DynamicBinding {
  readonly buffer: Resource;
  readonly alignment: number;
  readonly maxOffset: number;
}

export const kindNames: Record<ResourceKind, string> = {
  buffer: 'buffer',
  texture: 'texture',
  sampler: 'sampler',
  shader: 'shader',
  bindGroupLayout: 'bind group layout',
  bindGroup: 'bind group',
  renderPipeline: 'render pipeline',
  computePipeline: 'compute pipeline',
  querySet: 'query set',
  renderBundle: 'render bundle',
};

const NONE: readonly never[] = [];

/** One thread's copy of a resource's description, which never changes, with what recording needs at hand. */
export class Resource<out Kind extends ResourceKind = ResourceKind> {
  readonly handle: number;
  readonly row: Address;
  readonly serial: number;
  readonly kind: ResourceKind;
  readonly description: Descriptions[Kind];
  /** Of a buffer or texture, and of a buffer. Copied here, since binding thousands mostly waits for memory. */
  readonly usage: number;
  readonly size: number;
  /** For a bind group: what it reads and writes, and its bindings with dynamic offsets. */
  uses: readonly GroupUse[] = NONE;
  dynamicBindings: readonly DynamicBinding[] = NONE;
  /** How many of those uses write. */
  writes = 0;
  /** The serial of the pipeline that its buffers were last found large enough for. */
  largeEnoughFor = -1;
  /** From `layoutIdOf`: for a layout or a bind group its own, and for a pipeline those of its groups. */
  layoutId = 0;
  layoutIds: readonly number[] = NONE;
  /** For a render pipeline or bundle: the attachments that it draws to, from `signatureOf`. */
  signature = '';
  /**
   * Marks of the `UsageScope` that last used it on this thread: that scope's id, the accesses there, the latest entry.
   */
  scope = 0;
  scopeAccess = 0;
  scopeEntry = 0;

  constructor(handle: number, row: Address, serial: number, description: Description) {
    this.handle = handle;
    this.row = row;
    this.serial = serial;
    this.kind = description.kind;
    this.description = description as Descriptions[Kind];
    this.usage = 'usage' in description ? description.usage : 0;
    this.size = 'size' in description ? description.size : 0;
  }

  /** For messages: `kind "label"`. */
  toString(): string {
    return nameFor(this.description);
  }
}

export function nameFor({ kind, label }: Pick<Description, 'kind' | 'label'>): string {
  return `${kindNames[kind]} ${quote(label)}`;
}

/** Describes a set of attachments. A pipeline can draw in a pass when both give the same text. */
export function signatureOf(
  colors: readonly ({ format: string } | null)[],
  depth: { format: string } | null,
  samples: number,
): string {
  let formats = '';
  for (const color of colors) formats += `${formats ? ', ' : ''}${color?.format ?? 'none'}`;
  return `colors [${formats}], depth ${depth?.format ?? 'none'}, ${samples}x samples`;
}

/** The resources that a description names, and so keeps alive. */
export function dependenciesOf(description: Description): number[] {
  switch (description.kind) {
    case 'bindGroup':
      return [
        description.layout,
        ...description.entries.map(
          (entry) => entry.buffer?.buffer ?? entry.texture?.texture ?? (entry.sampler as number),
        ),
      ];
    case 'renderPipeline':
      return [
        ...description.layout,
        description.vertex.module,
        ...(description.fragment ? [description.fragment.module] : []),
      ];
    case 'computePipeline':
      return [...description.layout, description.compute.module];
    case 'renderBundle':
      return description.resources;
    default:
      return [];
  }
}
