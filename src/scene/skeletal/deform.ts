// CPU skinning and morphing. A hot path that allocates nothing: bench/skinning.js measures its shape.
import { NONE } from '../animation/rig.js';
import { type SkinSource, SourceMesh, SourceTarget } from './source.js';

const POSITION_ONLY = 3;
const WITH_TANGENT = 10;

function isMorphed({ meshes }: SkinSource, mesh: number, deformation: Float32Array, from: number): boolean {
  const weights = from + meshes[mesh + SourceMesh.weights];
  for (let target = 0; target < meshes[mesh + SourceMesh.targetCount]; target++) {
    if (deformation[weights + target] !== 0) return true;
  }
  return false;
}

function morph(
  source: SkinSource,
  mesh: number,
  deformation: Float32Array,
  from: number,
  out: Float32Array,
  at: number,
): void {
  const { meshes, shapes, targets, offsets, movedVertices } = source;
  const stride = meshes[mesh + SourceMesh.stride];
  const floats = meshes[mesh + SourceMesh.vertexCount] * stride;
  const shape = meshes[mesh + SourceMesh.shape];
  for (let i = 0; i < floats; i++) out[at + i] = shapes[shape + i];
  for (let target = 0; target < meshes[mesh + SourceMesh.targetCount]; target++) {
    const weight = deformation[from + meshes[mesh + SourceMesh.weights] + target];
    if (weight === 0) continue;
    const record = meshes[mesh + SourceMesh.targets] + target * SourceTarget.length;
    const vertices = targets[record + SourceTarget.vertices];
    const count = targets[record + SourceTarget.count];
    for (let attribute = 0; attribute < 3; attribute++) {
      let offset = targets[record + SourceTarget.offsets + attribute];
      if (offset === NONE) continue;
      for (let i = 0; i < count; i++, offset += 3) {
        const to = at + attribute * 3 + stride * (vertices === NONE ? i : movedVertices[vertices + i]);
        out[to] += weight * offsets[offset];
        out[to + 1] += weight * offsets[offset + 1];
        out[to + 2] += weight * offsets[offset + 2];
      }
    }
  }
}

/** With only positions to move, transforming by each joint is cheaper than blending the joints. */
function skinPositions(
  { meshes, influenceStarts, influenceJoints, influenceWeights }: SkinSource,
  mesh: number,
  m: Float32Array,
  joints: number,
  input: Float32Array,
  from: number,
  out: Float32Array,
  to: number,
): void {
  let vertex = meshes[mesh + SourceMesh.influences];
  let influence = influenceStarts[vertex];
  for (const last = vertex + meshes[mesh + SourceMesh.vertexCount]; vertex < last; from += 3, to += 3) {
    const px = input[from];
    const py = input[from + 1];
    const pz = input[from + 2];
    let x = 0;
    let y = 0;
    let z = 0;
    for (const end = influenceStarts[++vertex]; influence < end; influence++) {
      const j = joints + influenceJoints[influence];
      const weight = influenceWeights[influence];
      x += weight * (m[j] * px + m[j + 1] * py + m[j + 2] * pz + m[j + 3]);
      y += weight * (m[j + 4] * px + m[j + 5] * py + m[j + 6] * pz + m[j + 7]);
      z += weight * (m[j + 8] * px + m[j + 9] * py + m[j + 10] * pz + m[j + 11]);
    }
    out[to] = x;
    out[to + 1] = y;
    out[to + 2] = z;
  }
}

/** Normals and tangents keep whatever length the joints give them: the vertex shader normalises them. */
function skinFrames(
  { meshes, influenceStarts, influenceJoints, influenceWeights }: SkinSource,
  mesh: number,
  m: Float32Array,
  joints: number,
  input: Float32Array,
  from: number,
  out: Float32Array,
  to: number,
): void {
  const stride = meshes[mesh + SourceMesh.stride];
  const directionsEnd = stride === WITH_TANGENT ? 9 : 6;
  let vertex = meshes[mesh + SourceMesh.influences];
  let influence = influenceStarts[vertex];
  for (
    const last = vertex + meshes[mesh + SourceMesh.vertexCount];
    vertex < last;
    from += stride, to += stride
  ) {
    // biome-ignore format: the blended transform, a row on each line
    let xx = 0, xy = 0, xz = 0, xw = 0,
        yx = 0, yy = 0, yz = 0, yw = 0,
        zx = 0, zy = 0, zz = 0, zw = 0;
    for (const end = influenceStarts[++vertex]; influence < end; influence++) {
      const j = joints + influenceJoints[influence];
      const weight = influenceWeights[influence];
      xx += weight * m[j];
      xy += weight * m[j + 1];
      xz += weight * m[j + 2];
      xw += weight * m[j + 3];
      yx += weight * m[j + 4];
      yy += weight * m[j + 5];
      yz += weight * m[j + 6];
      yw += weight * m[j + 7];
      zx += weight * m[j + 8];
      zy += weight * m[j + 9];
      zz += weight * m[j + 10];
      zw += weight * m[j + 11];
    }
    const px = input[from];
    const py = input[from + 1];
    const pz = input[from + 2];
    out[to] = xx * px + xy * py + xz * pz + xw;
    out[to + 1] = yx * px + yy * py + yz * pz + yw;
    out[to + 2] = zx * px + zy * py + zz * pz + zw;
    for (let i = 3; i < directionsEnd; i += 3) {
      const x = input[from + i];
      const y = input[from + i + 1];
      const z = input[from + i + 2];
      out[to + i] = xx * x + xy * y + xz * z;
      out[to + i + 1] = yx * x + yy * y + yz * z;
      out[to + i + 2] = zx * x + zy * y + zz * z;
    }
    if (stride === WITH_TANGENT) out[to + 9] = input[from + 9];
  }
}

/** Writes all of a model's deformed vertices into `out` at `at`, for the deformation that starts at `from`. */
export function deform(
  source: SkinSource,
  deformation: Float32Array,
  from: number,
  out: Float32Array,
  at: number,
): void {
  const { meshes } = source;
  for (let mesh = 0; mesh < meshes.length; mesh += SourceMesh.length) {
    const to = at + meshes[mesh + SourceMesh.output];
    const joints = meshes[mesh + SourceMesh.joints];
    const morphs = joints === NONE || isMorphed(source, mesh, deformation, from);
    if (morphs) morph(source, mesh, deformation, from, out, to);
    if (joints === NONE) continue;
    const input = morphs ? out : source.shapes;
    const start = morphs ? to : meshes[mesh + SourceMesh.shape];
    if (meshes[mesh + SourceMesh.stride] === POSITION_ONLY) {
      skinPositions(source, mesh, deformation, from + joints, input, start, out, to);
    } else {
      skinFrames(source, mesh, deformation, from + joints, input, start, out, to);
    }
  }
}
