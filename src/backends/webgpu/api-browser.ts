// How a page reaches WebGPU. api-node.ts takes its place in Node.
import { RenderpipeError } from '../../base/errors.js';

export const acceptsSharedMemory: boolean = true;
export const hasCanvases: boolean = true;

export const NO_ADAPTER: string =
  "this browser has WebGPU, but offers no adapter. Turn on its hardware acceleration, or update the GPU's driver.";

export async function loadApi(_adapterName: string): Promise<GPU> {
  if (navigator.gpu) return navigator.gpu;
  throw new RenderpipeError(
    'RP_NO_DRIVER',
    isSecureContext
      ? 'this browser has no WebGPU, or has it turned off. Use a current Chrome, Edge, Firefox or Safari.'
      : 'WebGPU exists only in a secure context. Serve this page over HTTPS, or from localhost.',
  );
}
