// Checks that every declared range lies inside its buffer or view, from the JSON alone. The decoders trust
// these numbers, and would read a neighbour's bytes or allocate whatever they are told.
import { Accessor } from '@gltf-transform/core';
import { checkUnpackedSize, meshoptOf } from './extensions/meshopt-compression.js';
import { damaged, describe, follow } from './faults.js';
import { Budget, LIMITS } from './limits.js';
import type { Gltf, GltfAccessor } from './schema.js';

interface Range {
  readonly buffer: number;
  readonly byteOffset: number;
  readonly byteLength: number;
}

export function checkRanges(gltf: Gltf): void {
  const unpacked = new Budget('the size of all unpacked buffer views in bytes', LIMITS.bytesOfAllFiles);
  gltf.bufferViews.forEach((view, index) => {
    const owner = `buffer view ${index}`;
    checkInBuffer(gltf, view, owner);
    const meshopt = meshoptOf(view);
    if (!meshopt) return;
    checkInBuffer(gltf, meshopt, owner);
    checkUnpackedSize(meshopt, view.byteLength, unpacked, owner);
  });

  gltf.accessors.forEach((accessor, index) => {
    checkAccessor(gltf, accessor, describe('accessor', index, accessor));
  });
}

function checkInBuffer(gltf: Gltf, { buffer, byteOffset, byteLength }: Range, owner: string): void {
  const available = follow(gltf.buffers, buffer, 'buffer', owner).byteLength;
  const end = byteOffset + byteLength;
  if (end > available)
    throw damaged(`${owner} ends at byte ${end}, past the ${available} bytes of buffer ${buffer}`);
}

function checkAccessor(gltf: Gltf, accessor: GltfAccessor, owner: string): void {
  const { bufferView, byteOffset, count, sparse } = accessor;
  const elementBytes =
    Accessor.getElementSize(accessor.type) * Accessor.getComponentSize(accessor.componentType);
  if (bufferView !== undefined) checkInView(gltf, { bufferView, byteOffset }, count, elementBytes, owner);
  if (!sparse) return;
  if (sparse.count > count)
    throw damaged(`${owner} has ${sparse.count} sparse values, but a count of ${count}`);
  const indexBytes = Accessor.getComponentSize(sparse.indices.componentType);
  checkInView(gltf, sparse.indices, sparse.count, indexBytes, `the sparse index list of ${owner}`);
  checkInView(gltf, sparse.values, sparse.count, elementBytes, `the sparse value list of ${owner}`);
}

function checkInView(
  gltf: Gltf,
  { bufferView, byteOffset }: { bufferView: number; byteOffset: number },
  count: number,
  elementBytes: number,
  owner: string,
): void {
  const { byteLength, byteStride = elementBytes } = follow(
    gltf.bufferViews,
    bufferView,
    'buffer view',
    owner,
  );
  if (byteStride < elementBytes) {
    throw damaged(`${owner} has elements of ${elementBytes} bytes, but a stride of ${byteStride}`);
  }
  const end = byteOffset + (count === 0 ? 0 : (count - 1) * byteStride + elementBytes);
  if (end > byteLength) {
    throw damaged(
      `${owner} has a count of ${count}, which runs past its buffer: ` +
        `it needs ${end} bytes, and buffer view ${bufferView} has ${byteLength}`,
    );
  }
}
