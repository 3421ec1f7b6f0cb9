// The rules of WebGPU on what a draw or dispatch binds that Vulkan does not need. `device.restrict` turns them on.
import { RenderpipeError } from '../../base/errors.js';
import { type Address, i32 } from '../../memory/views.js';
import { Access } from '../driver/driver.js';
import type { Resource } from '../resources/resource.js';
import { describe, nameOf, resourceOf } from '../resources/table.js';
import { Use } from './list-row.js';
import type { UsageScope } from './usage-scope.js';

type Pipeline = Resource<'renderPipeline' | 'computePipeline'>;
type Groups = readonly (Resource<'bindGroup'> | null)[];

/** For bindings whose layout states no `minBindingSize`. */
export function checkBoundSizes(pipeline: Pipeline, index: number, group: Resource<'bindGroup'>): void {
  for (const { group: at, entry, bytes } of pipeline.description.unstatedSizes) {
    if (at !== index) continue;
    const { binding, buffer } = group.description.entries[entry];
    if (buffer === null || buffer.size >= bytes) continue;
    throw new RenderpipeError(
      'RP_INCOMPATIBLE',
      `${group} has ${buffer.size} bytes at binding ${binding}, where ${pipeline} takes at least ${bytes}. Bind more.`,
    );
  }
  group.largeEnoughFor = pipeline.serial;
}

interface Written {
  readonly resource: number;
  readonly visibility: number;
  /** A buffer's bytes, or a texture's layers. */
  readonly start: number;
  readonly end: number;
  readonly level: number;
}

function writtenBy({ description }: Resource<'bindGroup'>, offsets: number[]): Written[] {
  return describe(description.layout, 'bindGroupLayout').entries.flatMap((expected, index) => {
    const { visibility } = expected;
    const { buffer, texture } = description.entries[index];
    const start =
      (buffer?.offset ?? 0) + (expected.buffer?.hasDynamicOffset ? (offsets.shift() as number) : 0);
    if (buffer && expected.buffer?.type === 'storage')
      return { resource: buffer.buffer, visibility, start, end: start + buffer.size, level: 0 };
    if (!texture || (expected.storageTexture?.access ?? 'read-only') === 'read-only') return [];
    const { baseArrayLayer: first, arrayLayerCount: count, baseMipLevel: level } = texture;
    return { resource: texture.texture, visibility, start: first, end: first + count, level };
  });
}

/** `groups` are those that the pipeline takes, and `offsetsOf` gives a copy of each one's dynamic offsets. */
export function checkAliasing(groups: Groups, offsetsOf: (index: number) => number[]): void {
  const all = groups.flatMap((group, index) => (group === null ? [] : writtenBy(group, offsetsOf(index))));
  for (const [index, a] of all.entries()) {
    const overlaps = (b: Written): boolean =>
      a.resource === b.resource &&
      (a.visibility & b.visibility) !== 0 &&
      a.level === b.level &&
      a.start < b.end &&
      b.start < a.end;
    if (!all.slice(0, index).some(overlaps)) continue;
    throw new RenderpipeError(
      'RP_WRONG_USAGE',
      `two writable bindings overlap in ${nameOf(a.resource)}. Bind separate ranges, or bind it once.`,
    );
  }
}

/** A bundle's uses of textures and its writes, and apart from those its reads of buffers, which may be thousands. */
const bundleUses = new WeakMap<Resource, { few: Address[]; reads: Address[] }>();

function usesOf(bundle: Resource<'renderBundle'>): { few: Address[]; reads: Address[] } {
  let known = bundleUses.get(bundle);
  if (known === undefined) {
    const { uses, useCount } = bundle.description;
    known = { few: [], reads: [] };
    for (let use = uses; use < uses + useCount * Use.words; use += Use.words) {
      const isBufferRead = i32[use + Use.sliceCount] === 0 && i32[use + Use.access] !== Access.storageWrite;
      (isBufferRead ? known.reads : known.few).push(use);
    }
    bundleUses.set(bundle, known);
  }
  return known;
}

function repeatUse(scope: UsageScope, use: Address): void {
  const [resource, access] = [resourceOf(i32[use + Use.resource]), i32[use + Use.access]];
  if (resource.kind === 'buffer') scope.useBuffer(resource, access);
  else {
    scope.useTexture(resource, access, {
      firstLevel: i32[use + Use.start],
      levelCount: i32[use + Use.count],
      firstSlice: i32[use + Use.firstSlice],
      sliceCount: i32[use + Use.sliceCount],
    });
  }
}

/** Has a conflict between bundles and their pass throw, where it would otherwise show only to the planner. */
export function checkBundleUses(scope: UsageScope, bundles: Iterable<Resource<'renderBundle'>>): void {
  const all = Array.from(bundles, usesOf);
  for (const { few } of all) for (const use of few) repeatUse(scope, use);
  if (scope.has(Access.storageWrite))
    for (const { reads } of all) for (const use of reads) repeatUse(scope, use);
}
