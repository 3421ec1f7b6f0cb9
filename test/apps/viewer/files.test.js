import { join } from 'node:path';
import { WebIO } from '@gltf-transform/core';
import { KHRDracoMeshCompression } from '@gltf-transform/extensions';
import draco from 'draco3dgltf';
import { zipSync } from 'fflate';
import { encodeToKTX2 } from 'ktx2-encoder';
import { expect, test } from 'vitest';
import { folderWith, png } from '../../gltf/fixtures.js';
import { cli } from '../cli/command.js';
import {
  BLUE,
  colored,
  FLAT,
  GREEN,
  LONG,
  morphing,
  panorama,
  RED,
  sheet,
  until,
  useViewer,
} from './page.js';

const MARKUP = '<img src=x>ä❤.glb';
const ALONE = `${FLAT} --threads none`;
const open = useViewer();

const texels = (color) =>
  Uint8Array.from(
    Array(16)
      .fill([...color.map((part) => 255 * part), 255])
      .flat(),
  );
const image = (color) => png(4, 4, texels(color));
const textured = (uri) => sheet().attribute('TEXCOORD_0', 'VEC2', [0, 0, 1, 0, 0, 1]).baseColorTexture(uri);
const glittering = (fixture) =>
  fixture.edit((json) => Object.assign(json, { extensionsUsed: ['ACME_glitter'] }));

async function withDraco(fixture) {
  const io = new WebIO()
    .registerExtensions([KHRDracoMeshCompression])
    .registerDependencies({ 'draco3d.encoder': await draco.createEncoderModule() });
  const document = await io.readBinary(new Uint8Array(fixture.glb()));
  document.createExtension(KHRDracoMeshCompression).setRequired(true);
  return io.writeBinary(document);
}

test('picked models are drawn, their names stay text, and a bad one changes nothing', LONG, async () => {
  const page = await open(colored(RED), ALONE);
  await until(page.color).toEqual(RED);
  await page.pick({ [MARKUP]: await withDraco(colored(GREEN)) });
  await until(page.color).toEqual(GREEN);
  await until(page.text('#title')).toBe(MARKUP);

  await page.pick({ [MARKUP]: 'not a model' });
  await until(page.text('#notice-text')).toContain(`RP_BAD_MODEL: "${MARKUP}"`);
  expect([await page.count('img'), await page.color()]).toEqual([0, GREEN]);

  const model = textured('maps/blue.ktx2');
  await page.pick({ 'model.gltf': model.gltf('model.bin') });
  await until(page.text('#notice-text')).toMatch(
    /"model.bin" .* Pick or drop the model and its files together/,
  );

  const blue = await encodeToKTX2(new Uint8Array(image(BLUE)), {
    imageDecoder: async () => ({ width: 4, height: 4, data: texels(BLUE) }),
  });
  await page.pick({ 'Blue.KTX2': blue, 'model.gltf': model.gltf('model.bin'), 'MODEL.BIN': model.binary });
  await until(page.color).toEqual(BLUE);
  expect(await page.isHidden('#notice')).toBe(true);

  // An image's pixels are read through WebGL, whose context a reset of the GPU may take at any moment.
  await page.evaluate(() => {
    const { prototype } = WebGL2RenderingContext;
    const { readPixels } = prototype;
    prototype.readPixels = function () {
      prototype.readPixels = readPixels;
      this.getExtension('WEBGL_lose_context').loseContext();
    };
  });
  await page.pick({ 'green.glb': textured(image(GREEN)).glb() });
  await until(page.color).toEqual(GREEN);

  // Picked files have no folders, so one of these two would get the other's image.
  const twice = textured('a/map.png');
  twice.json.materials[0].emissiveTexture = twice.texture('b/map.png');
  await page.pick({ 'twice.glb': twice.glb(), 'map.png': image(RED) });
  await until(page.text('#notice-text')).toMatch(/both "a\/map.png" and "b\/map.png". Open its folder/);
  expect(page.faults()).toEqual([]);
});

