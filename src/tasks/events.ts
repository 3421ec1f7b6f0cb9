// Events, as other layers and users see them. Completing one can make tasks ready, which run here if there is no pool.
import { requireRuntime } from '../base/context.js';
import { RenderpipeError } from '../base/errors.js';
import { locals } from '../base/locals.js';
import { completeAfter } from './graph.js';
import type { TaskEvent } from './node.js';
import { runMadeReady } from './run.js';

export { addPrerequisite, createEvent, watch, whenAll } from './graph.js';
export { isDone, NO_EVENT, type TaskEvent } from './node.js';

export const NO_EVENTS: readonly TaskEvent[] = [];

/** Like `trigger`, for the runtime's own events: it publishes no commands. With `after`, it waits for those too. */
export function signal(event: TaskEvent, after = NO_EVENTS): void {
  completeAfter(event, after);
  if (locals.madeReady.length > 0) runMadeReady();
}

/** Completes an event from `createEvent`. A second trigger does nothing. */
export function trigger(event: TaskEvent): void {
  requireRuntime('trigger()');
  requireEvent(event, 'trigger()');
  locals.duties.publish();
  signal(event);
}

export function requireEvent(event: TaskEvent, action: string): void {
  if (Number.isSafeInteger(event) && event >= 0) return;
  throw new RenderpipeError(
    'RP_BAD_ARGUMENT',
    `${action} was given something that is not an event. Pass what launch() or createEvent() returned.`,
  );
}
