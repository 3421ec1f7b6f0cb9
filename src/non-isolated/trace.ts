// Moves the worker's trace events to the page, where the trace is exported.
import { RENDER_THREAD } from '../base/context.js';
import { locals } from '../base/locals.js';
import { intern, nameOf } from '../threads/names.js';
import {
  categories,
  countDropped,
  droppedEvents,
  eventsOf,
  RESUMED,
  type TraceEvent,
  type TraceWriter,
} from '../trace/buffer.js';

export interface ForwardedTrace {
  /** By name, since the two sides' ids differ. */
  events: (Omit<TraceEvent, 'name'> & { name: string })[];
  dropped: number;
}

/** On the worker: removes the events that it has recorded. */
export function takeTrace(): ForwardedTrace {
  const events = Array.from(eventsOf(RENDER_THREAD), (event) => ({ ...event, name: nameOf(event.name) }));
  const dropped = droppedEvents();
  locals.trace.clear();
  countDropped(-dropped);
  return { events, dropped };
}

/** On the page. `ownSlot` translates the worker's slots. */
export function addTrace(
  writer: TraceWriter,
  trace: ForwardedTrace,
  ownSlot: (slot: number) => number,
): void {
  for (const { phase, resumed, category, name, time, value, count, pipe } of trace.events) {
    const id = intern('label', name);
    writer.record(
      phase | (resumed ? RESUMED : 0),
      categories.indexOf(category),
      id,
      time,
      value,
      count,
      ownSlot(pipe),
    );
  }
  countDropped(trace.dropped);
}
