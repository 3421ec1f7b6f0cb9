// The trace in Chrome's JSON format, which Perfetto opens.
import { threadName } from '../base/context.js';
import { nameOf } from '../threads/names.js';
import { presentThreads, threadsIn } from '../threads/table.js';
import { droppedEvents, eventsOf, Phase, type TraceEvent } from './buffer.js';
import { TRACE_FORMAT, TRACE_VERSION } from './format.js';

const PID = 1;

const endOf = (event: TraceEvent): number => (event.phase === Phase.span ? event.value : event.time);

/**
 * Perfetto needs a thread's spans to nest, and an arrow to start inside one. So a promise wait that straddles the edge
 * of another span becomes a region. Sorts the events by time, and returns the arrows that start in no span.
 */
function nest(events: TraceEvent[]): Set<TraceEvent> {
  // Of two spans with the same times, the one recorded later contains the other.
  events.reverse().sort((a, b) => a.time - b.time || endOf(b) - endOf(a));
  const open: TraceEvent[] = [];
  for (const event of events) {
    if (event.phase !== Phase.span) continue;
    while (open.length > 0 && open[open.length - 1].value < event.value) {
      const outer = open[open.length - 1];
      const straddler = event.category === 'sync' ? event : outer;
      if (outer.value > event.time) straddler.phase = Phase.region;
      if (event.phase !== Phase.span) break;
      open.pop();
    }
    if (event.phase === Phase.span) open.push(event);
  }
  let coveredUntil = Number.NEGATIVE_INFINITY;
  return new Set(
    events.filter((event) => {
      if (event.phase === Phase.span) coveredUntil = Math.max(coveredUntil, event.value);
      return (event.phase === Phase.flowStart || event.phase === Phase.flowEnd) && event.time > coveredUntil;
    }),
  );
}

/** `origin` is the time that becomes 0. `about` is stored beside the events. */
export function exportTrace(origin: number, about: object, pipeName: (slot: number) => string): string {
  const lines: string[] = [];
  const add = (event: object): number => lines.push(JSON.stringify({ ...event, pid: PID }));
  const nanoseconds = (time: number): number => Math.round((time - origin) * 1e6);
  const names: string[] = [];
  const pipes: string[] = [];
  const marks: string[] = [];
  /** An arrow is written once both its ends are found: the other may have been dropped, or be still to come. */
  const arrowEnds = new Map<number, object>();

  add({ ph: 'M', name: 'process_name', args: { name: 'renderpipe' } });
  for (const thread of threadsIn(presentThreads())) {
    const tid = thread + 1;
    add({ ph: 'M', tid, name: 'thread_name', args: { name: threadName(thread) } });
    add({ ph: 'M', tid, name: 'thread_sort_index', args: { sort_index: thread } });
    const events = [...eventsOf(thread)];
    const uncovered = nest(events);
    for (const recorded of events) {
      const { phase, resumed, category, name, time, value, count, pipe } = recorded;
      if (phase === Phase.mark) {
        marks.push(`[${[count, tid, nanoseconds(time) / 1000, name, value]}]`);
        continue;
      }
      names[name] ??= nameOf(name);
      const event = { tid, cat: category, name: names[name], ts: nanoseconds(time) / 1000 };
      if (phase === Phase.span) {
        if (pipe !== 0) pipes[pipe] ??= pipeName(pipe);
        const dur = (nanoseconds(value) - nanoseconds(time)) / 1000;
        const args = {
          count: count < 0 ? undefined : count,
          pipe: pipes[pipe],
          resumed: resumed || undefined,
        };
        add({ ph: 'X', ...event, dur, args: count < 0 && pipe === 0 ? undefined : args });
      } else if (phase === Phase.region) {
        const id = `region${lines.length}`;
        add({ ph: 'b', ...event, id });
        add({ ph: 'e', ...event, id, ts: nanoseconds(value) / 1000 });
      } else if (phase === Phase.counter) {
        add({ ph: 'C', ...event, args: { [count < 0 ? 'value' : threadName(count)]: +value.toFixed(4) } });
      } else {
        const isStart = phase === Phase.flowStart;
        if (uncovered.has(recorded)) {
          if (!isStart) continue;
          add({ ph: 'X', ...event, cat: 'sync', name: 'Launch', dur: 0.001 });
        }
        const id = `0x${value.toString(16)}`;
        const end = isStart ? { ph: 's', ...event, id } : { ph: 'f', bp: 'e', ...event, id };
        const other = arrowEnds.get(value);
        if (other === undefined) arrowEnds.set(value, end);
        else [other, end].forEach(add);
      }
    }
  }
  const metadata = { format: TRACE_FORMAT, version: TRACE_VERSION, droppedEvents: droppedEvents(), ...about };
  // The marks come last, since some readers of this format stop at a key that they do not know.
  return `{"displayTimeUnit":"ms","metadata":${JSON.stringify(metadata)},"traceEvents":[\n${lines.join(',\n')}\n],"marks":[\n${marks.join(',\n')}\n]}\n`;
}
