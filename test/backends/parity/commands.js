// What the tests in this folder send to other threads.
import { defineCommand, defineDrawLoop, defineTask, device, heap, t } from 'renderpipe';

export const Submit = defineCommand({
  name: 'Submit',
  args: { list: t.rhiList },
  needs: 'immediate',
  run: ({ list }, immediate) => immediate.submit([list]),
});

export const Read = defineCommand({
  name: 'Read',
  args: { buffer: t.optional(t.buffer), texture: t.optional(t.texture), region: t.string },
  needs: 'immediate',
  returns: t.uint8Array,
  run: ({ buffer, texture, region }, immediate) =>
    buffer ? immediate.readBuffer(buffer) : immediate.readTexture(texture, JSON.parse(region)),
});

const cover = defineDrawLoop({
  name: 'Cover',
  args: { pipeline: t.renderPipeline },
  run(draws, { pipeline }, begin, end) {
    draws.setPipeline(pipeline);
    for (let item = begin; item < end; item++) draws.draw(3);
  },
});

export const QueryParallelDraws = defineCommand({
  name: 'QueryParallelDraws',
  args: { pipeline: t.renderPipeline, texture: t.texture, occlusionQuerySet: t.querySet },
  needs: 'immediate',
  run({ pipeline, texture, occlusionQuerySet }, list) {
    const pass = list.beginRenderPass({ colorAttachments: [{ texture }], occlusionQuerySet });
    pass.beginOcclusionQuery(1);
    pass.drawParallel(cover, 64, { pipeline }, { grain: 16 });
    pass.endOcclusionQuery();
    pass.end();
  },
});

export const RecordBundle = defineTask({
  name: 'RecordBundle',
  args: { pipeline: t.renderPipeline, result: t.block(Int32Array) },
  run({ pipeline, result }) {
    heap.view(result)[0] = device.createRenderBundle({ colorFormats: ['rgba8unorm'] }, (draws) => {
      draws.setPipeline(pipeline);
      draws.draw(3);
    });
  },
});

export const ExecuteBundle = defineCommand({
  name: 'ExecuteBundle',
  args: { bundle: t.renderBundle, texture: t.texture },
  needs: 'rhi',
  run({ bundle, texture }, list) {
    const pass = list.beginRenderPass({ colorAttachments: [{ texture }] });
    pass.executeBundles([bundle]);
    pass.end();
  },
});
