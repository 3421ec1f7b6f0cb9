// Passes of draws that cover no pixel, so that the time is the RHI's and the driver's.
import { BufferUsage, defineCommand, defineDrawLoop, device, ShaderStage, TextureUsage, t } from 'renderpipe';
import { vulkan } from 'renderpipe/vulkan';

export const backend = vulkan();
const OFFSETS = 256;

const wgsl = `
@group(0) @binding(0) var<uniform> corner: vec4f;
@vertex fn place() -> @builtin(position) vec4f { return corner; }
@fragment fn shade() -> @location(0) vec4f { return vec4f(1.0); }`;

export function createScene() {
  const module = device.createShader({ wgsl });
  const layout = device.createBindGroupLayout({
    entries: [{ binding: 0, visibility: ShaderStage.VERTEX, buffer: { hasDynamicOffset: true } }],
  });
  const buffer = device.createBuffer({ size: OFFSETS * 256, usage: BufferUsage.UNIFORM });
  const scene = {
    target: device.createTexture({
      size: [16, 16],
      format: 'rgba8unorm',
      usage: TextureUsage.RENDER_ATTACHMENT,
    }),
    group: device.createBindGroup({ layout, entries: [{ binding: 0, buffer, size: 16 }] }),
    pipeline: device.createRenderPipeline({
      layout: [layout],
      vertex: { module, entryPoint: 'place' },
      fragment: { module, entryPoint: 'shade', targets: [{ format: 'rgba8unorm' }] },
    }),
  };
  [module, layout, buffer].forEach(device.release);
  return scene;
}

const sceneType = t.struct({ target: t.texture, group: t.bindGroup, pipeline: t.renderPipeline });

function drawRange(draws, { scene }, begin, end) {
  draws.setPipeline(scene.pipeline);
  for (let item = begin; item < end; item++) {
    draws.setBindGroup(0, scene.group, (item % OFFSETS) * 256);
    draws.draw(0);
  }
}

const drawLoop = defineDrawLoop({ name: 'Empty draws', args: { scene: sceneType }, run: drawRange });

export const drawPasses = defineCommand({
  name: 'DrawPasses',
  args: { scene: sceneType, passes: t.u32, draws: t.u32, parallel: t.bool },
  needs: 'immediate',
  run({ scene, passes, draws, parallel }, list) {
    for (let count = 0; count < passes; count++) {
      const pass = list.beginRenderPass({ colorAttachments: [{ texture: scene.target }] });
      if (parallel) pass.drawParallel(drawLoop, draws, { scene });
      else drawRange(pass, { scene }, 0, draws);
      pass.end();
    }
  },
});

/** A pipeline that takes a while to build, since no driver has seen its shader before. */
export function compileSomething(seed) {
  const module = device.createShader({
    wgsl: `@compute @workgroup_size(1) fn main() { var sum = ${seed}u; ${'sum = sum * 3u + 1u; '.repeat(200)}}`,
  });
  device.release(device.createComputePipeline({ layout: [], compute: { module, entryPoint: 'main' } }));
  device.release(module);
}
