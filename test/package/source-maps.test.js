import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { SourceMap } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { startProgram } from '../apps/cli/command.js';
import { install, ROOT } from './install.js';

const read = (path) => readFileSync(path, 'utf8');
const STACKS = fileURLToPath(new URL('./programs/stacks.js', import.meta.url));
const node = (cwd, ...args) => startProgram(process.execPath, args, { cwd }).done;

/** The file of a stack's first frame, and its text from the frame's column to the end of the line. */
function topOf(stack) {
  const [, place, line, column] = stack.match(/^\s+at (?:async )?(?:.* \()?(.+):(\d+):(\d+)\)?$/m);
  const file = place.startsWith('file:') ? fileURLToPath(place) : place;
  const lines = read(file).split('\n');
  return { file, text: lines[line - 1].slice(column - 1) };
}

async function runStacks(folder, program, ...flags) {
  const { status, stdout, stderr } = await node(folder, ...flags, program);
  expect(status, stderr).toBe(0);
  const { stacks, unknown } = JSON.parse(stdout);
  expect(stacks.map(({ thread }) => thread ?? 'Game').sort()).toEqual(['Game', 'RHI', 'Render', 'Worker 1']);
  // However the frames are written, the core's are told from the program's.
  const senders = stacks.flatMap(({ enqueueStack }) => (enqueueStack ? topOf(enqueueStack) : []));
  expect(senders.map(({ file }) => file)).toEqual([program, program]);
  for (const { text } of senders) expect(text).toMatch(/^enqueue(OnRhiThread)?\(Misuse/);
  expect(unknown.replace('file://', '')).toContain(`Import ${program} both`);
  return stacks.map(({ stack }) => topOf(stack));
}

function expectMapped(tops, root) {
  for (const top of tops) {
    expect(top.file.startsWith(join(root, 'src/')), top.file).toBe(true);
    expect(top.text).toMatch(/^new RenderpipeError\('RP_BAD_ARGUMENT', `there is no thread/);
  }
}

test("a stack names our source on every thread, and the core's caller is found with or without maps", async () => {
  // The application has folders with the same names as the core's.
  const files = { 'src/commands/main.mjs': read(STACKS), 'src/commands/main.mts': read(STACKS) };
  const { folder, installed } = install(files, ['tsx']);
  const [script, typed] = Object.keys(files).map((name) => join(folder, name));
  expectMapped(await runStacks(folder, script, '--enable-source-maps'), installed);
  for (const { file } of await runStacks(folder, script)) expect(file).toContain('/dist/');
  await runStacks(folder, typed, '--import', 'tsx');
});

test('a stack names our source in a checkout too', async () => {
  expectMapped(await runStacks(ROOT, STACKS, '--enable-source-maps'), ROOT);
});

test("Vitest's report of an error names our source", async () => {
  const files = {
    'a.test.mjs': "import { assertThread } from 'renderpipe'; test('a', () => assertThread(''));",
  };
  const { folder } = install(files);
  const vitest = join(ROOT, 'node_modules/vitest/vitest.mjs');
  const { stderr } = await node(folder, vitest, 'run', '--globals', '--no-color', '--reporter=default');
  const [, file, line] = stderr.match(/❯ assertThread (\S+\.ts):(\d+)/);
  expect(read(join(folder, file)).split('\n')[line - 1]).toContain('there is no thread');
});

test('every map leads to the same text in the shipped source, and holds no copy of it', () => {
  const dist = join(install().installed, 'dist');
  const names = readdirSync(dist, { recursive: true }).filter((name) => !name.includes('/site/'));
  const checked = new Map();
  for (const name of names.filter((each) => /\.(m?js|d\.ts)$/.test(each))) {
    const file = join(dist, name);
    const code = read(file);
    expect(names.includes(`${name}.map`), name).toBe(/^\/\/# sourceMappingURL=/m.test(code));
    if (!existsSync(`${file}.map`)) continue;
    const payload = JSON.parse(read(`${file}.map`));
    expect(payload.sourcesContent, name).toBeUndefined();
    const sources = new Map(
      payload.sources.map((path) => [path, read(join(dirname(file), path)).split('\n')]),
    );
    const map = new SourceMap(payload);
    // `atomics` often comes after a folded layout on its line, and a declared name is where "go to definition" lands.
    const sought = name.endsWith('.ts')
      ? /(?<=^export (?:interface|declare function) )\w+/g
      : /\bnew RenderpipeError\b(?!\$)|(?<![\w$/'"])atomics(?=\.\w+\()/g;
    code.split('\n').forEach((line, row) => {
      for (const { 0: text, index } of line.matchAll(sought)) {
        const { originalSource, originalLine, originalColumn } = map.findEntry(row, index);
        const original = sources.get(originalSource)[originalLine].slice(originalColumn);
        expect(original.slice(0, text.length), `${name}:${row + 1}`).toBe(text);
        checked.set(name, (checked.get(name) ?? 0) + 1);
      }
    });
  }
  expect(checked.get('chunks/core.js')).toBeGreaterThan(100);
  expect([...checked.keys()]).toEqual(
    expect.arrayContaining(['chunks/device.mjs', 'runtime/supervisor-entry.js', 'runtime/start.d.ts']),
  );
});
