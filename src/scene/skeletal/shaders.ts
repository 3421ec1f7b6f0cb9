// GPU skinning and morphing: the same sums as kernels/assembly/deform.ts, over the same pack.
import type { TargetAttribute } from '../../model/index.js';
import { SourceArray } from '../kernels/constants.js';
import { Influence, SourceMesh, SourceTarget } from '../kernels/layouts.js';
import { PAIRED_UVS, RECORD_ATTRIBUTES } from './source.js';

export const WORKGROUP_SIZE = 64;

/** What one dispatch of the compute form works on. */
export const SkinJob = { mesh: 0, deformationLength: 1, cacheLength: 2, length: 4 } as const;

const arrayStart = (name: keyof typeof SourceArray) => `source[${SourceArray[name] * 2}]`;
const field = (name: keyof typeof SourceMesh) => `source[record + ${SourceMesh[name]}]`;
const offsetsOf = (name: TargetAttribute) =>
  `source[morph + ${SourceTarget.offsets + RECORD_ATTRIBUTES.indexOf(name)}]`;

const shapeWgsl = 'struct Shape { position: vec3f, normal: vec3f, tangent: vec4f }';

/** Runs `body` for each of the mesh's targets that moves the vertex, with its `weight` and the vertex's `entry` in it. */
function forEachTargetWgsl(body: string): string {
  return /* wgsl */ `for (var i = 0; i < ${field('targetCount')}; i++) {
    let at = i32(pose) + ${field('weights')} + i;
    let weight = deformations[at / 4][at % 4];
    if (weight != 0.0) {
      let morph = ${arrayStart('targets')} + ${field('targets')} + i * ${SourceTarget.length};
      let entry = morphEntry(morph, i32(vertex));
      if (entry >= 0) {
        ${body}
      }
    }
  }`;
}

export function deformWgsl(group: number): string {
  return /* wgsl */ `
@group(${group}) @binding(0) var<storage, read> source: array<i32>;
@group(${group}) @binding(1) var<storage, read> deformations: array<vec4f>;

${shapeWgsl}

fn sourceVector(at: i32) -> vec3f {
  return bitcast<vec3f>(vec3i(source[at], source[at + 1], source[at + 2]));
}

// The place of a vertex among the offsets of a target, or -1 when a sparse target does not move it.
fn morphEntry(morph: i32, vertex: i32) -> i32 {
  let start = source[morph + ${SourceTarget.vertices}];
  if (start < 0) { return vertex; }
  let moved = ${arrayStart('movedVertices')} + start;
  var low = 0;
  var high = source[morph + ${SourceTarget.count}] - 1;
  if (high < 0 || vertex < source[moved] || vertex > source[moved + high]) { return -1; }
  while (low < high) {
    let middle = (low + high) / 2;
    if (source[moved + middle] < vertex) { low = middle + 1; } else { high = middle; }
  }
  return select(-1, low, source[moved + low] == vertex);
}

// Three floats, from the one that is \`skipped\` into an attribute's offsets.
fn morphOffset(start: i32, skipped: i32) -> vec3f {
  if (start < 0) { return vec3f(0.0); }
  return sourceVector(${arrayStart('offsets')} + start + skipped);
}

fn recordOf(mesh: u32) -> i32 {
  return ${arrayStart('meshes')} + i32(mesh) * ${SourceMesh.length};
}

fn squaredSize(m: mat3x3f) -> f32 {
  return max(dot(m[0], m[0]) + dot(m[1], m[1]) + dot(m[2], m[2]), 1e-36);
}

// By the joint's cofactors, scaled to its own size: they differ from it only under shear or an unequal scale.
fn turnNormal(joint: mat3x3f, normal: vec3f) -> vec3f {
  let size = sqrt(squaredSize(joint));
  let m = joint * (1.0 / size);
  let cofactors = mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
  return cofactors * normal * (select(size, -size, dot(m[0], cofactors[0]) < 0.0) * inverseSqrt(squaredSize(cofactors)));
}

fn deform(rest: Shape, mesh: u32, pose: u32, vertex: u32) -> Shape {
  let record = recordOf(mesh);
  var position = rest.position;
  var normal = rest.normal;
  var tangent = rest.tangent.xyz;
  ${forEachTargetWgsl(`position += weight * morphOffset(${offsetsOf('positions')}, entry * 3);
        normal += weight * morphOffset(${offsetsOf('normals')}, entry * 3);
        tangent += weight * morphOffset(${offsetsOf('tangents')}, entry * 3);`)}
  let joints = ${field('joints')};
  if (joints < 0) { return Shape(position, normal, vec4f(tangent, rest.tangent.w)); }

  let starts = ${arrayStart('influenceStarts')} + ${field('influences')} + i32(vertex);
  let influences = ${arrayStart('influences')};
  let end = influences + source[starts + 1];
  var blended = mat3x4f();
  var turned = vec3f(0.0);
  for (var influence = influences + source[starts]; influence < end; influence += ${Influence.length}) {
    let at = (i32(pose) + joints) / 4 + source[influence + ${Influence.joint}] / 16;
    let weight = bitcast<f32>(source[influence + ${Influence.weight}]);
    let joint = mat3x4f(deformations[at], deformations[at + 1], deformations[at + 2]);
    blended += joint * weight;
    turned += turnNormal(mat3x3f(joint[0].xyz, joint[1].xyz, joint[2].xyz), normal) * weight;
  }
  let translation = vec3f(blended[0].w, blended[1].w, blended[2].w);
  return Shape((blended * position).xyz + translation, turned, vec4f((blended * tangent).xyz, rest.tangent.w));
}
`;
}

