import { BufferUsage, TextureUsage } from 'renderpipe';
import { expect, test } from 'vitest';
import { COVER, paint } from '../vulkan/kit.js';
import {
  compute,
  count,
  inBytes,
  kit,
  linear,
  onEachDriver,
  readBuffer,
  readTexture,
  renderPass,
  sampled,
  submit,
  zeros,
} from './drivers.js';

const { COPY_SRC, COPY_DST, TEXTURE_BINDING, STORAGE_BINDING, RENDER_ATTACHMENT } = TextureUsage;
const usage = COPY_SRC | COPY_DST | TEXTURE_BINDING;

onEachDriver(() => {
  test('a 1D texture is written in part, loaded, and stored to', async () => {
    const texture = kit.texture([4], { dimension: '1d', format: 'r32float', usage: usage | STORAGE_BINDING });
    submit((list) => list.writeTexture(texture, new Float32Array([5, 6]), { origin: [1], size: [2] }));
    const as = { storageTexture: { format: 'r32float', viewDimension: '1d' } };
    await compute('textureStore(t, 3, vec4f(7))', [
      't: texture_storage_1d<r32float, write>',
      { texture, as },
    ]);
    expect(await readTexture(texture, {}, Float32Array)).toEqual([0, 5, 6, 7]);
    const entry = sampled(texture, { viewDimension: '1d', sampleType: 'unfilterable-float' });
    expect(await compute('result = textureLoad(t, 2, 0)', ['t: texture_1d<f32>', entry])).toEqual([
      6, 0, 0, 1,
    ]);
  });

  test('a 3D texture is filtered across slices, and its mips halve its depth', async () => {
    const contents = new Uint8Array([0, 40, 80, 120].flatMap((value) => Array(4).fill(value)));
    const texture = kit.texture([2, 2, 4], {
      dimension: '3d',
      format: 'r8unorm',
      usage,
      mipLevelCount: 'full',
      contents,
    });
    const between = await compute(
      'result = textureSampleLevel(t, s, vec3f(0.5), 0)',
      ['t: texture_3d<f32>', sampled(texture, { viewDimension: '3d' })],
      linear(),
    );
    expect(inBytes(between)).toEqual([60, 0, 0, 255]);
    expect(await readTexture(texture, { mipLevel: 1 })).toEqual([20, 100]);
    expect(await readTexture(texture, { mipLevel: 2 })).toEqual([60]);
  });

  test('a pass draws to the slices of a 3D level that it names, and a shader stores to another', async () => {
    const texture = kit.texture([2, 2, 8], {
      dimension: '3d',
      mipLevelCount: 2,
      usage: usage | RENDER_ATTACHMENT | STORAGE_BINDING,
    });
    const slice = (depthSlice, clearValue) => ({ texture, mipLevel: 1, depthSlice, clearValue });
    renderPass({ colorAttachments: [slice(1, [1, 0, 0, 1]), slice(3, [0, 0, 1, 1])] });
    renderPass({ colorAttachments: [slice(3)] }, (pass) => {
      pass.setPipeline(kit.pipeline(COVER + paint('0, 1, 0, 1')));
      pass.draw(3);
    });
    const as = { storageTexture: { format: 'rgba8unorm', viewDimension: '3d' } };
    await compute('textureStore(t, vec3(0, 0, 2), vec4f(0.2))', [
      't: texture_storage_3d<rgba8unorm, write>',
      { texture, baseMipLevel: 1, as },
    ]);
    expect(await readTexture(texture, { mipLevel: 1 })).toEqual([
      0, 0, 0, 0, 255, 0, 0, 255, 51, 51, 51, 51, 0, 255, 0, 255,
    ]);
    expect(await readTexture(texture)).toEqual(zeros(128));
  });

  test('slices and layers are copied to each other', async () => {
    const options = { format: 'r8uint', usage };
    const layers = kit.texture([2, 1, 3], { ...options, contents: count(6, 1) });
    const [volume, other] = [0, 1].map(() => kit.texture([2, 1, 4], { ...options, dimension: '3d' }));
    submit((list) => {
      list.copyTextureToTexture(layers, volume, { origin: [0, 0, 1] }, { origin: [0, 0, 2] });
      list.copyTextureToTexture(volume, other, { origin: [0, 0, 1] });
      list.copyTextureToTexture(other, layers, { origin: [1, 0, 1], size: [1, 1, 2] });
    });
    expect(await readTexture(other)).toEqual([0, 0, 3, 4, 5, 6, 0, 0]);
    expect(await readTexture(layers)).toEqual([4, 2, 6, 4, 5, 6]);
  });

  test('a cube array is sampled by direction and cube', async () => {
    const texture = kit.texture([1, 1, 13], { format: 'r8unorm', contents: count(13) });
    const entry = sampled(texture, { viewDimension: 'cube-array' }, { baseArrayLayer: 1 });
    const at = (direction, cube) => `textureSampleLevel(t, s, vec3f(${direction}), ${cube}, 0).r`;
    const faces = await compute(
      `result = vec4f(${at('1, 0, 0', 0)}, ${at('0, -1, 0', 0)}, ${at('1, 0, 0', 1)}, ${at('0, 0, -1', 1)})`,
      ['t: texture_cube_array<f32>', entry],
      linear(),
    );
    expect(inBytes(faces)).toEqual([1, 4, 7, 12]);
  });

  test('a view format encodes what is drawn and decodes what is sampled, beside storage', async () => {
    const format = 'rgba8unorm-srgb';
    const texture = kit.texture([1, 1], {
      viewFormats: [format],
      usage: usage | RENDER_ATTACHMENT | STORAGE_BINDING,
    });
    renderPass({ colorAttachments: [{ texture, format }] }, (pass) => {
      pass.setPipeline(kit.pipeline(COVER + paint('0.216, 0, 1, 1'), { targets: [{ format }] }));
      pass.draw(3);
    });
    const red = async (entry) =>
      inBytes(
        await compute('result = textureLoad(t, vec2(0), 0)', [
          't: texture_2d<f32>',
          sampled(texture, {}, entry),
        ]),
      )[0];
    expect([await red({}), await red({ format })]).toEqual([128, 55]);
    const copy = kit.texture([1, 1], { format });
    submit((list) => list.copyTextureToTexture(texture, copy));
    expect(await readTexture(copy)).toEqual([128, 0, 255, 255]);
  });

  test.each([4, 256])('rows that are %i bytes apart go to a texture and back', async (bytesPerRow) => {
    const layout = { bytesPerRow, rowsPerImage: 3 };
    const data = count(bytesPerRow * 6, 1);
    const isTexel = (index) => index % bytesPerRow < 3 && Math.floor(index / bytesPerRow) % 3 < 2;
    const [written, copied] = [0, 1].map(() => kit.texture([3, 2, 2], { format: 'r8unorm' }));
    const back = kit.buffer(0, data.length);
    submit((list) => {
      list.writeTexture(written, data, layout);
      list.copyBufferToTexture(kit.buffer(BufferUsage.COPY_SRC, data), 0, copied, layout);
      list.copyTextureToBuffer(copied, back, 0, layout);
    });
    expect(await readTexture(written)).toEqual([...data.filter((_, index) => isTexel(index))]);
    expect(await readBuffer(back)).toEqual([...data.map((value, index) => (isTexel(index) ? value : 0))]);
  });
});
