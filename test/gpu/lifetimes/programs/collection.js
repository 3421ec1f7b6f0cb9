import { equal, match } from 'node:assert/strict';
import { createCanvas } from 'renderpipe/gpu';
import { Gate, get, LARGE, reaches, set } from '../driver.js';
import * as kit from '../kit.js';

const { adder, beginPass, collect, dispatch, drawnAdder, encode, errorIn, groupOf, keptAlive, open } = kit;
const { read, storage, submit, targetView } = kit;

function beginBundle(device, buffer) {
  const pipeline = drawnAdder(device);
  const encoder = device.createRenderBundleEncoder({ colorFormats: ['rgba8unorm'] });
  encoder.setPipeline(pipeline);
  encoder.setBindGroup(0, groupOf(device, pipeline, buffer));
  encoder.draw(1);
  return encoder;
}

function execute(device, bundle) {
  return encode(device, (encoder) => {
    const pass = beginPass(encoder, targetView(device));
    pass.executeBundles([bundle]);
    pass.end();
  });
}

/** Resolves when what nothing keeps has been deleted. */
async function sweep(device) {
  await errorIn(device, () => {});
  await collect();
  await kit.echo(device, 1);
}

export const programs = {
  async 'collected buffers, bind groups, bundles, encoders and command buffers give memory back'() {
    const device = await open();
    const pipeline = adder(device);
    const use = (encoder) => dispatch(encoder, pipeline, groupOf(device, pipeline, storage(device, LARGE)));
    const kept = [
      storage(device, LARGE),
      groupOf(device, pipeline, storage(device, LARGE)),
      beginBundle(device, storage(device, LARGE)),
      beginBundle(device, storage(device, LARGE)).finish(),
      encode(device, use),
      device.createCommandEncoder(),
    ];
    use(kept.at(-1));
    await sweep(device);
    equal(get('large'), kept.length);
    kept.length = 0;
    await collect();
    await keptAlive(reaches('large', 0));
    device.destroy();
  },

  async 'destroy gives memory back while a bind group and a bundle still name the buffer'() {
    const device = await open();
    const buffer = storage(device, LARGE);
    const [group, bundle] = [groupOf(device, adder(device), buffer), beginBundle(device, buffer).finish()];
    await sweep(device);
    equal(get('large'), 1);
    buffer.destroy();
    match(String(await errorIn(device, () => device.queue.submit([execute(device, bundle)]))), /destroyed/);
    await keptAlive(reaches('large', 0));
    equal(group.label, '');
  },

  async 'destroying a device gives back the memory of all that it made'() {
    const [device, other] = [await open(), await open()];
    const buffer = storage(device, LARGE);
    const encoder = device.createCommandEncoder();
    encoder.clearBuffer(buffer);
    await sweep(device);
    device.destroy();
    await keptAlive(reaches('large', 0));
    encoder.clearBuffer(buffer);
    equal(await kit.echo(other, 2), 2);
  },

  async 'a submit is refused for a destroyed buffer whose bind group has been collected'() {
    const device = await open();
    const [buffer, pipeline] = [storage(device), adder(device)];
    const commands = encode(device, (encoder) =>
      dispatch(encoder, pipeline, groupOf(device, pipeline, buffer)),
    );
    await sweep(device);
    buffer.destroy();
    match(String(await errorIn(device, () => device.queue.submit([commands]))), /destroyed/);
  },

  async 'what an open pass, a bundle encoder or a command buffer uses outlives its objects'() {
    const device = await open();
    const buffer = storage(device);
    const bind = (pass, pipeline) => {
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, groupOf(device, pipeline, buffer));
      return pass;
    };
    const encoders = [device.createCommandEncoder(), device.createCommandEncoder()];
    const compute = bind(encoders[0].beginComputePass(), adder(device));
    const render = bind(beginPass(encoders[1], targetView(device)), drawnAdder(device));
    const bundleEncoder = beginBundle(device, buffer);
    const finished = execute(device, beginBundle(device, buffer).finish());
    await sweep(device);
    compute.dispatchWorkgroups(1);
    compute.end();
    render.draw(1);
    render.end();
    const commands = encoders.map((encoder) => encoder.finish());
    device.queue.submit([...commands, finished, execute(device, bundleEncoder.finish())]);
    equal(await read(device, buffer), 4);
  },

  async 'a view keeps its texture, a pipeline layout its layouts, and a context its canvas'() {
    const device = await open();
    const view = targetView(device);
    const layout = device.createPipelineLayout({
      bindGroupLayouts: [device.createBindGroupLayout({ entries: [] })],
    });
    const context = createCanvas(1, 1).getContext('webgpu');
    context.configure({ device, format: 'rgba8unorm' });
    context.getCurrentTexture();
    await sweep(device);
    const error = errorIn(device, () => {
      const module = device.createShaderModule({ code: '@compute @workgroup_size(1) fn main() {}' });
      device.createComputePipeline({ layout, compute: { module } });
      for (const each of [view, context.getCurrentTexture().createView()])
        submit(device, (encoder) => beginPass(encoder, each).end());
    });
    equal(await error, null);
  },

  async 'a pending map keeps its buffer'() {
    const device = await open();
    await sweep(device);
    set('submits', Gate.shut);
    const buffer = new WeakRef(kit.readable(device));
    const mapped = buffer.deref().mapAsync(kit.MapMode.READ);
    await collect();
    const state = buffer.deref()?.mapState;
    set('submits', Gate.open);
    await mapped;
    equal(state, 'pending');
  },

  async 'an invalid bundle encoder keeps nothing'() {
    const device = await open();
    const buffer = device.createBuffer({ size: LARGE, usage: kit.Usage.VERTEX });
    await errorIn(device, () =>
      device.createRenderBundleEncoder({ colorFormats: [] }).setVertexBuffer(0, buffer),
    );
    buffer.destroy();
    await keptAlive(reaches('large', 0));
  },
};
