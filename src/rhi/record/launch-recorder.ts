import { t } from '../../schema/types.js';
import { launch, type Task } from '../../tasks/define.js';
import type { TaskEvent } from '../../tasks/events.js';
import { changeHolds, dropHolds } from '../resources/lifetime.js';
import { freeListRow } from './list-row.js';

/** The arguments of a task that finishes a list. */
export const finisherArgs = { list: t.i32 };

/**
 * Has a worker record a new `list`, and returns the event of its being finished. It takes two nested tasks: the user's,
 * which `launchUserTask` starts, and then `finisher`, which finishes the list whatever became of the first. So the
 * executor never waits for a list that nobody will finish.
 *
 * A hold is taken here and `finisher` must drop it. It keeps usable what the launching body releases in between.
 */
export function launchRecorder(
  list: number,
  launchUserTask: () => TaskEvent,
  finisher: Task<typeof finisherArgs>,
): TaskEvent {
  changeHolds(1);
  let recorded: TaskEvent;
  try {
    recorded = launchUserTask();
  } catch (error) {
    freeListRow(list);
    dropHolds(1);
    throw error;
  }
  return launch(finisher, { list }, { after: [recorded], nested: true, priority: 'high' });
}
