// How Node reaches WebGPU: through Dawn, an optional package. api-browser.ts takes its place in a page.
import { RenderpipeError } from '../../base/errors.js';

/** Dawn crashes the process when it is given a view of shared memory. */
export const acceptsSharedMemory: boolean = false;
export const hasCanvases: boolean = false;

export const NO_ADAPTER: string =
  'Dawn finds no adapter that meets the needs of WebGPU. It uses Metal, Direct3D 12 or Vulkan; without a GPU, ' +
  "point VK_ICD_FILENAMES at SwiftShader's vk_swiftshader_icd.json, which comes with Chromium.";

export const NO_DAWN = 'WebGPU in Node needs the optional package "webgpu" (Dawn). Run: npm install webgpu';

/** Not a literal, so that the package's types, which repeat the DOM's, stay out of the build. */
const PACKAGE: string = 'webgpu';

export async function loadApi(adapterName: string): Promise<GPU> {
  let dawn: { create(options: string[]): GPU };
  try {
    dawn = await import(PACKAGE);
  } catch (cause) {
    const isMissing = (cause as NodeJS.ErrnoException).code === 'ERR_MODULE_NOT_FOUND';
    throw new RenderpipeError(
      'RP_NO_DRIVER',
      isMissing
        ? NO_DAWN
        : `the package "webgpu" (Dawn) does not load on this machine: ${(cause as Error).message}`,
      { cause },
    );
  }
  return dawn.create(adapterName === '' ? [] : [`adapter=${adapterName}`]);
}
