// Draco and meshopt data for fixtures.
import draco from 'draco3dgltf';
import { MeshoptEncoder } from 'meshoptimizer';

const encoder = await draco.createEncoderModule();
await MeshoptEncoder.ready;

/** A flat square of `side` by `side` cells, each one unit wide. */
export function grid(side) {
  const row = side + 1;
  const positions = new Float32Array(3 * row * row);
  for (let vertex = 0; vertex < row * row; vertex++) {
    positions[3 * vertex] = vertex % row;
    positions[3 * vertex + 1] = Math.floor(vertex / row);
  }
  const steps = [0, 1, row + 1, 0, row + 1, row];
  const indices = new Uint32Array(6 * side * side).map((_, corner) => {
    const cell = Math.floor(corner / 6);
    return cell + Math.floor(cell / side) + steps[corner % 6];
  });
  return { positions, indices };
}

/** A point cloud when there are no indices. Whole positions up to 1023 are kept exactly. Speed 10 is sequential. */
export function dracoStream({ positions, indices }, speed = 3) {
  const builder = indices ? new encoder.MeshBuilder() : new encoder.PointCloudBuilder();
  const geometry = indices ? new encoder.Mesh() : new encoder.PointCloud();
  if (indices) builder.AddFacesToMesh(geometry, indices.length / 3, indices);
  builder.AddFloatAttribute(geometry, encoder.POSITION, positions.length / 3, 3, positions);
  const [coder, out] = [new encoder.Encoder(), new encoder.DracoInt8Array()];
  coder.SetSpeedOptions(speed, speed);
  coder.SetAttributeExplicitQuantization(encoder.POSITION, 10, 3, [0, 0, 0], 1023);
  const length = indices
    ? coder.EncodeMeshToDracoBuffer(geometry, out)
    : coder.EncodePointCloudToDracoBuffer(geometry, false, out);
  return Buffer.from(Uint8Array.from({ length }, (_, i) => out.GetValue(i)));
}

export const zeros = (fixture, type, count, extra) =>
  fixture.add('accessors', { componentType: 5126, type, count, ...extra });

/** An accessor that is zero but for `values`, at `places`. */
export function sparse(fixture, count, places, values, extra) {
  const indices = { bufferView: fixture.view(Uint32Array.from(places)), componentType: 5125 };
  const stored = { bufferView: fixture.view(Float32Array.from(values)) };
  return zeros(fixture, 'VEC3', count, {
    sparse: { count: places.length, indices, values: stored },
    ...extra,
  });
}

export function dracoPrimitive(fixture, stream, vertexCount, extra) {
  const draco = { bufferView: fixture.view(stream), attributes: { POSITION: 0 } };
  return {
    attributes: { POSITION: zeros(fixture, 'VEC3', vertexCount) },
    extensions: { KHR_draco_mesh_compression: draco },
    ...extra,
  };
}

/** Adds a view of positions, packed as tightly as meshopt can. */
export function meshoptView(fixture, positions, count = positions.length / 3) {
  const bytes = new Uint8Array(positions.buffer);
  const packed = MeshoptEncoder.encodeVertexBufferLevel(bytes, positions.length / 3, 12, 3, 1);
  const stored = fixture.json.bufferViews[fixture.view(packed)];
  const meshopt = { ...stored, byteStride: 12, count, mode: 'ATTRIBUTES' };
  return fixture.add('bufferViews', {
    buffer: fixture.add('buffers', { byteLength: 12 * count }) + 1,
    byteLength: 12 * count,
    extensions: { KHR_meshopt_compression: meshopt },
  });
}
