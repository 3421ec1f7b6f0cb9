// Uploads a model's geometry, and describes its meshes for the render thread.
import { type BufferHandle, BufferUsage, device } from '../../core.js';
import { type ModelPrimitive, memoize } from '../../model/index.js';
import type { Deformer, Geometry, Part, PreparedModel } from '../geometry/prepare.js';
import type { Owned } from '../owned.js';
import type { Mesh, VariedMesh } from '../render/proxies.js';
import { alphaModeFinder } from './opacity.js';

/** Geometries share buffers of up to this size, so that a model of many small meshes rebinds little. */
const BUFFER_BYTES = 32 * 2 ** 20;

type DeviceGeometry = Pick<Mesh, 'buffer' | 'shapeOffset' | 'surfaceOffset' | 'indexOffset' | 'indexFormat'>;

function uploadGeometries(
  name: string,
  geometries: Iterable<Geometry>,
  owned: Owned,
): Map<Geometry, DeviceGeometry> {
  const uploaded = new Map<Geometry, DeviceGeometry>();
  let waiting: DeviceGeometry[] = [];
  let pieces: [ArrayBufferView, number][] = [];
  let size = 0;
  const append = (piece: ArrayBufferView) => {
    const offset = size;
    pieces.push([piece, offset]);
    size += Math.ceil(piece.byteLength / 4) * 4;
    return offset;
  };
  const finishBuffer = () => {
    const contents = new Uint8Array(size);
    for (const [{ buffer, byteOffset, byteLength }, offset] of pieces) {
      contents.set(new Uint8Array(buffer, byteOffset, byteLength), offset);
    }
    const usage = BufferUsage.VERTEX | BufferUsage.INDEX | BufferUsage.STORAGE;
    const buffer = owned.keep(device.createBuffer({ label: `${name}: geometry`, usage, contents }));
    for (const geometry of waiting) geometry.buffer = buffer;
    [waiting, pieces, size] = [[], [], 0];
  };
  for (const geometry of geometries) {
    const { indices, vertexCount } = geometry.primitive;
    const isNarrow = vertexCount < 2 ** 16;
    const onDevice: DeviceGeometry = {
      buffer: 0 as BufferHandle,
      shapeOffset: append(geometry.shape),
      surfaceOffset: append(geometry.surface),
      indexOffset: append(isNarrow ? new Uint16Array(indices) : indices),
      indexFormat: isNarrow ? 'uint16' : 'uint32',
    };
    uploaded.set(geometry, onDevice);
    waiting.push(onDevice);
    if (size >= BUFFER_BYTES) finishBuffer();
  }
  if (size > 0) finishBuffer();
  return uploaded;
}

/**
 * Returns the meshes, in the order that changes the least state, and the mesh of each part. After those comes a mesh for
 * each other material that variants give a primitive, on the same geometry.
 */
export function uploadMeshes(
  { model, parts }: PreparedModel,
  owned: Owned,
): { meshes: Mesh[]; parts: Int32Array; varied: VariedMesh[] } {
  const geometries = uploadGeometries(model.name, new Set(parts.map((part) => part.geometry)), owned);
  const alphaModeWith = alphaModeFinder(model);
  const alphaModeOf = memoize((primitive: ModelPrimitive) => alphaModeWith(primitive));
  const distinct = [...new Map(parts.map((part) => [part.deformer ?? part.geometry, part])).values()];
  // Those that discard go last, where more of them is hidden.
  const rankOf = ({ geometry }: Part): number =>
    geometry.primitive.material + (alphaModeOf(geometry.primitive) === 'opaque' ? 0 : model.materials.length);
  distinct.sort((a, b) => rankOf(a) - rankOf(b));
  const meshIndices = new Map<Deformer | Geometry, number>();
  const meshes = distinct.map(({ geometry, deformer }, index): Mesh => {
    meshIndices.set(deformer ?? geometry, index);
    const { attributes, primitive } = geometry;
    const onDevice = geometries.get(geometry) as DeviceGeometry;
    return {
      ...onDevice,
      material: primitive.material,
      alphaMode: alphaModeOf(primitive),
      topology: primitive.topology,
      attributes,
      indexCount: primitive.indices.length,
      shape: deformer ? 'deformed' : 'shared',
      output: deformer?.output ?? 0,
      deformer: deformer?.index ?? 0,
    };
  });
  const varied = distinct.flatMap(({ geometry: { primitive } }, mesh): VariedMesh[] => {
    const { material: own, variantMaterials = [] } = primitive;
    if (variantMaterials.every((material) => material === own)) return [];
    const meshWith = memoize((material: number): number =>
      material === own
        ? mesh
        : meshes.push({ ...meshes[mesh], material, alphaMode: alphaModeWith(primitive, material) }) - 1,
    );
    return [{ mesh, choices: Int32Array.from([own, ...variantMaterials], (material) => meshWith(material)) }];
  });
  return {
    meshes,
    varied,
    parts: Int32Array.from(parts, (part) => meshIndices.get(part.deformer ?? part.geometry) ?? 0),
  };
}
