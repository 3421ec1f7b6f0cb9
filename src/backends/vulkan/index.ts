import { type Backend, defineBackend } from '../../rhi/driver/index.js';
import { refuseOptions } from '../no-options.js';
import './settings.js';
import type { VulkanDeviceInfo } from './device-choice.js';

export type { VulkanDeviceInfo } from './device-choice.js';
export { chooseDevice } from './device-choice.js';
export { type AcceleratorBuild, hasValidationLayer, prepareAccelerator } from './diagnostics.js';

/**
 * The Vulkan back end, for Node. No native code is loaded until a runtime starts with it. Settings such as `rhi.device`
 * and `vulkan.validate` configure it.
 *
 * @example
 * const runtime = await start({ backend: vulkan(), settings: { threads: 'none', workers: 0 } });
 * console.log(device.info.name);
 * await runtime.close();
 */
export function vulkan(...none: []): Backend {
  refuseOptions('vulkan()', none);
  return defineBackend('vulkan', async () => {
    const { VulkanDriver } = await import('./driver.js');
    return new VulkanDriver();
  });
}

/**
 * Loads the Vulkan drivers on another thread, so that a runtime which starts later need not wait for them. It never
 * rejects: the runtime reports what is missing.
 *
 * @example
 * void preloadDrivers();
 * const model = await loadModel('chair.glb');
 * const runtime = await start({ backend: vulkan(), settings: { threads: 'none' } });
 */
export async function preloadDrivers(): Promise<void> {
  await import('./api/library.js').then((library) => library.preloadDrivers()).catch(() => {});
}

/**
 * Describes every Vulkan device, usable or not. It needs no runtime, and rejects with RP_NO_DRIVER when there is none.
 *
 * @example
 * for (const { index, name, problem } of await listDevices()) console.log(index, name, problem ?? 'usable');
 */
export async function listDevices(): Promise<VulkanDeviceInfo[]> {
  const { describeDevices } = await import('./physical-devices.js');
  return describeDevices();
}
