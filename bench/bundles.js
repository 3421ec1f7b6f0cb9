// What a render bundle saves the thread that records the pass.
import assert from 'node:assert/strict';
import {
  BufferUsage,
  defineCommand,
  device,
  enqueue,
  flush,
  ShaderStage,
  start,
  TextureUsage,
  t,
} from 'renderpipe';
import { nullBackend } from 'renderpipe/null';
import { interleave } from './support/rounds.js';

const DRAWS = 10_000;
const format = 'rgba8unorm';

function createScene() {
  const module = device.createShader({ wgsl: '' });
  const buffer = device.createBuffer({ size: DRAWS * 256, usage: BufferUsage.UNIFORM });
  const layout = device.createBindGroupLayout({
    entries: [{ binding: 0, visibility: ShaderStage.VERTEX, buffer: { hasDynamicOffset: true } }],
  });
  return {
    module,
    buffer,
    layout,
    group: device.createBindGroup({ layout, entries: [{ binding: 0, buffer, size: 64 }] }),
    pipeline: device.createRenderPipeline({
      layout: [layout],
      vertex: { module, entryPoint: 'vertex' },
      fragment: { module, entryPoint: 'fragment', targets: [{ format }] },
    }),
    texture: device.createTexture({ size: [64, 64], format, usage: TextureUsage.RENDER_ATTACHMENT }),
  };
}

const submit = defineCommand({
  name: 'Submit a timed list',
  args: { list: t.rhiList },
  needs: 'immediate',
  run: ({ list }, immediate) => immediate.submit([list]),
});

/** `use` gets two functions that each record and submit a pass, with the bundle and without, and return the recording's time. */
async function withPasses(backend, use) {
  const runtime = await start({ backend, settings: { threads: 'none', workers: 0 } });
  const scene = createScene();
  const drawAll = (draws) => {
    draws.setPipeline(scene.pipeline);
    for (let draw = 0; draw < DRAWS; draw++) {
      draws.setBindGroup(0, scene.group, draw * 256);
      draws.draw(36);
    }
  };
  const bundle = device.createRenderBundle({ colorFormats: [format] }, drawAll);
  const timePass = (fill) => async () => {
    const list = device.createList();
    const began = performance.now();
    device.record(list, (recorder) => {
      const pass = recorder.beginRenderPass({ colorAttachments: [{ texture: scene.texture }] });
      fill(pass);
      pass.end();
    });
    const microseconds = (performance.now() - began) * 1000;
    enqueue(submit, { list });
    await flush();
    return microseconds;
  };
  const result = await use(
    timePass((pass) => pass.executeBundles([bundle])),
    timePass(drawAll),
  );
  for (const resource of [bundle, ...Object.values(scene)]) device.release(resource);
  await runtime.close();
  return result;
}

async function bundles() {
  // Logging so many draws would leave the caches cold, so the work is compared in a run of its own.
  const logging = nullBackend({ log: true });
  await withPasses(logging, async (...passes) => {
    for (const record of passes) {
      await record();
      assert.equal(logging.takeLog().filter((line) => line.startsWith('draw ')).length, DRAWS);
    }
  });
  const rounds = { rounds: 201, warmUp: 2000, unit: 'µs to record the pass' };
  return withPasses(nullBackend(), (ours, peer) => interleave(rounds, ours, peer));
}

export default [
  {
    name: 'bundles',
    description: 'Recording a pass that executes a bundle of 10,000 draws, against recording those draws',
    run: bundles,
  },
];
