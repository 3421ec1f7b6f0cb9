// A compute pass picks the cells of a grid that lie on a ring, and an indirect draw draws them. The CPU never learns
// how many there are.
import {
  BufferUsage,
  defineCommand,
  definePassTask,
  defineRenderState,
  device,
  ShaderStage,
  TextureUsage,
  t,
} from 'renderpipe';
import { RenderGraph } from 'renderpipe/graph';
import { vulkan } from 'renderpipe/vulkan';

export const backend = vulkan();
export const SIZE = 256;
const GRID = 32;

const wgsl = `
struct Draw { vertices: u32, instances: atomic<u32>, firstVertex: u32, firstInstance: u32 }
@group(0) @binding(0) var<storage, read_write> draw: Draw;
@group(0) @binding(1) var<storage, read_write> centers: array<vec2f>;

@compute @workgroup_size(8, 8)
fn pick(@builtin(global_invocation_id) cell: vec3u) {
  let center = (vec2f(cell.xy) + 0.5) * ${2 / GRID} - 1.0;
  if (abs(length(center) - 0.7) < 0.2) { centers[atomicAdd(&draw.instances, 1u)] = center; }
}

struct Corner { @builtin(position) position: vec4f, @location(0) color: vec3f }

@vertex
fn place(@builtin(vertex_index) corner: u32, @location(0) center: vec2f) -> Corner {
  let offset = (vec2f(f32(corner & 1u), f32(corner >> 1u)) - 0.5) * ${1.5 / GRID};
  return Corner(vec4f(center + offset, 0.0, 1.0), vec3f(center * 0.5 + 0.5, 1.0));
}

@fragment
fn shade(corner: Corner) -> @location(0) vec4f { return vec4f(corner.color, 1.0); }`;

const renderer = defineRenderState('renderer', () => {
  const module = device.createShader({ label: 'Ring', wgsl });
  const layout = device.createBindGroupLayout({
    entries: [0, 1].map((binding) => ({
      binding,
      visibility: ShaderStage.COMPUTE,
      buffer: { type: 'storage' },
    })),
  });
  const pick = device.createComputePipeline({ layout: [layout], compute: { module, entryPoint: 'pick' } });
  const centers = {
    arrayStride: 8,
    stepMode: 'instance',
    attributes: [{ shaderLocation: 0, offset: 0, format: 'float32x2' }],
  };
  const squares = device.createRenderPipeline({
    layout: [],
    vertex: { module, entryPoint: 'place', buffers: [centers] },
    fragment: { module, entryPoint: 'shade', targets: [{ format: 'rgba8unorm' }] },
    primitive: { topology: 'triangle-strip' },
  });
  device.release(module);
  return { graph: new RenderGraph(), layout, pick, squares };
});

// A worker records this pass, while the render thread goes on to those after it.
const drawSquares = definePassTask({
  name: 'DrawSquares',
  kind: 'render',
  args: { pipeline: t.renderPipeline, centers: t.buffer, draw: t.buffer },
  run(pass, { pipeline, centers, draw }) {
    pass.setPipeline(pipeline);
    pass.setVertexBuffer(0, centers);
    pass.drawIndirect(draw);
  },
});

export const drawRing = defineCommand({
  name: 'DrawRing',
  args: {},
  needs: 'immediate',
  returns: t.uint8Array,
  run(_, immediate) {
    const { graph, layout, pick, squares } = renderer.get();
    const { STORAGE, INDIRECT, VERTEX, COPY_DST } = BufferUsage;
    let pixels;
    graph.run(immediate, (frame) => {
      const draw = frame.createBuffer({ label: 'Draw', size: 16, usage: STORAGE | INDIRECT | COPY_DST });
      const centers = frame.createBuffer({
        label: 'Centers',
        size: GRID * GRID * 8,
        usage: STORAGE | VERTEX,
      });
      const color = frame.createTexture({
        label: 'Color',
        size: [SIZE, SIZE],
        format: 'rgba8unorm',
        usage: TextureUsage.RENDER_ATTACHMENT | TextureUsage.COPY_SRC,
      });
      frame.addPass({
        label: 'Reset',
        writes: [draw],
        record: (list, resources) => list.writeBuffer(resources.buffer(draw), 0, Uint32Array.of(4, 0, 0, 0)),
      });
      frame.addComputePass({
        label: 'Pick',
        writes: [draw, centers],
        record(pass, resources) {
          const entries = [draw, centers].map((buffer, binding) => ({ binding, buffer }));
          pass.setPipeline(pick);
          pass.setBindGroup(0, resources.bindGroup({ layout, entries }));
          pass.dispatchWorkgroups(GRID / 8, GRID / 8);
        },
      });
      frame.addRenderPass({
        label: 'Squares',
        reads: [draw, centers],
        colorAttachments: [{ texture: color, clearValue: [0, 0, 0, 1] }],
        task: drawSquares,
        args: (resources) => ({
          pipeline: squares,
          centers: resources.buffer(centers),
          draw: resources.buffer(draw),
        }),
      });
      frame.addPass({
        label: 'Read back',
        reads: [color],
        sideEffect: true,
        record(list, resources) {
          pixels = list.readTexture(resources.texture(color));
        },
      });
    });
    return pixels;
  },
});

export const releaseRenderer = defineCommand({
  name: 'ReleaseRenderer',
  args: {},
  run() {
    const { graph, ...resources } = renderer.get();
    graph.release();
    Object.values(resources).forEach(device.release);
  },
});
