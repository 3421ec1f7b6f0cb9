import {
  BufferUsage,
  defineCommand,
  defineDrawLoop,
  defineLoop,
  defineRenderState,
  device,
  TextureUsage,
  t,
} from 'renderpipe';
import { corners, FORMAT, INDICES, LAYOUT, PIXELS, SIDE, STRIDE, TARGETS, WGSL } from './workload.js';

const resources = defineRenderState('draws', () => {
  const module = device.createShader({ wgsl: WGSL });
  const layout = device.createBindGroupLayout(LAYOUT);
  const buffer = device.createBuffer({ usage: BufferUsage.UNIFORM, contents: corners() });
  const usage = TextureUsage.RENDER_ATTACHMENT | TextureUsage.COPY_SRC;
  return {
    texture: device.createTexture({ size: [SIDE, SIDE], format: FORMAT, usage }),
    indices: device.createBuffer({ usage: BufferUsage.INDEX, contents: INDICES }),
    group: device.createBindGroup({ layout, entries: [{ binding: 0, buffer, size: 16 }] }),
    pipeline: device.createRenderPipeline({
      layout: [layout],
      vertex: { module, entryPoint: 'vertex' },
      fragment: { module, entryPoint: 'fragment', targets: TARGETS },
    }),
  };
});

const lastSpin = new Int32Array(1);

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

/** Arithmetic alone, which shows what two threads can gain on this machine at this moment. */
export const spin = defineLoop({
  name: 'Spin',
  args: {},
  run(_, begin, end) {
    let state = 1;
    for (let index = begin; index < end; index++) state = Math.imul(state, 48_271) ^ index;
    lastSpin[0] = state;
  },
});

export const readPicture = defineCommand({
  name: 'ReadPicture',
  args: {},
  needs: 'immediate',
  returns: t.uint8Array,
  run: (_, rhi) => rhi.readTexture(resources.get().texture),
});
