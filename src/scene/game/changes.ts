// The end of the game's frame. It sends the SkeletalMesh pipe a copy of the records that changed, and the runs of
// instances to pose. The work here follows the number of runs, and not that of instances, but for those that have a parent or children.
import type { Vector3 } from '../../model/index.js';
import { Placement } from '../animation/poser.js';
import { DEFAULT_LAYERS, LAYER_SHIFT, RowFlag } from '../kernels/constants.js';
import { PlacedRow } from '../kernels/layouts.js';
import { MAX_WORDS_PER_COMMAND } from '../limits.js';
import { Records, writeTransform, writeWorldBox } from '../records.js';
import { type InstancePage, PageRecords } from '../skeletal/pages.js';
import { needsRenewal, SkeletalMesh } from '../skeletal/pipe.js';
import { placeRows } from '../skeletal/rows.js';
import { EntryRun, PoseWork, poseInstances, RECORD_WORDS, storeInstances } from '../skeletal/update.js';
import { Bitset } from './bitset.js';
import { ExtrasMemory } from './extras-memory.js';
import { Hierarchy, type Link } from './hierarchy.js';
import type { InstanceStore, StoreSets } from './instance-store.js';
import type { PageTable } from './page-table.js';
import type { SceneLink } from './scene-link.js';
import { Waves } from './waves.js';

/** An upload of its own costs as much as skinning this many bytes again, so runs that are closer than that are joined. */
const UPLOAD_BYTES = 8192;
/** A run of this many records costs more to gather than a command of its own does. No page is too long for one. */
const LONG_RUN = 256;

function addRun(runs: Records, page: InstancePage, first: number, count: number, kind: number): void {
  const at = runs.extend(EntryRun.length);
  runs.words[at + EntryRun.page] = page;
  runs.words[at + EntryRun.first] = first;
  runs.words[at + EntryRun.count] = count;
  runs.words[at + EntryRun.kind] = kind;
}

/** Visits each run of slots in the set that lies within one page. */
function forEachRun(
  { pages }: PageTable,
  slots: Bitset,
  visit: (page: InstancePage, entry: number, slot: number, count: number) => void,
): void {
  for (const { handle, slot, capacity } of pages) {
    if (handle !== undefined)
      slots.forEachRun(slot, slot + capacity, (first, end) =>
        visit(handle, first - slot, first, end - first),
      );
  }
}

export class Changes implements StoreSets {
  readonly changed = new Set<InstanceStore>();
  readonly animated = new Set<InstanceStore>();
  readonly tables = new Map<InstanceStore, PageTable>();
  readonly memory: ExtrasMemory;
  readonly hierarchy: Hierarchy;
  /** Set it when a picture has failed: what the other threads keep may then be wrong. */
  isSuspect = false;

  private readonly link: SceneLink;
  private sentTime = 0;
  private readonly runs = new Records();
  private readonly records = new Records();
  private readonly placed = new Records();
  private readonly deformed = new Bitset();
  private readonly onlyMoved = new Bitset();
  /** The children in a wave that have changed, or that their parents have moved. */
  private readonly displaced = new Bitset();
  private readonly waves = new Waves();

  constructor(link: SceneLink) {
    this.link = link;
    this.memory = new ExtrasMemory(link);
    this.hierarchy = new Hierarchy(this.memory);
  }

  /** If it throws, nothing is marked as sent, and the next call sends it all again. */
  sendInstances(time: number): void {
    const { changed, animated, tables } = this;
    this.runs.length = this.records.length = this.placed.length = 0;
    if (this.isSuspect || needsRenewal(this.link.loss)) this.renew();
    for (const store of changed) (tables.get(store) as PageTable).fit();
    for (const store of changed) store.addExtras((tables.get(store) as PageTable).model.rig);
    this.memory.send();
    for (const store of changed) this.addRecords(tables.get(store) as PageTable);
    this.sendRecords();
    const { sentTime } = this;
    const ticks = time !== sentTime;
    // If only some of the poses are sent, the next call must pose all that is animated.
    this.sentTime = -Infinity;
    try {
      for (const store of changed) this.addPoses(tables.get(store) as PageTable, sentTime, time);
      for (const store of ticks ? animated : []) {
        if (!changed.has(store)) this.addPoses(tables.get(store) as PageTable, sentTime, time);
      }
      this.waves.drain((wave) => this.addWave(wave, time));
    } finally {
      this.waves.clear();
    }
    this.sendPoses(time);
    for (const store of changed) store.markSent();
    this.sentTime = time;
  }

  /** For a component, between `sendInstances` and `sendPlaced`. A box that is not a number hides the row. */
  place(
    row: number,
    placement: Float64Array,
    tint: Vector3,
    castsShadows: boolean,
    layers = DEFAULT_LAYERS,
  ): void {
    const { placed } = this;
    const at = placed.extend(PlacedRow.length);
    writeTransform(placed, at + PlacedRow.transform, placement, Placement.transform);
    writeWorldBox(placed, at + PlacedRow.box, placement, Placement.box);
    placed.floats.set(tint, at + PlacedRow.tint);
    placed.words[at + PlacedRow.row] = row;
    placed.words[at + PlacedRow.flags] =
      RowFlag.live | (castsShadows ? RowFlag.castsShadows : 0) | (layers << LAYER_SHIFT);
  }

