// The command that the viewer shows, run in a shell, against the picture that the viewer saves.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PNG } from 'pngjs';
import { expect, test } from 'vitest';
import { inShell } from '../cli/command.js';
import { BLUE, GREEN, LONG, panorama, RED, until, useViewer } from './page.js';
import { AWKWARD, product } from './product.js';

const NAME = `-it's {model} 50%d & $(more).glb`;
const open = useViewer();

/** A solid, so that its shading shows where the light comes from. */
const tent = () =>
  product().edit((_, fixture) =>
    fixture
      .attribute('POSITION', 'VEC3', [-2, -1, 1, 2, -1, 1, 0, -1, -2, 0, 3, 0])
      .indices([0, 1, 3, 1, 2, 3, 2, 0, 3, 0, 2, 1]),
  );

async function moveCamera(page) {
  for (const key of ['ArrowLeft', 'ArrowLeft', 'ArrowDown', 'Shift+ArrowUp', '=', '='])
    await page.locator('#picture').press(key);
}

async function chooseEverything(page) {
  await page.setInputFiles(
    '#files',
    [NAME, 'sky light.hdr'].map((name) => join(page.folder, name)),
  );
  await until(() => page.labels('#environment')).toContain('sky light.hdr');
  await page.selectOption('#animation', 'Slide (2 s)');
  await page.selectOption('#variant', AWKWARD);
  await page.selectOption('#background', 'Environment');
  await page.selectOption('#toneMapping', 'ACES');
  await page.fill('#rotation', '70');
  await page.fill('#exposure', '-0.75');
  await page.setCopies(3);
}

test.each([
  ['as it is framed', 'tent.glb --background #369 --margin 0.2', () => {}],
  ['a moved camera under the turned studio', 'tent.glb --orbit 160,30 --up z --shadow hard', moveCamera],
  ['a moved orthographic camera', 'tent.glb --orthographic --background transparent', moveCamera],
  ["a model's own camera", 'tent.glb --animation 1', (page) => page.selectOption('#camera', 'Far')],
  ["a model's own camera, moved", 'tent.glb --camera 1', moveCamera],
  ['two models', 'tent.glb tent.glb --copies 2 --variant moss', () => {}],
  ['files that were opened, with names that a shell would read', 'tent.glb', chooseEverything],
])('the command draws the picture that is saved: %s', LONG, async (_, line, change) => {
  const files = {
    'tent.glb': tent().glb(),
    [NAME]: tent().glb(),
    'sky light.hdr': panorama(RED, GREEN, BLUE, BLUE),
  };
  const page = await open(files, line);
  await until(page.text('#device')).toMatch(/Software/);
  await change(page);
  // Saving takes its turn after every change.
  await page.save();
  await page.fill('#scrubber', '0.6');
  const saved = await page.save();
  await page.click('#copy');

  const [, flags, output] = (await page.textContent('#command')).match(/^renderpipe (.* -o (\S+))$/);
  const { status, stderr } = await inShell(page.folder, flags);
  expect(status, stderr).toBe(0);
  const drawn = PNG.sync.read(readFileSync(join(page.folder, output)));
  expect([drawn.width, drawn.height]).toEqual([saved.width, saved.height]);
  const shareDiffering = (one, other) =>
    one.filter((value, at) => Math.abs(value - other(at)) > 4).length / one.length;
  // Two drivers round differently, and place the samples of an edge differently.
  expect(shareDiffering(saved.data, (at) => drawn.data[at])).toBeLessThan(0.002);
  const rowBytes = 4 * saved.width;
  expect(shareDiffering(saved.data, (at) => saved.data[at - (at % rowBytes) + (at % 4)])).toBeGreaterThan(
    0.01,
  );
});

test("the demo's light controls add up, as its flags do", LONG, async () => {
  const line = '--copies 1 --samples 1 --animation none';
  const skyOf = async (page) => {
    await until(page.text('#device')).toMatch(/Software/);
    const { data } = await page.save();
    // A median, since confetti may cross any one pixel.
    const channel = (index) =>
      data
        .subarray(0, 4000)
        .filter((_, at) => at % 4 === index)
        .sort()[500];
    return [0, 1, 2].map(channel);
  };
  const changed = await open({}, line);
  const first = await skyOf(changed);
  await changed.selectOption('#background', 'Environment');
  await changed.fill('#exposure', '-2');
  await changed.selectOption('#toneMapping', 'None');
  const sky = await skyOf(changed);
  await changed.close();
  const given = await skyOf(
    await open({}, `${line} --background environment --exposure 0.25 --tone-mapping none`),
  );
  expect([sky, sky[2] < first[2] - 50]).toEqual([given.map((value) => expect.closeTo(value, -0.7)), true]);
});
