// Three ways to make the workload's draws. Each makes its resources, and gives `loop(pass, count)`.
import { corners, INDICES, LAYOUT, PIXELS, SIDE, STRIDE, TARGETS, WGSL } from '../draws/workload.js';

export const DRAWS = 50_000;

const VERTICES = new Float32Array([0, 0, 1.4, 0, 0, 1.4]);
const VERTEX_LAYOUT = { arrayStride: 8, attributes: [{ shaderLocation: 0, offset: 0, format: 'float32x2' }] };
const WGSL_WITH_VERTICES = `
  @group(0) @binding(0) var<uniform> corner: vec4f;
  @vertex fn vertex(@location(0) position: vec2f) -> @builtin(position) vec4f {
    return vec4f((corner.xy + position) / ${SIDE / 2} - 1, 0, 1);
  }
  @fragment fn fragment() -> @location(0) vec4f { return vec4f(1); }`;

function createFilled(device, usage, data) {
  const buffer = device.createBuffer({ size: data.byteLength, usage, mappedAtCreation: true });
  new data.constructor(buffer.getMappedRange()).set(data);
  buffer.unmap();
  return buffer;
}

function createShared(device, Usage, { code, layoutDescriptor, buffers }) {
  const module = device.createShaderModule({ code });
  const layout = device.createBindGroupLayout(layoutDescriptor);
  const buffer = createFilled(device, Usage.UNIFORM, corners());
  const indices = createFilled(device, Usage.INDEX, INDICES);
  const pipeline = device.createRenderPipeline({
    layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
    vertex: { module, buffers },
    fragment: { module, targets: TARGETS },
  });
  return {
    createGroup: (offset) =>
      device.createBindGroup({ layout, entries: [{ binding: 0, resource: { buffer, offset, size: 16 } }] }),
    begin(pass) {
      pass.setPipeline(pipeline);
      pass.setIndexBuffer(indices, 'uint16');
    },
  };
}

const DYNAMIC = { code: WGSL, layoutDescriptor: LAYOUT, buffers: [] };

export const DRAW_LOOPS = {
  /** One bind group, at dynamic offsets from a typed array that is used again. */
  typedOffsets(device, Usage) {
    const { begin, createGroup } = createShared(device, Usage, DYNAMIC);
    const group = createGroup(0);
    const offsets = new Uint32Array(1);
    return (pass, count) => {
      begin(pass);
      for (let index = 0; index < count; index++) {
        offsets[0] = (index % PIXELS) * STRIDE;
        pass.setBindGroup(0, group, offsets, 0, 1);
        pass.drawIndexed(3);
      }
    };
  },

  /** The same, with a new JavaScript array for each draw. */
  arrayOffsets(device, Usage) {
    const { begin, createGroup } = createShared(device, Usage, DYNAMIC);
    const group = createGroup(0);
    return (pass, count) => {
      begin(pass);
      for (let index = 0; index < count; index++) {
        pass.setBindGroup(0, group, [(index % PIXELS) * STRIDE]);
        pass.drawIndexed(3);
      }
    };
  },

  /** Every draw has a bind group and a vertex buffer of its own. */
  ownResources(device, Usage) {
    const { begin, createGroup } = createShared(device, Usage, {
      code: WGSL_WITH_VERTICES,
      layoutDescriptor: { entries: [{ ...LAYOUT.entries[0], buffer: {} }] },
      buffers: [VERTEX_LAYOUT],
    });
    const groups = Array.from({ length: DRAWS }, (_, index) => createGroup((index % PIXELS) * STRIDE));
    const vertices = groups.map(() => createFilled(device, Usage.VERTEX, VERTICES));
    return (pass, count) => {
      begin(pass);
      for (let index = 0; index < count; index++) {
        pass.setBindGroup(0, groups[index]);
        pass.setVertexBuffer(0, vertices[index]);
        pass.drawIndexed(3);
      }
    };
  },
};
