import { type Backend, defineBackend } from '../../rhi/driver/index.js';
import { refuseOptions } from '../no-options.js';
import './settings.js';
import type { VulkanDeviceInfo } from './device-choice.js';

export type { VulkanDeviceInfo } from './device-choice.js';
export { chooseDevice } from './device-choice.js';
export { type AcceleratorBuild, hasValidationLayer, prepareAccelerator } from './diagnostics.js';

/** The Vulkan back end. No native code is loaded until a runtime starts with it. */
export function vulkan(...none: []): Backend {
  refuseOptions('vulkan()', none);
  return defineBackend('vulkan', async () => {
    const { VulkanDriver } = await import('./driver.js');
    return new VulkanDriver();
  });
}

/** Every Vulkan device, usable or not. Needs no runtime. Rejects with RP_NO_DRIVER when there is none. */
export async function listDevices(): Promise<VulkanDeviceInfo[]> {
  const { describeDevices } = await import('./physical-devices.js');
  return describeDevices();
}