  sendPlaced(): void {
    const { placed, link } = this;
    const most = MAX_WORDS_PER_COMMAND - (MAX_WORDS_PER_COMMAND % PlacedRow.length);
    for (let at = 0; at < placed.length; at += most) {
      const some = placed.doubles.subarray(at / 2, Math.min(at + most, placed.length) / 2);
      SkeletalMesh.enqueue(placeRows, { scene: link.rows, rowCount: link.rowRanges.end, placed: some });
      link.updates++;
    }
  }

  private renew(): void {
    for (const table of this.tables.values()) table.reset(table.form);
    this.link.renew();
    this.isSuspect = false;
  }

  private addRecords(table: PageTable): void {
    const { store } = table;
    const { records, runs } = this;
    for (const [kind, slots, source] of [
      [PageRecords.places, store.moved, store.places],
      [PageRecords.plays, store.played, store.plays],
    ] as const) {
      forEachRun(table, slots, (page, entry, slot, count) => {
        const run = source.doubles.subarray((slot * RECORD_WORDS) / 2, ((slot + count) * RECORD_WORDS) / 2);
        const goesAlone = count >= LONG_RUN;
        if (goesAlone || records.length + count * RECORD_WORDS > MAX_WORDS_PER_COMMAND) this.sendRecords();
        addRun(runs, page, entry, count, kind);
        if (goesAlone) this.sendRecords(run);
        else {
          const at = records.extend(count * RECORD_WORDS);
          records.doubles.set(run, at / 2);
        }
      });
    }
  }

  private sendRecords(doubles?: Float64Array): void {
    const { runs, records, link } = this;
    if (runs.length === 0) return;
    SkeletalMesh.enqueue(storeInstances, {
      loss: link.loss,
      runs: runs.used,
      records: doubles ?? records.doubles.subarray(0, records.length / 2),
    });
    runs.length = records.length = 0;
  }

  private clearSets({ generations }: InstanceStore): void {
    for (const set of [this.deformed, this.onlyMoved, this.displaced]) {
      set.grow(generations.length);
      set.clear();
    }
  }

  /** Adds a model's instances that have no parent, and leaves the others to the waves. */
  private addPoses(table: PageTable, sentTime: number, time: number): void {
    const { store, skinBytes } = table;
    const { deformed, onlyMoved } = this;
    const links = this.hierarchy.models.get(store);
    this.clearSets(store);
    if (time !== sentTime) {
      deformed.addAll(store.animated);
      deformed.deleteAll(store.hidden);
      deformed.deleteAll(store.endedBy(Math.min(time, sentTime)));
    }
    deformed.addAll(store.played);
    if (links) this.waves.add(store, links, deformed);
    if (skinBytes > 0) joinRuns(deformed, store.generations.length, UPLOAD_BYTES / skinBytes);
    onlyMoved.addAll(store.moved);
    onlyMoved.deleteAll(deformed);
    if (links) for (const set of [deformed, onlyMoved]) set.deleteAll(links.attached);
    this.addRuns(table, time, [store.moved, store.played], false);
  }

  private addWave(wave: Map<InstanceStore, Link[]>, time: number): void {
    const { deformed, onlyMoved, displaced } = this;
    let startsWave = true;
    for (const [store, links] of wave) {
      this.clearSets(store);
      for (const { slot, work } of links) {
        (work & PoseWork.deforms ? deformed : onlyMoved).add(slot);
        if (work & PoseWork.placesAll) displaced.add(slot);
      }
      this.addRuns(this.tables.get(store) as PageTable, time, [displaced], startsWave);
      startsWave = false;
    }
  }

  /** Adds the runs of `deformed` and `onlyMoved`. One that has a slot of the `changed` sets has all its parts placed. */
  private addRuns(table: PageTable, time: number, changed: readonly Bitset[], startsWave: boolean): void {
    const { deformed, onlyMoved, runs } = this;
    let first = startsWave ? PoseWork.startsWave : 0;
    for (const set of [deformed, onlyMoved]) {
      forEachRun(table, set, (page, entry, slot, count) => {
        if (runs.length >= MAX_WORDS_PER_COMMAND) this.sendPoses(time);
        let work = first | (set === deformed ? PoseWork.deforms : 0);
        for (const slots of changed)
          if (slots.next(slot, slot + count) < slot + count) work |= PoseWork.placesAll;
        addRun(runs, page, entry, count, work);
        first = 0;
      });
    }
  }

  private sendPoses(time: number): void {
    const { runs, link } = this;
    if (runs.length === 0) return;
    SkeletalMesh.enqueue(poseInstances, {
      scene: link.rows,
      rowCount: link.rowRanges.end,
      time,
      runs: runs.used,
    });
    link.updates++;
    runs.length = 0;
  }
}

/** Adds the slots of each gap that is no longer than `most`. */
function joinRuns(set: Bitset, limit: number, most: number): void {
  let gap = -Infinity;
  set.forEachRun(0, limit, (first, end) => {
    if (first - gap <= most) set.addRun(gap, first);
    gap = end;
  });
}
