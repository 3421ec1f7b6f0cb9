import { enqueue, fence, flush, start, Worker } from 'renderpipe';
import { mountCanvas, webgpu } from 'renderpipe/webgpu';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { cli, readPicture, succeed } from '../../apps/cli/command.js';
import { Fixture, folderWith, png } from '../../gltf/fixtures.js';
import { testConformance } from '../vulkan/conformance.js';
import { COVER, paint } from '../vulkan/kit.js';
import { picture, run } from '../vulkan/running.js';
import { loseDevice, refuseStaging } from './programs.js';

// Dawn refuses Mesa's software driver, and takes the one that comes with Chromium.
process.env.VK_ADD_DRIVER_FILES ??= '/usr/lib/chromium/vk_swiftshader_icd.json';

function startDawn(settings, options) {
  const worker = () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
  return start({ backend: webgpu(), worker, settings: { workers: 1, ...settings }, ...options });
}

describe('on Dawn', () => {
  let runtime;
  const errors = [];

  beforeAll(async () => {
    runtime = await startDawn({}, { onError: (error) => errors.push(error) });
  });

  afterAll(async () => {
    expect(await runtime.close()).toMatchObject({ leaks: [] });
    expect(errors).toEqual([]);
  });

  testConformance();

  test('an upload takes effect at its place in the list', async () => {
    expect(await picture('uploadsInPlace')).toBe('RG');
  });

  test('a strip pipeline takes indices of either width', async () => {
    expect(await picture('strips')).toBe('RR');
  });

  test('part of a depth texture can be read', async () => {
    expect(await run('partOfDepth', { format: 'depth32float' }, Float32Array)).toEqual([0.5, 1]);
    const [near, far] = await run('partOfDepth', { format: 'depth16unorm' }, Uint16Array);
    expect([Math.round(near / 16), far]).toEqual([2048, 65_535]);
  });

  test.each([5, 256, 300])('rows of %i bytes come back as they went', async (width) => {
    expect(await run('rows', { width })).toEqual(
      Array.from({ length: width * 6 }, (_, index) => index % 251),
    );
  });

  test('draws that were recorded in parallel keep their order', async () => {
    const cells = await run('cells', { count: 4096 }, Uint32Array);
    expect(cells).toEqual(Array.from({ length: 1024 }, (_, pixel) => 3072 + pixel));
  });

  const vast = { label: 'vast', size: [8192, 8192, 256], format: 'rgba32float', usage: 4 };
  const onlySpirv = {
    call: 'createShader',
    descriptor: { label: 'näher ❤' },
    spirv: [0x07230203, 0x10000, 0, 1, 0],
  };
  const unbound = `@group(0) @binding(1) var<uniform> v: vec4f; ${COVER} ${paint('v')}`;

  test.each([
    [
      'a syntax error',
      'tryPipeline',
      { wgsl: 'fn {' },
      /^RP_BAD_SHADER.*"test shader" does not compile:\n.*expected/s,
    ],
    ['a missing binding', 'tryPipeline', { wgsl: unbound }, /^RP_BAD_SHADER.*"test pipeline".*binding/is],
    ['a shader with no WGSL', 'tryCreate', onlySpirv, /^RP_UNSUPPORTED.*"näher ❤".*WGSL/],
    [
      'a texture larger than memory',
      'tryCreate',
      { call: 'createTexture', descriptor: vast },
      /^RP_OUT_OF_MEMORY.*"vast"/,
    ],
    ['a copy of part of a depth texture', 'copyPartOfDepth', {}, /^RP_UNSUPPORTED.*"shadow"/],
  ])(
    '%s is reported once and by name, and the rest of its list runs',
    async (_, program, options, message) => {
      expect(await run(program, options, Uint32Array)).toEqual([1]);
      await flush();
      expect(errors.splice(0).map((error) => error.message)).toEqual([expect.stringMatching(message)]);
    },
  );

  test.each(['upload', 'readback'])('a large %s that the device refuses fails alone', async (way) => {
    const options = { way, bytes: 17 * 2 ** 20 };
    enqueue(refuseStaging, options);
    await expect(run('largeTransfer', options)).rejects.toThrow(/WebGPU refused a call/);
    enqueue(refuseStaging, options);
    expect(await run('largeTransfer', { ...options, readsSmall: true }, Uint32Array)).toEqual([1, 2]);
    expect(await run('largeTransfer', { ...options, way: 'upload' })).toEqual([9, 9, 9, 9]);
    await flush();
    expect(errors.splice(0)).toHaveLength(1);
  });

  test('mounting a canvas needs a page', () => {
    expect(() => mountCanvas(undefined)).toThrow(/^RP_BAD_ARGUMENT.*element of a page/);
  });
});

test.each([{ threads: 'none', workers: 0 }, { threads: 'render' }, { bypass: true }])(
  'with %o, the pictures are the same',
  async (settings) => {
    const runtime = await startDawn(settings);
    expect([await picture('uploadsInPlace'), await picture('indirect')]).toEqual(['RG', 'R.R']);
    expect(await runtime.close()).toMatchObject({ leaks: [] });
  },
);

test('with no other thread, blocking for the GPU is an error rather than a hang', async () => {
  const runtime = await startDawn({ threads: 'none', workers: 0 });
  const drawn = picture('strips');
  expect(() => fence({ depth: 'gpu' }).waitSync()).toThrow(/^RP_(WOULD_DEADLOCK|CANNOT_BLOCK)/);
  expect(await drawn).toBe('RR');
  await runtime.close();
});

test('a lost device fails every wait, and a new runtime draws again', async () => {
  const runtime = await startDawn();
  enqueue(loseDevice);
  await expect(picture('strips')).rejects.toMatchObject({ code: 'RP_DEVICE_LOST' });
  await expect(flush()).rejects.toMatchObject({ code: 'RP_DEVICE_LOST' });
  await runtime.close();
  const next = await startDawn();
  expect(await picture('strips')).toBe('RR');
  await next.close();
});

test('a device that is not there is refused by name', async () => {
  await expect(startDawn({ 'rhi.device': 'Voodoo' })).rejects.toThrow(/^RP_NO_DEVICE.*"Voodoo"/);
});

test('the command line draws a lit, textured model as it does on Vulkan', async () => {
  const model = new Fixture()
    .attribute('TEXCOORD_0', 'VEC2', [0, 0, 1, 0, 0, 1])
    .baseColorTexture(png(2, 1, [255, 0, 0, 255, 0, 0, 255, 255]));
  const folder = folderWith({ 'model.glb': model.glb() });
  const draw = async (backend) => {
    await succeed(
      folder,
      `render model.glb --size 32x32 --set scene.shadowSize=256 --backend ${backend} -o ${backend}.png`,
    );
    return readPicture(folder, `${backend}.png`).data;
  };
  const [ours, vulkan] = await Promise.all(['webgpu', 'vulkan'].map(draw));
  expect(new Set(ours).size).toBeGreaterThan(50);
  expect(ours.filter((value, index) => Math.abs(value - vulkan[index]) > 12).length).toBeLessThan(
    ours.length / 50,
  );
});

test('with no Vulkan driver, the error and doctor point to WebGPU', async () => {
  const [folder, env] = [folderWith(), { VK_DRIVER_FILES: 'none.json', VK_ICD_FILENAMES: 'none.json' }];
  expect((await cli(folder, 'doctor', env)).stdout).toMatch(
    /Dawn is installed.*RP_NO_DRIVER.*--backend webgpu/s,
  );
});
