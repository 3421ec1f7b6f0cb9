// GPU skinning and morphing: the same sums as deform.ts, over the same arrays.
import { SOURCE_ARRAYS, SourceMesh, SourceTarget } from './source.js';

export const WORKGROUP_SIZE = 64;

/** What one dispatch of the compute form works on. */
export const SkinJob = { mesh: 0, poseLength: 1, outputLength: 2, length: 4 } as const;

/** `source` opens with the start of each of its arrays. */
const arrayStart = (name: (typeof SOURCE_ARRAYS)[number]) => `source[${SOURCE_ARRAYS.indexOf(name)}]`;
const field = (name: keyof typeof SourceMesh) => `source[record + ${SourceMesh[name]}]`;

export function deformWgsl(group: number): string {
  return /* wgsl */ `
@group(${group}) @binding(0) var<storage, read> source: array<i32>;
@group(${group}) @binding(1) var<storage, read> poses: array<f32>;

struct Shape { position: vec3f, normal: vec3f, tangent: vec4f }

fn sourceVector(at: i32) -> vec3f {
  return bitcast<vec3f>(vec3i(source[at], source[at + 1], source[at + 2]));
}

fn poseRow(at: i32) -> vec4f {
  return vec4f(poses[at], poses[at + 1], poses[at + 2], poses[at + 3]);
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

fn morphOffset(morph: i32, which: i32, entry: i32) -> vec3f {
  let start = source[morph + ${SourceTarget.offsets} + which];
  if (start < 0) { return vec3f(0.0); }
  return sourceVector(${arrayStart('offsets')} + start + entry * 3);
}

fn recordOf(mesh: u32) -> i32 {
  return ${arrayStart('meshes')} + i32(mesh) * ${SourceMesh.length};
}

fn deform(rest: Shape, mesh: u32, poseStart: u32, index: u32) -> Shape {
  let record = recordOf(mesh);
  let pose = i32(poseStart);
  let vertex = i32(index);
  var position = rest.position;
  var normal = rest.normal;
  var tangent = rest.tangent.xyz;
  for (var i = 0; i < ${field('targetCount')}; i++) {
    let weight = poses[pose + ${field('weights')} + i];
    if (weight != 0.0) {
      let morph = ${arrayStart('targets')} + ${field('targets')} + i * ${SourceTarget.length};
      let entry = morphEntry(morph, vertex);
      if (entry >= 0) {
        position += weight * morphOffset(morph, 0, entry);
        normal += weight * morphOffset(morph, 1, entry);
        tangent += weight * morphOffset(morph, 2, entry);
      }
    }
  }
  if (${field('joints')} >= 0) {
    let joints = pose + ${field('joints')};
    let starts = ${arrayStart('influenceStarts')} + ${field('influences')} + vertex;
    let end = source[starts + 1];
    var rows = mat3x4f();
    for (var influence = source[starts]; influence < end; influence++) {
      let at = joints + source[${arrayStart('influenceJoints')} + influence];
      let weight = bitcast<f32>(source[${arrayStart('influenceWeights')} + influence]);
      rows += mat3x4f(poseRow(at), poseRow(at + 4), poseRow(at + 8)) * weight;
    }
    position = vec4f(position, 1.0) * rows;
    normal = vec4f(normal, 0.0) * rows;
    tangent = vec4f(tangent, 0.0) * rows;
  }
  return Shape(position, normal, vec4f(tangent, rest.tangent.w));
}
`;
}

const computeWgsl = /* wgsl */ `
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
  if (stride > 6) { shape.tangent = vec4f(sourceVector(at + 6), bitcast<f32>(source[at + 9])); }
  shape = deform(shape, job[${SkinJob.mesh}], instance * job[${SkinJob.poseLength}], vertex);
  let to = instance * job[${SkinJob.outputLength}] + u32(${field('output')}) + vertex * u32(stride);
  store(to, shape.position);
  if (stride > 3) { store(to + 3u, shape.normal); }
  if (stride > 6) {
    store(to + 6u, shape.tangent.xyz);
    cache[to + 9u] = shape.tangent.w;
  }
}
`;

export function skinningShaders(): Record<string, string> {
  return { skinning: computeWgsl };
}
