import { type Backend, defineBackend } from '../../rhi/driver/index.js';
import { refuseOptions } from '../no-options.js';
import './settings.js';
import type { VulkanDeviceInfo } from './device-choice.js';

export type { VulkanDeviceInfo } from './device-choice.js';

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
 * Describes every Vulkan device, usable or not. It needs no runtime, and rejects with RP_NO_DRIVER when there is none.
 *
 * @example
 * for (const { index, name, problem } of await listDevices()) console.log(index, name, problem ?? 'usable');
 */
export async function listDevices(): Promise<VulkanDeviceInfo[]> {
  const { describeDevices } = await import('./physical-devices.js');
  return describeDevices();
}
