import { RenderpipeError } from '../../base/errors.js';
import { type Address, i32 } from '../../memory/views.js';
import { isStrict } from '../context.js';
import { fixedLimits } from '../descriptors.js';
import { header, Op } from '../driver/stream.js';
import { show } from '../resources/checker.js';
import { EMPTY_LAYOUT } from '../resources/layout-ids.js';
import { lookUp } from '../resources/lifetime.js';
import type { DynamicBinding, Resource } from '../resources/resource.js';
import { describe, nameOf } from '../resources/table.js';
import { checkAliasing, checkBoundSizes } from './strict-uses.js';
import type { UsageScope } from './usage-scope.js';

const GROUPS = fixedLimits.maxBindGroups;
const MAX_OFFSETS =
  fixedLimits.maxDynamicUniformBuffersPerPipelineLayout +
  fixedLimits.maxDynamicStorageBuffersPerPipelineLayout;
const COMMAND_WORDS = 3;
const SET_BIND_GROUP = Op.setBindGroup;
const SET_WITH_ONE_OFFSET = header(SET_BIND_GROUP, COMMAND_WORDS + 1);

/** The most that one `write` can add, as a pipeline's layout limits its dynamic offsets. */
export const MAX_GROUP_WORDS = GROUPS * COMMAND_WORDS + MAX_OFFSETS;

type Pipeline = Resource<'renderPipeline' | 'computePipeline'>;

/** The bind groups of a pass. They reach the stream only when a draw or dispatch needs them. */
export class BoundGroups {
  /** A bit for each group that has changed since it was written to the stream. */
  private changed = 0;
  private readonly groups: (Resource<'bindGroup'> | null)[] = new Array(GROUPS).fill(null);
  private readonly offsets: number[] = new Array(GROUPS * MAX_OFFSETS).fill(0);
  private readonly isStrict = isStrict();
  private layout: readonly number[] = [];
  /** A bit for each group that the matched pipeline takes. */
  private needed = 0;
  /**
   * The fast path's group: the latest one that was set again with only another dynamic offset. Many passes change
   * nothing else from one draw to the next. `offsetBits` are the bits that a valid, aligned offset may have.
   */
  private readonly offsetGroup = { index: GROUPS as number, handle: 0, offsetBits: 0, maxOffset: -1 };

  /** The fast path of `set`, for when only the offset of `offsetGroup` changes. Returns false if it does not apply. */
  trySetOffset(index: number, handle: number | null, offset: unknown): boolean {
    const { offsetGroup } = this;
    if (handle !== offsetGroup.handle || index !== offsetGroup.index || typeof offset !== 'number')
      return false;
    if ((offset & offsetGroup.offsetBits) !== offset || offset > offsetGroup.maxOffset) return false;
    this.offsets[index * MAX_OFFSETS] = offset & offsetGroup.offsetBits;
    this.changed |= 1 << index;
    return true;
  }

  all(): Resource<'bindGroup'>[] {
    return this.groups.filter((group) => group !== null);
  }

  /** Returns whether `match` must be called again. With a scope, the group's resources are used in it. */
  set(
    index: number,
    handle: number | null,
    offsets: number | ArrayLike<number> | undefined,
    scope: UsageScope | null,
  ): boolean {
    const bound = this.groups[index];
    if (bound === undefined || typeof index !== 'number') {
      throw new RenderpipeError(
        'RP_OUT_OF_BOUNDS',
        `a bind group cannot have the index ${show(index)}. Use 0 to ${GROUPS - 1}.`,
      );
    }
    if (handle === null) {
      this.groups[index] = null;
      this.clearOffsetGroup();
      return true;
    }
    const group = bound !== null && bound.handle === handle ? bound : lookUp(handle, 'bindGroup');
    const dynamic = group.dynamicBindings;
    const count = typeof offsets === 'number' ? 1 : (offsets?.length ?? 0);
    if (count !== dynamic.length) {
      throw new RenderpipeError(
        'RP_INCOMPATIBLE',
        `${group} takes ${dynamic.length} dynamic offsets, and got ${count}. Give one for each dynamic binding.`,
      );
    }
    if (count > MAX_OFFSETS)
      throw new RenderpipeError(
        'RP_UNSUPPORTED',
        `${group} has ${count} dynamic offsets, and no pipeline takes over ${MAX_OFFSETS}. Use fewer.`,
      );
    if (typeof offsets === 'number') checkOffset(group, dynamic[0], offsets);
    else
      for (let item = 0; item < count; item++)
        checkOffset(group, dynamic[item], (offsets as ArrayLike<number>)[item]);
    if (group !== bound) scope?.useGroup(group);
    else if (count === 0) return false;

    const first = index * MAX_OFFSETS;
    if (typeof offsets === 'number') this.offsets[first] = offsets | 0;
    else
      for (let item = 0; item < count; item++)
        this.offsets[first + item] = (offsets as ArrayLike<number>)[item] | 0;
    this.changed |= 1 << index;
    if (group === bound) {
      // New offsets can make writable bindings overlap.
      if (this.isStrict && group.writes > 0) return true;
      if (typeof offsets === 'number') this.setOffsetGroup(index, handle, dynamic[0]);
      return false;
    }
    if (index === this.offsetGroup.index) this.clearOffsetGroup();
    this.groups[index] = group;
    return this.isStrict || bound === null || bound.layoutId !== group.layoutId;
  }

