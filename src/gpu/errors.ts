// WebGPU's errors, and how the RHI's become them.
import { RenderpipeError } from '../base/errors.js';

export class GPUError {
  readonly message: string;

  constructor(message: string) {
    this.message = String(message);
  }
}

export class GPUValidationError extends GPUError {}
export class GPUOutOfMemoryError extends GPUError {}
export class GPUInternalError extends GPUError {}

export class GPUPipelineError extends DOMException {
  readonly reason: GPUPipelineErrorReason;

  constructor(message: string | undefined, { reason }: GPUPipelineErrorInit) {
    super(message, 'GPUPipelineError');
    this.reason = reason;
  }
}

export class GPUUncapturedErrorEvent extends Event {
  readonly error: GPUError;

  constructor(type: string, init: EventInit & { error: GPUError }) {
    super(type, init);
    this.error = init.error;
  }
}

export class GPUDeviceLostInfo {
  readonly reason: GPUDeviceLostReason;
  readonly message: string;

  constructor(reason: GPUDeviceLostReason, message: string) {
    this.reason = reason;
    this.message = message;
  }
}

export const errorClasses = {
  validation: GPUValidationError,
  'out-of-memory': GPUOutOfMemoryError,
  internal: GPUInternalError,
};

/** A call that breaks one of the rules which this layer checks. It never reaches the user as a throw. */
export class Refusal extends Error {}

export function refuse(problem: string): never {
  throw new Refusal(problem);
}

export function operationError(message: string): DOMException {
  return new DOMException(message, 'OperationError');
}

const OUT_OF_MEMORY = ['RP_OUT_OF_MEMORY', 'RP_HEAP_FULL', 'RP_TABLE_FULL'];

/** Throws what is no error of the device's, such as the TypeError for an argument of the wrong type. */
export function toGpuError(thrown: unknown, call: string): GPUError {
  if (thrown instanceof Refusal) return new GPUValidationError(`${call}: ${thrown.message}`);
  if (!(thrown instanceof RenderpipeError)) throw thrown;
  const { code, message } = thrown;
  const filter = OUT_OF_MEMORY.includes(code)
    ? 'out-of-memory'
    : code === 'RP_API_FAILED'
      ? 'internal'
      : 'validation';
  return new errorClasses[filter](`${call}: ${message}`);
}
