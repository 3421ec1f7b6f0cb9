import { flush, TextureUsage } from 'renderpipe';
import { expect, test } from 'vitest';
import { COVER, paint } from '../vulkan/kit.js';
import { compute, kit, onEachDriver, readTexture, renderPass } from './drivers.js';

onEachDriver((_, errors) => {
  /** Draws red over blue. */
  function draw(state, depthStencilAttachment) {
    const texture = kit.texture([1, 1]);
    renderPass(
      { colorAttachments: [{ texture, clearValue: [0, 0, 1, 1] }], depthStencilAttachment },
      (pass) => {
        pass.setPipeline(kit.pipeline(COVER + paint('1, 0, 0, 1'), state));
        pass.draw(3);
      },
    );
    return readTexture(texture);
  }

  test('a format with no stencil ignores the stencil state', async () => {
    const format = 'depth32float';
    const face = { compare: 'never', failOp: 'invert' };
    const depthStencil = { format, stencilFront: face, stencilBack: face };
    expect(await draw({ depthStencil }, { texture: kit.texture([1, 1], { format }) })).toEqual([
      255, 0, 0, 255,
    ]);
  });

  test('min and max ignore the blend factors', async () => {
    const blend = { color: { operation: 'max' }, alpha: { operation: 'min', srcFactor: 'zero' } };
    expect(await draw({ targets: [{ format: 'rgba8unorm', blend }] })).toEqual([255, 0, 255, 255]);
  });

  test('a multisampled binding takes the default sample type', async () => {
    const texture = kit.texture([1, 1], { sampleCount: 4 });
    renderPass({ colorAttachments: [{ texture, clearValue: [0, 1, 0, 1] }] });
    const binding = ['t: texture_multisampled_2d<f32>', { texture, as: { texture: { multisampled: true } } }];
    expect(await compute('result = textureLoad(t, vec2u(), 0)', binding)).toEqual([0, 1, 0, 1]);
  });

  test.each([
    ['rgba8uint', Uint8Array, [0, 255, 1, 255]],
    ['rgba8sint', Int8Array, [-3, 127, 1, 127]],
    ['rgba32uint', Uint32Array, [0, 300, 1, 2 ** 32 - 1]],
    ['rgba32sint', Int32Array, [-3, 300, 1, 2 ** 31 - 1]],
  ])('a clear value is clamped to what %s holds', async (format, Type, expected) => {
    const texture = kit.texture([1, 1], { format });
    renderPass({ colorAttachments: [{ texture, clearValue: [-3, 300, 1.7, 2 ** 33] }] });
    expect(await readTexture(texture, {}, Type)).toEqual(expected);
  });

  test.each([
    ['in another format', 'rgba32float', 'write-only'],
    ['that its layout only reads', 'r32float', 'read-only'],
  ])('a shader cannot write a storage texture %s', async (_, declared, access) => {
    const format = 'r32float';
    const texture = kit.texture([1, 1], { format, usage: TextureUsage.STORAGE_BINDING });
    const binding = [
      `t: texture_storage_2d<${declared}, write>`,
      { texture, as: { storageTexture: { format, access } } },
    ];
    await expect(compute('textureStore(t, vec2u(), vec4f(1))', binding)).rejects.toThrow(/^RP_BAD_SHADER/);
    await flush();
    expect(errors.splice(0)).toHaveLength(1);
  });
});
