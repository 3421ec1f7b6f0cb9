import { deferCleanup, enqueue, heap, quote, RenderpipeError, requireSyncPoint } from '../../core.js';
import { Owned } from '../owned.js';
import { closeScene, openScene, renewScene } from '../render/commands.js';
import { createSharedLayouts, type SharedLayouts } from '../render/layouts.js';
import { LOSS_WORDS, type Loss, SkeletalMesh } from '../skeletal/pipe.js';
import { clearRows, mostRows, type SceneRows, sceneRows } from '../skeletal/rows.js';
import { RowRanges } from './row-ranges.js';

/** The source of scene ids for the whole process. It refers to no runtime, and an id is never used twice. */
let lastSceneId = 0;

/** The game thread's hold on a scene's two other halves: its rows on the SkeletalMesh pipe, and its render scene. */
export class SceneLink {
  readonly id = ++lastSceneId;
  /** Released with the scene. */
  readonly owned = new Owned();
  readonly layouts: SharedLayouts;
  readonly loss: Loss = heap.allocate(Int32Array, LOSS_WORDS);
  readonly rows: SceneRows;
  readonly rowRanges = new RowRanges();
  /** The updates of the rows that were sent since the last renewal. */
  updates = 0;
  renewals = 0;
  /** Whether its runtime has closed, and so freed all that the scene had. */
  isClosed = false;

  constructor() {
    const { id, owned, loss } = this;
    let rows: SceneRows | undefined;
    try {
      this.layouts = createSharedLayouts(owned);
      rows = sceneRows.init({ loss, layout: this.layouts.scatter });
      enqueue(openScene, { scene: id, rows, layouts: this.layouts });
    } catch (error) {
      this.release(rows);
      throw error;
    }
    this.rows = rows;
  }

  checkOpen(): void {
    if (this.isClosed)
      throw new RenderpipeError(
        'RP_CLOSED',
        "this scene's runtime has closed. Create a new scene on the next one.",
      );
  }

  /** For a call that sends commands at once. An aborted transaction would drop them, and leave the threads at odds. */
  checkSending(call: string): void {
    this.checkOpen();
    requireSyncPoint(call);
  }

  /** Returns the first of `count` rows, for the model or component of that name. */
  takeRows(name: string, count: number): number {
    const first = this.rowRanges.take(count, mostRows());
    if (first !== undefined) return first;
    throw new RenderpipeError(
      'RP_MODEL_TOO_LARGE',
      `the scene has no room for ${quote(name)}, because removed instances have left its ${mostRows()} rows in pieces. ` +
        'Remove the models that once had many copies, and add them again.',
    );
  }

  giveRowsBack(first: number, count: number): void {
    SkeletalMesh.enqueue(clearRows, { scene: this.rows, first, count });
    this.rowRanges.giveBack(first, count);
  }

  /** Has both halves drop what they keep of the rows, which failed work may have left wrong. */
  renew(): void {
    sceneRows.update(this.rows, {});
    this.updates = 0;
    this.renewals++;
    enqueue(renewScene, { scene: this.id });
  }

  close(): void {
    enqueue(closeScene, { scene: this.id });
    this.release(this.rows);
  }

  private release(rows: SceneRows | undefined): void {
    if (rows !== undefined) sceneRows.release(rows);
    deferCleanup(() => {
      this.owned.release();
      heap.free(this.loss);
    });
  }
}
