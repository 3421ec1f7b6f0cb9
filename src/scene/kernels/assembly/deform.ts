// Morphs and skins vertices (benchmark: skinning-c). Three floats are stored as a whole vector, whose last lane the next
// store overwrites, so the output needs one float to spare at its end.
import { NONE, SourceArray } from '../constants.js';
import {
  Influence,
  JointMatrix,
  SourceInfo,
  SourceMesh,
  SourceTarget,
  Transform,
  VertexRun,
} from '../layouts.js';
import { arrayOf, endOf, offsetAt } from './packs.js';
import { add, combine, cross, fourthLanes, mul, splatAt, sub, sumLanes, VECTOR } from './vector.js';

/** Strides, in bytes. */
const POSITION: usize = 12;
const WITH_NORMAL: usize = 24;
const WITH_TANGENT: usize = 40;
/** As a number of influences: read it from the run. */
const ANY: u32 = 0;

/** @inline */
function firstThree(v: v128): v128 {
  return f32x4.replace_lane(v, 3, 0);
}

/**
 * Writes the matrix that each joint turns normals by: the cofactors of its own, scaled to the same size. Returns whether
 * any differs from the joint's own, which it does only under shear or an unequal scale.
 */
function findNormalMatrices(matrices: usize, count: u32, out: usize): bool {
  let excess = f32x4.splat(0);
  for (let at: usize = 0; at < count * JointMatrix.length; at += JointMatrix.length) {
    let x = firstThree(v128.load(matrices + at + JointMatrix.x));
    let y = firstThree(v128.load(matrices + at + JointMatrix.y));
    let z = firstThree(v128.load(matrices + at + JointMatrix.z));
    // Brought to a size of 1 first, or the products below could leave the range of a float.
    const tiny = f32x4.splat(1e-36);
    const size = f32x4.sqrt(f32x4.pmax(sumLanes(add(add(mul(x, x), mul(y, y)), mul(z, z))), tiny));
    const shrink = f32x4.div(f32x4.splat(1), size);
    x = mul(x, shrink);
    y = mul(y, shrink);
    z = mul(z, shrink);
    let nx = cross(y, z);
    let ny = cross(z, x);
    let nz = cross(x, y);
    const squared = f32x4.pmax(sumLanes(add(add(mul(nx, nx), mul(ny, ny)), mul(nz, nz))), tiny);
    const sign = v128.and(sumLanes(mul(x, nx)), f32x4.splat(-0.0));
    const scale = v128.xor(f32x4.div(f32x4.splat(1), f32x4.sqrt(squared)), sign);
    nx = mul(nx, scale);
    ny = mul(ny, scale);
    nz = mul(nz, scale);
    const apart = add(add(f32x4.abs(sub(nx, x)), f32x4.abs(sub(ny, y))), f32x4.abs(sub(nz, z)));
    excess = f32x4.pmax(excess, apart);
    v128.store(out + at + JointMatrix.x, mul(nx, size));
    v128.store(out + at + JointMatrix.y, mul(ny, size));
    v128.store(out + at + JointMatrix.z, mul(nz, size));
  }
  return v128.any_true(f32x4.gt(excess, f32x4.splat(2e-4)));
}

/**
 * Skins a run of vertices. It is inlined with `known` and `stride` as constants, which unrolls the blend.
 * `normalMatrices` is 0 when the joints' own matrices serve.
 * @inline
 */
