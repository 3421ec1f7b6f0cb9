// The ways in which users record the RHI lists that they have created.
import { RenderpipeError } from '../../base/errors.js';
import { type Address, i32 } from '../../memory/views.js';
import { atomics } from '../../platform/atomics.js';
import type { OpenList, RhiList } from '../lists.js';
import { ComputePass } from './compute-pass.js';
import {
  finishAndSubmit,
  List,
  ListKind,
  listName,
  lookUpList,
  Status,
  Step,
  storeCause,
} from './list-row.js';
import { ListWriter, type OpenPass } from './list-writer.js';
import { ComputeRecorder, Recorder } from './recorder.js';

function requireGraphics(row: Address): void {
  if (i32[row + List.kind] !== ListKind.compute) return;
  throw new RenderpipeError(
    'RP_WRONG_USAGE',
    `${listName(row)} is a compute list, which has no graphics commands. Use device.recordCompute.`,
  );
}

/** Calls `record` with a user's RHI list. A throw finishes the list, so that whatever is submitted after it can run. */
export function recordList(
  list: number,
  graphics: boolean,
  record: (list: RhiList) => void,
  keepOpen: boolean,
): void {
  const row = lookUpList(list);
  const writer = ListWriter.claim(row);
  let finish = true;
  try {
    if (graphics) requireGraphics(row);
    record(graphics ? new Recorder(writer) : (new ComputeRecorder(writer) as Recorder));
    const leftOpen = writer.closeAll();
    if (leftOpen !== null) throw leftOpen;
    finish = !keepOpen;
  } catch (thrown) {
    writer.closeAll({ thrown });
    throw thrown;
  } finally {
    if (writer.row !== 0) writer.release(finish);
  }
}

class OpenRecorder extends Recorder implements OpenList {
  private readonly list: number;
  private interruptions = 0;

  constructor(list: number, row: Address) {
    super(ListWriter.claim(row));
    this.list = list;
  }

  interrupt(record: () => void): void {
    const { writer } = this;
    const { pass } = writer;
    // The steps of an optional compute pass must follow each other.
    if (pass instanceof ComputePass && pass.isOptional) throw writer.leftOpen(pass.name);
    writer.pass = null;
    writer.open();
    this.interruptions++;
    try {
      record();
      writer.open();
    } catch (thrown) {
      (writer.pass as OpenPass | null)?.discard(storeCause(writer.row, thrown));
      throw thrown;
    } finally {
      this.interruptions--;
      writer.pass = pass;
    }
  }

  override finish(): void {
    this.requireNoInterruption();
    super.finish();
  }

  discard(): void {
    const { writer } = this;
    this.requireNoInterruption();
    if (writer.row !== 0) {
      writer.closeAll();
      writer.release(true);
    }
    discardList(this.list);
  }

  private requireNoInterruption(): void {
    if (this.interruptions > 0) throw this.writer.leftOpen('an interruption');
  }
}

export function openList(list: number): OpenList {
  const row = lookUpList(list);
  requireGraphics(row);
  return new OpenRecorder(list, row);
}

/** The executor frees the list, since it knows when its ranges and uploads are done. It skips optional steps that fail. */
export function discardList(list: number): void {
  const row = lookUpList(list);
  if (atomics.load(i32, row + List.enqueued) !== 0) {
    throw new RenderpipeError(
      'RP_RHI_LIST_STATE',
      `${listName(row)} has been submitted or discarded. Discard a list in place of its submit.`,
    );
  }
  if (atomics.load(i32, row + List.status) === Status.recording) ListWriter.claim(row);
  atomics.store(i32, row + List.enqueued, 1);
  for (let step = i32[row + List.firstStep]; step !== 0; step = i32[step + Step.next])
    i32[step + Step.discarded] = i32[step + Step.optionalSteps] = 1;
  finishAndSubmit(list);
}
