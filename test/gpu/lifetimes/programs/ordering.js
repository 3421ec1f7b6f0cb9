import { deepEqual, equal, match } from 'node:assert/strict';
import { once } from 'node:events';
import { Gate, set } from '../driver.js';
import * as kit from '../kit.js';

const { adder, collect, dispatch, encode, errorIn, groupOf, MapMode, MISTAKE, open, read, readable } = kit;
const { stopCreations, storage, submit } = kit;

/** Runs `submitWith`, which submits a valid command buffer beside an invalid one, and checks that neither runs. */
async function expectDropped(submitWith) {
  const device = await open();
  const [buffer, pipeline] = [storage(device), adder(device)];
  const valid = encode(device, (encoder) => dispatch(encoder, pipeline, groupOf(device, pipeline, buffer)));
  let error;
  device.pushErrorScope('validation');
  await submitWith(device, (invalid) => {
    error = errorIn(device, () => device.queue.submit([valid, invalid]));
  });
  set('creations', Gate.open);
  await device.popErrorScope();
  match(String(await error), /submit\(\).*invalid/);
  equal(await read(device, buffer), 0);
}

function useMistake(device, encoder) {
  const pipeline = adder(device, MISTAKE);
  dispatch(encoder, pipeline, groupOf(device, pipeline, storage(device)));
}

export const programs = {
  async 'a queue write runs before the next submit, and after the last'() {
    const device = await open();
    const [buffer, pipeline] = [storage(device), adder(device)];
    const group = groupOf(device, pipeline, buffer);
    const [first, second] = [0, 1].map(() => encode(device, (encoder) => dispatch(encoder, pipeline, group)));
    device.queue.submit([first]);
    device.queue.writeBuffer(buffer, 0, Uint32Array.of(10));
    device.queue.submit([second]);
    equal(await read(device, buffer), 11);
  },

  async 'maps and onSubmittedWorkDone settle in the order of their calls'() {
    const device = await open();
    const calls = [
      readable(device, 40 * kit.MiB).mapAsync(MapMode.READ),
      device.queue.onSubmittedWorkDone(),
      readable(device).mapAsync(MapMode.READ, 0, 0),
      readable(device).mapAsync(MapMode.READ),
    ];
    const order = [];
    await Promise.all(calls.map((call, index) => call.then(() => order.push(index))));
    deepEqual(order, [0, 1, 2, 3]);
  },

  async 'an error that is found later goes to the scope that was open at its call'() {
    const device = await open();
    stopCreations(device);
    const errors = [MISTAKE, ''].map((statement) => errorIn(device, () => adder(device, statement)));
    const uncaptured = once(device, 'uncapturederror');
    device.onuncapturederror = (event) => event.preventDefault();
    device.createBuffer({ size: 4, usage: 0 });
    set('creations', Gate.open);
    match(String(await errors[0]), /^createShaderModule/);
    equal(await errors[1], null);
    match((await uncaptured)[0].error.message, /^createBuffer/);
  },

  'a submit is dropped whole when its pipeline fails after the submit': () =>
    expectDropped((device, submitIt) => {
      stopCreations(device);
      submitIt(encode(device, (encoder) => useMistake(device, encoder)));
    }),

  'a submit is dropped whole when its pipeline failed between its use and finish': () =>
    expectDropped(async (device, submitIt) => {
      const encoder = device.createCommandEncoder();
      await errorIn(device, () => useMistake(device, encoder));
      submitIt(encoder.finish());
    }),

  'a submit is dropped whole when one pipeline has failed and another is still being built': () =>
    expectDropped(async (device, submitIt) => {
      const encoder = device.createCommandEncoder();
      const failed = errorIn(device, () => useMistake(device, encoder));
      await undefined;
      stopCreations(device);
      const pipeline = adder(device);
      dispatch(encoder, pipeline, groupOf(device, pipeline, storage(device)));
      const commands = encoder.finish();
      await failed;
      submitIt(commands);
    }),

  'a submit is dropped whole when its failing pipeline has been collected': () =>
    expectDropped(async (device, submitIt) => {
      stopCreations(device);
      const commands = encode(device, (encoder) => useMistake(device, encoder));
      await collect();
      submitIt(commands);
    }),

  'a submit is dropped whole when its bind group has the layout of a failing pipeline': () =>
    expectDropped((device, submitIt) => {
      stopCreations(device);
      const encoder = device.createCommandEncoder();
      const pass = encoder.beginComputePass();
      pass.setBindGroup(0, groupOf(device, adder(device, MISTAKE), storage(device)));
      pass.end();
      submitIt(encoder.finish());
    }),

  async 'what is destroyed just after its submit is still used'() {
    const device = await open();
    const [source, target] = [storage(device), storage(device)];
    stopCreations(device);
    const pipeline = adder(device);
    submit(device, (encoder) => {
      dispatch(encoder, pipeline, groupOf(device, pipeline, source));
      encoder.copyBufferToBuffer(source, target);
    });
    source.destroy();
    await kit.turn();
    set('creations', Gate.open);
    equal(await read(device, target), 1);
  },

  async 'unmap does not throw for a range that was transferred away'() {
    const device = await open();
    const buffer = device.createBuffer({ size: 16, usage: kit.Usage.COPY_SRC, mappedAtCreation: true });
    const [gone, kept] = [buffer.getMappedRange(0, 8), buffer.getMappedRange(8, 8)];
    new Uint32Array(kept)[0] = 7;
    structuredClone(gone, { transfer: [gone] });
    buffer.unmap();
    deepEqual([kept.byteLength, await read(device, buffer, 8)], [0, 7]);
  },
};
