import { deepEqual, equal, ok } from 'node:assert/strict';
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { start } from 'renderpipe';
import { vulkan } from 'renderpipe/vulkan';
import { Fault, Gate, get, LARGE, reaches, set } from '../driver.js';
import * as kit from '../kit.js';

const { adder, collect, echo, keptAlive, open, storage, submit } = kit;

/** What the programs leave for the exit to find. */
const kept = [];

/** Loses the device in a submit that nothing waits for. */
async function loseUnseen() {
  const device = await open();
  const buffer = storage(device);
  kept.push(device, buffer);
  await kit.read(device, buffer);
  set('fault', Fault.lostDevice);
  submit(device, (encoder) => encoder.clearBuffer(buffer));
  await keptAlive(reaches('fault', Fault.none));
  return device;
}

/** It has an indirect dispatch, for which a device keeps resources of its own. */
async function useDevice(options) {
  const device = await open({}, options);
  const pipeline = adder(device);
  submit(device, (encoder) => {
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, kit.groupOf(device, pipeline, storage(device)));
    pass.dispatchWorkgroupsIndirect(device.createBuffer({ size: 12, usage: kit.Usage.INDIRECT }), 0);
    pass.end();
  });
  equal(await echo(device, 1), 1);
  return device;
}

function inWorker(body) {
  const source = `import(${JSON.stringify(new URL('../kit.js', import.meta.url))}).then(async (kit) => {
    const { parentPort } = require('node:worker_threads');
    ${body}
  })`;
  return new Worker(source, { eval: true });
}

export const programs = {
  async 'a program that leaves work, open passes and mapped buffers behind exits quietly'() {
    const device = await open();
    const buffer = storage(device, LARGE);
    submit(device, (encoder) => encoder.clearBuffer(buffer));
    device.queue.writeBuffer(buffer, 0, Uint32Array.of(1));
    const encoder = device.createCommandEncoder();
    kept.push(device, buffer, encoder, kit.beginPass(encoder, kit.targetView(device)), adder(device));
    kept.push(device.createBuffer({ size: 4, usage: kit.Usage.COPY_SRC, mappedAtCreation: true }));
    device.lost.then(() => console.error('lost'));
  },

  async 'a program whose device is collected just before the end exits quietly'() {
    // With no other thread to wait for, closing is over before any finalizer runs.
    kept.push(await useDevice(['threads=none', 'workers=0']));
    await collect();
    process.prependOnceListener('beforeExit', () => {
      kept.length = 0;
      globalThis.gc();
    });
  },

  async 'a program that awaits a slow GPU or compiler does not exit early'() {
    const device = await open();
    kit.stopCreations(device, Gate.lagging);
    equal(await kit.errorIn(device, () => adder(device)), null);
    set('submits', Gate.lagging);
    equal(await echo(device, 3), 3);
  },

  async 'a program whose device is lost unseen exits quietly'() {
    await loseUnseen();
  },

  async 'a loss that nothing waits for still resolves device.lost'() {
    const device = await loseUnseen();
    equal((await keptAlive(device.lost)).reason, 'unknown');
  },

  async 'destroy gives memory back in a program that then sleeps'() {
    const device = await open();
    const buffer = storage(device, LARGE);
    kept.push(device, buffer);
    await kit.read(device, buffer);
    // From a timer, after which the event loop sleeps.
    await new Promise((resolve) => setTimeout(resolve));
    buffer.destroy();
    await keptAlive(reaches('large', 0));
  },

  async 'the threads end when every device is destroyed or collected, and start again for the next'() {
    (await open()).destroy();
    await useDevice().then(() => ok(get('threads') > 1));
    await collect();
    await keptAlive(reaches('threads', 1));
    equal(await echo(await open(), 2), 2);
  },

  async 'devices with different options work side by side'() {
    const devices = [await open({}, ['threads=none', 'workers=0'])];
    equal(get('threads'), 1);
    devices.push(...(await Promise.all([open(), open({}, ['workers=1'])])));
    ok(get('threads') > 1);
    deepEqual(await Promise.all(devices.map(echo)), [0, 1, 2]);
  },

  async 'devices work in worker threads, which end by themselves or are terminated'() {
    const device = await open();
    const echoes = 'const device = await kit.open(); parentPort.postMessage(await kit.echo(device, 5));';
    const [ending, endless] = [inWorker(echoes), inWorker(`${echoes} for (;;) await kit.echo(device, 6);`)];
    const events = [once(ending, 'message'), once(endless, 'message'), once(ending, 'exit')];
    deepEqual((await Promise.all(events)).flat(), [5, 5, 0]);
    await endless.terminate();
    equal(await echo(device, 7), 7);
  },

  async 'devices work beside a runtime and a studio, whichever starts and ends first'() {
    const startOwn = () => start({ backend: vulkan(), settings: { threads: 'none', workers: 0 } });
    const first = await startOwn();
    const device = await open();
    equal(await echo(device, 1), 1);
    await first.close();
    const studio = await (await import('renderpipe/studio')).createStudio();
    equal(await echo(device, 2), 2);
    await studio.close();
    const second = await startOwn();
    equal(await second.frame(() => echo(device, 3)), 3);
    device.destroy();
    deepEqual(await second.close(), { leaks: [] });
  },
};