function skinRun(
  known: u32,
  stride: usize,
  run: usize,
  influences: usize,
  matrices: usize,
  normalMatrices: usize,
  input: usize,
  output: usize,
): void {
  const count = known === ANY ? load<u32>(run + VertexRun.influenceCount) : known;
  let influence = influences;
  let to = output;
  const end = input + load<u32>(run + VertexRun.vertexCount) * stride;
  for (let from = input; from < end; from += stride, to += stride, influence += count * Influence.length) {
    const first = matrices + offsetAt(influence + Influence.joint);
    let x = v128.load(first + JointMatrix.x);
    let y = v128.load(first + JointMatrix.y);
    let z = v128.load(first + JointMatrix.z);
    if (known !== 1) {
      const weight = splatAt(influence + Influence.weight);
      x = mul(x, weight);
      y = mul(y, weight);
      z = mul(z, weight);
    }
    if (known >= 2) {
      const joint = matrices + offsetAt(influence + Influence.length + Influence.joint);
      const weight = splatAt(influence + Influence.length + Influence.weight);
      x = add(x, mul(v128.load(joint + JointMatrix.x), weight));
      y = add(y, mul(v128.load(joint + JointMatrix.y), weight));
      z = add(z, mul(v128.load(joint + JointMatrix.z), weight));
    }
    if (known >= 3) {
      const joint = matrices + offsetAt(influence + 2 * Influence.length + Influence.joint);
      const weight = splatAt(influence + 2 * Influence.length + Influence.weight);
      x = add(x, mul(v128.load(joint + JointMatrix.x), weight));
      y = add(y, mul(v128.load(joint + JointMatrix.y), weight));
      z = add(z, mul(v128.load(joint + JointMatrix.z), weight));
    }
    for (let index: u32 = known === ANY ? 1 : 3; (known === ANY || known === 4) && index < count; index++) {
      const joint = matrices + offsetAt(influence + index * Influence.length + Influence.joint);
      const weight = splatAt(influence + index * Influence.length + Influence.weight);
      x = add(x, mul(v128.load(joint + JointMatrix.x), weight));
      y = add(y, mul(v128.load(joint + JointMatrix.y), weight));
      z = add(z, mul(v128.load(joint + JointMatrix.z), weight));
    }
    v128.store(to, add(combine(x, y, z, from), fourthLanes(x, y, z)));
    // Normals and tangents keep whatever length the joints give them: the vertex shader normalises them.
    if (stride > POSITION) {
      const normal =
        known === ANY && normalMatrices !== 0
          ? skinNormal(influence, count, normalMatrices, from + POSITION)
          : combine(x, y, z, from + POSITION);
      v128.store(to + POSITION, normal);
    }
    if (stride === WITH_TANGENT) {
      const tangent = combine(x, y, z, from + WITH_NORMAL);
      v128.store(to + WITH_NORMAL, v128.load32_lane(from + WITH_NORMAL + 12, tangent, 3));
    }
  }
}

/** @inline */
function skinNormal(influences: usize, count: u32, matrices: usize, normal: usize): v128 {
  let sum = f32x4.splat(0);
  for (let at = influences; at < influences + count * Influence.length; at += Influence.length) {
    const joint = matrices + offsetAt(at + Influence.joint);
    const x = v128.load(joint + JointMatrix.x);
    const turned = combine(x, v128.load(joint + JointMatrix.y), v128.load(joint + JointMatrix.z), normal);
    sum = add(sum, mul(turned, splatAt(at + Influence.weight)));
  }
  return sum;
}

/** @inline */
function skinWithStride(stride: usize, run: usize, at: usize, joints: usize, from: usize, to: usize): void {
  const count = load<u32>(run + VertexRun.influenceCount);
  if (count === 1) skinRun(1, stride, run, at, joints, 0, from, to);
  else if (count === 2) skinRun(2, stride, run, at, joints, 0, from, to);
  else if (count === 3) skinRun(3, stride, run, at, joints, 0, from, to);
  else skinRun(4, stride, run, at, joints, 0, from, to);
}

function skin(
  source: usize,
  mesh: usize,
  joints: usize,
  normalMatrices: usize,
  input: usize,
  output: usize,
): void {
  const stride = offsetAt(mesh + SourceMesh.stride) * 4;
  const runs = arrayOf(source, SourceArray.runs);
  const starts = arrayOf(source, SourceArray.influenceStarts) + offsetAt(mesh + SourceMesh.influences) * 4;
  let at = arrayOf(source, SourceArray.influences) + offsetAt(starts) * 4;
  let from = input;
  let to = output;
  const end = runs + offsetAt(mesh + SourceMesh.runsEnd) * 4;
  for (let run = runs + offsetAt(mesh + SourceMesh.runs) * 4; run < end; run += VertexRun.length) {
    const vertexCount = load<u32>(run + VertexRun.vertexCount);
    const influenceCount = load<u32>(run + VertexRun.influenceCount);
    if (influenceCount > 4 || (normalMatrices !== 0 && stride > POSITION))
      skinRun(ANY, stride, run, at, joints, normalMatrices, from, to);
    else if (stride === POSITION) skinWithStride(POSITION, run, at, joints, from, to);
    else if (stride === WITH_NORMAL) skinWithStride(WITH_NORMAL, run, at, joints, from, to);
    else skinWithStride(WITH_TANGENT, run, at, joints, from, to);
    at += vertexCount * influenceCount * Influence.length;
    from += vertexCount * stride;
    to += vertexCount * stride;
  }
}

