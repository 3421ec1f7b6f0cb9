// The game thread's side of a model's pages. They are made when a frame is sent, and so fit a crowd that came at once.
import { enqueue } from '../../core.js';
import type { BakedRig } from '../animation/bake.js';
import { SourceMesh } from '../kernels/layouts.js';
import type { Pack } from '../packs.js';
import { addPage, removePage } from '../render/commands.js';
import {
  type Form,
  type GpuSkinSource,
  gpuSkinSources,
  type InstancePage,
  instancePages,
} from '../skeletal/pages.js';
import type { SkinSource } from '../skeletal/source.js';
import { type InstanceSize, isCached, type Skinning, skinBytesOf } from './budget.js';
import type { InstanceStore } from './instance-store.js';
import type { SceneLink } from './scene-link.js';

/** A page that has lost most of its instances wastes no more than these. */
const MOST_ROWS = 4096;
const MOST_BYTES = 16 * 2 ** 20;

/** The slots that a page holds. It has no `handle` or rows while they are all free. */
export interface Page {
  readonly slot: number;
  readonly capacity: number;
  handle: InstancePage | undefined;
  row: number;
}

export interface PagedModel extends InstanceSize {
  readonly id: number;
  readonly rig: BakedRig;
  /** The pack that the pipe poses. */
  readonly pageRig: Pack;
  readonly source: SkinSource | undefined;
  readonly lightCount: number;
}

export class PageTable implements Skinning {
  /** By their slots, from 0 and with no gap. */
  readonly pages: Page[] = [];
  readonly model: PagedModel;
  readonly store: InstanceStore;
  readonly mayChange: boolean;
  form: Form;
  private readonly link: SceneLink;
  private gpuSource: GpuSkinSource | undefined;

  constructor(link: SceneLink, model: PagedModel, store: InstanceStore, { form, mayChange }: Skinning) {
    this.link = link;
    this.model = model;
    this.store = store;
    this.form = form;
    this.mayChange = mayChange;
  }

  /** The bytes that skinning one instance uploads. */
  get skinBytes(): number {
    return skinBytesOf(this.model, this.form);
  }

  /** Whether the other threads have a page with that slot. */
  holds(slot: number): boolean {
    return this.pages.some(
      (page) => page.handle !== undefined && slot >= page.slot && slot < page.slot + page.capacity,
    );
  }

  /** Releases the pages that have emptied, and makes those that the instances need. */
  fit(): void {
    const { pages, store } = this;
    if (!store.isReshaped) return;
    const isInUse = ({ slot, capacity }: Page): boolean =>
      store.live.next(slot, slot + capacity) < slot + capacity;
    for (const page of pages) if (!isInUse(page)) this.releasePage(page);
    pages.length = pages.findLastIndex(isInUse) + 1;
    const { partCount, cacheLength } = this.model;
    const entryBytes = Math.max(this.skinBytes, isCached(this.form) ? cacheLength * 4 : 0);
    const mostEntries = Math.max(
      Math.floor(Math.min(MOST_ROWS / (partCount || 1), MOST_BYTES / entryBytes)),
      1,
    );
    const last = pages.at(-1);
    for (let slot = last ? last.slot + last.capacity : 0; slot < store.end; ) {
      // At least as large as all before it, so that a crowd which grows slowly needs few.
      const capacity = Math.min(Math.max(store.end - slot, slot), mostEntries);
      pages.push({ slot, capacity, handle: undefined, row: 0 });
      slot += capacity;
    }
    for (const page of pages) if (page.handle === undefined && isInUse(page)) this.createPage(page);
    store.isReshaped = false;
  }

  /** Releases every page. The next frame makes them again, in that form. */
  reset(form: Form): void {
    this.release();
    this.form = form;
    this.store.markAll();
  }

  release(): void {
    for (const page of this.pages) this.releasePage(page);
    this.pages.length = 0;
    if (this.gpuSource !== undefined) gpuSkinSources.release(this.gpuSource);
    this.gpuSource = undefined;
  }

  private createPage(page: Page): void {
    const { link, form } = this;
    const { id, name, rig, source, partCount, lightCount, deformationLength } = this.model;
    const { slot, capacity } = page;
    const { loss, layouts } = link;
    const cacheLength = isCached(form) ? this.model.cacheLength : 0;
    if (source !== undefined && form !== 'cpu') {
      const meshCount = source.meshes.length / SourceMesh.length;
      this.gpuSource ??= gpuSkinSources.init({
        loss,
        source: source.pack,
        meshCount,
        deformationLength,
        cacheLength,
      });
    }
    const row = link.takeRows(name, capacity * partCount);
    const description = {
      ...{ form, capacity, row, partCount, lightCount, cacheLength, deformationLength },
      rig: this.model.pageRig,
      source: source?.pack ?? (0 as Pack),
      scratchBytes:
        rig.layout.length * 4 + (source !== undefined && form === 'cpu' ? source.scratchBytes : 0),
      animatedPartCount: rig.animatedPartCount,
      poseCost: rig.cost,
      skinCost: source?.vertexCount ?? 0,
    };
    let handle: InstancePage | undefined;
    try {
      handle = instancePages.init({ page: description, loss, layouts, gpuSource: this.gpuSource });
      enqueue(addPage, { scene: link.id, model: id, handle, form, slot, capacity, row });
    } catch (error) {
      link.rowRanges.giveBack(row, capacity * partCount);
      if (handle !== undefined) instancePages.release(handle);
      throw error;
    }
    Object.assign(page, { handle, row });
  }

  private releasePage(page: Page): void {
    const { handle, row, capacity } = page;
    if (handle === undefined) return;
    enqueue(removePage, { scene: this.link.id, model: this.model.id, handle });
    page.handle = undefined;
    this.link.giveRowsBack(row, capacity * this.model.partCount);
    instancePages.release(handle);
  }
}
