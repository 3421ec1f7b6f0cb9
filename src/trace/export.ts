// The trace in Chrome's JSON format, which Perfetto opens.
import { threadName } from '../base/context.js';
import { nameOf } from '../memory/names.js';
import { presentThreads, threadsIn } from '../memory/threads.js';
import { droppedEvents, eventsOf, Phase } from './buffer.js';

/** Raise it when a reader of older traces would misread a new one. */
const FORMAT_VERSION = 1;
const PID = 1;

/** `origin` is the time that becomes 0. `about` is stored beside the events. */
export function exportTrace(origin: number, about: object): string {
  const lines: string[] = [];
  const add = (event: object): number => lines.push(JSON.stringify({ ...event, pid: PID }));
  const nanoseconds = (time: number): number => Math.round((time - origin) * 1e6);
  const names = new Map<number, string>();

  add({ ph: 'M', name: 'process_name', args: { name: 'renderpipe' } });
  for (const thread of threadsIn(presentThreads())) {
    const tid = thread + 1;
    add({ ph: 'M', tid, name: 'thread_name', args: { name: threadName(thread) } });
    add({ ph: 'M', tid, name: 'thread_sort_index', args: { sort_index: thread } });
    for (const { phase, category, name, time, value, count } of eventsOf(thread)) {
      if (!names.has(name)) names.set(name, nameOf(name));
      const event = { tid, cat: category, name: names.get(name), ts: nanoseconds(time) / 1000 };
      if (phase === Phase.span) {
        const dur = (nanoseconds(value) - nanoseconds(time)) / 1000;
        add({ ph: 'X', ...event, dur, args: count < 0 ? undefined : { count } });
      } else if (phase === Phase.region) {
        const id = `region${lines.length}`;
        add({ ph: 'b', ...event, id });
        add({ ph: 'e', ...event, id, ts: nanoseconds(value) / 1000 });
      } else {
        const id = `0x${value.toString(16)}`;
        add(phase === Phase.flowStart ? { ph: 's', ...event, id } : { ph: 'f', bp: 'e', ...event, id });
      }
    }
  }
  const metadata = {
    format: 'renderpipe-trace',
    version: FORMAT_VERSION,
    droppedEvents: droppedEvents(),
    ...about,
  };
  return `{"displayTimeUnit":"ms","metadata":${JSON.stringify(metadata)},"traceEvents":[\n${lines.join(',\n')}\n]}\n`;
}