function isMorphed(weights: usize, count: u32): bool {
  for (let target: u32 = 0; target < count; target++) if (load<f32>(weights + target * 4) !== 0) return true;
  return false;
}

/** Adds one attribute of a target. It reads and writes exactly three floats, since its neighbours change too. */
function addOffsets(offsets: usize, moved: usize, count: u32, weight: v128, out: usize, stride: usize): void {
  for (let index: u32 = 0; index < count; index++) {
    const to = out + (moved === 0 ? index : load<u32>(moved + index * 4)) * stride;
    const sum = add(
      v128.load32_lane(to + 8, v128.load64_zero(to), 2),
      mul(v128.load(offsets + index * 12), weight),
    );
    v128.store64_lane(to, sum, 0);
    v128.store32_lane(to + 8, sum, 2);
  }
}

function morph(source: usize, mesh: usize, weights: usize, shape: usize, out: usize): void {
  const stride = offsetAt(mesh + SourceMesh.stride) * 4;
  const bytes = offsetAt(mesh + SourceMesh.vertexCount) * stride;
  let copied: usize = 0;
  for (; copied + VECTOR <= bytes; copied += VECTOR) v128.store(out + copied, v128.load(shape + copied));
  for (; copied < bytes; copied += 4) store<u32>(out + copied, load<u32>(shape + copied));
  const targets = arrayOf(source, SourceArray.targets) + offsetAt(mesh + SourceMesh.targets) * 4;
  for (let index: u32 = 0; index < load<u32>(mesh + SourceMesh.targetCount); index++) {
    if (load<f32>(weights + index * 4) === 0) continue;
    const target = targets + index * SourceTarget.length;
    const vertices = load<i32>(target + SourceTarget.vertices);
    const moved = vertices === NONE ? 0 : arrayOf(source, SourceArray.movedVertices) + vertices * 4;
    for (let attribute: u32 = 0; attribute < 3; attribute++) {
      const start = load<i32>(target + SourceTarget.offsets + attribute * 4);
      if (start === NONE) continue;
      const offsets = arrayOf(source, SourceArray.offsets) + start * 4;
      const count = load<u32>(target + SourceTarget.count);
      addOffsets(offsets, moved, count, splatAt(weights + index * 4), out + attribute * 12, stride);
    }
  }
}

/** Writes all of a model's deformed vertices, for one deformation. */
export function deform(source: usize, deformation: usize, vertices: usize, scratch: usize): void {
  const normalJoints = load<u32>(arrayOf(source, SourceArray.info) + SourceInfo.normalJoints);
  const isSquashed = findNormalMatrices(deformation, normalJoints, scratch);
  const morphed = scratch + normalJoints * JointMatrix.length;
  const end = endOf(source, SourceArray.meshes);
  for (let mesh = arrayOf(source, SourceArray.meshes); mesh < end; mesh += SourceMesh.length) {
    const out = vertices + offsetAt(mesh + SourceMesh.output) * 4;
    const weights = deformation + offsetAt(mesh + SourceMesh.weights) * 4;
    const joints = load<i32>(mesh + SourceMesh.joints);
    let shape = arrayOf(source, SourceArray.shapes) + offsetAt(mesh + SourceMesh.shape) * 4;
    if (joints === NONE) {
      morph(source, mesh, weights, shape, out);
      continue;
    }
    if (isMorphed(weights, load<u32>(mesh + SourceMesh.targetCount))) {
      morph(source, mesh, weights, shape, morphed);
      shape = morphed;
    }
    skin(source, mesh, deformation + joints * 4, isSquashed ? scratch + joints * 4 : 0, shape, out);
  }
}

/** Writes the least and then the greatest of the vertices, as vectors, after the transform but for its translation. */
export function boundVertices(transform: usize, vertices: usize, count: u32, stride: u32, out: usize): void {
  const x = v128.load(transform + Transform.x);
  const y = v128.load(transform + Transform.y);
  const z = v128.load(transform + Transform.z);
  let low = f32x4.splat(Infinity);
  let high = f32x4.splat(-Infinity);
  for (let at = vertices; at < vertices + count * stride * 4; at += stride * 4) {
    const point = combine(x, y, z, at);
    low = f32x4.pmin(low, point);
    high = f32x4.pmax(high, point);
  }
  v128.store(out, low);
  v128.store(out + VECTOR, high);
}
