import { RenderpipeError } from '../../base/errors.js';
import { VulkanError } from './api/bind.js';
import * as VK from './api/generated/constants.js';
import { type InstanceApi, type Library, noDriver, systemLibrary } from './api/library.js';
import type { Pointer } from './api/scratch.js';

export interface Instance {
  readonly handle: Pointer;
  readonly api: InstanceApi;
  readonly extensions: readonly string[];
}

export const VULKAN_1_2 = (1 << 22) | (2 << 12);
export const VULKAN_1_3 = (1 << 22) | (3 << 12);
export const DEBUG_UTILS = 'VK_EXT_debug_utils';
export const SURFACE = 'VK_KHR_surface';

const VALIDATION_LAYER = 'VK_LAYER_KHRONOS_validation';
/** Without it the loader hides drivers that sit on top of another API, such as MoltenVK on macOS. */
const PORTABILITY = 'VK_KHR_portability_enumeration';

/** Mesa tries to reach every window system that is asked for, and prints an error when one is not running. */
function surfaceExtensions(): string[] {
  const x11 = process.env.DISPLAY ? ['KHR_xcb', 'KHR_xlib'] : [];
  const wayland = process.env.WAYLAND_DISPLAY ? ['KHR_wayland'] : [];
  return [SURFACE, ...[...x11, ...wayland, 'KHR_win32', 'EXT_metal'].map((name) => `VK_${name}_surface`)];
}

export function hasValidationLayer(): boolean {
  const layers = systemLibrary.globalApi().vkEnumerateInstanceLayerProperties();
  return layers.some(({ layerName }) => layerName === VALIDATION_LAYER);
}

/** The validation layer prints its own messages. A JS callback would stall callers while its thread blocks. */
export function createInstance(library: Library, validate: boolean): Instance {
  const loader = library.globalApi();
  const offered = loader.vkEnumerateInstanceExtensionProperties(null).map((item) => item.extensionName);
  const extensions = [DEBUG_UTILS, PORTABILITY, ...surfaceExtensions()].filter((name) =>
    offered.includes(name),
  );
  try {
    const handle = loader.vkCreateInstance({
      flags: extensions.includes(PORTABILITY) ? VK.VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR : 0,
      pApplicationInfo: { pEngineName: 'renderpipe', apiVersion: VULKAN_1_3 },
      ppEnabledLayerNames: validate ? [VALIDATION_LAYER] : [],
      ppEnabledExtensionNames: extensions,
    });
    return { handle, api: library.instanceApi(handle), extensions };
  } catch (error) {
    const result = error instanceof VulkanError ? error.result : undefined;
    if (result === VK.VK_ERROR_INCOMPATIBLE_DRIVER) throw noDriver('no Vulkan driver is installed', error);
    if (result !== VK.VK_ERROR_LAYER_NOT_PRESENT || !validate) throw error;
    throw new RenderpipeError(
      'RP_UNSUPPORTED',
      `vulkan.validate needs the layer ${VALIDATION_LAYER}, which is not installed. It comes with the ` +
        'Vulkan SDK; on Debian or Ubuntu, run: sudo apt-get install vulkan-validationlayers',
    );
  }
}
