// Parallel loops whose commands keep the order of the plain loop: each range records into a list of its own, and
// the lists take their places, in order, before any range runs.

import { isRenderThread, requireRuntime } from '../../base/context.js';
import { allocate } from '../../memory/heap.js';
import { type Address, i32 } from '../../memory/views.js';
import type { Fields, Input } from '../../schema/type.js';
import type { LaunchOptions } from '../../tasks/define.js';
import { addPrerequisite, NO_EVENT, type TaskEvent } from '../../tasks/events.js';
import {
  finishLoop,
  type Loop,
  type LoopOptions,
  type LoopPlan,
  launchLoopKeys,
  loopKeys,
  startLoop,
} from '../../tasks/loops.js';
import { requireOutsideTransaction, routingScope } from '../routing/scope.js';
import { ListRef, requireMaySubmit } from './list.js';
import { cannotWaitForList } from './replay.js';
import { closeList, createList, findList, markSubmitted, readyEvent, underListLock } from './tree.js';

export function recordRange(lists: Address, range: number, body: () => void): void {
  new ListRef(i32[lists + range]).record(body, { onExit: 'close' });
}

/** Returns the loop's event, and the list that will contain its commands, if it has any indices. */
function startRecordingLoop(loop: Loop, count: number, args: unknown, plan: LoopPlan): [TaskEvent, ListRef?] {
  requireRuntime('A recording loop');
  requireOutsideTransaction('A recording loop');
  requireMaySubmit();
  let whole = 0;
  let ready = NO_EVENT;
  const makeLists = (ranges: number): Address => {
    const lists = allocate(ranges * 4);
    whole = createList(loop.name, false);
    ready = readyEvent(findList(whole));
    for (let range = 0; range < ranges; range++) i32[lists + range] = createList(undefined, false);
    underListLock(() => {
      for (let range = 0; range < ranges; range++)
        markSubmitted(findList(i32[lists + range]), findList(whole));
      closeList(findList(whole));
    });
    return lists;
  };
  const event = startLoop(loop, count, args, { ...plan, makeLists });
  // A consumer that reaches the list early can then run the loop's tasks itself.
  addPrerequisite(ready, event);
  return whole === 0 ? [event] : [event, new ListRef(whole)];
}

/** Like `parallelFor`. The commands that the loop enqueues take their place here, in the order of the indices. */
export function parallelRecord<F extends Fields>(
  loop: Loop<F>,
  count: number,
  args: Input<F>,
  options: LoopOptions = {},
): void {
  loopKeys.check(options, 'parallelRecord()');
  const [event, list] = startRecordingLoop(loop, count, args, { grain: options.grain, blocking: true });
  try {
    finishLoop(event);
  } finally {
    list?.submit();
  }
}

/** Like `launchFor`. It reserves the commands' place now, and later commands stay behind them. */
export function launchRecord<F extends Fields>(
  loop: Loop<F>,
  count: number,
  args: Input<F>,
  options: LoopOptions & LaunchOptions = {},
): TaskEvent {
  launchLoopKeys.check(options, 'launchRecord()');
  const { grain, after, priority, nested } = options;
  if (isRenderThread() && routingScope().lists.length === 0)
    throw cannotWaitForList('the list of launchRecord()');
  const [event, list] = startRecordingLoop(loop, count, args, { grain, after, priority, nested });
  list?.submit();
  return event;
}
