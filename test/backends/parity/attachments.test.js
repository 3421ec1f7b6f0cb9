import { BufferUsage, device, ShaderStage } from 'renderpipe';
import { describe, expect, test } from 'vitest';
import { COVER, paint } from '../vulkan/kit.js';
import {
  compute,
  kit,
  onEachDriver,
  readBuffer,
  readTexture,
  renderPass,
  sampled,
  submit,
  zeros,
} from './drivers.js';

const STENCIL = { aspect: 'stencil-only' };
const DEPTH = { aspect: 'depth-only' };
const replace = { passOp: 'replace' };

onEachDriver(() => {
  test('a pass has eight color attachments', async () => {
    const slots = [0, 1, 2, 3, 4, 5, 6, 7];
    const texture = kit.texture([1, 1, 8], { format: 'r8uint' });
    const wgsl = `${COVER} struct Out { ${slots.map((slot) => `@location(${slot}) v${slot}: u32`)} }
      @fragment fn fragment() -> Out { return Out(${slots.map((slot) => slot + 10)}); }`;
    renderPass({ colorAttachments: slots.map((slot) => ({ texture, arrayLayer: 7 - slot })) }, (pass) => {
      pass.setPipeline(kit.pipeline(wgsl, { targets: slots.map(() => ({ format: 'r8uint' })) }));
      pass.draw(3);
    });
    expect(await readTexture(texture)).toEqual([17, 16, 15, 14, 13, 12, 11, 10]);
  });

  test('an empty slot takes no output, in a pass and in a bundle', async () => {
    const format = 'r32float';
    const texture = kit.texture([1, 1], { format });
    const add = { dstFactor: 'one' };
    const pipeline = kit.pipeline(`${COVER} @fragment fn fragment() -> @location(1) f32 { return 300; }`, {
      targets: [null, { format, blend: { color: add, alpha: add } }, null],
    });
    const draw = (draws) => {
      draws.setPipeline(pipeline);
      for (let time = 0; time < 3; time++) draws.draw(3);
    };
    renderPass({ colorAttachments: [null, { texture }] }, (pass) => {
      draw(pass);
      pass.executeBundles([
        kit.keep(device.createRenderBundle({ colorFormats: [null, format, null, null] }, draw)),
      ]);
    });
    expect(await readTexture(texture, {}, Float32Array)).toEqual([1800]);
  });

  test('a copy of a multisampled texture resolves to the level, layer and view format that are named', async () => {
    const format = 'rgba8unorm-srgb';
    const [samples, texture] = [0, 1].map(() =>
      kit.texture([1, 1], { viewFormats: [format], sampleCount: 4 }),
    );
    const resolveTarget = kit.texture([2, 2, 2], { mipLevelCount: 2, viewFormats: [format] });
    renderPass({ colorAttachments: [{ texture: samples, format, clearValue: [0.216, 0, 1, 1] }] });
    submit((list) => list.copyTextureToTexture(samples, texture));
    renderPass({
      colorAttachments: [{ texture, format, resolveTarget, resolveMipLevel: 1, resolveArrayLayer: 1 }],
    });
    expect(await readTexture(resolveTarget, { mipLevel: 1 })).toEqual([0, 0, 0, 0, 128, 0, 255, 255]);
    expect(await readTexture(resolveTarget)).toEqual(zeros(32));
  });

  describe.each(['stencil8', 'depth24plus-stencil8', 'depth32float-stencil8'])(
    'the stencil of %s',
    (format) => {
      test('starts as zero, is written from memory and buffers, and is copied, read and loaded', async () => {
        const [source, texture] = [0, 1].map(() => kit.texture([3, 2, 2], { format }));
        expect(await readTexture(source, STENCIL)).toEqual(zeros(12));
        const back = kit.buffer(0, 12);
        submit((list) => {
          list.writeTexture(source, new Uint8Array([1, 2, 3, 4, 5, 6]), { ...STENCIL, size: [3, 2] });
          list.copyBufferToTexture(
            kit.buffer(BufferUsage.COPY_SRC, new Uint8Array([7, 8, 9, 10, 11, 12])),
            0,
            source,
            { ...STENCIL, origin: [0, 0, 1] },
          );
          list.copyTextureToTexture(source, texture);
          list.copyTextureToBuffer(texture, back, 0, STENCIL);
        });
        expect(await readBuffer(back)).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]);
        expect(await readTexture(texture, { ...STENCIL, origin: [1, 1, 1] })).toEqual([11, 12]);
        const entry = sampled(texture, { sampleType: 'uint' }, { ...STENCIL, baseArrayLayer: 1 });
        expect(
          (
            await compute('result.x = f32(textureLoad(t, vec2(2, 0), 0).r)', ['t: texture_2d<u32>', entry])
          )[0],
        ).toBe(9);
      });

      test('is cleared, and then drawn to', async () => {
        const texture = kit.texture([2, 1], { format });
        renderPass(
          { depthStencilAttachment: { texture, stencilLoadOp: 'clear', stencilClearValue: 3 } },
          (pass) => {
            pass.setPipeline(
              kit.pipeline(COVER, { targets: [], depthStencil: { format, stencilFront: replace } }),
            );
            pass.setScissorRect(1, 0, 1, 1);
            pass.setStencilReference(8);
            pass.draw(3);
          },
        );
        expect(await readTexture(texture, STENCIL)).toEqual([3, 8]);
      });
    },
  );

  describe('depth and stencil', () => {
    const format = 'depth32float-stencil8';
    const both = async (texture) => [
      ...(await readTexture(texture, DEPTH, Float32Array)),
      ...(await readTexture(texture, STENCIL)),
    ];

    function cleared() {
      const texture = kit.texture([1, 1], { format });
      renderPass({ depthStencilAttachment: { texture, depthClearValue: 0.25, stencilClearValue: 7 } });
      return texture;
    }

    test.each([
      [{ stencilClearValue: 9 }, [0.25, 7]],
      [{ depthClearValue: 1 }, [1, 0]],
      [{ depthClearValue: 1, stencilLoadOp: 'load' }, [1, 7]],
      [{ depthClearValue: 1, stencilReadOnly: true }, [1, 7]],
      [{ stencilLoadOp: 'clear', stencilClearValue: 9 }, [0.25, 9]],
      [{ depthReadOnly: true, stencilLoadOp: 'clear', stencilClearValue: 9 }, [0.25, 9]],
    ])('with %j become %j', async (operations, expected) => {
      const texture = cleared();
      renderPass({ depthStencilAttachment: { texture, ...operations } });
      expect(await both(texture)).toEqual(expected);
    });

    test.each([
      [
        'depth',
        DEPTH,
        'texture_depth_2d',
        'depth',
        { depthReadOnly: true, stencilReadOnly: false },
        { stencilFront: replace },
        [0.25, 0.25, 2],
      ],
      [
        'stencil',
        STENCIL,
        'texture_2d<u32>',
        'uint',
        { stencilReadOnly: true },
        { depthWriteEnabled: true },
        [7, 0.5, 7],
      ],
    ])(
      'a pass samples the read-only %s while it writes the other',
      async (name, aspect, type, sampleType, operations, writes, expected) => {
        const [texture, color] = [cleared(), kit.texture([1, 1], { format: 'r32float' })];
        const bound = kit.group({
          texture,
          ...aspect,
          as: { visibility: ShaderStage.FRAGMENT, texture: { sampleType } },
        });
        const wgsl = `@group(0) @binding(0) var t: ${type}; ${COVER} ${paint(`f32(textureLoad(t, vec2(0), 0)${name === 'depth' ? '' : '.r'})`)}`;
        renderPass(
          { colorAttachments: [{ texture: color }], depthStencilAttachment: { texture, ...operations } },
          (pass) => {
            pass.setPipeline(
              kit.pipeline(wgsl, {
                groups: [bound],
                targets: [{ format: 'r32float' }],
                depthStencil: { format, ...writes },
              }),
            );
            pass.setBindGroup(0, bound.group);
            pass.setStencilReference(2);
            pass.draw(3, 1, 0, 5);
          },
        );
        expect([...(await readTexture(color, {}, Float32Array)), ...(await both(texture))]).toEqual(expected);
      },
    );
  });

  test('16-bit depth is written from memory, and opaque depth is copied between textures', async () => {
    const written = kit.texture([2, 1], { format: 'depth16unorm' });
    const [source, copy] = [0, 1].map(() => kit.texture([1, 1], { format: 'depth24plus' }));
    renderPass({ depthStencilAttachment: { texture: source, depthClearValue: 1 } });
    submit((list) => {
      list.writeTexture(written, new Uint16Array([300, 65_535]));
      list.copyTextureToTexture(source, copy);
    });
    expect(await readTexture(written, {}, Uint16Array)).toEqual([300, 65_535]);
    expect(
      (
        await compute('result.x = textureLoad(t, vec2(0), 0)', [
          't: texture_depth_2d',
          sampled(copy, { sampleType: 'depth' }),
        ])
      )[0],
    ).toBe(1);
  });
});
