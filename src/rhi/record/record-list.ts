import { RenderpipeError } from '../../base/errors.js';
import { i32 } from '../../memory/views.js';
import type { RhiList } from '../lists.js';
import { List, ListKind, listName, lookUpList } from './list-row.js';
import { ListWriter } from './list-writer.js';
import { ComputeRecorder, Recorder } from './recorder.js';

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
    if (graphics && i32[row + List.kind] === ListKind.compute) {
      throw new RenderpipeError(
        'RP_WRONG_USAGE',
        `${listName(row)} is a compute list, which has no graphics commands. Use device.recordCompute.`,
      );
    }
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
