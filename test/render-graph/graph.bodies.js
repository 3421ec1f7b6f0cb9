// The graphs of graph.test.js. Each is built by a command, on one render graph that the render thread keeps.

import { defineCommand, defineRenderState, device, enqueueOnRhiThread, TextureUsage, t } from 'renderpipe';
import { RenderGraph } from 'renderpipe/graph';
import { numberedDraws, OpenLatch } from '../rhi/support/commands.js';
import { createLatch, waitAtLatch } from '../rhi/support/fixtures.js';

const graph = defineRenderState('graph', () => new RenderGraph());

export const ReleaseGraph = defineCommand({
  name: 'ReleaseGraph',
  needs: 'immediate',
  returns: t.bool,
  run() {
    graph.get().release();
    return true;
  },
});

/** Declares a command that runs the graph with `build`, and returns the report as JSON. */
const defineGraphRun = (name, build) =>
  defineCommand({
    name,
    args: {
      layout: t.bindGroupLayout,
      output: t.texture,
      buffer: t.buffer,
      pipeline: t.renderPipeline,
      width: t.optional(t.u32),
    },
    needs: 'immediate',
    returns: t.string,
    run: (args, rhiList) =>
      JSON.stringify(graph.get().run(rhiList, (builder) => build(builder, args, rhiList))),
  });

const usage = TextureUsage.RENDER_ATTACHMENT | TextureUsage.TEXTURE_BINDING | TextureUsage.COPY_SRC;
const image = (builder, label, width = 8) =>
  builder.createTexture({ label, size: [width, 8], format: 'rgba8unorm', usage });
const clear = (texture) => [{ texture, clearValue: [0, 0, 0, 0] }];

export const WithUnneededPasses = defineGraphRun('WithUnneededPasses', (builder, { output }) => {
  const [used, unused, unusedToo] = ['used', 'unused', 'unused too'].map((label) => image(builder, label));
  builder.addRenderPass({ label: 'overwritten', colorAttachments: clear(used) });
  builder.addRenderPass({ label: 'base', colorAttachments: clear(used) });
  builder.addRenderPass({ label: 'blended', colorAttachments: [{ texture: used }] });
  builder.addRenderPass({ label: 'feeds a dead pass', colorAttachments: clear(unused) });
  builder.addRenderPass({ label: 'dead', reads: [unused, used], colorAttachments: clear(unusedToo) });
  builder.addRenderPass({
    label: 'final',
    reads: [used],
    colorAttachments: clear(builder.importTexture(output)),
  });
  builder.addPass({
    label: 'marker',
    sideEffect: true,
    record: (rhiList) => rhiList.insertDebugMarker('kept'),
  });
});

/** Five passes, of which each reads the one before. The first four draw to transients. */
export const Chain = defineGraphRun('Chain', (builder, { output, layout, width }) => {
  let reads = [];
  for (const label of ['a', 'b', 'c', 'd', 'final']) {
    const texture = label === 'final' ? builder.importTexture(output) : image(builder, label, width);
    const [source] = reads;
    const record = (pass, resources) =>
      source &&
      pass.setBindGroup(
        0,
        resources.bindGroup({ label: 'group', layout, entries: [{ binding: 0, texture: source }] }),
      );
    builder.addRenderPass({ label, reads, colorAttachments: clear(texture), record });
    reads = [texture];
  }
});

export const WithUnreadAttachment = defineGraphRun('WithUnreadAttachment', (builder, { output }) => {
  const [scratch, wanted] = [image(builder, 'scratch'), image(builder, 'wanted')];
  builder.addRenderPass({ label: 'first', colorAttachments: [...clear(scratch), ...clear(wanted)] });
  builder.addRenderPass({
    label: 'final',
    reads: [wanted],
    colorAttachments: clear(builder.importTexture(output)),
  });
});

export const TwoParallelPasses = defineGraphRun('TwoParallelPasses', (builder, { output, pipeline }) => {
  for (const count of [30, 20]) {
    const record = (pass) => pass.drawParallel(numberedDraws, count, { pipeline, failAt: -1 }, { grain: 10 });
    builder.addRenderPass({
      label: 'pass',
      colorAttachments: clear(builder.importTexture(output)),
      record,
    });
  }
});

