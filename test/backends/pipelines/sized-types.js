/** The declarations that a type needs, the type, and the fewest bytes that a storage buffer of it takes. */
export const SIZED_TYPES = [
  ['', 'vec3f', 12],
  ['', 'mat3x3<f32>', 48],
  ['', 'mat4x2f', 32],
  ['', 'array<vec3<u32>>', 16],
  ['', 'array<array<atomic<i32>,3>,2,>', 24],
  ['alias A = B; alias B = vec2<F>; alias F = f32;', 'array<A, 3>', 24],
  ['struct S { a: f32, b: vec3f, c: f32 }', 'S', 32],
  ['struct S { a: vec4f, rest: array<f32> }', 'S', 32],
  ['struct S { a: u32, @align(4 * 8) b: u32, @size(40) c: vec2u, };', 'S', 96],
  ['struct I { a: vec3f } struct S { a: f32, i: array<I, 2>, b: f32 }', 'S', 64],
  ['const N = M / 2 + 7 % 4 * 2; const M: u32 = 0x7;', 'array<f32, N>', 36],
  ['', 'array<f32, 1 << 3>', 32],
  ['', 'array<f32, ((0xf0000000u >> 28) & ~8u) | 16>', 92],
  ['const SIZE = vec3u(vec2(2, 3), 4).zyx;', 'array<f32, SIZE.x * SIZE[1]>', 48],
  ['struct C { n: i32, m: i32 } const c = array(C(1, 2), C(3, 5));', 'array<f32, c[1].m>', 20],
  ['', 'array<f32, u32(ceil(2.5e+0f / .5 + 1e-1))>', 24],
  ['const WIDE = 3 > 2 && !false;', 'array<f32, select(1, clamp(max(9, -1), 0, 7), WIDE)>', 28],
];

export const usingType = (declarations, type) => `${declarations}
  @group(0) @binding(0) var<storage, read_write> data: ${type};
  @compute @workgroup_size(1) fn main() { _ = &data; }`;
