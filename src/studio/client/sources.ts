// Turns what a caller gives as a model into what a process can read, as it is at the time of the call.
import { isAbsolute, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isAnyArrayBuffer } from 'node:util/types';
import { quote, RenderpipeError } from '../../core.js';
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
  /** 0 for a path. */
  readonly bytes: number;
  /** Gives the path or the bytes. A blob is read only now, so that one which waits takes no memory. */
  read(): Promise<string | Uint8Array>;
}

async function readBlob(blob: Blob, name: string): Promise<Uint8Array> {
  try {
    return new Uint8Array(await blob.arrayBuffer());
  } catch (cause) {
    const problem = `${quote(name)} cannot be read. Its file may have changed since the Blob was made.`;
    throw new RenderpipeError('RP_FILE_UNREADABLE', problem, { cause });
  }
}

/** `checkSize` is called before anything is copied. */
export function openSource(
  given: ModelSource,
  givenName: string | undefined,
  checkSize: (name: string, bytes: number) => void,
): Source {
  const path = given instanceof URL && given.protocol === 'file:' ? fileURLToPath(given) : given;
  if (typeof path === 'string' && path !== '') {
    const whole = absolute(path);
    return { name: givenName ?? path, bytes: 0, read: async () => whole };
  }
  if (given instanceof Blob) {
    const name = givenName ?? ((given as File).name || 'model');
    checkSize(name, given.size);
    return { name, bytes: given.size, read: () => readBlob(given, name) };
  }
  return openBytes(given, givenName ?? 'model', checkSize);
}

/** Apart from `openSource`, so that the result does not keep the caller's own bytes alive. */
function openBytes(given: unknown, name: string, checkSize: (name: string, bytes: number) => void): Source {
  const view = isAnyArrayBuffer(given) ? new Uint8Array(given) : given;
  if (!ArrayBuffer.isView(view))
    throw new RenderpipeError(
      'RP_BAD_ARGUMENT',
      'a model is given as a path, a file: URL, a Uint8Array or a Blob.',
    );
  checkSize(name, view.byteLength);
  const copy = copyOf(new Uint8Array(view.buffer, view.byteOffset, view.byteLength));
  return { name, bytes: copy.length, read: async () => copy };
}
