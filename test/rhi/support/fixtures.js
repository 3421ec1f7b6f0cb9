import { BufferUsage, defineDrawLoop, device, heap, ShaderStage, TextureUsage, t } from 'renderpipe';

const ANY_BUFFER_USE = Object.values(BufferUsage).reduce((all, flag) => all | flag);
const { COPY_SRC, COPY_DST, TEXTURE_BINDING, RENDER_ATTACHMENT } = TextureUsage;

export const makeBuffer = (label, more) =>
  device.createBuffer({ label, size: 1024, usage: ANY_BUFFER_USE, ...more });

export const makeTexture = (label, more) =>
  device.createTexture({
    label,
    size: [8, 8],
    format: 'rgba8unorm',
    usage: COPY_SRC | COPY_DST | TEXTURE_BINDING | RENDER_ATTACHMENT,
    ...more,
  });

export const makeLayout = (label, entry) =>
  device.createBindGroupLayout({
    label,
    entries: [{ binding: 0, visibility: ShaderStage.FRAGMENT | ShaderStage.COMPUTE, ...entry }],
  });

export const makeGroup = (label, layout, entry) =>
  device.createBindGroup({ label, layout, entries: [{ binding: 0, ...entry }] });

/** For the null back end, which does not read shaders. */
export function makePipeline(label, layout = [], more = {}) {
  const module = device.createShader({ label, wgsl: '' });
  const { buffers, ...rest } = more;
  const pipeline = device.createRenderPipeline({
    label,
    layout,
    vertex: { module, entryPoint: 'vertex', buffers },
    fragment: { module, entryPoint: 'fragment', targets: [{ format: 'rgba8unorm' }] },
    ...rest,
  });
  device.release(module);
  return pipeline;
}

export function makeComputePipeline(label, layout) {
  const module = device.createShader({ label, wgsl: '' });
  const pipeline = device.createComputePipeline({ label, layout, compute: { module, entryPoint: 'main' } });
  device.release(module);
  return pipeline;
}

export const beginPass = (list, texture, label = 'pass') =>
  list.beginRenderPass({ label, colorAttachments: [{ texture, clearValue: [0, 0, 0, 0] }] });

/** Draw N has the first instance N. Item `failAt` throws. */
export const numberedDraws = defineDrawLoop({
  name: 'Numbered draws',
  args: { pipeline: t.renderPipeline, group: t.optional(t.bindGroup), failAt: t.i32 },
  run(draws, { pipeline, group, failAt }, begin, end) {
    draws.setPipeline(pipeline);
    if (group) draws.setBindGroup(0, group);
    for (let item = begin; item < end; item++) {
      if (item === failAt) throw new Error('The loop failed.');
      draws.draw(3, 1, 0, item);
    }
  },
});

/** Stops a thread until the test opens it. Make one with `heap.allocate(Int32Array, 2)`. */
export const latch = {
  create: () => heap.from(new Int32Array(2)),
  wait(block) {
    Atomics.store(heap.view(block), 1, 1);
    Atomics.wait(heap.view(block), 0, 0);
  },
  isReached: (block) => Atomics.load(heap.view(block), 1) === 1,
  open(block) {
    Atomics.store(heap.view(block), 0, 1);
    Atomics.notify(heap.view(block), 0);
  },
};