export const AsyncCompute = defineGraphRun('AsyncCompute', (builder, { buffer }) => {
  builder.addComputePass({
    label: 'sums',
    async: true,
    writes: [builder.importBuffer(buffer)],
    record() {},
  });
});

/** Releases the buffer, and then marks whether it is still live. */
export const ReleaseWhileBuilding = defineGraphRun('ReleaseWhileBuilding', (builder, { buffer }) => {
  device.release(buffer);
  // Without the graph's own hold, the end of this one would dispatch the deletion.
  device.hold(() => {});
  const latch = createLatch();
  enqueueOnRhiThread(OpenLatch, { latch });
  waitAtLatch(latch);
  builder.addPass({
    label: 'late',
    sideEffect: true,
    record: (rhiList) => rhiList.insertDebugMarker(`${device.isLive(buffer)}`),
  });
});

// Each graph from here on has a mistake.

export const ReadUnwritten = defineGraphRun('ReadUnwritten', (builder) =>
  builder.addPass({ label: 'reader', reads: [image(builder, 'blank')] }),
);

export const LoadUnwritten = defineGraphRun('LoadUnwritten', (builder) =>
  builder.addRenderPass({ label: 'loader', colorAttachments: [{ texture: image(builder, 'blank') }] }),
);

export const NameRawHandle = defineGraphRun('NameRawHandle', (builder, { output }) =>
  builder.addPass({ label: 'raw', writes: [output] }),
);

export const UseUndeclared = defineGraphRun('UseUndeclared', (builder, { output }) => {
  const hidden = builder.importTexture(output, 'hidden');
  builder.addPass({
    label: 'sly',
    sideEffect: true,
    record: (_, resources) => resources.texture(hidden),
  });
});

export const DeclareWhileRecording = defineGraphRun('DeclareWhileRecording', (builder) =>
  builder.addPass({
    label: 'first',
    sideEffect: true,
    record: () => builder.addPass({ label: 'late', record() {} }),
  }),
);

export const RecordNothing = defineGraphRun('RecordNothing', (builder) =>
  builder.addComputePass({ label: 'idle' }),
);

export const RunInsideItself = defineGraphRun('RunInsideItself', (_builder, _args, rhiList) =>
  graph.get().run(rhiList, () => {}),
);

/** Three passes on one depth and stencil transient. The last keeps only the stencil, and draws to a slice. */
export const WithKeptStencil = defineGraphRun('WithKeptStencil', (builder) => {
  const texture = builder.createTexture({
    label: 'mask',
    size: [8, 8],
    format: 'depth24plus-stencil8',
    usage,
  });
  const volume = builder.createTexture({
    label: 'volume',
    size: [8, 8, 2],
    dimension: '3d',
    format: 'r8unorm',
    usage,
  });
  for (const label of ['overwritten', 'stencil'])
    builder.addRenderPass({ label, depthStencilAttachment: { texture, depthClearValue: 1 } });
  builder.addRenderPass({
    label: 'masked',
    sideEffect: true,
    colorAttachments: [null, { texture: volume, depthSlice: 1, loadOp: 'clear' }],
    depthStencilAttachment: { texture, depthClearValue: 1, stencilReadOnly: true },
  });
});

/** The second pass writes nothing but its query. */
export const WithQueries = defineGraphRun('WithQueries', (builder) => {
  const texture = builder.createTexture({ label: 'depth', size: [8, 8], format: 'depth32float', usage });
  const occlusionQuerySet = device.createQuerySet({ type: 'occlusion', count: 1 });
  builder.addRenderPass({ label: 'occluders', depthStencilAttachment: { texture, depthClearValue: 1 } });
  builder.addRenderPass({
    label: 'queries',
    depthStencilAttachment: { texture, depthReadOnly: true },
    occlusionQuerySet,
  });
  device.release(occlusionQuerySet);
});
