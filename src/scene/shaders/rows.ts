// The compute shaders that keep the rows on the GPU, and that turn a pass's rows into its instance stream. They move
// words as integers, since a float that is really an index may not survive being one.
import { GpuRow } from '../kernels/layouts.js';
import { InstanceWords } from '../render/layouts.js';
import { frameWgsl, ViewStruct } from './structs.js';

export const ROW_WORKGROUP_SIZE = 64;
/** An upload of rows has their count in a header of this many words, then the rows, and then their numbers. */
export const SCATTER_HEADER = 4;

const VECTORS = GpuRow.length / 4;

/**
 * Repeats statements for each `vector` of a row. Lavapipe writes a loop over its lanes for every access to a buffer, so
 * unrolled they take twice as long to compile (benchmark: picture). It cannot tell that `count` is at least 1.
 */
const forEachVector = (statements: string): string =>
  `for (var vector = 0u; vector < min(count + ${VECTORS - 1}u, ${VECTORS}u); vector++) { ${statements} }`;

/** Moves the vectors `v0`, `v1` and so on down by one, since indexing an array of them would cost more. */
const shiftWgsl = Array.from({ length: VECTORS - 1 }, (_, at) => `v${at} = v${at + 1};`).join(' ');

export const scatterWgsl = /* wgsl */ `
@group(0) @binding(0) var<storage, read> changes: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> rows: array<vec4u>;

@compute @workgroup_size(${ROW_WORKGROUP_SIZE})
fn computeMain(@builtin(global_invocation_id) id: vec3u) {
  let count = changes[0].x;
  if (id.x >= count) { return; }
  let first = ${SCATTER_HEADER / 4}u + id.x * ${VECTORS}u;
  let row = changes[${SCATTER_HEADER / 4}u + count * ${VECTORS}u + id.x / 4u][id.x % 4u] * ${VECTORS}u;
  ${forEachVector('rows[row + vector] = changes[first + vector];')}
}
`;

/** An instance is as long as a row, and has its tint in the same place. */
export const gatherWgsl = /* wgsl */ `
${ViewStruct.wgsl}${frameWgsl}
@group(0) @binding(1) var<storage, read> rows: array<vec4u>;
struct DrawList { header: vec4u, rows: array<u32> }
@group(0) @binding(2) var<storage, read> list: DrawList;
@group(0) @binding(3) var<storage, read_write> instances: array<vec4u>;

@compute @workgroup_size(${ROW_WORKGROUP_SIZE})
fn computeMain(@builtin(global_invocation_id) id: vec3u) {
  let eye = frame.eye;
  let eyeRemainder = frame.eyeRemainder.xyz;
  let count = list.header.x;
  if (id.x >= count) { return; }
  let row = list.rows[id.x];
  ${Array.from({ length: VECTORS }, (_, at) => `var v${at}: vec4u;`).join(' ')}
  ${forEachVector(`${shiftWgsl} v${VECTORS - 1} = rows[row * ${VECTORS}u + vector];`)}
  let x = bitcast<vec4f>(v${GpuRow.x / 4});
  let y = bitcast<vec4f>(v${GpuRow.y / 4});
  let z = bitcast<vec4f>(v${GpuRow.z / 4});
  // The large parts cancel exactly. The max changes nothing, but keeps a compiler from adding in another order.
  let coarse = max(vec3f(x.w, y.w, z.w) - eye.xyz, vec3f(-3e38));
  let offset = coarse + (bitcast<vec3f>(v${GpuRow.remainder / 4}.xyz) - eyeRemainder);
  let transform = transpose(mat4x3f(x.xyz, y.xyz, z.xyz, offset)) * eye.w;
  ${[0, 1, 2].map((at) => `v${InstanceWords.transform / 4 + at} = bitcast<vec4u>(transform[${at}]);`).join(' ')}
  v${InstanceWords.row / 4} = vec4u(row, 0u, v${GpuRow.deformer >> 2}.w, v${GpuRow.pose >> 2}.w);
  ${forEachVector(`instances[id.x * ${VECTORS}u + vector] = v0; ${shiftWgsl}`)}
}
`;
