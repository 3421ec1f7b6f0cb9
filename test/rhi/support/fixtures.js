import { BufferUsage, device, heap, ShaderStage, TextureUsage, t } from 'renderpipe';

const ANY_BUFFER_USE = Object.values(BufferUsage).reduce((all, flag) => all | flag);
const { COPY_SRC, COPY_DST, TEXTURE_BINDING, RENDER_ATTACHMENT } = TextureUsage;

const makeBuffer = (label, more) =>
  device.createBuffer({ label, size: 1024, usage: ANY_BUFFER_USE, ...more });

const makeTexture = (label, more) =>
  device.createTexture({
    label,
    size: [8, 8],
    format: 'rgba8unorm',
    usage: COPY_SRC | COPY_DST | TEXTURE_BINDING | RENDER_ATTACHMENT,
    ...more,
  });

const makeLayout = (label, entry) =>
  device.createBindGroupLayout({
    label,
    entries: [{ binding: 0, visibility: ShaderStage.FRAGMENT | ShaderStage.COMPUTE, ...entry }],
  });

const makeGroup = (label, layout, entry) =>
  device.createBindGroup({ label, layout, entries: [{ binding: 0, ...entry }] });

/** For the null back end, which does not read shaders. */
function makePipeline(label, layout = [], more = {}) {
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

function makeComputePipeline(label, layout) {
  const module = device.createShader({ label, wgsl: '' });
  const pipeline = device.createComputePipeline({ label, layout, compute: { module, entryPoint: 'main' } });
  device.release(module);
  return pipeline;
}

/** Resources with a label and small defaults. */
export const make = {
  buffer: makeBuffer,
  texture: makeTexture,
  layout: makeLayout,
  group: makeGroup,
  pipeline: makePipeline,
  computePipeline: makeComputePipeline,
};

export const beginPass = (list, texture, label = 'pass') =>
  list.beginRenderPass({ label, colorAttachments: [{ texture, clearValue: [0, 0, 0, 0] }] });

// A latch stops a thread until the test opens it. It is a heap block, so a command can take it as an argument.
const OPEN = 0;
const REACHED = 1;

export const latchType = t.block(Int32Array);
export const createLatch = () => heap.from(new Int32Array(2));
export const isReached = (latch) => Atomics.load(heap.view(latch), REACHED) === 1;

export function waitAtLatch(latch) {
  Atomics.store(heap.view(latch), REACHED, 1);
  Atomics.wait(heap.view(latch), OPEN, 0);
}

export function openLatch(latch) {
  Atomics.store(heap.view(latch), OPEN, 1);
  Atomics.notify(heap.view(latch), OPEN);
}
