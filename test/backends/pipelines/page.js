// The page of browser.test.js. It makes a pipeline and its group itself, and has a command run them.
import { BufferUsage, device, enqueue, flush, start, Worker } from 'renderpipe';
import { webgpu } from 'renderpipe/webgpu';
import { dispatchOnce, picture, writing } from './programs.js';

export async function visit(optionalWgsl) {
  const errors = [];
  const runtime = await start({
    backend: webgpu(),
    worker: () => new Worker(new URL('./webgpu-worker.js', import.meta.url), { type: 'module' }),
    settings: { workers: 0 },
    onError: (error) => errors.push(error.message),
  });
  const module = device.createShader({ wgsl: writing('n', 'override n: u32;') });
  const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module, constants: { n: 9 } } });
  const buffer = device.createBuffer({ size: 4, usage: BufferUsage.STORAGE | BufferUsage.COPY_SRC });
  const layout = device.getBindGroupLayout(pipeline, 0);
  const group = device.createBindGroup({ layout, entries: [{ binding: 0, buffer }] });
  const bytes = [...(await enqueue(dispatchOnce, { pipeline, group, buffer }))];
  for (const resource of [module, pipeline, buffer, group]) device.release(resource);
  const drawn = await picture('optional', { wgsl: optionalWgsl });
  await flush();
  const { leaks } = await runtime.close();
  return { isolated: crossOriginIsolated, bytes, drawn, errors, leaks };
}
