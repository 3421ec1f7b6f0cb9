// One device for the tests of a file. An error that no scope takes fails the test.
import { create, globals } from 'renderpipe/gpu';
import { afterAll, afterEach, expect } from 'vitest';

Object.assign(globalThis, globals);

export const device = await (await create([]).requestAdapter()).requestDevice();

const uncaptured = [];
device.onuncapturederror = (event) => {
  event.preventDefault();
  uncaptured.push(event.error.message);
};
afterEach(async () => {
  await device.queue.onSubmittedWorkDone();
  expect(uncaptured.splice(0)).toEqual([]);
});
afterAll(() => device.destroy());

/** The message of the validation error that `work` causes, or null. */
export async function refusalOf(work) {
  device.pushErrorScope('validation');
  work();
  return (await device.popErrorScope())?.message ?? null;
}

export function submit(record) {
  const encoder = device.createCommandEncoder();
  record(encoder);
  device.queue.submit([encoder.finish()]);
}

export function clear(view, clearValue, loadOp = 'clear') {
  const colorAttachments = [{ view, loadOp, storeOp: 'store', clearValue }];
  submit((encoder) => encoder.beginRenderPass({ colorAttachments }).end());
}

export async function readBuffer(source) {
  const buffer = device.createBuffer({
    size: source.size,
    usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST,
  });
  submit((encoder) => encoder.copyBufferToBuffer(source, buffer));
  await buffer.mapAsync(GPUMapMode.READ);
  return buffer.getMappedRange();
}

/** The texels of a small 2D texture, as an array for each row. */
export async function readRows(texture, { type = Uint8Array, channels = 4, mipLevel = 0, layer = 0 } = {}) {
  const [width, height] = [texture.width >> mipLevel, texture.height >> mipLevel];
  const buffer = device.createBuffer({
    size: 256 * height,
    usage: GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST,
  });
  const source = { texture, mipLevel, origin: [0, 0, layer] };
  submit((encoder) => encoder.copyTextureToBuffer(source, { buffer, bytesPerRow: 256 }, [width, height]));
  const bytes = await readBuffer(buffer);
  return Array.from({ length: height }, (_, row) => [...new type(bytes, row * 256, width * channels)]);
}
