// Synthetic traces, with times in milliseconds, and the ways to read them.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { traceMarks } from 'renderpipe/trace';
import { onTestFinished } from 'vitest';
import { analyse } from '../../../../dist/apps/cli/inspect/analyse.js';
import { readTrace } from '../../../../dist/apps/cli/inspect/read.js';
import { formatReport, reportOn } from '../../../../dist/apps/cli/inspect/report.js';

const THREADS = ['Game', 'Render', 'Worker 1', 'Worker 2'];

export function span(thread, title, begin, end, args) {
  const [, cat, name] = title.match(/^(\w+):(.*)$/s);
  return {
    ph: 'X',
    tid: THREADS.indexOf(thread) + 1,
    cat,
    name,
    ts: begin * 1000,
    dur: (end - begin) * 1000,
    args,
  };
}

/** The render thread's span and counters for one frame. `busy` maps threads to milliseconds. */
export function frame(count, begin, end, busy = {}, latency = end - begin) {
  const counter = (name, args) => ({ ph: 'C', tid: 2, cat: 'frame', name, ts: end * 1000, args });
  return [
    span('Render', 'frame:Frame', begin, end, { count }),
    counter('Frame ms', { value: end - begin }),
    counter('Latency ms', { value: latency }),
    ...THREADS.map((thread) => counter('Busy ms', { [thread]: busy[thread] ?? 0 })),
  ];
}

/** Numbers marks that are given in their order, each as its thread, time, kind and id. */
export const marksOf = (marks) =>
  marks.map(([thread, time, kind, id = 0], number) => [
    number,
    THREADS.indexOf(thread) + 1,
    time * 1000,
    traceMarks.kinds[kind],
    id,
  ]);

export function traceOf(events, metadata, marks) {
  const names = THREADS.map((name, place) => ({
    ph: 'M',
    tid: place + 1,
    name: 'thread_name',
    args: { name },
  }));
  const mode = { threads: 'full', workers: 2, pipeMode: 2 };
  return JSON.stringify({
    metadata: { format: 'renderpipe-trace', version: 1, droppedEvents: 0, mode, ...metadata },
    traceEvents: [...names, ...events.flat(2)],
    marks,
  });
}

/** A folder that lasts as long as the test, with `trace.json` in it. */
export function folderWith(contents) {
  const folder = mkdtempSync(join(tmpdir(), 'renderpipe-inspect-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'trace.json'), contents);
  return folder;
}

export const analyseText = (text) => analyse(readTrace(join(folderWith(text), 'trace.json')));
export const analysed = (...events) => analyseText(traceOf(events));
export const words = (analysis) => formatReport(reportOn(analysis));
