import { decode, proto, type TypeObject } from 'koffi';
import { type ErrorCode, RenderpipeError } from '../../../base/errors.js';
import { u32 } from './codecs.js';
import * as VK from './generated/constants.js';
import type { Bound, Command, Filled, Parameter } from './parameters.js';
import { NULL, type Pointer, scratch } from './scratch.js';

type Native = (...args: unknown[]) => unknown;

/** A Vulkan call failed. */
export class VulkanError extends RenderpipeError {
  readonly result: number;

  constructor(call: string, result: number) {
    const [code, advice] = explain(result);
    super(code, `${call} failed with ${VK.resultNames[result] ?? result}. ${advice}`);
    this.result = result;
  }
}

function explain(result: number): [ErrorCode, string] {
  switch (result) {
    case VK.VK_ERROR_OUT_OF_HOST_MEMORY:
    case VK.VK_ERROR_OUT_OF_DEVICE_MEMORY:
    case VK.VK_ERROR_TOO_MANY_OBJECTS:
      return ['RP_OUT_OF_MEMORY', 'Release resources, or make them smaller.'];
    case VK.VK_ERROR_DEVICE_LOST:
      return [
        'RP_DEVICE_LOST',
        'The driver was reset or the GPU removed. Close the runtime and start another.',
      ];
    case VK.VK_ERROR_FORMAT_NOT_SUPPORTED:
      return ['RP_UNSUPPORTED', 'The device cannot use this format in this way. Choose another.'];
    case VK.VK_ERROR_SURFACE_LOST_KHR:
      return ['RP_NO_WINDOW', 'The window or its display is gone.'];
    default:
      return ['RP_API_FAILED', 'The setting vulkan.validate may show why.'];
  }
}

const NATIVE_RESULTS = { nothing: 'void', status: 'int32_t', pointer: 'void *' };

/**
 * Makes a table of commands callable. A failure throws a `VulkanError`; an out-of-date swapchain is not one.
 * A command that takes only scalars and pointers and cannot fail, as every draw does, is koffi's own function.
 */
export function bind<Table extends Record<string, Command>>(
  table: Table,
  find: (name: string) => Pointer | null,
): Bound<Table> {
  const functions = Object.entries(table).map(([name, command]) => {
    // An extension has the same commands as the version that absorbed it, under longer names.
    const pointer = find(name) ?? find(`${name}KHR`);
    if (pointer === null) return [name, missing(name)];
    const native: Native = decode(pointer, prototypeOf(command));
    const call = command.returns === 'status' ? checked(name, native) : native;
    const isPlain = command.parameters.every((parameter) => parameter.role === 'given' && !parameter.convert);
    return [name, isPlain ? call : marshalled(command.parameters, call)];
  });
  return Object.fromEntries(functions);
}

/** koffi never frees a type, even when its thread ends, so commands of one signature share theirs. */
const prototypes = new Map<string, TypeObject>();

function prototypeOf(command: Command): TypeObject {
  const result = NATIVE_RESULTS[command.returns];
  const types = command.parameters.map(({ native }) => native);
  const signature = `${result}(${types})`;
  const prototype = prototypes.get(signature) ?? proto(result, types);
  prototypes.set(signature, prototype);
  return prototype;
}

function missing(name: string): Native {
  return () => {
    throw new RenderpipeError('RP_UNSUPPORTED', `the Vulkan driver has no ${name}. Install a newer one.`);
  };
}

function checked(name: string, native: Native): Native {
  return (...args) => {
    const result = native(...args) as number;
    if (result < 0 && result !== VK.VK_ERROR_OUT_OF_DATE_KHR) throw new VulkanError(name, result);
    return result;
  };
}

function marshalled(parameters: readonly Parameter[], call: Native): Native {
  const last = parameters[parameters.length - 1];
  return (...given) => {
    try {
      const args: unknown[] = [];
      let next = 0;
      for (const parameter of parameters) {
        if (parameter.role === 'allocator') args.push(NULL);
        else if (parameter.role === 'length') args.push((given[next] as unknown[]).length);
        else if (parameter.role === 'given') {
          const value = given[next++];
          args.push(parameter.convert ? parameter.convert(value) : value);
        }
      }
      if (last.role === 'output') return readOutput(last, call, args);
      if (last.role === 'items') return readItems(last, (count, items) => call(...args, count, items));
      return call(...args);
    } finally {
      scratch.release();
    }
  };
}

function readOutput({ codec }: Filled<unknown>, call: Native, args: unknown[]): unknown {
  const offset = scratch.reserve(codec.size);
  args.push(scratch.page.pointerAt(offset));
  call(...args);
  return codec.read(scratch.page, offset);
}

function readItems({ codec }: Filled<unknown>, fill: (count: Pointer, items: Pointer) => void): unknown[] {
  const countAt = scratch.reserve(u32.size);
  const countPage = scratch.page;
  const count = () => u32.read(countPage, countAt);
  fill(countPage.pointerAt(countAt), NULL);
  const first = scratch.reserve(codec.size * count());
  fill(countPage.pointerAt(countAt), scratch.page.pointerAt(first));
  return Array.from({ length: count() }, (_, index) => codec.read(scratch.page, first + index * codec.size));
}
