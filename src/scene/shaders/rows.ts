// The compute shaders that keep the rows on the GPU, and that turn a pass's rows into its instance stream. They move
// words as integers, since a float that is really an index may not survive being one.
import { GpuRow } from '../kernels/layouts.js';
import { InstanceWords } from '../render/layouts.js';
import { frameWgsl, ViewStruct } from './structs.js';

export const ROW_WORKGROUP_SIZE = 64;
/** An upload of rows has their count in a header of this many words, then the rows, and then their numbers. */
export const SCATTER_HEADER = 4;

const VECTORS = GpuRow.length / 4;
const eachOf = (count: number, line: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => line(index)).join('\n  ');

export const scatterWgsl = /* wgsl */ `
@group(0) @binding(0) var<storage, read> changes: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> rows: array<vec4u>;

@compute @workgroup_size(${ROW_WORKGROUP_SIZE})
fn computeMain(@builtin(global_invocation_id) id: vec3u) {
  let count = changes[0].x;
  if (id.x >= count) { return; }
  let first = ${SCATTER_HEADER / 4}u + id.x * ${VECTORS}u;
  let numbers = changes[${SCATTER_HEADER / 4}u + count * ${VECTORS}u + id.x / 4u];
  let row = numbers[id.x % 4u] * ${VECTORS}u;
  ${eachOf(VECTORS, (vector) => `rows[row + ${vector}u] = changes[first + ${vector}u];`)}
}
`;

const vectorOf = (field: keyof typeof GpuRow): string => `rows[row + ${Math.floor(GpuRow[field] / 4)}u]`;

export const gatherWgsl = /* wgsl */ `
${ViewStruct.wgsl}${frameWgsl}
@group(0) @binding(1) var<storage, read> rows: array<vec4u>;
struct DrawList { header: vec4u, rows: array<u32> }
@group(0) @binding(2) var<storage, read> list: DrawList;
@group(0) @binding(3) var<storage, read_write> instances: array<u32>;

@compute @workgroup_size(${ROW_WORKGROUP_SIZE})
fn computeMain(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= list.header.x) { return; }
  let row = list.rows[id.x] * ${VECTORS}u;
  let x = bitcast<vec4f>(${vectorOf('x')});
  let y = bitcast<vec4f>(${vectorOf('y')});
  let z = bitcast<vec4f>(${vectorOf('z')});
  let remainder = ${vectorOf('remainder')};
  let tint = ${vectorOf('tint')};
  // The large parts cancel exactly. The max changes nothing, but keeps a compiler from adding in another order.
  let coarse = max(vec3f(x.w, y.w, z.w) - frame.eye.xyz, vec3f(-3e38));
  let offset = coarse + (bitcast<vec3f>(remainder.xyz) - frame.eyeRemainder.xyz);
  let transform = transpose(mat4x3f(x.xyz, y.xyz, z.xyz, offset)) * frame.eye.w;
  let at = id.x * ${InstanceWords.length}u;
  ${eachOf(12, (i) => `instances[at + ${InstanceWords.transform + i}u] = bitcast<u32>(transform[${i >> 2}][${i & 3}]);`)}
  ${eachOf(3, (i) => `instances[at + ${InstanceWords.tint + i}u] = tint[${i}];`)}
  instances[at + ${InstanceWords.deformer}u] = remainder.w;
  instances[at + ${InstanceWords.pose}u] = tint.w;
  instances[at + ${InstanceWords.row}u] = list.rows[id.x];
}
`;
