// Runs the same tests on each real driver. They record on the game thread, and assert the same bytes everywhere.
import { BufferUsage, device, enqueue, flush, ShaderStage, start, Worker } from 'renderpipe';
import { vulkan } from 'renderpipe/vulkan';
import { webgpu } from 'renderpipe/webgpu';
import { afterAll, afterEach, beforeAll, describe, expect } from 'vitest';
import { Kit, storage } from '../vulkan/kit.js';
import { Read, Submit } from './commands.js';

process.env.VK_ADD_DRIVER_FILES ??= '/usr/lib/chromium/vk_swiftshader_icd.json';

const DRIVERS = [
  ['lavapipe', vulkan, { 'rhi.device': 'llvmpipe' }],
  ['SwiftShader', vulkan, { 'rhi.device': 'SwiftShader', 'vulkan.accelerator': false }],
  ['Dawn', webgpu, {}],
];

export const kit = new Kit();

/** Calls `declareTests` with each driver's name and reported errors. Passes of a few draws are split, as large ones would be. */
export function onEachDriver(declareTests) {
  describe.each(DRIVERS)('on %s', (name, createBackend, settings) => {
    let runtime;
    const errors = [];
    beforeAll(async () => {
      const backend = createBackend();
      runtime = await start({
        backend,
        worker: () => new Worker(new URL(`./${backend.name}-worker.js`, import.meta.url), { type: 'module' }),
        settings: { workers: 1, 'rhi.minDrawsPerChunk': 2, ...settings },
        onError: (error) => errors.push(error.message),
      });
    });
    afterEach(async () => {
      kit.release();
      await flush();
      expect(errors.splice(0)).toEqual([]);
    });
    afterAll(async () => expect(await runtime.close()).toMatchObject({ leaks: [] }));
    declareTests(name, errors);
  });
}

export function submit(record) {
  const list = device.createList();
  enqueue(Submit, { list });
  device.record(list, record);
}

export function renderPass(descriptor, draw) {
  submit((list) => {
    const pass = list.beginRenderPass(descriptor);
    draw?.(pass);
    pass.end();
  });
}

const numbers = (bytes, Type) => [...new Type(new Uint8Array(bytes).buffer)];

export async function readTexture(texture, region = {}, Type = Uint8Array) {
  return numbers(await enqueue(Read, { texture, region: JSON.stringify(region) }), Type);
}

export async function readBuffer(buffer, Type = Uint8Array) {
  return numbers(await enqueue(Read, { buffer, region: '' }), Type);
}

/** Runs a compute shader that sets `result`, and gives its four floats. Each binding is `[declaration, entry]`. */
export function compute(statements, ...bindings) {
  const result = kit.buffer(BufferUsage.STORAGE, 16);
  const wgsl = `@group(0) @binding(0) var<storage, read_write> result: vec4f;
    ${bindings.map(([text], index) => `@group(0) @binding(${index + 1}) var ${text};`).join('\n')}
    @compute @workgroup_size(1) fn main() { _ = result; ${statements}; }`;
  const entries = bindings.map(([, entry]) => ({
    ...entry,
    as: { visibility: ShaderStage.COMPUTE, ...entry.as },
  }));
  submit(kit.kernel(wgsl, kit.group(storage(result), ...entries)));
  return readBuffer(result, Float32Array);
}

export const sampled = (texture, layout, entry) => ({ texture, ...entry, as: { texture: layout } });
export const linear = () => [
  's: sampler',
  {
    sampler: kit.keep(device.createSampler({ magFilter: 'linear', minFilter: 'linear' })),
    as: { sampler: {} },
  },
];
export const count = (length, first = 0) => Uint8Array.from({ length }, (_, index) => (first + index) % 251);
export const zeros = (length) => Array(length).fill(0);
export const inBytes = (floats) => floats.map((value) => Math.round(value * 255));
