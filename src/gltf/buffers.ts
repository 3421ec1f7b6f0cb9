import { quote } from '../core.js';
import { meshoptOf } from './extensions/meshopt-compression.js';
import { damaged, describe, follow } from './faults.js';
import type { ModelFiles } from './files.js';
import type { Gltf } from './schema.js';

/** The bytes of each buffer, with `binary` a GLB's own. One that no view reads, such as meshopt's fallback, is left empty. */
export async function readBuffers(
  gltf: Gltf,
  binary: Uint8Array | undefined,
  files: ModelFiles,
): Promise<Uint8Array[]> {
  const used = new Set(gltf.bufferViews.map((view) => (meshoptOf(view) ?? view).buffer));
  const contents: Uint8Array[] = gltf.buffers.map(() => new Uint8Array());
  for (const index of used) {
    const buffer = gltf.buffers[index];
    const { uri, byteLength } = buffer;
    const owner = describe('buffer', index, buffer);
    const bytes = uri ? await files.readUri(uri, owner) : binary;
    if (!bytes) throw damaged(`${owner} has no URI, and the file has no binary chunk`);
    if (bytes.length < byteLength) {
      const file = uri && !uri.startsWith('data:') ? ` in ${quote(uri)}` : '';
      throw damaged(`${owner}${file} is cut off: it declares ${byteLength} bytes, and has ${bytes.length}`);
    }
    contents[index] = bytes;
  }
  return contents;
}

/** The stored bytes of a buffer view that contains an image or a Draco mesh. */
export function bytesOfView(gltf: Gltf, buffers: Uint8Array[], index: number, owner: string): Uint8Array {
  const view = follow(gltf.bufferViews, index, 'buffer view', owner);
  const { buffer, byteOffset, byteLength } = view;
  if (meshoptOf(view)) throw damaged(`${owner} is in buffer view ${index}, which holds packed vertex data`);
  return buffers[buffer].subarray(byteOffset, byteOffset + byteLength);
}
