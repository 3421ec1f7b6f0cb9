import { type BindGroupDescriptor, type BindGroupHandle, device, type ResourceHandle } from '../core.js';
import type { Transient } from './builder.js';

/** What a graph does not use for this many runs is released, so a resized window leaves nothing behind. */
const IDLE_RUNS = 3;

interface Entry {
  readonly handle: ResourceHandle;
  lastRun: number;
  taken: boolean;
}

/** False for a resource whose creation failed, and for one of a runtime that has closed. The pool makes a new one. */
const isUsable = (handle: ResourceHandle): boolean => device.isLive(handle) && !device.hasFailed(handle);

/** The RHI resources that a graph keeps between runs, keyed by their descriptors. */
export class ResourcePool {
  private readonly entries = new Map<string, Entry[]>();
  private run = 0;

  /** A resource that matches the transient. No other transient gets it until it is given back. */
  take({ kind, descriptor }: Transient): number {
    const key =
      kind === 'texture'
        ? [
            'texture',
            descriptor.size,
            descriptor.format,
            descriptor.usage,
            descriptor.mipLevelCount ?? 1,
            descriptor.sampleCount ?? 1,
          ]
        : ['buffer', descriptor.size, descriptor.usage];
    const entry = this.obtain(key, () =>
      kind === 'texture' ? device.createTexture(descriptor) : device.createBuffer(descriptor),
    );
    entry.taken = true;
    return entry.handle;
  }

  giveBack(handle: number): void {
    for (const entries of this.entries.values())
      for (const entry of entries) if (entry.handle === handle) entry.taken = false;
  }

  bindGroup(descriptor: BindGroupDescriptor): BindGroupHandle {
    return this.obtain([descriptor.layout, descriptor.entries], () => device.createBindGroup(descriptor))
      .handle as BindGroupHandle;
  }

  endRun(): void {
    // A failure suggests that device memory ran out, so release all that this run did not use, to make room.
    const hasFailure = [...this.entries.values()].flat().some(({ handle }) => !isUsable(handle));
    this.releaseUnusedSince(++this.run - (hasFailure ? 1 : IDLE_RUNS));
  }

  releaseAll(): void {
    this.releaseUnusedSince(Infinity);
  }

  private obtain(identity: unknown[], create: () => ResourceHandle): Entry {
    const key = JSON.stringify(identity);
    const entries = this.entries.get(key) ?? [];
    let entry = entries.find(({ taken, handle }) => !taken && isUsable(handle));
    if (entry === undefined) {
      entry = { handle: create(), lastRun: 0, taken: false };
      this.entries.set(key, [...entries, entry]);
    }
    entry.lastRun = this.run;
    return entry;
  }

  private releaseUnusedSince(run: number): void {
    for (const [key, entries] of this.entries) {
      const kept: Entry[] = [];
      for (const entry of entries) {
        // A run that threw has not given its transients back.
        entry.taken = false;
        if (entry.lastRun >= run && isUsable(entry.handle)) kept.push(entry);
        else if (device.isLive(entry.handle)) device.release(entry.handle);
      }
      if (kept.length > 0) this.entries.set(key, kept);
      else this.entries.delete(key);
    }
  }
}
