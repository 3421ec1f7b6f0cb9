// Uploads a model's geometry, and describes its meshes for the render thread.
import { type BufferHandle, BufferUsage, device } from '../../core.js';
import type { Model } from '../../model/index.js';
import { Attribute } from '../geometry/attributes.js';
import type { Deformer, Geometry, Part, PreparedModel } from '../geometry/prepare.js';
import type { Owned } from '../owned.js';
import type { SharedLayouts } from '../render/layouts.js';
import type { Mesh } from '../render/proxies.js';
import { type DeviceMaterial, type DrawnMaterial, materialUploader } from './materials.js';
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

/** Vertex colours decide whether a primitive blends, so one material may be uploaded in several forms. */
function uploadMaterials(
  model: Model,
  geometries: Iterable<Geometry>,
  layouts: SharedLayouts,
  owned: Owned,
): Map<Geometry, DeviceMaterial> {
  const alphaModeOf = alphaModeFinder(model);
  const materials: DrawnMaterial[] = [];
  const indices = new Map<string, number>();
  const uses = Array.from(geometries, (geometry) => {
    const { material } = geometry.primitive;
    const alphaMode = alphaModeOf(geometry.primitive);
    const key = `${material} ${alphaMode}`;
    if (!indices.has(key)) indices.set(key, materials.push({ ...model.materials[material], alphaMode }) - 1);
    return { geometry, index: indices.get(key) as number };
  });
  const upload = materialUploader({ ...model, materials }, layouts.material, owned);
  return new Map(uses.map(({ geometry, index }) => [geometry, upload(index)]));
}

/** Returns the meshes, in the order that changes the least state, and the mesh of each part. */
export function uploadMeshes(
  { model, parts }: PreparedModel,
  layouts: SharedLayouts,
  owned: Owned,
): { meshes: Mesh[]; parts: Int32Array } {
  const geometries = uploadGeometries(model.name, new Set(parts.map((part) => part.geometry)), owned);
  const materials = uploadMaterials(model, geometries.keys(), layouts, owned);
  const distinct = [...new Map(parts.map((part) => [part.deformer ?? part.geometry, part])).values()];
  // Those that discard go last, where more of them is hidden.
  const rankOf = ({ geometry }: Part): number =>
    geometry.primitive.material +
    (materials.get(geometry)?.alphaMode === 'opaque' ? 0 : model.materials.length);
  distinct.sort((a, b) => rankOf(a) - rankOf(b));
  const meshIndices = new Map<Deformer | Geometry, number>();
  const meshes = distinct.map(({ geometry, deformer }, index): Mesh => {
    meshIndices.set(deformer ?? geometry, index);
    const { attributes, primitive } = geometry;
    const material = materials.get(geometry) as DeviceMaterial;
    const onDevice = geometries.get(geometry) as DeviceGeometry;
    return {
      ...material,
      ...onDevice,
      // A triangle has a normal of its own; a line or a point has none.
      isLit:
        material.isLit && (primitive.topology === 'triangle-list' || (attributes & Attribute.normal) !== 0),
      topology: primitive.topology,
      attributes,
      indexCount: primitive.indices.length,
      shape: deformer ? 'deformed' : 'shared',
      output: deformer?.output ?? 0,
      deformer: deformer?.index ?? 0,
    };
  });
  return {
    meshes,
    parts: Int32Array.from(parts, (part) => meshIndices.get(part.deformer ?? part.geometry) ?? 0),
  };
}
