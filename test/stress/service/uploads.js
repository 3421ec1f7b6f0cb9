// Uploads for examples/service. Each good one is a square of a colour of its own, so a picture shows whose it is.
import { zipSync } from 'fflate';
import sharp from 'sharp';
import { Fixture } from '../../gltf/fixtures.js';

/** Dark enough that tone mapping keeps it. Neighbours differ by far more than WebP's error. */
export const colourOf = (number) => [1, 6, 36].map((step) => 60 + 24 * (Math.floor(number / step) % 6));

async function squareOf(number) {
  const [r, g, b] = colourOf(number);
  const side = [4, 256, 1024, 2048][(number >> 3) % 4];
  const image = sharp({ create: { width: side, height: side, channels: 3, background: { r, g, b } } });
  const texture = await image.toFormat(number % 3 ? 'png' : 'jpeg').toBuffer();
  return new Fixture([-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0])
    .indices([0, 1, 2, 0, 2, 3])
    .attribute('TEXCOORD_0', 'VEC2', [0, 0, 1, 0, 1, 1, 0, 1])
    .baseColorTexture(texture)
    .edit((json) => {
      json.extensionsUsed = ['KHR_materials_unlit'];
      json.materials[0].extensions = { KHR_materials_unlit: {} };
    });
}

const zipOf = (model) =>
  zipSync({ 'shop/scene.gltf': model.gltf('scene.bin'), 'shop/scene.bin': model.binary });
const wide = () =>
  sharp({ create: { width: 8193, height: 1, channels: 3, background: 'red' } })
    .png()
    .toBuffer();

const BAD = [
  ['RP_BAD_MODEL', (model) => model.glb().subarray(0, -20)],
  ['RP_BAD_MODEL', () => Buffer.from('<html>Not found</html>')],
  ['RP_BAD_MODEL', (model) => zipOf(model).subarray(0, -30)],
  ['RP_FILE_UNREADABLE', (model) => model.gltf('../scene.bin')],
  ['RP_MODEL_TOO_LARGE', async (model) => model.baseColorTexture(await wide()).glb()],
  ['RP_BAD_MODEL', async (model) => model.baseColorTexture((await wide()).subarray(0, 12)).glb()],
  ['RP_BAD_MODEL', () => Buffer.alloc(0)],
];

/** One in four is bad, and has the `code` that it should get. The sender of one in sixteen hangs up. */
export async function uploadOf(number) {
  const model = await squareOf(number);
  if (number % 4 === 3) {
    const [code, spoil] = BAD[(number >> 2) % BAD.length];
    return { code, body: await spoil(model) };
  }
  return { body: [model.glb(), model.gltf(), zipOf(model)][number % 4], hangsUp: number % 16 === 9 };
}
