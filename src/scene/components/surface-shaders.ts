// Finds points on a mesh as it is posed.
import { deformWgsl, WORKGROUP_SIZE } from '../skeletal/shaders.js';

/** Where a mesh's vertices are in their buffer, in floats, and for the skinning shader which mesh and pose. */
export const MeshPlace = { start: 0, stride: 1, deformer: 2, pose: 3, length: 4 } as const;

/** For each point: three vertices, and the weights of the last two. */
export const SAMPLE_WORDS = 5;

function samplingWgsl(isDeformed: boolean): string {
  return /* wgsl */ `
@group(0) @binding(0) var<uniform> place: vec4u;
@group(0) @binding(1) var<storage, read> samples: array<u32>;
@group(0) @binding(2) var<storage, read> vertices: array<f32>;
@group(0) @binding(3) var<storage, read_write> points: array<vec4f>;
${isDeformed ? deformWgsl(1) : ''}

fn positionOf(vertex: u32) -> vec3f {
  let at = place[${MeshPlace.start}] + vertex * place[${MeshPlace.stride}];
  let position = vec3f(vertices[at], vertices[at + 1u], vertices[at + 2u]);
  ${
    isDeformed
      ? `return deform(Shape(position, vec3f(0.0), vec4f(0.0)), place[${MeshPlace.deformer}], place[${MeshPlace.pose}], vertex).position;`
      : 'return position;'
  }
}

@compute @workgroup_size(${WORKGROUP_SIZE})
fn computeMain(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= arrayLength(&points)) { return; }
  let at = id.x * ${SAMPLE_WORDS}u;
  let first = positionOf(samples[at]);
  let point = first + (positionOf(samples[at + 1u]) - first) * bitcast<f32>(samples[at + 3u])
    + (positionOf(samples[at + 2u]) - first) * bitcast<f32>(samples[at + 4u]);
  points[id.x] = vec4f(point, 0.0);
}
`;
}

export const surfaceShaders = {
  'surface points': samplingWgsl(false),
  'surface points, deformed': samplingWgsl(true),
};
