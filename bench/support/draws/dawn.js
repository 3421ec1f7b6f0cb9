// The peer of draws-dawn, as a child process. It answers a number of draws with the time of that frame.
import { create, globals } from 'webgpu';
import { timed } from './timing.js';
import {
  checkDrawn,
  corners,
  FORMAT,
  INDICES,
  LAYOUT,
  PIXELS,
  SIDE,
  STRIDE,
  TARGETS,
  WGSL,
} from './workload.js';

const { GPUBufferUsage: Usage, GPUTextureUsage, GPUMapMode } = globals;
const ROW_BYTES = 256;
/** Kept here because Dawn shuts down when this object is collected. */
const gpu = create([]);

/** Returns a function that times the same frame through Dawn, whose `submit` is where it records Vulkan commands. */
async function prepareDawn() {
  const adapter = await gpu.requestAdapter();
  if (!adapter)
    throw new Error("Dawn has no adapter. Install Debian's chromium package, which brings SwiftShader.");
  const device = await adapter.requestDevice();
  const filled = (usage, data) => {
    const buffer = device.createBuffer({ size: data.byteLength, usage: usage | Usage.COPY_DST });
    device.queue.writeBuffer(buffer, 0, data);
    return buffer;
  };
  const module = device.createShaderModule({ code: WGSL });
  const layout = device.createBindGroupLayout(LAYOUT);
  const resource = { buffer: filled(Usage.UNIFORM, corners()), size: 16 };
  const group = device.createBindGroup({ layout, entries: [{ binding: 0, resource }] });
  const indices = filled(Usage.INDEX, INDICES);
  const pipeline = device.createRenderPipeline({
    layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
    vertex: { module },
    fragment: { module, targets: TARGETS },
  });
  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
  const texture = device.createTexture({ size: [SIDE, SIDE], format: FORMAT, usage });
  const readback = device.createBuffer({ size: ROW_BYTES * SIDE, usage: Usage.COPY_DST | Usage.MAP_READ });
  const colorAttachments = [{ view: texture.createView(), loadOp: 'clear', storeOp: 'store' }];
  const offsets = new Uint32Array(1);

  function draw(count) {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginRenderPass({ colorAttachments });
    pass.setPipeline(pipeline);
    pass.setIndexBuffer(indices, 'uint16');
    for (let index = 0; index < count; index++) {
      offsets[0] = (index % PIXELS) * STRIDE;
      pass.setBindGroup(0, group, offsets, 0, 1);
      pass.drawIndexed(3);
    }
    pass.end();
    device.queue.submit([encoder.finish()]);
  }

  async function timeFrame(count) {
    const times = timed(() => draw(count));
    const encoder = device.createCommandEncoder();
    encoder.copyTextureToBuffer({ texture }, { buffer: readback, bytesPerRow: ROW_BYTES }, [SIDE, SIDE]);
    device.queue.submit([encoder.finish()]);
    await readback.mapAsync(GPUMapMode.READ);
    checkDrawn(readback.getMappedRange(), count);
    readback.unmap();
    return times;
  }

  return { timeFrame, name: adapter.info.device };
}

const { timeFrame, name } = await prepareDawn();
process.on('message', async (draws) => process.send(await timeFrame(draws)));
process.on('disconnect', () => process.exit());
process.send(name);
