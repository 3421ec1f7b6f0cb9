import { BufferUsage, device, enqueue, flush, heap, launch, wait } from 'renderpipe';
import { expect, test } from 'vitest';
import { COVER, Kit, paint, storage } from '../vulkan/kit.js';
import { ExecuteBundle, QueryParallelDraws, RecordBundle } from './commands.js';
import { kit, onEachDriver, readBuffer, readTexture, renderPass, submit } from './drivers.js';

const [RED, GREEN, BLUE] = [0xff0000ff, 0xff00ff00, 0xffff0000];
const colorFormats = ['rgba8unorm'];
const pixels = (texture) => readTexture(texture, {}, Uint32Array);

onEachDriver((_, errors) => {
  const querySet = (count) => kit.keep(device.createQuerySet({ type: 'occlusion', count }));

  async function visible(queries, count) {
    const results = kit.buffer(BufferUsage.QUERY_RESOLVE, new Uint8Array(count * 8).fill(1));
    submit((list) => list.resolveQuerySet(queries, 0, count, results, 0));
    return (await readBuffer(results, BigUint64Array)).map((samples) => samples > 0n);
  }

  test('occlusion queries tell hidden draws from seen ones, and keep their results until written again', async () => {
    const format = 'depth32float';
    const depthStencilAttachment = { texture: kit.texture([2, 2], { format }), depthClearValue: 0.45 };
    const pipeline = kit.pipeline(COVER, { targets: [], depthStencil: { format, depthCompare: 'less' } });
    const occlusionQuerySet = querySet(5);
    const query = (tenthsByIndex) =>
      renderPass({ depthStencilAttachment, occlusionQuerySet }, (pass) => {
        pass.setPipeline(pipeline);
        for (const [index, tenths] of tenthsByIndex) {
          pass.beginOcclusionQuery(index);
          for (let draw = 0; draw < 3; draw++) pass.draw(3, 1, 0, tenths);
          pass.endOcclusionQuery();
        }
      });
    expect(await visible(occlusionQuerySet, 5)).toEqual([false, false, false, false, false]);
    query([
      [3, 2],
      [0, 2],
      [1, 7],
    ]);
    expect(await visible(occlusionQuerySet, 5)).toEqual([true, false, false, true, false]);
    query([
      [0, 7],
      [1, 2],
    ]);
    expect(await visible(occlusionQuerySet, 5)).toEqual([false, true, false, true, false]);
  });

  test('an occlusion query spans draws that are recorded in parallel', async () => {
    const occlusionQuerySet = querySet(2);
    enqueue(QueryParallelDraws, {
      pipeline: kit.pipeline(COVER + paint(1)),
      texture: kit.texture([1, 1]),
      occlusionQuerySet,
    });
    expect(await visible(occlusionQuerySet, 2)).toEqual([false, true]);
  });

  test("a bundle outlives what it uses, takes each pass's scissor, and sees its buffers change", async () => {
    const colors = kit.buffer(BufferUsage.UNIFORM | BufferUsage.STORAGE, 512);
    const own = new Kit();
    const bound = own.group({ buffer: colors, size: 16, as: { buffer: { hasDynamicOffset: true } } });
    const wgsl = `@group(0) @binding(0) var<uniform> color: vec4f; ${paint('color')}
      @vertex fn vertex(@location(0) xy: vec2f) -> @builtin(position) vec4f { return vec4f(xy, 0, 1); }`;
    const buffers = [{ arrayStride: 8, attributes: [{ shaderLocation: 0, offset: 0, format: 'float32x2' }] }];
    const bundle = kit.keep(
      device.createRenderBundle({ colorFormats }, (draws) => {
        draws.setPipeline(
          own.pipeline(wgsl, { groups: [bound], buffers, primitive: { topology: 'triangle-strip' } }),
        );
        draws.setVertexBuffer(0, own.buffer(BufferUsage.VERTEX, new Float32Array([-1, -1, 3, -1, -1, 3])));
        draws.setIndexBuffer(own.buffer(BufferUsage.INDEX, new Uint32Array([0, 1, 2])), 'uint32');
        draws.insertDebugMarker('enough draws for several blocks of the stream');
        for (let draw = 0; draw < 200; draw++) {
          draws.setBindGroup(0, bound.group, (draw % 2) * 256);
          draws.drawIndexed(3);
        }
      }),
    );
    own.release();
    await flush();
    const texture = kit.texture([4, 1]);
    const green = kit.pipeline(COVER + paint('0, 1, 0, 1'));
    const setColor = (color) =>
      submit(
        kit.kernel(
          `@group(0) @binding(0) var<storage, read_write> c: array<vec4f>; @compute @workgroup_size(1) fn main() { c[16] = vec4f(${color}); }`,
          kit.group(storage(colors)),
        ),
      );
    setColor('1, 0, 0, 1');
    renderPass({ colorAttachments: [{ texture }] }, (pass) => {
      pass.setPipeline(green);
      pass.draw(3);
      pass.setScissorRect(1, 0, 3, 1);
      pass.executeBundles([bundle, bundle]);
      pass.setScissorRect(2, 0, 1, 1);
      pass.setPipeline(green);
      pass.draw(3);
    });
    expect(await pixels(texture)).toEqual([GREEN, RED, GREEN, RED]);
    setColor('0, 0, 1, 1');
    renderPass({ colorAttachments: [{ texture }] }, (pass) => pass.executeBundles([bundle]));
    expect(await pixels(texture)).toEqual([BLUE, BLUE, BLUE, BLUE]);
  });

  test('the same pipeline is bound again after a bundle that draws with another', async () => {
    const [red, green] = ['1, 0, 0, 1', '0, 1, 0, 1'].map((color) => kit.pipeline(COVER + paint(color)));
    const bundles = [
      device.createRenderBundle({ colorFormats }, () => {}),
      device.createRenderBundle({ colorFormats }, (draws) => {
        draws.setPipeline(red);
        draws.draw(3);
      }),
    ].map((bundle) => kit.keep(bundle));
    const [texture, occlusionQuerySet] = [kit.texture([1, 1]), querySet(1)];
    renderPass({ colorAttachments: [{ texture }], occlusionQuerySet }, (pass) => {
      pass.setPipeline(green);
      pass.draw(3);
      pass.beginOcclusionQuery(0);
      pass.executeBundles(bundles);
      pass.endOcclusionQuery();
      pass.setPipeline(green);
      pass.draw(3);
    });
    expect([await pixels(texture), await visible(occlusionQuerySet, 1)]).toEqual([[GREEN], [true]]);
  });

  test('an optional pass whose shader does not compile leaves the picture as it was', async () => {
    const texture = kit.texture([1, 1]);
    renderPass({ colorAttachments: [{ texture, clearValue: [0, 0, 1, 1] }] });
    renderPass({ optional: true, colorAttachments: [{ texture, loadOp: 'clear' }] }, (pass) => {
      pass.setPipeline(kit.pipeline(COVER + paint('unknown')));
      pass.draw(3);
    });
    expect(await pixels(texture)).toEqual([BLUE]);
    await flush();
    expect(errors.splice(0)).toEqual([expect.stringMatching(/^RP_BAD_SHADER/)]);
  });

  test('a bundle that a task recorded is executed by a command', async () => {
    const [texture, result] = [kit.texture([1, 1]), heap.allocate(Int32Array, 1)];
    await wait(launch(RecordBundle, { pipeline: kit.pipeline(COVER + paint('1, 0, 0, 1')), result }));
    enqueue(ExecuteBundle, { bundle: kit.keep(heap.view(result)[0]), texture });
    heap.free(result);
    expect(await pixels(texture)).toEqual([RED]);
  });
});
