// Runs the whole programs that the README and the guides show.
import { PNG } from 'pngjs';
import { expect, onTestFinished, test } from 'vitest';
import { readPicture } from '../apps/cli/command.js';
import { launchBrowser, openPage, serveFolder } from '../browser/harness.js';
import { Fixture } from '../gltf/fixtures.js';
import { commandLine, listing } from './pages.js';
import { openProject } from './project.js';

const QUIET = { stderr: '' };

function projectWith(page, files, packages = []) {
  const project = openProject(packages);
  for (const file of files) project.write(file, listing(page, file));
  return project;
}

/** A red square of the fox's size, with a clip of the name that the README plays. */
const standInForFox = () =>
  new Fixture([-40, 0, 0, 40, 0, 0, 40, 80, 0, -40, 80, 0])
    .indices([0, 1, 2, 0, 2, 3])
    .material({ pbrMetallicRoughness: { baseColorFactor: [1, 0, 0, 1], metallicFactor: 0 } })
    .clip('Run', 'translation', [0, 2], 'VEC3', [0, 0, 0, 4, 0, 0])
    .glb();

test.each([
  ['the command line', () => commandLine('README.md', 'npx renderpipe render Fox')],
  ['a studio', () => 'node fox.mjs'],
])('the README draws a model with %s', async (_, line) => {
  const project = projectWith('README.md', ['fox.mjs']);
  project.write('Fox.glb', standInForFox());
  await project.run(line());
  const { width, height, at } = readPicture(project.folder, 'fox.png');
  const redness = (x, y) => at(x, y)[0] - at(x, y)[1];
  expect([width, height]).toEqual([512, 512]);
  expect(redness(256, 256)).toBeGreaterThan(60);
  expect(redness(2, 2)).toBeLessThan(10);
});

test("the README's engine clears a texture", async () => {
  const project = projectWith('README.md', ['clear.mjs']);
  expect(await project.run('node clear.mjs')).toMatchObject(QUIET);
  expect(readPicture(project.folder, 'orange.png').at(63, 63)).toEqual([255, 102, 0, 255]);
});

test("the guide's three.js app draws its cube", async () => {
  const project = projectWith('docs/guides/three.js.md', ['main.js', 'worker.js'], ['three']);
  project.write('index.html', '<link rel="icon" href="data:,"><script type="module" src="main.js"></script>');
  const [site, browser] = await Promise.all([serveFolder(project.folder), launchBrowser()]);
  onTestFinished(() => Promise.all([browser.close(), site.close()]));
  const page = await openPage(browser, site.url, { viewport: { width: 64, height: 64 } });
  const blueAt = async () => {
    const { data, width } = PNG.sync.read(await page.locator('canvas').screenshot());
    return [2, 32].map((place) => data[4 * (place * width + place) + 2] > 128);
  };
  // A normal that faces the camera is blue, and the background is black.
  await expect.poll(blueAt, { timeout: 40_000 }).toEqual([false, true]);
  expect(page.logs.filter((line) => /uncaught|RP_/.test(line))).toEqual([]);
});

test('the guide to WebGPU in Node doubles its numbers, and draws its cube', async () => {
  const project = projectWith('docs/guides/gpu.md', ['double.mjs', 'cube.mjs'], ['three']);
  expect(await project.run('node double.mjs')).toMatchObject({ ...QUIET, stdout: '2,4,6\n' });
  expect(await project.run('node cube.mjs')).toMatchObject(QUIET);
  const { at } = readPicture(project.folder, 'cube.png');
  expect([at(2, 2)[2], at(128, 128)[2]]).toEqual([0, 255]);
});

test('the guide to commands greets from the render thread', async () => {
  const project = projectWith('docs/guides/commands.md', ['hello.mjs']);
  expect(await project.run('node hello.mjs')).toMatchObject({
    ...QUIET,
    stdout: 'Hello, world. On the render thread: true\n',
  });
});

test("the guide's library adds typed settings and error codes beside the package's own", async () => {
  const project = projectWith('docs/guides/libraries.md', ['fog.mts'], ['typescript', '@types/node']);
  project.write(
    'main.mts',
    `import 'renderpipe/scene';
    import { type ErrorCode, enqueue, parseSetting, start } from 'renderpipe';
    import { checkFog, countSteps } from './fog.mjs';

    export const codes: ErrorCode[] = ['FOG_TOO_DENSE', 'RP_HEAP_FULL', 'RP_BAD_MODEL', 'RP_FILE_UNWRITABLE'];
    const settings = { 'fog.steps': 32, 'scene.skin': 'gpu', 'vulkan.vsync': false, workers: 0 } as const;
    const runtime = await start({ worker: import.meta.url, settings });
    console.log(await enqueue(countSteps, {}), parseSetting('fog.steps', '8'));
    await runtime.close();
    for (const options of [{ densty: 1 }, { name: 'a\\nb', density: 2 }]) {
      try { checkFog(options as never); } catch (error) { console.log((error as Error).message); }
    }`,
  );
  await project.run('npx tsc --strict --module nodenext --types node main.mts');
  expect((await project.run('node main.mjs')).stdout.split('\n')).toEqual([
    '32 8',
    commandLine('docs/guides/libraries.md', 'RP_BAD_ARGUMENT'),
    'FOG_TOO_DENSE: fog "a\\nb" is too dense. Use at most 1.',
    '',
  ]);
});
