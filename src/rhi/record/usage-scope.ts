import { RenderpipeError } from '../../base/errors.js';
import { type Address, i32 } from '../../memory/views.js';
import { rhiContext } from '../context.js';
import { Access, accessNames, WRITES } from '../driver/driver.js';
import { addReference, dropReference } from '../resources/lifetime.js';
import type { Resource } from '../resources/resource.js';
import type { Slices } from '../resources/slices.js';
import { resourceOf, rowOf } from '../resources/table.js';
import { allocateInList, Step, Use } from './list-row.js';

/** The id of a scope with no entries. No resource is ever marked with it. */
const EMPTY = -1;

/** Nothing orders the accesses within a step, so a write excludes every other kind of access. */
export function conflicts(accesses: number): boolean {
  return (accesses & WRITES) !== 0 && (accesses & (accesses - 1)) !== 0;
}

export function conflictError(resource: Resource, accesses: number): RenderpipeError {
  const names = accessNames(accesses);
  return new RenderpipeError(
    'RP_WRONG_USAGE',
    `${resource} is used as ${names.join(' and ')} in one pass, dispatch or copy. Write it in one, and use it in the next.`,
  );
}

function overlap(startA: number, countA: number, startB: number, countB: number): boolean {
  return startA < startB + countB && startB < startA + countA;
}

/**
 * Gathers what one step reads and writes, refuses uses that conflict, and adds a reference for each. The executor works
 * out barriers from the result.
 *
 * A mark on each `Resource` makes a repeated use cheap. Scopes that interleave on a thread overwrite each other's
 * marks, which only repeats entries: the executor merges them.
 */
export class UsageScope {
  private id = EMPTY;
  private readonly entries: number[] = [];
  private length = 0;

  /** How many words `commit` will allocate in the list. */
  get words(): number {
    return this.length;
  }

  has(access: number): boolean {
    for (let at = Use.access; at < this.length; at += Use.words) if (this.entries[at] === access) return true;
    return false;
  }

  /** Finds the conflicts that marks miss when another scope has overwritten them. */
  checkAll(): void {
    if (this.id === rhiContext().lastScopeId) return;
    const { entries, length } = this;
    const writes = new Map<number, number[]>();
    for (let at = 0; at < length; at += Use.words) {
      const handle = entries[at + Use.resource];
      if ((entries[at + Use.access] & WRITES) === 0 || entries[at + Use.access] === Access.copyTarget)
        continue;
      const known = writes.get(handle);
      if (known === undefined) writes.set(handle, [at]);
      // One write stands for all of a buffer's.
      else if (entries[at + Use.sliceCount] > 0) known.push(at);
    }
    for (let at = 0; at < length; at += Use.words) {
      const others = writes.get(entries[at + Use.resource]);
      if (others !== undefined) for (const write of others) this.checkPair(write, at);
    }
  }

  /** Retains a resource that needs no barrier. */
  keep(resource: Resource): void {
    if (resource.scope !== this.id) this.append(resource, Access.none, 0, 0, 0, 0);
  }

  useBuffer(buffer: Resource, access: number, offset = 0, size = 0): void {
    const before = buffer.scope === this.id ? buffer.scopeAccess : 0;
    if ((before & access) !== 0) return;
    if (conflicts(before | access)) throw conflictError(buffer, before | access);
    this.append(buffer, access, offset, size, 0, 0);
  }

