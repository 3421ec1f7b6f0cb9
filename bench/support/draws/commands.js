import {
  BufferUsage,
  defineCommand,
  defineDrawLoop,
  defineRenderState,
  device,
  TextureUsage,
  t,
} from 'renderpipe';
import { corners, FORMAT, INDICES, LAYOUT, PIXELS, SIDE, STRIDE, TARGETS, WGSL } from './workload.js';

function createTarget() {
  const usage = TextureUsage.RENDER_ATTACHMENT | TextureUsage.COPY_SRC;
  return device.createTexture({ size: [SIDE, SIDE], format: FORMAT, usage });
}

const resources = defineRenderState('draws', () => {
  const module = device.createShader({ wgsl: WGSL });
  const layout = device.createBindGroupLayout(LAYOUT);
  const buffer = device.createBuffer({ usage: BufferUsage.UNIFORM, contents: corners() });
  return {
    module,
    layout,
    buffer,
    texture: createTarget(),
    peerTexture: createTarget(),
    indices: device.createBuffer({ usage: BufferUsage.INDEX, contents: INDICES }),
    group: device.createBindGroup({ layout, entries: [{ binding: 0, buffer, size: 16 }] }),
    pipeline: device.createRenderPipeline({
      layout: [layout],
      vertex: { module, entryPoint: 'vertex' },
      fragment: { module, entryPoint: 'fragment', targets: TARGETS },
    }),
  };
});

const drawRange = defineDrawLoop({
  name: 'DrawRange',
  args: { pipeline: t.renderPipeline, group: t.bindGroup, indices: t.buffer },
  run(draws, { pipeline, group, indices }, begin, end) {
    draws.setPipeline(pipeline);
    draws.setIndexBuffer(indices, 'uint16');
    for (let index = begin; index < end; index++) {
      draws.setBindGroup(0, group, (index % PIXELS) * STRIDE);
      draws.drawIndexed(3);
    }
  },
});

export const drawPasses = defineCommand({
  name: 'DrawPasses',
  args: { passes: t.u32, draws: t.u32 },
  needs: 'immediate',
  run({ passes, draws }, rhi) {
    const { texture, pipeline, group, indices } = resources.get();
    for (let index = 0; index < passes; index++) {
      const loadOp = index === 0 ? 'clear' : 'load';
      const pass = rhi.beginRenderPass({ colorAttachments: [{ texture, loadOp, clearValue: [0, 0, 0, 0] }] });
      pass.drawParallel(drawRange, draws, { pipeline, group, indices });
      pass.end();
    }
  },
});

export const getResources = defineCommand({
  name: 'GetResources',
  args: {},
  needs: 'immediate',
  returns: t.struct({
    peerTexture: t.texture,
    pipeline: t.renderPipeline,
    group: t.bindGroup,
    indices: t.buffer,
  }),
  run: () => resources.get(),
});

export const releaseResources = defineCommand({
  name: 'ReleaseResources',
  args: {},
  run() {
    for (const resource of Object.values(resources.get())) device.release(resource);
  },
});

export const readPicture = defineCommand({
  name: 'ReadPicture',
  args: {},
  needs: 'immediate',
  returns: t.uint8Array,
  run: (_, rhi) => rhi.readTexture(resources.get().texture),
});
