import { type BindGroupDescriptor, type BindGroupHandle, device, type ResourceHandle } from '../core.js';
import type { Transient } from './builder.js';

/** What a graph does not use for this many runs is released, so a resized window leaves nothing behind. */
const IDLE_RUNS = 3;

/** The values of a descriptor that decide whether a resource will do. The first is a number that seldom repeats. */
type Identity = readonly unknown[];

interface Entry {
  readonly identity: Identity;
  readonly handle: ResourceHandle;
  lastRun: number;
  taken: boolean;
}

/** False for a resource whose creation failed, and for one of a runtime that has closed. The pool makes a new one. */
const isUsable = (handle: ResourceHandle): boolean => device.isLive(handle) && !device.hasFailed(handle);

function identityOf({ kind, descriptor }: Transient): Identity {
  if (kind === 'buffer') return [descriptor.size, kind, descriptor.usage];
  const {
    size,
    dimension = '2d',
    format,
    viewFormats = [],
    usage,
    mipLevelCount = 1,
    sampleCount = 1,
  } = descriptor;
  return [
    size?.[0],
    kind,
    size?.[1],
    size?.[2],
    size?.length,
    dimension,
    format,
    String(viewFormats),
    usage,
    mipLevelCount,
    sampleCount,
  ];
}

function identityOfGroup({ layout, entries }: BindGroupDescriptor): Identity {
  const identity: unknown[] = [0, layout];
  let sum = 0;
  for (const entry of entries) {
    const { buffer, offset, texture } = entry;
    identity.push(entry.binding, buffer, offset, entry.size, entry.sampler, texture);
    identity.push(entry.baseMipLevel, entry.mipLevelCount, entry.baseArrayLayer, entry.arrayLayerCount);
    identity.push(entry.format, entry.aspect, entry.dimension);
    sum = (Math.imul(sum, 31) + Number(buffer ?? texture ?? 0) + Number(offset ?? 0)) & 0xfffffff;
  }
  identity[0] = sum;
  return identity;
}

function isSame(one: Identity, other: Identity): boolean {
  for (let index = 0; index < one.length; index++) if (one[index] !== other[index]) return false;
  return one.length === other.length;
}

/** The RHI resources that a graph keeps between runs. */
export class ResourcePool {
  /** By the first value of their identities. */
  private readonly buckets = new Map<unknown, Entry[]>();
  private readonly entries = new Map<number, Entry>();
  private run = 0;

  /** A resource that matches the transient. No other transient gets it until it is given back. */
  take(transient: Transient): number {
    const { kind, descriptor } = transient;
    const identity = identityOf(transient);
    const entry =
      this.find(identity) ??
      this.add(
        identity,
        kind === 'texture' ? device.createTexture(descriptor) : device.createBuffer(descriptor),
      );
    entry.taken = true;
    return entry.handle;
  }

  giveBack(handle: number): void {
    const entry = this.entries.get(handle);
    if (entry) entry.taken = false;
  }

  bindGroup(descriptor: BindGroupDescriptor): BindGroupHandle {
    const identity = identityOfGroup(descriptor);
    return (this.find(identity) ?? this.add(identity, device.createBindGroup(descriptor)))
      .handle as BindGroupHandle;
  }

  endRun(): void {
    let hasFailure = false;
    let oldest = Infinity;
    this.entries.forEach((entry) => {
      // A run that threw has not given its transients back.
      entry.taken = false;
      hasFailure ||= !isUsable(entry.handle);
      oldest = Math.min(oldest, entry.lastRun);
    });
    // A failure suggests that device memory ran out, so release all that this run did not use, to make room.
    const since = ++this.run - (hasFailure ? 1 : IDLE_RUNS);
    if (hasFailure || oldest < since) this.releaseUnusedSince(since);
  }

  releaseAll(): void {
    this.releaseUnusedSince(Infinity);
  }

  private find(identity: Identity): Entry | undefined {
    for (const entry of this.buckets.get(identity[0]) ?? []) {
      if (entry.taken || !isSame(entry.identity, identity) || !isUsable(entry.handle)) continue;
      entry.lastRun = this.run;
      return entry;
    }
  }

  private add(identity: Identity, handle: ResourceHandle): Entry {
    const entry = { identity, handle, lastRun: this.run, taken: false };
    this.keep(entry);
    return entry;
  }

  private keep(entry: Entry): void {
    const [key] = entry.identity;
    if (!this.buckets.get(key)?.push(entry)) this.buckets.set(key, [entry]);
    this.entries.set(entry.handle, entry);
  }

  private releaseUnusedSince(run: number): void {
    const all = [...this.entries.values()];
    this.buckets.clear();
    this.entries.clear();
    for (const entry of all) {
      if (entry.lastRun >= run && isUsable(entry.handle)) this.keep(entry);
      else if (device.isLive(entry.handle)) device.release(entry.handle);
    }
  }
}
