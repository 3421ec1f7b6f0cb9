// Questions about the optional parts of the Vulkan back end. Each loads native code only when it is asked.
import type { AcceleratorBuild } from './accelerator/build.js';

export type { AcceleratorBuild };

/**
 * Whether Vulkan's validation layer is installed, which the setting `vulkan.validate` needs. Needs no runtime. Rejects
 * with RP_NO_DRIVER when there is no Vulkan.
 *
 * @example
 * const settings = { 'vulkan.validate': await hasValidationLayer() };
 */
export async function hasValidationLayer(): Promise<boolean> {
  return (await import('./instance.js')).hasValidationLayer();
}

/**
 * Compiles the C accelerator into the user's cache, unless it is there, and gives its file or the reason why there is
 * none. The first runtime does this by itself; call it to do so earlier, as while a container's image is built.
 *
 * @example
 * const { problem } = await prepareAccelerator();
 * if (problem !== null) console.warn(`Draws will be translated in TypeScript: ${problem}`);
 */
export async function prepareAccelerator(): Promise<AcceleratorBuild> {
  return (await import('./accelerator/build.js')).buildAccelerator();
}
