// Runs the environment's WGSL on a real device, for a list of directions.
import { BufferUsage, device, enqueue, ShaderStage, start, TextureUsage, Worker } from 'renderpipe';
import { vulkan } from 'renderpipe/vulkan';
import { webgpu } from 'renderpipe/webgpu';
import { environmentWgsl } from '../../../dist/scene/environment/shaders.js';
import { createEnvironmentTextures } from '../../../dist/scene/environment/texture.js';
import { linkModule } from '../../../dist/scene/shaders/link.js';
import { drawProbe } from './probe.bodies.js';

// Dawn refuses Mesa's software driver, and takes the one that comes with Chromium.
process.env.VK_ADD_DRIVER_FILES ??= '/usr/lib/chromium/vk_swiftshader_icd.json';

const KINDS = ['radiance', 'irradiance', 'background'];
const WIDTH = 64;

const main = /* wgsl */ `
struct Query { direction: vec3f, roughness: f32, kind: f32 }
@group(0) @binding(0) var<storage> queries: array<Query>;

@vertex fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
  return vec4f(f32(index & 1u) * 4.0 - 1.0, f32(index >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment fn answer(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
  let query = queries[u32(pixel.y) * ${WIDTH}u + u32(pixel.x)];
  switch u32(query.kind) {
    case 0u: { return vec4f(imageRadiance(query.direction, query.roughness), 1.0); }
    case 1u: { return vec4f(imageIrradiance(query.direction), 1.0); }
    default: { return vec4f(imageBackground(query.direction), 1.0); }
  }
}`;

export async function openProbe(backend) {
  const runtime = await start({
    backend: { vulkan, webgpu }[backend](),
    worker: () => new Worker(new URL(`./${backend}-worker.js`, import.meta.url), { type: 'module' }),
    settings: { workers: 1, checks: true },
  });
  const layout = device.createBindGroupLayout({
    entries: [
      { binding: 0, visibility: ShaderStage.FRAGMENT, buffer: { type: 'read-only-storage' } },
      { binding: 1, visibility: ShaderStage.FRAGMENT, texture: {} },
      { binding: 2, visibility: ShaderStage.FRAGMENT, sampler: {} },
      { binding: 3, visibility: ShaderStage.FRAGMENT, texture: {} },
    ],
  });
  const wgsl = linkModule({ main, library: environmentWgsl(0, 1), declarations: [], bodies: [] });
  const module = device.createShader({ wgsl });
  const pipeline = device.createRenderPipeline({
    layout: [layout],
    vertex: { module },
    fragment: { module, targets: [{ format: 'rgba32float' }] },
  });
  return {
    /** The RGB radiance for each `{ kind, direction, roughness }`. */
    async look(image, queries) {
      const height = Math.ceil(queries.length / WIDTH);
      const contents = new Float32Array(WIDTH * height * 8);
      for (const [index, { kind, direction, roughness = 0 }] of queries.entries())
        contents.set([...direction, roughness, KINDS.indexOf(kind)], index * 8);
      const buffer = device.createBuffer({ contents, usage: BufferUsage.STORAGE });
      const textures = createEnvironmentTextures(image);
      const entries = [
        { binding: 0, buffer },
        { binding: 1, texture: textures.atlas },
        { binding: 2, sampler: textures.sampler },
        { binding: 3, texture: textures.background },
      ];
      const group = device.createBindGroup({ layout, entries });
      const usage = TextureUsage.RENDER_ATTACHMENT | TextureUsage.COPY_SRC;
      const target = device.createTexture({ size: [WIDTH, height], format: 'rgba32float', usage });
      const texels = new Float32Array((await enqueue(drawProbe, { target, pipeline, group })).slice().buffer);
      for (const handle of [buffer, group, target, ...Object.values(textures)]) device.release(handle);
      return queries.map((_, index) => [0, 1, 2].map((color) => texels[4 * index + color] * image.scale));
    },
    close() {
      for (const handle of [layout, module, pipeline]) device.release(handle);
      return runtime.close();
    },
  };
}
