// Turns what a caller gives as a model into what a process can read, as it is at the time of the call.
import { isAbsolute, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isAnyArrayBuffer } from 'node:util/types';
import { RenderpipeError } from '../../core.js';
import type { ModelSource } from '../api.js';

/** A process keeps the folder that it started in. `..` is left for the system, to which it means more after a link. */
export function absolute(path: string): string {
  return isAbsolute(path) || /^https?:\/\//i.test(path) ? path : process.cwd() + sep + path;
}

/** By the memory that each was made from, so that many calls with the same bytes share one. */
const copies = new WeakMap<ArrayBufferLike, WeakRef<Uint8Array>>();

/** A call may wait long for its turn, and the caller may use its buffer again meanwhile. */
function copyOf(bytes: Uint8Array): Uint8Array {
  const earlier = copies.get(bytes.buffer)?.deref();
  if (earlier && Buffer.compare(earlier, bytes) === 0) return earlier;
  const copy = new Uint8Array(bytes);
  copies.set(bytes.buffer, new WeakRef(copy));
  return copy;
}

export interface Source {
  readonly name: string;
  readonly source: string | Uint8Array | Promise<Uint8Array>;
}

/** `checkSize` is called before anything is copied. */
export function readSource(
  given: ModelSource,
  name: string | undefined,
  checkSize: (name: string, bytes: number) => void,
): Source {
  const path = given instanceof URL && given.protocol === 'file:' ? fileURLToPath(given) : given;
  if (typeof path === 'string' && path !== '') return { name: name ?? path, source: absolute(path) };
  if (given instanceof Blob) {
    const called = name ?? ((given as File).name || 'model');
    checkSize(called, given.size);
    return { name: called, source: given.arrayBuffer().then((buffer) => new Uint8Array(buffer)) };
  }
  const view = isAnyArrayBuffer(given) ? new Uint8Array(given) : given;
  if (!ArrayBuffer.isView(view))
    throw new RenderpipeError(
      'RP_BAD_ARGUMENT',
      'a model is given as a path, a file: URL, a Uint8Array or a Blob.',
    );
  checkSize(name ?? 'model', view.byteLength);
  return {
    name: name ?? 'model',
    source: copyOf(new Uint8Array(view.buffer, view.byteOffset, view.byteLength)),
  };
}
