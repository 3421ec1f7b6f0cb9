// WebGPU reports a refused call later, through error scopes. These catch such errors, and give them codes.
import { RenderpipeError } from '../../base/errors.js';
import { nameOf } from '../../rhi/driver/index.js';

const isOutOfMemory = (error: GPUError): boolean => error.constructor.name === 'GPUOutOfMemoryError';

export function refusal(error: GPUError): RenderpipeError {
  const code = isOutOfMemory(error) ? 'RP_OUT_OF_MEMORY' : 'RP_API_FAILED';
  return new RenderpipeError(code, `WebGPU refused a call: ${error.message.trim()}`);
}

/** Catches the errors of the calls from here to `endScopes`. */
export function beginScopes(device: GPUDevice): void {
  device.pushErrorScope('validation');
  device.pushErrorScope('out-of-memory');
}

/** Resolves to the error caught, if any. Out of memory comes first, since it also causes validation errors. */
export async function endScopes(device: GPUDevice): Promise<GPUError | null> {
  const [noMemory, invalid] = await Promise.all([device.popErrorScope(), device.popErrorScope()]);
  return noMemory ?? invalid;
}

/** Runs `make`, and rejects if the device refuses what it made. */
export async function checked(device: GPUDevice, handle: number, make: () => void): Promise<void> {
  const name = nameOf(handle);
  beginScopes(device);
  make();
  const error = await endScopes(device);
  if (error === null) return;
  if (isOutOfMemory(error)) {
    const advice = 'Make it smaller, or release other resources first.';
    throw new RenderpipeError('RP_OUT_OF_MEMORY', `the device has no room for ${name}. ${advice}`);
  }
  throw new RenderpipeError('RP_UNSUPPORTED', `WebGPU refuses ${name}: ${error.message.trim()}`);
}