/** For the vertex shader, after `deformWgsl`. */
export const morphSurfaceWgsl = /* wgsl */ `
struct Paint { uvs: vec4f, color: vec4f }

fn morphPaint(rest: Paint, mesh: u32, pose: u32, vertex: u32) -> Paint {
  let record = recordOf(mesh);
  var paint = rest;
  ${forEachTargetWgsl(`let colors = ${offsetsOf('colors')};
        let uv0 = morphOffset(${offsetsOf('uv0')}, entry * 2).xy;
        paint.uvs += weight * vec4f(uv0, morphOffset(${offsetsOf('uv1')}, entry * 2).xy);
        paint.color += weight * vec4f(morphOffset(colors, entry * 4), morphOffset(colors, entry * 4 + 1).z);`)}
  // glTF asks for morphed colours to be clamped.
  return Paint(paint.uvs, select(saturate(paint.color), rest.color, all(paint.color == rest.color)));
}
`;

/** The same for a pair of the later UV sets. `first` counts from uv2. */
export const morphUvPairWgsl = /* wgsl */ `
fn morphUvPair(rest: vec4f, first: i32, mesh: u32, pose: u32, vertex: u32) -> vec4f {
  let record = recordOf(mesh);
  let table = ${arrayStart('targets')} + ${field('targets')} + ${field('targetCount')} * ${SourceTarget.length};
  var uvs = rest;
  ${forEachTargetWgsl(`let starts = table + i * ${PAIRED_UVS.length} + first;
        uvs += weight * vec4f(morphOffset(source[starts], entry * 2).xy, morphOffset(source[starts + 1], entry * 2).xy);`)}
  return uvs;
}
`;

/** Reads vertices that the pipe or a compute pass has deformed. A tangent's handedness never changes. */
export function cachedShapeWgsl(group: number): string {
  return /* wgsl */ `
@group(${group}) @binding(0) var<storage, read> cache: array<f32>;

${shapeWgsl}

fn cachedVector(at: u32) -> vec3f {
  return vec3f(cache[at], cache[at + 1u], cache[at + 2u]);
}

fn deform(rest: Shape, stride: u32, start: u32, vertex: u32) -> Shape {
  let at = start + vertex * stride;
  let normal = select(vec3f(0.0), cachedVector(at + 3u), stride > 3u);
  let tangent = select(vec3f(0.0), cachedVector(at + 6u), stride > 6u);
  return Shape(cachedVector(at), normal, vec4f(tangent, rest.tangent.w));
}
`;
}

export const skinningWgsl = /* wgsl */ `
${deformWgsl(0)}
@group(0) @binding(2) var<storage, read_write> cache: array<f32>;
@group(0) @binding(3) var<uniform> job: vec4u;

fn store(at: u32, value: vec3f) {
  cache[at] = value.x;
  cache[at + 1u] = value.y;
  cache[at + 2u] = value.z;
}

// x and z count a mesh's vertices, and y counts instances.
@compute @workgroup_size(${WORKGROUP_SIZE})
fn computeMain(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let record = recordOf(job[${SkinJob.mesh}]);
  let vertex = id.x + id.z * groups.x * ${WORKGROUP_SIZE}u;
  if (vertex >= u32(${field('vertexCount')})) { return; }
  let instance = id.y;
  let stride = ${field('stride')};
  let at = ${arrayStart('shapes')} + ${field('shape')} + i32(vertex) * stride;
  var shape = Shape(sourceVector(at), vec3f(0.0), vec4f(0.0));
  if (stride > 3) { shape.normal = sourceVector(at + 3); }
  if (stride > 6) { shape.tangent = vec4f(sourceVector(at + 6), 0.0); }
  shape = deform(shape, job[${SkinJob.mesh}], instance * job[${SkinJob.deformationLength}], vertex);
  let to = instance * job[${SkinJob.cacheLength}] + u32(${field('output')}) + vertex * u32(stride);
  store(to, shape.position);
  if (stride > 3) { store(to + 3u, shape.normal); }
  if (stride > 6) { store(to + 6u, shape.tangent.xyz); }
}
`;