test(
  'what is typed or chosen during a load is neither overwritten nor given to the wrong model',
  LONG,
  async () => {
    const page = await open(morphing(), ALONE);
    await until(page.color).toEqual(RED);
    await page.fill('#copies', '2');
    // In one turn, so that the clip is chosen while the model is still on its way.
    await page.evaluate(
      (bytes) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([Uint8Array.from(bytes)], 'still.glb'));
        document.dispatchEvent(new DragEvent('drop', { dataTransfer }));
        document.getElementById('animation').dispatchEvent(new Event('change'));
      },
      [...colored(GREEN).glb()],
    );
    await until(page.text('#title')).toBe('still.glb');
    expect([await page.isHidden('#notice'), await page.inputValue('#copies')]).toEqual([true, '2']);

    await page.setCopies(0);
    await until(page.text('#notice-text')).toMatch(/Copies takes a whole number from 1 to 250,000/);
    expect(await page.inputValue('#copies')).toBe('2');

    await page.pick({ 'broken.glb': 'no', 'sky.hdr': panorama(BLUE) });
    await until(page.text('#command')).toContain(
      'still.glb --size 320x560 --copies 2 --orbit 0,0 --environment sky.hdr',
    );
    await until(page.text('#notice-text')).toMatch(/"broken.glb"/);
  },
);

test('a folder or a zip gives a choice of its models, each with its own files', LONG, async () => {
  const [one, two] = [textured('Maps/Paint.png'), textured('../shared/paint.png')];
  const files = {
    'chair/chair.gltf': one.gltf('chair.bin'),
    'chair/chair.bin': one.binary,
    'chair/maps/paint.png': image(GREEN),
    'desk/desk.glb': two.glb(),
    'shared/paint.png': image(BLUE),
    '__MACOSX/chair/._chair.gltf': Buffer.from('junk'),
  };
  const zip = zipSync(
    Object.fromEntries(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)])),
  );
  const disk = folderWith({
    ...Object.fromEntries(Object.entries(files).map(([name, contents]) => [`shop/${name}`, contents])),
    'shop.zip': zip,
  });
  const page = await open(colored(RED), ALONE);
  await until(page.color).toEqual(RED);

  const models = ['chair/chair.gltf', 'desk/desk.glb'];
  for (const [opening, labels, command] of [
    [() => page.drop(join(disk, 'shop')), [...models, 'All 2, in one scene'], 'shop/desk/desk.glb --root . '],
    [() => page.drop(join(disk, 'shop.zip')), models, 'shop.zip --entry desk/desk.glb '],
    [
      () => page.setInputFiles('#folder', join(disk, 'shop')),
      [...models, 'All 2, in one scene'],
      'shop/desk',
    ],
  ]) {
    await opening();
    await until(page.color).toEqual(GREEN);
    await until(() => page.labels('#model')).toEqual(labels);
    await page.selectOption('#model', 'desk/desk.glb');
    await until(page.color).toEqual(BLUE);
    await until(page.text('#command')).toContain(`renderpipe render ${command}`);
  }

  await page.pick({ 'a.glb': 'broken', 'b.glb': colored(RED).glb() });
  await until(() => page.labels('#model')).toContain('b.glb');
  expect([await page.textContent('#notice-text'), await page.color()]).toEqual([
    expect.stringContaining('"a.glb"'),
    BLUE,
  ]);
  await page.selectOption('#model', 'b.glb');
  await until(page.color).toEqual(RED);
  expect(page.faults()).toEqual([]);
});

test('the page says what `info` does, with the warnings, of served and of picked models', LONG, async () => {
  const files = { 'a.glb': glittering(morphing()).glb(), 'b.glb': textured(image(BLUE)).glb() };
  const page = await open(files, `a.glb b.glb ${ALONE}`);
  const wordsOf = (text) => text.split(/\s+/).filter(Boolean).sort();
  async function expectInfoOf(names) {
    await until(page.text('#title')).toBe(names.join(', '));
    await page.click('#tab-info');
    const { stdout } = await cli(page.folder, `info ${names.join(' ')}`);
    expect(wordsOf(await page.innerText('#info'))).toEqual(wordsOf(stdout));
    await page.click('#tab-view');
  }
  const warning = /^RP_EXTENSION_IGNORED: "a.glb": .*"ACME_glitter"/;
  await until(page.text('#notice-text')).toMatch(warning);
  await expectInfoOf(['a.glb', 'b.glb']);
  expect(await page.textContent('#warning-count')).toBe('1');

  await page.selectOption('#model', 'b.glb');
  await expectInfoOf(['b.glb']);
  expect([await page.textContent('#warning-count'), await page.isHidden('#notice')]).toEqual(['', true]);

  await page.pick(files);
  await expectInfoOf(['a.glb']);
  expect(await page.textContent('#notice-text')).toMatch(warning);
});
