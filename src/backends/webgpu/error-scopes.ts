// WebGPU tells of a refused call later, through error scopes.
import { RenderpipeError } from '../../base/errors.js';

export const isOutOfMemory = (error: GPUError): boolean => error.constructor.name === 'GPUOutOfMemoryError';

export function refusal(error: GPUError): RenderpipeError {
  const code = isOutOfMemory(error) ? 'RP_OUT_OF_MEMORY' : 'RP_API_FAILED';
  return new RenderpipeError(code, `WebGPU refused a call: ${error.message.trim()}`);
}

/** Catches the errors of the calls from here to `endScopes`. */
export function beginScopes(device: GPUDevice): void {
  device.pushErrorScope('validation');
  device.pushErrorScope('out-of-memory');
}

/** Want of memory comes first, since each use of what could not be made is then invalid too. */
export async function endScopes(device: GPUDevice): Promise<GPUError | null> {
  const [noMemory, invalid] = await Promise.all([device.popErrorScope(), device.popErrorScope()]);
  return noMemory ?? invalid;
}
