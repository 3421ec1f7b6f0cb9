// No loop here yields to the event loop, unless it says so. A thread that lags stands for a busy GPU or compiler.
import { deepEqual, equal, match, ok } from 'node:assert/strict';
import { add, Gate, get, LARGE, set } from '../driver.js';
import * as kit from '../kit.js';

const { adder, dispatch, echo, encode, errorIn, groupOf, MapMode, MiB, open, read, readable } = kit;
const { storage, submit, TextureUsage } = kit;

/** The RHI has 32,768. */
const PAST_THE_LISTS = 40_000;
/** A quarter of the usual heap, so that less work would fill it. */
const SMALL_HEAP = [`heap.bytes=${256 * MiB}`];

function repeat(count, work) {
  return Array.from({ length: count }, (_, index) => {
    add('progress', 1);
    return work(index);
  });
}

export const programs = {
  async 'more submits than there are lists all run'() {
    const device = await open();
    const [buffer, pipeline] = [storage(device), adder(device)];
    const group = groupOf(device, pipeline, buffer);
    set('submits', Gate.lagging);
    repeat(PAST_THE_LISTS, () => submit(device, (encoder) => dispatch(encoder, pipeline, group)));
    equal(await read(device, buffer), PAST_THE_LISTS);
  },

  async 'more refused submits than there are lists leave the device working'() {
    const device = await open();
    const buffer = storage(device);
    await read(device, buffer);
    set('submits', Gate.lagging);
    device.pushErrorScope('out-of-memory');
    device.pushErrorScope('validation');
    repeat(PAST_THE_LISTS, (index) =>
      submit(device, (encoder) => encoder.clearBuffer(buffer, index === 0 ? 0 : 1)),
    );
    await device.popErrorScope();
    equal(await device.popErrorScope(), null);
    equal(await echo(device, 1), 1);
  },

  async 'more maps and onSubmittedWorkDone than there are lists all resolve'() {
    const device = await open();
    const buffers = repeat(PAST_THE_LISTS, () => readable(device));
    await echo(device, 1);
    set('submits', Gate.lagging);
    const both = (index) => [buffers[index].mapAsync(MapMode.READ), device.queue.onSubmittedWorkDone()];
    await Promise.all(repeat(PAST_THE_LISTS, both).flat());
  },

  async 'creating and destroying gigabytes holds only a little at once'() {
    const device = await open();
    kit.stopCreations(device, Gate.lagging);
    repeat(120, () => storage(device, LARGE).destroy());
    await echo(device, 1);
    ok(get('mostLarge') < 40, `${get('mostLarge')} buffers existed at once`);
  },

  async 'what has been destroyed makes room for what is created next'() {
    const device = await open();
    const buffers = repeat(10, () => storage(device, LARGE));
    await read(device, buffers[9]);
    for (const buffer of buffers) buffer.destroy();
    await read(device, storage(device, LARGE));
    equal(get('mostLarge'), 10);
  },

  async 'frames that create and destroy leave little on the JavaScript heap'() {
    const device = await open();
    const frame = () => {
      const buffer = storage(device);
      submit(device, (encoder) => encoder.clearBuffer(buffer));
      buffer.destroy();
    };
    const heapAfter = (frames) => {
      repeat(frames, frame);
      // A large creation waits for the frames before it, whose checks then run.
      storage(device, 200 * MiB).destroy();
      globalThis.gc();
      return process.memoryUsage().heapUsed;
    };
    const before = heapAfter(1000);
    const bytesPerFrame = (heapAfter(10_000) - before) / 10_000;
    ok(bytesPerFrame < 500, `${bytesPerFrame} bytes stay of each frame`);
  },

  async 'gigabytes that are dropped without destroy are collected in a loop that yields'() {
    const device = await open();
    for (let round = 0; round < 150; round++) await read(device, storage(device, LARGE));
    ok(get('mostLarge') < 75, `${get('mostLarge')} buffers existed at once`);
  },

  async 'uploads and readbacks of several times the heap all arrive'() {
    const device = await open({}, SMALL_HEAP);
    const buffers = repeat(8, () => readable(device, 40 * MiB));
    const data = new Uint32Array(10 * MiB);
    set('submits', Gate.lagging);
    repeat(16, (index) => device.queue.writeBuffer(buffers[index % 8], 0, data.fill(index, -1)));
    await Promise.all(repeat(8, (index) => buffers[index].mapAsync(MapMode.READ)));
    const lasts = buffers.map((buffer) => new Uint32Array(buffer.getMappedRange(40 * MiB - 8))[1]);
    deepEqual(lasts, [8, 9, 10, 11, 12, 13, 14, 15]);
  },

  async 'one writeTexture may be larger than the heap, and is refused whole'() {
    const device = await open({}, SMALL_HEAP);
    const [width, height, layers] = [4096, 3000, 6];
    const usage = TextureUsage.COPY_DST | TextureUsage.COPY_SRC;
    const texture = device.createTexture({ size: [width, height + 1, layers], format: 'r32uint', usage });
    const layout = { offset: 4, bytesPerRow: (width + 1) * 4, rowsPerImage: height + 2 };
    const data = new Uint32Array((width + 1) * (height + 2) * layers);
    for (let index = 0; index < data.length; index++) data[index] = index;
    const write = (origin) =>
      device.queue.writeTexture({ texture, origin }, data, layout, [width, height, layers]);
    const texelAt = (origin) => {
      const buffer = storage(device);
      device.queue.submit([
        encode(device, (to) => to.copyTextureToBuffer({ texture, origin }, { buffer }, [1])),
      ]);
      return read(device, buffer);
    };
    match(String(await errorIn(device, () => write([0, 2, 0]))), /^writeTexture/);
    equal(await texelAt([0, 2, 0]), 0);
    write([0, 1, 0]);
    for (const [x, y, z] of [
      [0, 0, 0],
      [5, 2500, 1],
      [width - 1, height - 1, layers - 1],
    ])
      equal(await texelAt([x, y + 1, z]), 1 + x + (y + z * (height + 2)) * (width + 1));
  },
};