  /** Checks that the groups are those that the pipeline takes. */
  match(pipeline: Pipeline): void {
    const layout = pipeline.layoutIds;
    let needed = 0;
    let writes = 0;
    for (let index = 0; index < layout.length; index++) {
      // A different layout disturbs its group and every later one.
      if (this.layout[index] !== layout[index]) this.changed |= -1 << index;
      if (layout[index] === EMPTY_LAYOUT) continue;
      needed |= 1 << index;
      const group = this.groups[index];
      if (group === null) {
        throw new RenderpipeError(
          'RP_UNBOUND',
          `${pipeline} takes a bind group at index ${index}, and none is set. Call setBindGroup first.`,
        );
      }
      if (group.layoutId !== layout[index]) {
        throw new RenderpipeError(
          'RP_INCOMPATIBLE',
          `${pipeline} takes a group with ${nameOf(pipeline.description.layout[index])} at index ${index}, but ${group} has ${nameOf(group.description.layout)}. ${remedyFor(pipeline.description.layout[index], group)}`,
        );
      }
      if (this.isStrict && group.largeEnoughFor !== pipeline.serial) checkBoundSizes(pipeline, index, group);
      writes += group.writes;
    }
    this.layout = layout;
    this.needed = needed;
    if (!this.isStrict || writes < 2) return;
    checkAliasing(
      this.groups.map((group, index) => (needed & (1 << index) ? group : null)),
      (index) => this.offsets.slice(index * MAX_OFFSETS),
    );
  }

  /** The groups that the matched pipeline takes. */
  matched(): Resource[] {
    return this.groups.filter((_, index) => this.needed & (1 << index)) as Resource[];
  }

  /** Writes the changed groups that the matched pipeline takes, and returns the address after them. */
  write(at: Address): Address {
    const pending = this.changed & this.needed;
    if (pending === 0) return at;
    const { index, handle } = this.offsetGroup;
    if (pending !== 1 << index) return this.writeEach(at);
    const words = i32;
    words[at] = SET_WITH_ONE_OFFSET;
    words[at + 1] = index;
    words[at + 2] = handle;
    words[at + 3] = this.offsets[index * MAX_OFFSETS];
    this.changed ^= pending;
    return at + COMMAND_WORDS + 1;
  }

  private writeEach(start: Address): Address {
    const words = i32;
    const { needed } = this;
    let at = start;
    for (let pending = this.changed & needed, index = 0; pending !== 0; pending >>= 1, index++) {
      if ((pending & 1) === 0) continue;
      const group = this.groups[index] as Resource;
      const count = group.dynamicBindings.length;
      words[at] = header(SET_BIND_GROUP, COMMAND_WORDS + count);
      words[at + 1] = index;
      words[at + 2] = group.handle;
      at += COMMAND_WORDS;
      for (let item = 0; item < count; item++) words[at++] = this.offsets[index * MAX_OFFSETS + item];
    }
    this.changed &= ~needed;
    return at;
  }

  /** Has the next `write` write every group, for a new stream. */
  rewriteAll(): void {
    this.changed = -1;
  }

  clear(): void {
    this.groups.fill(null);
    this.clearOffsetGroup();
  }

  private setOffsetGroup(index: number, handle: number, { alignment, maxOffset }: DynamicBinding): void {
    const { offsetGroup } = this;
    offsetGroup.index = index;
    offsetGroup.handle = handle;
    offsetGroup.offsetBits = -alignment & 0x7fff_ffff;
    offsetGroup.maxOffset = maxOffset;
  }

  private clearOffsetGroup(): void {
    this.offsetGroup.index = GROUPS;
    this.offsetGroup.maxOffset = -1;
  }
}

function remedyFor(layout: number, group: Resource<'bindGroup'>): string {
  return [layout, group.description.layout].some((each) => describe(each, 'bindGroupLayout').exclusiveTo)
    ? 'An automatic layout fits only its own pipeline: make the group with getBindGroupLayout of this one.'
    : 'Give both layouts the same entries.';
}

function checkOffset(group: Resource, binding: DynamicBinding, offset: number): void {
  // Alignments are powers of two.
  if ((offset & -binding.alignment) === offset && offset >= 0 && offset <= binding.maxOffset) return;
  throw new RenderpipeError(
    'RP_OUT_OF_BOUNDS',
    `${group} cannot have the dynamic offset ${show(offset)} into ${binding.buffer}. Use a multiple of ${binding.alignment} from 0 to ${binding.maxOffset}.`,
  );
}
