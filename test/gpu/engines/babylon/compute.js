import * as BABYLON from '@babylonjs/core';

const COUNT = 256;
const FACTOR = 40_503;

const computeSource = `
  struct Parameters { factor: u32 }
  @group(0) @binding(0) var<uniform> parameters: Parameters;
  @group(0) @binding(1) var<storage, read_write> values: array<u32>;
  @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
    values[id.x] = values[id.x] * parameters.factor + countOneBits(id.x);
  }`;

/** Two dispatches, the second on what the first wrote. */
async function compute(stage) {
  await stage.start();
  const { engine } = stage;
  const inputs = Uint32Array.from({ length: COUNT }, (_, index) => index * index);
  const values = new BABYLON.StorageBuffer(engine, inputs.byteLength);
  values.update(inputs);
  const parameters = new BABYLON.UniformBuffer(engine);
  parameters.addUniform('factor', 1);
  parameters.updateUInt('factor', FACTOR);
  parameters.update();

  const bindingsMapping = { parameters: { group: 0, binding: 0 }, values: { group: 0, binding: 1 } };
  const shader = new BABYLON.ComputeShader('scramble', engine, { computeSource }, { bindingsMapping });
  shader.setUniformBuffer('parameters', parameters);
  shader.setStorageBuffer('values', values);
  await shader.dispatchWhenReady(COUNT / 64);
  await shader.dispatchWhenReady(COUNT / 64);
  const bytes = await values.read(0, inputs.byteLength, undefined, true);

  const scramble = (value, index) => Math.imul(value, FACTOR) + index.toString(2).replaceAll('0', '').length;
  const integers = new Uint32Array(bytes.buffer, bytes.byteOffset, COUNT);
  return { integers, expected: inputs.map(scramble).map(scramble) };
}

export const computeScenes = { compute };
