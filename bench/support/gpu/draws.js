// Times the workload's draws through the standard API. Dawn's `submit` is where it records Vulkan commands.
import { checkDrawn, FORMAT, SIDE } from '../draws/workload.js';
import { threadTime } from '../thread-time.js';
import { DRAW_LOOPS } from './draw-loops.js';

const ROW_BYTES = 256;

/** Kept here because Dawn shuts down when this object is collected. */
let gpu;

/** `module` is `webgpu` or a drop-in for it. Gives the device's name, and `timeFrame(count, loopName)`. */
export async function prepareDraws(module) {
  const { create, globals } = await import(module);
  const { GPUBufferUsage: Usage, GPUTextureUsage, GPUMapMode } = globals;
  gpu = create([]);
  const adapter = await gpu.requestAdapter();
  if (!adapter)
    throw new Error(`${module} has no adapter. Install Debian's chromium package, which brings SwiftShader.`);
  const device = await adapter.requestDevice();
  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
  const texture = device.createTexture({ size: [SIDE, SIDE], format: FORMAT, usage });
  const readback = device.createBuffer({ size: ROW_BYTES * SIDE, usage: Usage.COPY_DST | Usage.MAP_READ });
  const colorAttachments = [{ view: texture.createView(), loadOp: 'clear', storeOp: 'store' }];
  const loops = {};

  function draw(loop, count) {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginRenderPass({ colorAttachments });
    loop(pass, count);
    pass.end();
    device.queue.submit([encoder.finish()]);
  }

  async function checkPicture(count) {
    const encoder = device.createCommandEncoder();
    encoder.copyTextureToBuffer({ texture }, { buffer: readback, bytesPerRow: ROW_BYTES }, [SIDE, SIDE]);
    device.queue.submit([encoder.finish()]);
    await readback.mapAsync(GPUMapMode.READ);
    checkDrawn(readback.getMappedRange(), count);
    readback.unmap();
  }

  /** `cpu` is this thread's until `submit` returns. `untilDone` is the wall time until the GPU has finished. */
  async function timeFrame(count, loopName = 'typedOffsets') {
    loops[loopName] ??= DRAW_LOOPS[loopName](device, Usage);
    const [cpuBefore, began] = [threadTime(), performance.now()];
    draw(loops[loopName], count);
    const cpu = threadTime() - cpuBefore;
    await device.queue.onSubmittedWorkDone();
    const untilDone = performance.now() - began;
    await checkPicture(count);
    return { cpu, untilDone };
  }

  return { timeFrame, name: adapter.info.device };
}
