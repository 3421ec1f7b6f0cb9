// Finds the children that a frame must pose, and sorts them into *waves* by depth, so that each comes after its parent.
import { PoseWork } from '../skeletal/update.js';
import type { Bitset } from './bitset.js';
import type { Link, ModelLinks } from './hierarchy.js';
import type { InstanceStore } from './instance-store.js';

export class Waves {
  /** By depth. Those at 0 are posed with all instances that have no parent, and are here only for their children. */
  private readonly waves: Link[][] = [];

  /** Adds the linked instances of a model that have changed, or whose poses are in `deformed`. */
  add(store: InstanceStore, { linked, bySlot }: ModelLinks, deformed: Bitset): void {
    const { end, moved, played } = store;
    for (const slots of [deformed, moved]) {
      for (
        let slot = slots.nextShared(linked, 0, end);
        slot < end;
        slot = slots.nextShared(linked, slot + 1, end)
      ) {
        const isChanged = slots === moved || played.has(slot);
        const work = (slots === deformed ? PoseWork.deforms : 0) | (isChanged ? PoseWork.placesAll : 0);
        this.addLink(bySlot.get(slot) as Link, work);
      }
    }
  }

  /** Visits each wave of children in turn, with their links by model, after adding all that their parents move. */
  drain(visit: (wave: Map<InstanceStore, Link[]>) => void): void {
    const { waves } = this;
    for (let depth = 0; depth < waves.length; depth++) {
      const wave = new Map<InstanceStore, Link[]>();
      for (const link of waves[depth] ?? []) {
        this.addChildren(link);
        if (depth === 0) continue;
        const links = wave.get(link.model.store);
        if (links) links.push(link);
        else wave.set(link.model.store, [link]);
      }
      if (wave.size > 0) visit(wave);
    }
  }

  /** Call it after every frame, also one that threw. */
  clear(): void {
    for (const wave of this.waves) for (const link of wave ?? []) link.work = 0;
    this.waves.length = 0;
  }

  private addChildren({ sockets, work }: Link): void {
    if (sockets.size === 0) return;
    for (const { children, isMoving } of sockets.values()) {
      if (!isMoving && (work & PoseWork.placesAll) === 0) continue;
      for (const child of children) {
        if (!child.model.store.hidden.has(child.slot)) this.addLink(child, PoseWork.placesAll);
      }
    }
  }

  private addLink(link: Link, work: number): void {
    if (link.work === 0) {
      this.waves[link.depth] ??= [];
      this.waves[link.depth].push(link);
    }
    link.work |= work;
  }
}
