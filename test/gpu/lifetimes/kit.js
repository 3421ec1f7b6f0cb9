// What the programs share.
import { setImmediate as turn } from 'node:timers/promises';
import { create, globals } from 'renderpipe/gpu';
import { Gate, set } from './driver.js';

export { turn };
export const { GPUBufferUsage: Usage, GPUTextureUsage: TextureUsage, GPUMapMode: MapMode } = globals;
export const MiB = 2 ** 20;

export async function open(descriptor = {}, options = []) {
  return (await create(options).requestAdapter()).requestDevice(descriptor);
}

export const storage = (device, size = 4) =>
  device.createBuffer({ size, usage: Usage.STORAGE | Usage.COPY_SRC | Usage.COPY_DST });

export const readable = (device, size = 4) =>
  device.createBuffer({ size, usage: Usage.MAP_READ | Usage.COPY_DST });

export function encode(device, record) {
  const encoder = device.createCommandEncoder();
  record(encoder);
  return encoder.finish();
}

export const submit = (device, record) => device.queue.submit([encode(device, record)]);

/** Resolves to the word at `offset`. */
export async function read(device, buffer, offset = 0) {
  const target = readable(device);
  submit(device, (encoder) => encoder.copyBufferToBuffer(buffer, offset, target, 0, 4));
  await target.mapAsync(MapMode.READ);
  return new Uint32Array(target.getMappedRange())[0];
}

/** Resolves to `value`, if the device works. */
export function echo(device, value) {
  const buffer = storage(device);
  device.queue.writeBuffer(buffer, 0, Uint32Array.of(value));
  return read(device, buffer);
}

/** Resolves to the message of the first validation error in `work`, or to null. */
export async function errorIn(device, work) {
  device.pushErrorScope('validation');
  work();
  return (await device.popErrorScope())?.message ?? null;
}

/** Only the compiler, on the auxiliary thread, finds fault with this statement. */
export const MISTAKE = 'let wrong: u32 = 1.5f;';

/** It adds 1 to the word at binding 0. */
export function adder(device, statement = '') {
  const code = `@group(0) @binding(0) var<storage, read_write> word: u32;
    @compute @workgroup_size(1) fn main() { word += 1; ${statement} }`;
  return device.createComputePipeline({
    layout: 'auto',
    compute: { module: device.createShaderModule({ code }) },
  });
}

export const groupOf = (device, pipeline, buffer) =>
  device.createBindGroup({
    layout: pipeline.getBindGroupLayout(0),
    entries: [{ binding: 0, resource: { buffer, size: 4 } }],
  });

export function dispatch(encoder, pipeline, group) {
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, group);
  pass.dispatchWorkgroups(1);
  pass.end();
}

/** Its one draw adds 1 to the word at binding 0, in a pass from `beginPass`. */
export function drawnAdder(device) {
  const module = device.createShaderModule({
    code: `@group(0) @binding(0) var<storage, read_write> word: u32;
      @vertex fn vertex() -> @builtin(position) vec4f { return vec4f(0, 0, 0, 1); }
      @fragment fn fragment() -> @location(0) vec4f { word += 1; return vec4f(); }`,
  });
  return device.createRenderPipeline({
    layout: 'auto',
    primitive: { topology: 'point-list' },
    vertex: { module },
    fragment: { module, targets: [{ format: 'rgba8unorm' }] },
  });
}

export const targetView = (device) =>
  device
    .createTexture({ size: [1, 1], format: 'rgba8unorm', usage: TextureUsage.RENDER_ATTACHMENT })
    .createView();

export const beginPass = (encoder, view) =>
  encoder.beginRenderPass({ colorAttachments: [{ view, loadOp: 'clear', storeOp: 'store' }] });

/** Nothing that is created from now on is built, until the gate opens. */
export function stopCreations(device, gate = Gate.shut) {
  set('creations', gate);
  device.createSampler();
}

/** Collects garbage, and lets its finalizers run. One round frees what the finalizers of the last have let go of. */
export async function collect() {
  for (let round = 0; round < 3; round++) {
    await turn();
    globalThis.gc();
    await turn();
  }
}

/** As a server's socket does. It does not wake the event loop. */
export async function keptAlive(promise) {
  const timer = setTimeout(() => {}, 2 ** 30);
  return promise.finally(() => clearTimeout(timer));
}
