// Has glTF Transform unpack the accessors: strides, sparse values, meshopt and Draco. It is shown only the
// binary side of the file, because its object graph renumbers parts and quietly repairs broken hierarchies.
import { type Accessor, type Extension, type JSONDocument, Logger, WebIO } from '@gltf-transform/core';
import type { DecoderModule } from 'draco3dgltf';
import { host } from '#gltf-host';
import { quote } from '../quote.js';
import { bytesOfView } from './buffers.js';
import { damaged, describe, follow, reasonOf } from './faults.js';
import type { Gltf, GltfPrimitive } from './schema.js';

/** The decoder is compiled once, by the first model that needs it. */
let dracoDecoder: Promise<DecoderModule> | undefined;

/** One for each of the file's accessors, in its order. */
export async function decodeAccessors(gltf: Gltf, buffers: Uint8Array[]): Promise<Accessor[]> {
  const draco = dracoPrimitives(gltf, buffers);
  const io = new WebIO().setLogger(new Logger(Logger.Verbosity.SILENT));
  const extensions: (typeof Extension)[] = [];
  if (draco.length > 0) {
    dracoDecoder ??= host.loadDraco();
    io.registerDependencies({ 'draco3d.decoder': await dracoDecoder });
    extensions.push((await import('@gltf-transform/extensions')).KHRDracoMeshCompression);
  }
  if (gltf.bufferViews.some((view) => view.meshopt)) {
    const { MeshoptDecoder } = await import('meshoptimizer/decoder');
    await MeshoptDecoder.ready;
    io.registerDependencies({ 'meshopt.decoder': MeshoptDecoder });
    extensions.push((await import('@gltf-transform/extensions')).EXTMeshoptCompression);
  }

  // The library skips a sparse index that is out of range, so the indices are read too, to be checked.
  const sparseIndices = gltf.accessors.flatMap(({ sparse }) =>
    sparse ? [{ ...sparse.indices, count: sparse.count, type: 'SCALAR' }] : [],
  );
  const json = {
    asset: { version: '2.0' },
    extensionsUsed: extensions.map((extension) => extension.EXTENSION_NAME),
    buffers: buffers.map(({ length }, index) => ({ uri: `buffer${index}`, byteLength: length })),
    bufferViews: gltf.bufferViews.map((view) => ({
      ...view,
      extensions: { EXT_meshopt_compression: view.meshopt },
    })),
    accessors: [...gltf.accessors, ...sparseIndices],
    meshes: draco.map(({ attributes, indices, extensions }) => ({
      primitives: [{ attributes, indices, extensions }],
    })),
  };
  const resources = Object.fromEntries(buffers.map((bytes, index) => [`buffer${index}`, bytes]));
  const document = await io
    .registerExtensions(extensions)
    .readJSON({ json, resources } as JSONDocument)
    .catch((error) => {
      // An abort leaves the WebAssembly instance unusable for the next model.
      dracoDecoder = undefined;
      throw damaged(`its geometry cannot be unpacked (${reasonOf(error)})`);
    });

  const decoded = document.getRoot().listAccessors();
  checkSparseIndices(gltf, decoded.splice(gltf.accessors.length));
  return decoded;
}

function checkSparseIndices(gltf: Gltf, indexLists: Accessor[]): void {
  let next = 0;
  gltf.accessors.forEach((accessor, index) => {
    if (!accessor.sparse) return;
    for (const place of indexLists[next++].getArray() ?? []) {
      if (place < accessor.count) continue;
      const owner = describe('accessor', index, accessor);
      throw damaged(`${owner} has the sparse index ${place}, past its ${accessor.count} elements`);
    }
  });
}

function dracoPrimitives(gltf: Gltf, buffers: Uint8Array[]): GltfPrimitive[] {
  return gltf.meshes.flatMap((mesh, index) =>
    mesh.primitives.filter(({ attributes, indices, extensions }) => {
      const draco = extensions?.KHR_draco_mesh_compression;
      if (!draco) return false;
      const owner = `the Draco data of ${describe('mesh', index, mesh)}`;
      bytesOfView(gltf, buffers, draco.bufferView, owner);
      for (const accessor of [...Object.values(attributes), indices ?? 0]) {
        follow(gltf.accessors, accessor, 'accessor', owner);
      }
      const stray = Object.keys(draco.attributes).find((name) => !Object.hasOwn(attributes, name));
      if (stray !== undefined) throw damaged(`${owner} holds ${quote(stray)}, which its primitive lacks`);
      return true;
    }),
  );
}
