// Follows docs/tutorial.md with the code and the commands that the page shows.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readPicture } from '../apps/cli/command.js';
import { install } from '../package/install.js';
import { commandLine, listing, ROOT } from './pages.js';
import { openProject } from './project.js';

const PAGE = 'docs/tutorial.md';
const TOOLS = ['tsx', 'typescript', '@types/node'];
const BLACK = [0, 0, 0, 255];

function edit(program, place, replacement) {
  expect(program).toMatch(place);
  return program.replace(place, replacement);
}

const step = (title) => listing(PAGE, `triangle.mts, ${title}`);
const triangle = () => listing(PAGE, 'triangle.mts');

function withPipe(program) {
  const declared = edit(program, /^(?=\/\/ Every other thread)/m, step('above start()'));
  return edit(declared, /(?<=^\/\/ The drawing\.\n)(.+\n){3}/m, step('the drawing'));
}

function withTrace(program) {
  const traced = edit(program, /^const runtime = .*\n/m, step('start()'));
  return edit(traced, /^(?=await runtime\.close\(\))/m, step('above close()'));
}

/** Reads the picture that the program drew, and checks that the page shows that picture. */
function takePicture({ folder }, shownAs) {
  const picture = readPicture(folder, 'picture.png');
  rmSync(join(folder, 'picture.png'));
  const shown = readPicture(ROOT, `docs/images/${shownAs}`);
  expect([picture.width, picture.height]).toEqual([shown.width, shown.height]);
  // Drivers may round differently at an edge.
  const differing = picture.data.filter((byte, at) => Math.abs(byte - shown.data[at]) > 2);
  expect(differing.length / picture.data.length).toBeLessThan(0.01);
  return picture;
}

function expectTriangle(project) {
  const { at } = takePicture(project, 'tutorial-triangle.png');
  const brightestChannel = (x, y) => at(x, y).indexOf(255);
  expect([brightestChannel(256, 60), brightestChannel(80, 360), brightestChannel(430, 360)]).toEqual([
    0, 1, 2,
  ]);
  expect(at(5, 5)).toEqual(BLACK);
}

test('the tutorial leads from an empty folder to a triangle, a pipe and a trace', async () => {
  const project = openProject(TOOLS, install().folder);
  await project.run(commandLine(PAGE, 'npm init'));

  project.write('triangle.mts', triangle());
  expect(await project.run(commandLine(PAGE, 'npx tsx'))).toMatchObject({ stderr: '' });
  expectTriangle(project);

  project.write('triangle.mts', withTrace(withPipe(triangle())));
  await project.run(commandLine(PAGE, 'npx tsc'));
  expect(await project.run(commandLine(PAGE, 'node triangle'))).toMatchObject({ stderr: '' });
  const { at } = takePicture(project, 'tutorial-pipe.png');
  // The middle is a hole, and after half a turn the tip is at the bottom.
  expect([at(256, 256), at(256, 60)]).toEqual([BLACK, BLACK]);
  expect(Array.from({ length: 20 }, (_, row) => at(256, 465 + row)[1]).some(Boolean)).toBe(true);

  const spans = JSON.parse(project.read('trace.json')).traceEvents.filter(({ ph }) => ph === 'X');
  const named = (name) => spans.filter((span) => span.name === name).sort((a, b) => a.ts - b.ts);
  const [builds, draws] = [named('Build'), named('Draw')];
  expect(draws).toHaveLength(30);
  for (const pipe of ['Corner A', 'Corner B', 'Corner C']) {
    const ends = builds.filter(({ args }) => args.pipe === pipe).map(({ ts, dur }) => ts + dur);
    expect(named(pipe).length, 'its batches').toBeGreaterThanOrEqual(30);
    expect(ends.map((end, frame) => end <= draws[frame].ts)).toEqual(Array(30).fill(true));
  }

  expect((await project.run(commandLine(PAGE, 'npx renderpipe inspect'))).stdout).toContain('Corner A');
  expect(project.read('trace.html')).toContain('Build');
}, 120_000);

test('the triangle also runs as CommonJS, compiled by tsc', async () => {
  const project = openProject(TOOLS);
  project.write('package.json', '{ "type": "commonjs" }');
  const [declarations, rest] = triangle().split(/^(?=const runtime = )/m);
  const main = edit(rest, 'import.meta.url', '__filename');
  project.write('triangle.ts', `${declarations}async function main() {\n${main}}\nmain();\n`);

  await project.run(commandLine(PAGE, 'npx tsc').replace('.mts', '.ts'));
  expect(project.read('triangle.js')).toContain('require("renderpipe")');
  await project.run('node triangle.js');
  expectTriangle(project);
});
