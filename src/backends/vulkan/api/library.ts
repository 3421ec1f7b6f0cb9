import { promisify } from 'node:util';
import { decode, proto } from 'koffi';
import { RenderpipeError } from '../../../base/errors.js';
import { loadFirst, vulkanLoaderFiles } from '../../../platform/libraries.js';
import { bind } from './bind.js';
import { deviceCommands, globalCommands, instanceCommands } from './generated/commands.js';
import type { Bound } from './parameters.js';
import { NULL, type Pointer } from './scratch.js';

export type InstanceApi = Bound<typeof instanceCommands>;
export type DeviceApi = Bound<typeof deviceCommands>;

/** The source of every Vulkan function. Tests replace it, to imitate devices that the machine lacks. */
export interface Library {
  globalApi(): Bound<typeof globalCommands>;
  instanceApi(instance: Pointer): InstanceApi;
  /** These go straight to the driver, past the loader's dispatch. */
  deviceApi(api: InstanceApi, device: Pointer): DeviceApi;
}

interface Installation {
  /** The loader's file, in the order to try. */
  readonly files: readonly string[];
  readonly advice: string;
}

export function installationFor(platform: string): Installation {
  const files = vulkanLoaderFiles(platform);
  switch (platform) {
    case 'win32':
      return { files, advice: "Update the GPU's driver, or run: winget install KhronosGroup.VulkanRT" };
    case 'darwin':
      return { files, advice: 'Run: brew install vulkan-loader molten-vk' };
    default:
      return {
        files,
        advice: 'On Debian or Ubuntu, run: sudo apt-get install libvulkan1 mesa-vulkan-drivers',
      };
  }
}

const WITHOUT_VULKAN =
  'On macOS and Windows, WebGPU needs no Vulkan driver: run `npm install webgpu`, and use --backend webgpu, or ' +
  'webgpu() from "renderpipe/webgpu".';

export function noDriver(problem: string, cause?: unknown): RenderpipeError {
  return new RenderpipeError(
    'RP_NO_DRIVER',
    `${problem}. ${installationFor(process.platform).advice}\n${WITHOUT_VULKAN}`,
    {
      cause,
    },
  );
}

type FindCommand = (instance: Pointer, name: string) => Pointer | null;

/**
 * The loaded Vulkan library, kept for the life of the thread: koffi unloads one when its last function is collected.
 */
let findCommand: FindCommand | undefined;

export function openLoader(files: readonly string[]): FindCommand {
  try {
    return loadFirst(files).func('vkGetInstanceProcAddr', 'void *', ['void *', 'const char *']);
  } catch (cause) {
    throw noDriver(`the Vulkan library, ${files[0]}, cannot be loaded`, cause);
  }
}

function find(instance: Pointer, name: string): Pointer | null {
  findCommand ??= openLoader(installationFor(process.platform).files);
  return findCommand(instance, name);
}

/** The loader keeps the drivers that it has opened for this question until an instance is destroyed. */
export async function preloadDrivers(): Promise<void> {
  const prototype = proto('int32_t', ['void *', 'void *', 'void *']);
  const countExtensions = decode(find(NULL, 'vkEnumerateInstanceExtensionProperties'), prototype);
  await promisify(countExtensions.async)(null, Buffer.alloc(4), null);
}

export const systemLibrary: Library = {
  globalApi: () => bind(globalCommands, (name) => find(NULL, name)),
  instanceApi: (instance) => bind(instanceCommands, (name) => find(instance, name)),
  deviceApi: (api, device) => bind(deviceCommands, (name) => api.vkGetDeviceProcAddr(device, name)),
};
