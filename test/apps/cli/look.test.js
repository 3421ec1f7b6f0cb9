// The flags for light and for variants. Each process tries several, since most of its time goes to starting.
import { expect, test } from 'vitest';
import { Fixture, folderWith } from '../../gltf/fixtures.js';
import { hdrFile } from '../../scene/environment/files.js';
import { encoded, expectNear } from '../../scene/studio.js';
import { coveredBox, readPicture, square, succeed } from './command.js';

const SMALL = '--samples 1 --threads none --size 32x32';

test('--variant, --environment with its rotation and as the background, --exposure and --tone-mapping', async () => {
  const model = square().edit((json, { primitive }) => {
    json.extensionsUsed = ['KHR_materials_variants', 'KHR_materials_specular'];
    json.extensions = { KHR_materials_variants: { variants: [{ name: 'Plain' }, { name: 'Grey' }] } };
    const material = json.materials.length;
    json.materials.push({
      pbrMetallicRoughness: { baseColorFactor: [0.5, 0.5, 0.5, 1], metallicFactor: 0 },
      extensions: { KHR_materials_specular: { specularFactor: 0 } },
    });
    primitive.extensions = { KHR_materials_variants: { mappings: [{ material, variants: [1] }] } };
  });
  // Red towards -Z and blue towards +Z, until it is turned.
  const color = (x) => (x < 32 ? [1.75, 0, 0] : [0, 0, 1.75]);
  const folder = folderWith({ 'a.glb': model.glb(), 'a.hdr': hdrFile(64, 32, { color }) });
  const light = '--environment a.hdr --environment-rotation 180 --exposure 0.5 --tone-mapping none';
  const camera = '--eye 0,0,8 --target 0,0,0 --fov 40';
  await succeed(folder, `render a.glb ${SMALL} ${camera} ${light} --background environment --variant Grey`);
  const { at } = readPicture(folder, 'render.png');
  expectNear(at(16, 16), [encoded(0.875 / 2), 0, 0, 255], 2);
  expectNear(at(16, 2), [0, 0, encoded(0.875), 255], 2);
});

test('the shadow is soft, inside the picture and kept on a transparent background, unless --shadow says otherwise', async () => {
  const pyramid = new Fixture([-1, 0, 1, 1, 0, 1, 1, 0, -1, -1, 0, -1, 0, 4, 0])
    .indices([0, 1, 4, 1, 2, 4, 2, 3, 4, 3, 0, 4, 0, 2, 1, 0, 3, 2])
    .material({ pbrMetallicRoughness: { metallicFactor: 0 } });
  const folder = folderWith({ 'a.glb': pyramid.glb() });
  const draw = async (flags) => {
    await succeed(folder, `render a.glb ${SMALL} --size 64x64 --background transparent${flags}`);
    const picture = readPicture(folder, 'render.png');
    const alphas = picture.data.filter((alpha, at) => at % 4 === 3 && alpha > 0 && alpha < 255);
    const commonest = Math.max(0, ...alphas.map((alpha) => alphas.filter((other) => other === alpha).length));
    return { box: coveredBox(picture), shaded: alphas.length, evenShare: commonest / alphas.length };
  };
  const [soft, hard, none] = [await draw(''), await draw(' --shadow hard'), await draw(' --shadow none')];
  expect(none.shaded).toBe(0);
  expect(Math.min(soft.shaded, hard.shaded)).toBeGreaterThan(50);
  expect(soft.evenShare).toBeLessThan(0.3);
  expect(hard.evenShare).toBeGreaterThan(0.3);
  expect(Math.min(soft.box.left, soft.box.top)).toBeGreaterThan(0);
  expect(Math.max(soft.box.right, soft.box.bottom)).toBeLessThan(63);
});
