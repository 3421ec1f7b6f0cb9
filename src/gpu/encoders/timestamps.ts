// A pass's `timestampWrites`, which the RHI writes before and after the pass.
import type { OpenList } from '../../core.js';
import { refuse } from '../errors.js';
import { type Converted, dictionary, instance, optional, u32 } from '../idl/convert.js';
import { GPUQuerySet } from '../resources/query-set.js';
import { STATE } from '../state.js';
import type { ListRecording } from './recording.js';

export const asQuerySet = instance(GPUQuerySet);

export const timestampWrites = optional(
  dictionary({
    querySet: asQuerySet,
    beginningOfPassWriteIndex: optional(u32),
    endOfPassWriteIndex: optional(u32),
  }),
);

export type TimestampWrites = Converted<typeof timestampWrites>;

/** Writes the first, and returns the function that writes the second. */
export function beginTimestamps(
  recording: ListRecording,
  list: OpenList,
  writes: TimestampWrites,
): () => void {
  if (writes === undefined) return () => {};
  const { querySet, beginningOfPassWriteIndex: first, endOfPassWriteIndex: second } = writes;
  if (first === second) refuse('timestampWrites needs one index, or two that differ.');
  const write = (index: number | undefined): void => {
    if (index === undefined) return;
    querySet[STATE].requireRange(index, 1);
    list.writeTimestamp(recording.use(querySet[STATE]), index);
  };
  write(first);
  return () => write(second);
}
