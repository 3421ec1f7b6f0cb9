// renderpipe/webgpu. The worker entry must import it too, so that every thread knows the canvas's commands.

import { type Backend, defineBackend } from '../../rhi/driver/index.js';
import { refuseOptions } from '../no-options.js';

export { type CanvasOptions, type MountedCanvas, mountCanvas } from './canvas.js';

/**
 * The WebGPU back end: the browser's own in a page, and Dawn, from the package `webgpu`, in Node.
 *
 * @example
 * const runtime = await start({
 *   backend: webgpu(),
 *   worker: () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' }),
 * });
 */
export function webgpu(...none: []): Backend {
  refuseOptions('webgpu()', none);
  const backend = defineBackend('webgpu', async () => {
    const { WebGpuDriver } = await import('./driver.js');
    return new WebGpuDriver();
  });
  return { ...backend, usesEventLoop: true };
}
