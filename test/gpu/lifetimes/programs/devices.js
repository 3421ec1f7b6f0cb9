import { deepEqual, equal, match, rejects } from 'node:assert/strict';
import { Fault, set } from '../driver.js';
import * as kit from '../kit.js';

const { adder, beginPass, drawnAdder, echo, encode, errorIn, groupOf, MapMode, open, readable, storage } =
  kit;

/** Starts one of everything, and returns a function that goes on with it all, and its promises. */
function beginWork(device) {
  const [buffer, compute, render] = [storage(device), adder(device), drawnAdder(device)];
  const encoders = [device.createCommandEncoder(), device.createCommandEncoder()];
  const passes = [encoders[0].beginComputePass(), beginPass(encoders[1], kit.targetView(device))];
  const bundle = device.createRenderBundleEncoder({ colorFormats: ['rgba8unorm'] });
  const groups = [compute, render].map((pipeline) => groupOf(device, pipeline, buffer));
  const finished = encode(device, (encoder) => encoder.clearBuffer(buffer));
  const mapped = device.createBuffer({ size: 4, usage: kit.Usage.COPY_SRC, mappedAtCreation: true });
  mapped.getMappedRange();
  const record = () => {
    for (const [index, pass] of [...passes, bundle].entries()) {
      pass.setPipeline(index === 0 ? compute : render);
      pass.setBindGroup(0, groups[Math.min(index, 1)]);
      if (index === 0) pass.dispatchWorkgroups(1);
      else pass.draw(1);
    }
    device.queue.writeBuffer(buffer, 0, Uint32Array.of(1));
  };
  record();
  return () => {
    record();
    for (const pass of passes) pass.end();
    bundle.finish();
    mapped.unmap();
    device.queue.submit([finished, ...encoders.map((encoder) => encoder.finish())]);
    buffer.destroy();
  };
}

function promisesOf(device) {
  const module = device.createShaderModule({ code: '@compute @workgroup_size(1) fn main() {}' });
  return Promise.all([
    rejects(readable(device).mapAsync(MapMode.READ), { name: 'AbortError' }),
    device.queue.onSubmittedWorkDone(),
    device.createComputePipelineAsync({ layout: 'auto', compute: { module } }),
    module.getCompilationInfo(),
    errorIn(device, () => {}),
  ]);
}

/** `lose` is called just before the promises are made, and what it returns just after. */
async function expectHarmlessLoss(lose, reason, message) {
  const device = await open();
  const [goOn, goOnLater] = [beginWork(device), beginWork(device)];
  await echo(device, 1);
  const after = lose(device);
  const promises = promisesOf(device);
  after?.();
  await promises;
  const lost = await device.lost;
  equal(lost.reason, reason);
  match(lost.message, message);
  goOn();
  const next = await open();
  const goOnNext = beginWork(next);
  goOnLater();
  beginWork(device)();
  await promisesOf(device);
  equal(await errorIn(next, goOnNext), null);
  equal(await echo(next, 2), 2);
}

export const programs = {
  async 'each device keeps its own features, limits and errors, also in the middle of a pass'() {
    const size = [8193, 1];
    const wide = await open({
      requiredFeatures: ['depth32float-stencil8'],
      requiredLimits: { maxTextureDimension2D: size[0] },
    });
    const goOn = beginWork(wide);
    const plain = await open();
    const create = (device) =>
      device.createTexture({ size, format: 'r8unorm', usage: kit.TextureUsage.COPY_DST });
    const errors = [plain, wide, plain].map((device) => errorIn(device, () => create(device)));
    deepEqual((await Promise.all(errors)).map(Boolean), [true, false, true]);
    equal(await errorIn(wide, goOn), null);
    equal(plain.features.has('depth32float-stencil8'), false);
  },

  'a destroyed device settles every promise, and later calls are harmless': () =>
    expectHarmlessLoss((device) => () => device.destroy(), 'destroyed', /destroyed/),

  'so does a device that the driver loses, and a new one then works': () =>
    expectHarmlessLoss(() => set('fault', Fault.lostDevice), 'unknown', /RP_DEVICE_LOST/),

  'so does a device whose thread dies': () =>
    expectHarmlessLoss(() => set('fault', Fault.deadThread), 'unknown', /RP_THREAD_FAILED/),
};