  /** For a copy or clear, `texelsStart` and `texelsEnd` are the corners of its texels, from `texelAt`. */
  useTexture(texture: Resource, access: number, range: Slices, texelsEnd = 0, texelsStart = 0): void {
    const { firstLevel: level, levelCount: levels, firstSlice: slice, sliceCount: slices } = range;
    const { entries } = this;
    if (texture.scope === this.id) {
      const latest = texture.scopeEntry;
      const repeated =
        entries[latest + Use.access] === access &&
        entries[latest + Use.start] === level &&
        entries[latest + Use.count] === levels &&
        entries[latest + Use.firstSlice] === slice &&
        entries[latest + Use.sliceCount] === slices;
      if (repeated) return;
      const mayConflict = conflicts(texture.scopeAccess | access);
      for (let at = 0; mayConflict && at < this.length; at += Use.words) {
        const both = entries[at + Use.access] | access;
        if (
          entries[at + Use.resource] === texture.handle &&
          conflicts(both) &&
          overlap(level, levels, entries[at + Use.start], entries[at + Use.count]) &&
          overlap(slice, slices, entries[at + Use.firstSlice], entries[at + Use.sliceCount])
        )
          throw conflictError(texture, both);
      }
    }
    this.append(texture, access, level, levels, slice, slices);
    entries[texture.scopeEntry + Use.texelsStart] = texelsStart;
    entries[texture.scopeEntry + Use.texelsEnd] = texelsEnd;
  }

  /** Each query is tracked as a byte of a buffer is. */
  useQueries(querySet: Resource, access: number, first: number, count: number): void {
    this.append(querySet, access, first, count, 0, 0);
  }

  useGroup(group: Resource): void {
    if (group.scope === this.id) return;
    for (const { resource, access, range } of group.uses) {
      if (range === null) this.useBuffer(resource, access);
      else this.useTexture(resource, access, range);
    }
    this.keep(group);
  }

  /** Hands the entries, and their references, to a step. */
  commit(row: Address, step: Address): void {
    const { entries, length } = this;
    const uses = allocateInList(row, length);
    for (let word = 0; word < length; word++) i32[uses + word] = entries[word];
    i32[step + Step.uses] = uses;
    i32[step + Step.useCount] = length / Use.words;
    i32[step + Step.discarded] = 0;
    this.restart();
  }

  /** Drops the entries and their references. */
  abandon(): void {
    if (this.length === 0) return;
    for (let at = 0; at < this.length; at += Use.words) dropReference(rowOf(this.entries[at + Use.resource]));
    this.restart();
  }

  private checkPair(a: number, b: number): void {
    const { entries } = this;
    const both = entries[a + Use.access] | entries[b + Use.access];
    const meets = (start: number, count: number): boolean =>
      overlap(entries[a + start], entries[a + count], entries[b + start], entries[b + count]);
    const isBuffer = entries[a + Use.sliceCount] === 0;
    if (
      conflicts(both) &&
      (isBuffer || (meets(Use.start, Use.count) && meets(Use.firstSlice, Use.sliceCount)))
    )
      throw conflictError(resourceOf(entries[a + Use.resource]), both);
  }

  private restart(): void {
    this.length = 0;
    this.id = EMPTY;
  }

  private append(
    resource: Resource,
    access: number,
    start: number,
    count: number,
    firstSlice: number,
    sliceCount: number,
  ): void {
    addReference(resource.handle, resource.row);
    const { entries, length: at } = this;
    if (at === 0) this.id = ++rhiContext().lastScopeId;
    entries[at + Use.resource] = resource.handle;
    entries[at + Use.access] = access;
    entries[at + Use.start] = start;
    entries[at + Use.count] = count;
    entries[at + Use.firstSlice] = firstSlice;
    entries[at + Use.sliceCount] = sliceCount;
    entries[at + Use.texelsStart] = 0;
    entries[at + Use.texelsEnd] = 0;
    this.length = at + Use.words;
    resource.scopeAccess = resource.scope === this.id ? resource.scopeAccess | access : access;
    resource.scope = this.id;
    resource.scopeEntry = at;
  }
}

/** Drops a step's references. Once it is planned, each resource's `usedAt` keeps its API object alive. */
export function dropUses(step: Address): void {
  for (let use = i32[step + Step.uses], end = endOfUses(step); use < end; use += Use.words)
    dropReference(rowOf(i32[use + Use.resource]));
}

export function endOfUses(step: Address): Address {
  return i32[step + Step.uses] + i32[step + Step.useCount] * Use.words;
}
