import * as TSL from 'three/tsl';
import * as THREE from 'three/webgpu';

const { Fn, If, instancedArray, instanceIndex, uint } = TSL;
const COUNT = 1024;
const GROUP = 64;

const inputs = () => Uint32Array.from({ length: COUNT }, (_, index) => Math.imul(index + 1, 0x9e3779b1));
const read = async (renderer, { value }) => new Uint32Array(await renderer.getArrayBufferAsync(value));

/** Three dispatches of Marsaglia's xorshift, each on what the last one wrote. */
async function storageBuffers(stage) {
  const renderer = await stage.start();
  const states = instancedArray(inputs(), 'uint');
  const step = Fn(() => {
    const state = states.element(instanceIndex);
    state.assign(state.bitXor(state.shiftLeft(uint(13))));
    state.assign(state.bitXor(state.shiftRight(uint(17))));
    state.assign(state.bitXor(state.shiftLeft(uint(5))));
  })().compute(COUNT);
  const expected = inputs();
  for (let round = 0; round < 3; round++) {
    renderer.compute(step);
    for (let index = 0; index < COUNT; index++) {
      expected[index] ^= expected[index] << 13;
      expected[index] ^= expected[index] >>> 17;
      expected[index] ^= expected[index] << 5;
    }
  }
  return { integers: await read(renderer, states), expected };
}

/** A histogram of each input's top four bits. */
async function atomics(stage) {
  const renderer = await stage.start();
  const values = instancedArray(inputs(), 'uint');
  const bins = instancedArray(16, 'uint').toAtomic();
  const count = Fn(() => {
    TSL.atomicAdd(bins.element(values.element(instanceIndex).shiftRight(uint(28))), instanceIndex);
  });
  renderer.compute(count().compute(COUNT));
  const expected = new Uint32Array(16);
  for (const [index, value] of inputs().entries()) expected[value >>> 28] += index;
  return { integers: await read(renderer, bins), expected };
}

/** Each workgroup sums its inputs as a tree, with a barrier for each level. */
async function workgroupMemory(stage) {
  const renderer = await stage.start();
  const values = instancedArray(inputs(), 'uint');
  const sums = instancedArray(COUNT / GROUP, 'uint');
  const partial = TSL.workgroupArray('uint', GROUP);
  const local = TSL.invocationLocalIndex;
  const reduce = Fn(() => {
    partial.element(local).assign(values.element(instanceIndex));
    for (let stride = GROUP / 2; stride > 0; stride >>= 1) {
      TSL.workgroupBarrier();
      If(local.lessThan(uint(stride)), () => {
        partial.element(local).addAssign(partial.element(local.add(uint(stride))));
      });
    }
    If(local.equal(uint(0)), () => {
      sums.element(TSL.workgroupId.x).assign(partial.element(uint(0)));
    });
  });
  renderer.compute(reduce().computeKernel([GROUP]), [COUNT / GROUP]);
  const expected = new Uint32Array(COUNT / GROUP);
  for (const [index, value] of inputs().entries()) expected[Math.floor(index / GROUP)] += value;
  return { integers: await read(renderer, sums), expected };
}

async function storageTexture(stage, isOn) {
  const renderer = await stage.start();
  const map = new THREE.StorageTexture(64, 64);
  const paint = Fn(() => {
    const [x, y] = [instanceIndex.mod(64), instanceIndex.div(64)];
    const color = TSL.vec3(x, y, x.bitXor(y)).div(63);
    TSL.textureStore(map, TSL.uvec2(x, y), TSL.vec4(color, 1)).toWriteOnly();
  });
  if (isOn) renderer.compute(paint().compute(64 * 64));
  stage.addMesh(new THREE.BoxGeometry(1.8, 1.8, 1.8), new THREE.MeshBasicMaterial({ map }));
  return stage.finish();
}

/** In each frame a dispatch writes the buffer that the draw then reads as a vertex attribute. */
async function particles(stage, isOn) {
  const renderer = await stage.start();
  const positions = instancedArray(GROUP, 'vec3');
  const move = Fn(() => {
    const angle = instanceIndex.toFloat().mul(2.4);
    const velocity = TSL.vec3(angle.cos(), 0, angle.sin()).mul(instanceIndex.toFloat().sqrt().mul(0.06));
    positions.element(instanceIndex).addAssign(velocity);
  })().compute(GROUP);
  const material = new THREE.MeshNormalNodeMaterial();
  material.positionNode = TSL.positionLocal.add(positions.toAttribute());
  stage.addMesh(new THREE.IcosahedronGeometry(0.12), material).count = GROUP;
  const render = () => {
    if (isOn) renderer.compute(move);
    renderer.render(stage.scene, stage.camera);
  };
  stage.draw(render);
  stage.draw(render);
  return stage.finish(render);
}

/** `wgslFn` passes a storage buffer as a pointer. */
async function pointerParameters(stage) {
  const renderer = await stage.start();
  const values = instancedArray(inputs(), 'uint');
  const halve = TSL.wgslFn(`fn halve(values: ptr<storage, array<u32>, read_write>, index: u32) -> void {
    values[index] >>= 1;
  }`);
  renderer.compute(halve({ values, index: instanceIndex }).compute(COUNT));
  return { integers: await read(renderer, values), expected: inputs().map((value) => value >>> 1) };
}

export const computeScenes = {
  'pointer-parameters': pointerParameters,
  'storage-buffers': storageBuffers,
  atomics,
  'workgroup-memory': workgroupMemory,
  'storage-texture': storageTexture,
  particles,
};
