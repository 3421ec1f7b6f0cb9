// Turns a trace file into spans, counters and marks, or says why it cannot.
import { readFileSync, statSync } from 'node:fs';
import { getSystemErrorMap } from 'node:util';
import * as v from 'valibot';
import { quote, RenderpipeError } from '../../../index.js';
import { traceFile } from '../../../trace/index.js';

/** A little under the longest string that Node allows. */
const LIMIT_MIB = 500;

/** Times are in milliseconds. */
export interface Span {
  readonly thread: string;
  readonly category: string;
  readonly name: string;
  readonly begin: number;
  readonly end: number;
  readonly count?: number;
  readonly pipe?: string;
  /** Whether this span is the rest of a batch that had to wait. */
  readonly resumed?: boolean;
}

export interface Counter {
  readonly name: string;
  readonly series: string;
  readonly time: number;
  readonly value: number;
}

/** A step in the record of what depends on what. src/trace/marks.ts explains the kinds. */
export interface Mark {
  /** Marks are numbered without gaps, but where some are missing. */
  readonly number: number;
  readonly thread: string;
  readonly time: number;
  readonly kind: number;
  readonly id: number;
}

export interface Trace {
  readonly mode: v.InferOutput<typeof fileSchema>['metadata']['mode'];
  readonly droppedEvents: number;
  /** What the game thread's `Busy ms` covers. A page can measure only its frames. */
  readonly gameBusy: 'all' | 'frames';
  readonly threads: readonly string[];
  /** Sorted by time, with each before the spans inside it. */
  readonly spans: readonly Span[];
  readonly counters: readonly Counter[];
  /** Sorted by number, which puts each cause before its effects. */
  readonly marks: readonly Mark[];
}

const amount = v.pipe(v.number(), v.finite(), v.minValue(0));
const time = v.pipe(v.number(), v.finite());
const whole = v.pipe(v.number(), v.safeInteger(), v.minValue(0));

const versionSchema = v.object({
  metadata: v.object({ format: v.literal(traceFile.format), version: whole }),
});
const fileSchema = v.object({
  metadata: v.object({
    droppedEvents: whole,
    mode: v.object({ threads: v.string(), workers: whole, pipeMode: whole }),
    gameBusy: v.optional(v.picklist(['all', 'frames']), 'all'),
  }),
  traceEvents: v.custom<unknown[]>(Array.isArray, 'Expected an array'),
  marks: v.optional(v.custom<unknown[]>(Array.isArray, 'Expected an array'), []),
});
const threadSchema = v.object({ tid: whole, args: v.object({ name: v.string() }) });
const counterSchema = v.object({ name: v.string(), ts: time, args: v.record(v.string(), amount) });
const spanSchema = v.object({
  tid: whole,
  cat: v.string(),
  name: v.string(),
  ts: time,
  dur: amount,
  args: v.optional(
    v.object({ count: v.optional(whole), pipe: v.optional(v.string()), resumed: v.optional(v.boolean()) }),
  ),
});

/** Not a schema, since a trace may have millions. */
const isMarkRow = (row: unknown): row is number[] =>
  Array.isArray(row) && row.length === 5 && row.every(Number.isFinite);

/** Rounded to nanoseconds, so that a sum's error cannot make a span end after the one that it is inside. */
const millisecondsOf = (microseconds: number): number => Math.round(microseconds * 1000) / 1e6;

const HOW = 'Record one with `renderpipe render --trace FILE`, or save runtime.trace().';
const refusal = (path: string, why: string) => new RenderpipeError('RP_BAD_TRACE', `${quote(path)} ${why}`);

function readText(path: string): string {
  try {
    const file = statSync(path);
    if (!file.isFile()) throw new Error(file.isDirectory() ? 'it is a folder' : 'it is not a regular file');
    if (file.size <= LIMIT_MIB * 2 ** 20) return new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    const { errno = 0, message } = error as NodeJS.ErrnoException;
    const cause = getSystemErrorMap().get(errno)?.[1] ?? message;
    throw new RenderpipeError('RP_FILE_UNREADABLE', `${quote(path)} cannot be read: ${cause}.`);
  }
  throw refusal(path, `is over ${LIMIT_MIB} MiB. Trace fewer frames, or lower the setting trace.limitBytes.`);
}

function parseJson(path: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw text.includes(`"${traceFile.format}"`)
      ? refusal(path, 'is cut off or damaged: its JSON is not valid. Record or copy the trace again.')
      : refusal(path, `is not a renderpipe trace: it is not JSON in UTF-8. ${HOW}`);
  }
}

export function readTrace(path: string): Trace {
  const json = parseJson(path, readText(path));
  if (!v.is(versionSchema, json)) {
    throw refusal(path, `is not a renderpipe trace: its metadata lacks our format and version. ${HOW}`);
  }
  if (json.metadata.version > traceFile.version) {
    const versions = `is in trace format ${json.metadata.version}, and this renderpipe reads up to ${traceFile.version}`;
    throw refusal(path, `${versions}. Update renderpipe.`);
  }
  const damaged = (what: string) => refusal(path, `is damaged: ${what}. Record or copy the trace again.`);
  function checked<Schema extends v.GenericSchema>(schema: Schema, value: unknown, index?: number) {
    const { success, output, issues } = v.safeParse(schema, value, { abortEarly: true });
    if (success) return output;
    const owner = index === undefined ? '' : ` of event ${index}`;
    throw damaged(`${quote(v.getDotPath(issues[0]) ?? '')}${owner} is missing or wrong`);
  }

  const { metadata, traceEvents, marks: rows } = checked(fileSchema, json);
  const events = traceEvents as ({ ph?: unknown; name?: unknown } | null)[];
  const threads = new Map<number, string>();
  events.forEach((event, index) => {
    if (event?.ph !== 'M' || event.name !== 'thread_name') return;
    const { tid, args } = checked(threadSchema, event, index);
    threads.set(tid, args.name);
  });
  const spans: Span[] = [];
  const counters: Counter[] = [];
  events.forEach((event, index) => {
    if (event?.ph === 'C') {
      const { name, ts, args } = checked(counterSchema, event, index);
      for (const [series, value] of Object.entries(args))
        counters.push({ name, series, time: millisecondsOf(ts), value });
    } else if (event?.ph === 'X') {
      const { tid, cat: category, name, ts, dur, args } = checked(spanSchema, event, index);
      const thread = threads.get(tid);
      if (thread === undefined) throw damaged(`event ${index} is on thread ${tid}, which has no name`);
      spans.push({
        thread,
        category,
        name,
        begin: millisecondsOf(ts),
        end: millisecondsOf(ts + dur),
        ...args,
      });
    }
  });
  spans.sort((a, b) => a.begin - b.begin || b.end - a.end);
  counters.sort((a, b) => a.time - b.time);
  const marks = rows.map((row, index): Mark => {
    if (!isMarkRow(row)) throw damaged(`mark ${index} is not five numbers`);
    const [number, tid, ts, kind, id] = row;
    const thread = threads.get(tid);
    if (thread === undefined) throw damaged(`mark ${index} is on thread ${tid}, which has no name`);
    return { number, thread, time: millisecondsOf(ts), kind, id };
  });
  // The numbers wrap at 32 bits.
  marks.sort((a, b) => (a.number - b.number) | 0);
  return { ...metadata, threads: [...new Set(threads.values())], spans, counters, marks };
}
