import { readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { formatComparison } from '../../../../dist/apps/cli/compare.js';
import { cli, succeed } from '../command.js';
import { analyseText, folderWith, span, traceOf } from './traces.js';

/** Recorded when the format was new. Never record it again: users keep their traces too. */
const kept = readFileSync(new URL('./version-1.trace', import.meta.url), 'utf8');
const DEMO = 'render --backend null --copies 2 --workers 2';

test('a trace of version 1 still opens', async () => {
  const analysis = JSON.parse((await succeed(folderWith(kept), 'inspect trace.json --json')).stdout);
  expect(analysis).toMatchObject({
    frames: 2,
    chain: null,
    heapLock: null,
    commands: [{ name: 'Note', runs: 5 }],
    flushes: [{ frame: 1, pipes: 3, commands: 1 }],
  });
  expect(analysis.pipes.map(({ name, commands }) => `${name} ${commands}`).sort()).toEqual(['A 2', 'B 1']);
});

test('a byte order mark and CRLF read the same', () => {
  expect(analyseText(`\ufeff${kept.replaceAll('\n', '\r\n')}`)).toEqual(analyseText(kept));
});

test.each([
  ['an empty file', '', /not a renderpipe trace: it is not JSON/],
  ['a picture', Uint8Array.of(0x89, 0x50, 0x4e, 0x47), /not a renderpipe trace: it is not JSON/],
  ['null', 'null', /not a renderpipe trace/],
  ["another program's trace", '{"traceEvents":[]}', /not a renderpipe trace/],
  ['half a trace', kept.slice(0, kept.length / 2), /is cut off/],
  ['a newer version', traceOf([], { version: 2, mode: 'new' }), /format 2, .* up to 1\. Update/],
  ['a span that ends before it begins', traceOf([span('Game', 'task:T', 2, 1)]), /"dur" of event 4/],
  ['a span on no thread', traceOf([span('Other', 'task:T', 1, 2)]), /event 4 is on thread 0/],
])('%s is refused with its cause', (_, contents, cause) => {
  expect(() => analyseText(contents)).toThrow(cause);
});

test('a refusal is one line with the name of the file, and status 1', async () => {
  const folder = folderWith('');
  truncateSync(join(folder, 'trace.json'), 501 * 2 ** 20);
  const refusals = {
    'trace.json': /^RP_BAD_TRACE: "trace.json" is over 500 MiB\. .*\n$/,
    'missing.json': /^RP_FILE_UNREADABLE: "missing.json" cannot be read: no such file.*\n$/,
  };
  for (const [file, line] of Object.entries(refusals)) {
    expect(await cli(folder, `inspect ${file}`)).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringMatching(line),
    });
  }
});

test('the page never replaces the trace', async () => {
  const { stderr } = await cli(folderWith(kept), 'inspect trace.json --html trace.json');
  expect(stderr).toMatch(/^RP_FILE_UNWRITABLE/);
});

test('render says when its trace dropped events', async () => {
  const { stderr } = await succeed(
    folderWith(''),
    `${DEMO} --frames 30 --trace trace.json --set trace.limitBytes=65536`,
  );
  expect(stderr).toMatch(/warning: RP_TRACE_FULL: The trace was full and dropped [\d,]+ events/);
});

test('--compare-modes runs the scene in each pipe mode', async () => {
  const { modes, output } = JSON.parse(
    (await succeed(folderWith(''), `${DEMO} --frames 2 --compare-modes --json`)).stdout,
  );
  const usesPipes = ({ queues }) => queues.slice(1).some(({ batches }) => batches > 0);
  expect(modes.map((run) => [run.pipeMode, run.mode.pipeMode, usesPipes(run)])).toEqual([
    [0, 0, false],
    [1, 1, false],
    [2, 2, true],
  ]);
  expect(output).toBe(null);
});

test('--compare-modes prints the modes side by side, and says when one was not in force', async () => {
  const { stdout } = await succeed(
    folderWith(''),
    'render --backend null --copies 2 --frames 2 --compare-modes --threads none',
  );
  expect(stdout).toMatch(/Pipe mode 0 +Pipe mode 1 +Pipe mode 2\n.*Pipe mode 2 ran as mode 1/s);
});

test.each([
  [[30, 20, 10], 'Pipe mode 2 was the fastest.'],
  [[30, 11, 10], 'Pipe modes 1 and 2 were the fastest, and their rounds overlap.'],
  [[11, 11, 10], 'No mode was clearly the fastest: their rounds overlap.'],
])('--compare-modes names every mode that ties, with medians of %j', (medians, verdict) => {
  const runs = medians.map((msPerFrame, pipeMode) => ({
    pipeMode,
    mode: { pipeMode },
    msPerFrame,
    range: [msPerFrame - 1, msPerFrame + 1],
    threads: [],
    queues: [],
  }));
  expect(formatComparison(runs, 1).at(-1)).toBe(verdict);
});
