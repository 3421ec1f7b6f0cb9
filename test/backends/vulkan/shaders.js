// WGSL for shaders.test.js, with the bindings that shader-runner.js gives. What must not be known early comes from `i`.

export const INPUT = [0, 1, 1e9, -1, -(2 ** 31), 33];

const BINDINGS = `
  @group(0) @binding(0) var<storage, read_write> i: array<i32>;
  @group(0) @binding(1) var<storage, read_write> o: array<i32>;
  struct Uniforms { rows: array<vec4f, 4>, narrow: mat3x2f }
  @group(0) @binding(2) var<uniform> u: Uniforms;
  @group(0) @binding(3) var layers: texture_2d_array<u32>;
  @group(0) @binding(4) var image: texture_storage_2d<r32uint, read_write>;
  @group(0) @binding(5) var samples: texture_multisampled_2d<f32>;`;

/** A compute shader. `results` are written out after `body` has run. */
export function kernel(declarations, body, results = [], workgroupSize = 1) {
  return `${declarations} ${BINDINGS}
    @compute @workgroup_size(${workgroupSize}) fn main(@builtin(local_invocation_index) lane: u32) {
      let zero = i[0]; let one = i[1]; let far = i[2]; let minus = i[3];
      ${body}
      if (lane == 0) { ${results.map((result, index) => `o[${index}] = i32(${result});`).join(' ')} }
    }`;
}

const covering = 'vec4f(f32((index % 3) & 1) * 4 - 1, f32((index % 3) >> 1) * 4 - 1, 0, 1)';

/** Draws two triangles, which each cover both pixels. */
function drawing(declarations, parameters, result) {
  return `${declarations}
    @vertex fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f { return ${covering}; }
    @fragment fn fragment(${parameters}) -> @location(0) i32 { return ${result}; }`;
}

/** Its floats are numbered from 0, with none of the padding that a uniform buffer would otherwise need. */
const UNPADDED = `struct Inner { x: f32 }
  struct Uniforms { first: f32, inner: Inner, list: array<f32, 3>, pairs: array<vec2f, 2>, narrow: array<mat3x2f, 2> }`;
const unpadded = (shader) => shader.replace(/struct Uniforms {.*?}/, UNPADDED);

/** Each is a name, a shader and the words that it starts its output with. */
export const STRAY = [
  [
    'a workgroup array',
    kernel('var<workgroup> w: array<i32, 4>;', 'w[far] = 5;', ['w[3]', 'w[minus]', 'w[0]']),
    [5, 5, 0],
  ],
  [
    'workgroup atomics',
    kernel(
      'var<workgroup> w: array<atomic<i32>, 4>;',
      'atomicAdd(&w[far], 1); workgroupBarrier();',
      ['atomicLoad(&w[minus])'],
      8,
    ),
    [8],
  ],
  [
    'arrays in structs in arrays',
    kernel(
      'struct S { a: i32, b: array<vec3i, 3> } var<workgroup> w: array<S, 2>;',
      'let p = &w[far]; p.b[minus][far] = 6;',
      ['w[1].b[2].z', 'w[1].a'],
    ),
    [6, 0],
  ],
  [
    'private and function arrays',
    kernel('var<private> p: array<i32, 300>;', 'var f: array<i32, 300>; p[far] = 1; f[minus] = 2;', [
      'p[299]',
      'f[299]',
      'f[one]',
    ]),
    [1, 2, 0],
  ],
  [
    'arrays behind parameters',
    kernel(
      `var<private> p: array<i32, 20>;
       fn put(a: ptr<private, array<i32, 20>>, b: ptr<function, vec4i>, at: i32) { a[at] = 3; (*b)[at] = 4; }
       fn pick(a: array<i32, 2>, at: i32) -> i32 { return a[at]; }`,
      'var v: vec4i; put(&p, &v, far);',
      ['p[19]', 'v.w', 'pick(array(one, 9), minus)'],
    ),
    [3, 4, 9],
  ],
  [
    'constant arrays, vectors and matrices',
    kernel('const C = array(1, 2, 3);', 'let v = vec3(one, 5, 6); let m = mat2x2f(f32(one), 2, 3, 4);', [
      'C[far]',
      'v[minus]',
      'm[far][far]',
    ]),
    [3, 6, 4],
  ],
  [
    'a uniform buffer',
    kernel('', '', ['u.rows[far][minus]', 'u.narrow[far].y', 'u.narrow[one].x']),
    [15, 21, 18],
  ],
  [
    'a runtime-sized array',
    kernel('', 'o[far] = 7;', ['i[far]', 'i[minus]', 'i[1000000]', 'o[7]']),
    [33, 33, 33, 7],
  ],
  [
    'indices and divisors that a let holds',
    kernel('var<workgroup> w: array<i32, 4>;', 'let at = 1000000; let by = 0; let p = &w; p[at] = 5;', [
      'w[3]',
      'one / by',
    ]),
    [5, 1],
  ],
  [
    'texel loads',
    kernel('', '', [
      'textureLoad(layers, vec2(far, zero), zero, zero).x',
      'textureLoad(layers, vec2u(), minus, 0).x',
      'textureLoad(layers, vec2(3, 3), zero, far).x',
      'textureLoad(image, vec2(minus, far)).x',
      'textureLoad(samples, vec2(far, minus), far).x',
      'textureDimensions(layers, far).x',
    ]),
    [103, 116, 203, 303, 1, 2],
  ],
  [
    'texel stores',
    kernel(
      '',
      'textureStore(image, vec2(far, far), vec4u(1)); textureStore(image, vec2(minus, zero), vec4u(1));',
      ['textureLoad(image, vec2(1, 1)).x', 'textureLoad(image, vec2(1, 0)).x'],
    ),
    [303, 301],
  ],
  [
    'a private array of a fragment shader',
    drawing('var<private> p = array(1, 2, 3);', '@builtin(position) at: vec4f', 'p[u32(at.x) * 1000000000]'),
    [1, 3],
  ],
];

export const DEFINED = [
  [
    'division by zero, and of the least integer by -1',
    kernel('', '', [
      'far / zero',
      'far % zero',
      'i[4] / minus',
      'i[4] % minus',
      'u32(far) / u32(zero)',
      '(vec2(far) / vec2(zero)).y',
    ]),
    [1e9, 0, -(2 ** 31), 0, 1e9, 1e9],
  ],
  [
    'shifts past the width',
    kernel('', 'let by = u32(i[5]);', [
      'one << by',
      'i[4] >> by',
      'u32(far) >> by',
      '(vec2(one) << vec2(by)).y',
    ]),
    [2, -(2 ** 30), 5e8, 2],
  ],
  [
    'workgroup memory starts as zeros in each workgroup',
    kernel(
      `struct S { count: atomic<i32>, cells: array<array<vec2i, 70>, 7> }
       var<workgroup> s: S; var<workgroup> w: array<i32, 3001>;`,
      `for (var k = lane; k < 3001; k += 8) {
         let cell = &s.cells[k % 490 / 70][k % 70];
         if (w[k] != 0 || (k < 490 && cell.y != 0)) { o[1] = 1; }
         w[k] = 1;
         if (k < 490) { cell.y = 1; }
       }
       atomicAdd(&s.count, 1); workgroupBarrier();`,
      ['atomicLoad(&s.count)'],
      8,
    ),
    [8, 0],
  ],
  [
    'whole structs and arrays go into workgroup memory and out',
    kernel(
      'struct S { m: mat2x2f, rows: array<vec4f, 4> } var<workgroup> w: array<S, 2>;',
      'w[one] = S(mat2x2f(1, 2, 3, 4), u.rows); let all = workgroupUniformLoad(&w); w[0] = all[one]; let s = w[0];',
      ['s.m[1].x', 's.rows[far].y'],
    ),
    [3, 13],
  ],
  [
    'a function may end in a loop that only a return leaves',
    kernel(
      `fn next(n: i32) -> vec2<i32> {
         var k = n;
         loop { k++; if (k > 3) { break; } }
         loop { switch (k) { case 6: { return vec2(k); } default: { break; } } k++; }
       }`,
      '',
      ['next(one).y'],
    ),
    [6],
  ],
  [
    'overrides take their defaults and their types',
    kernel(
      `alias Real = f32; override half: Real = 1; @id(7) override count = 7; override next = count / 2 + 1;
       override on = count > 1; override wraps = 0u; var<private> p = half / 2;`,
      '',
      ['p * 10', 'next', 'on', '(wraps - u32(one)) >> 31'],
    ),
    [5, 4, 1, 1],
  ],
  [
    'overrides size a workgroup and its arrays',
    kernel(
      'override size = 4u; var<workgroup> w: array<u32, size * 2>;',
      'w[lane * 2 + 1] = lane; workgroupBarrier();',
      ['w[far]', 'w[5]'],
      'size',
    ),
    [3, 2],
  ],
  [
    'an override with no default may go unused',
    kernel(
      `override lane: u32; override x: i32; override other: i32; /* override /* x */ y; */
       @compute @workgroup_size(other) fn second() { o[0] = other; }`,
      'var v = vec2(one); for (var other = 0; other < 2; other++) { let x = other; v.x += x; }',
      ['v.x'],
    ),
    [2],
  ],
  [
    'pointers into buffers and workgroup memory are passed on, and stay inside',
    kernel(
      `var<workgroup> w: array<atomic<i32>, 2>;
       fn add(p: ptr<workgroup, atomic<i32>>, by: i32) { atomicAdd(p, by); }
       fn read(p: ptr<uniform, vec4f>) -> f32 { return p.y; }
       fn row(p: ptr<uniform, Uniforms>, at: i32) -> f32 { return read(&p.rows[at]); }
       alias Words = ptr<storage, array<i32>, read_write>;
       fn count(o: Words, i: Words) -> u32 { // Each hides the buffer that the other is given.
         return arrayLength(o) * 10 + arrayLength(i);
       }`,
      'add(&w[far], 2); add(&w[1], 3);',
      ['atomicLoad(&w[1])', 'row(&u, one)', 'read(&u.rows[far])', 'count(&i, &o)', 'count(&o, &i)'],
    ),
    [5, 5, 13, 68, 86],
  ],
  [
    'a pointer to part of a variable keeps the indices that it was made with',
    kernel(
      `struct S { cells: array<array<i32, 2>, 2> } var<private> g: S;
       fn next(p: ptr<function, i32>) -> i32 { *p += 1; return *p; }
       fn put(p: ptr<private, i32>) { *p = 9; }
       fn second(p: ptr<function, array<i32, 2>>) { next(&(*p)[1]); }`,
      `var s = S(); var k = one; let row = &s.cells[k]; k = 0; let cell = &row[k]; k = 1;
       { var s = 0; next(cell); second(row); second(row); }
       var a = array(0, 4); next(&a[next(&a[0])]); put(&g.cells[one][0]);`,
      ['s.cells[1][0]', 's.cells[1][1]', 's.cells[0][0]', 'a[0]', 'a[1]', 'g.cells[1][0]'],
    ),
    [1, 2, 0, 1, 5, 9],
  ],
  [
    'swizzles are assigned to, and members with such names stay members',
    kernel(
      'struct S { rgb: vec3i } var<private> calls = 0; fn next() -> i32 { calls++; return 1; }',
      `var s: array<S, 2>; s[1].rgb = vec3(1, 2, 3); s[next()].rgb.zx += vec2(10, 20);
       var v = vec4(one); let p = &v; p.rgb = s[1].rgb; v.wzy.xy = v.zw;`,
      ['v.x', 'v.y', 'v.z', 'v.w', 'calls'],
    ),
    [21, 2, 1, 13, 1],
  ],
  [
    'any built-in function may make a constant',
    kernel(
      `const TWICE = MIDDLE * 2; const MIDDLE = mix(vec2(0.0), vec2(END), 0.5); const END = 8;
       const BITS = bitcast<i32>(1.0f); fn hiding(END: f32) -> f32 { return MIDDLE.x + END; }`,
      'const turned = transpose(mat2x2(1, 2, 3, 4)); const corner = turned[0].y;',
      ['TWICE.y', 'BITS', 'hiding(1)', 'corner', 'smoothstep(0.0, 1.0, 0.5) * 10'],
    ),
    [8, 0x3f800000, 5, 3, 5],
  ],
  [
    'statements take diagnostics, a for may be endless, and no name is kept for rays',
    kernel(
      `const RAY_FLAG_NONE = 7;
       fn f(n: i32) -> i32 { @diagnostic(off, derivative_uniformity) for (var k = n; ; k++) { return k; } }`,
      '',
      ['f(one)', 'RAY_FLAG_NONE'],
    ),
    [1, 7],
  ],
  [
    'a uniform buffer has the standard layout',
    unpadded(
      kernel('', 'let all = u; let nine = 9;', [
        'u.inner.x',
        'u.list[one]',
        'u.list[nine]',
        'u.pairs[far].y',
        'u.narrow[one][far].x',
        '(u.narrow[1] * vec3(0, 1, 0)).y',
        'all.narrow[0][one].y',
      ]),
    ),
    [1, 3, 4, 9, 20, 19, 13],
  ],
  [
    'a storage buffer stays one, where a uniform buffer with the standard layout shares its binding',
    kernel(
      `requires uniform_buffer_standard_layout; override at = 2;
       @group(0) @binding(0) var<uniform> other: array<i32, 4>;
       @compute @workgroup_size(1) fn second() { o[0] = other[1]; }`,
      '',
      ['i[at]'],
    ),
    [1e9],
  ],
  [
    "a fragment shader's uniform buffer has the standard layout",
    drawing(
      `${UNPADDED} @group(0) @binding(0) var<uniform> u: Uniforms;`,
      '@builtin(position) at: vec4f',
      `i32(dot(vec4(u.inner.x, u.list[2], u.pairs[1].x, u.list[u32(at.x)]), vec4(1e3, 100, 10, 1))) * 10000 +
       i32((u.narrow[1] * vec3(0, 0, 100)).y + u.narrow[u32(at.x)][1].x)`,
    ),
    [14822112, 14832118],
  ],
  ['pack4xI8 needs no 8-bit integers', kernel('', '', ['pack4xI8(vec4(one, 2, 0, 0))']), [513]],
  ['overrides in a render pipeline', drawing('override shade = 6;', '', 'shade'), [6, 6]],
];

/** Dawn on SwiftShader keeps the last turn's values, against the specification. */
export const VULKAN_ONLY = [
  [
    'a variable in a loop starts as zeros in each turn',
    kernel(
      '',
      'var sum = 0; for (var k = 0; k < 3; k += one) { var a: array<i32, 300>; a[far] += 1; sum += a[299]; }',
      ['sum'],
    ),
    [3],
  ],
];

const doubling = Array.from(
  { length: 40 },
  (_, k) => `fn g${k + 1}(x: i32) -> i32 { return g${k}(g${k}(x)); }`,
);

export const REFUSED = [
  [
    'an override with no value',
    kernel('override gain: f32; override twice = gain * 2;', '', ['twice']),
    /^RP_BAD_SHADER.*"test shader".*"gain".*no value/s,
  ],
  [
    'an error in what no pipeline uses',
    kernel('override a = 1; fn f() { a = 2; }', ''),
    /^RP_BAD_SHADER.*a = 2/s,
  ],
  [
    'too large a workgroup, by an override',
    kernel('override size = 5000;', '', [], 'size'),
    /^RP_UNSUPPORTED.*5000x1x1/,
  ],
  [
    'too much workgroup memory',
    kernel('var<workgroup> w: array<vec3f, 10000>;', 'w[far].x = 1;'),
    /^RP_UNSUPPORTED.*160000 bytes of workgroup/,
  ],
  [
    'a huge private array',
    kernel('var<private> p: array<i32, 60000>;', 'p[far] = 1;'),
    /^RP_UNSUPPORTED.*240000 bytes of private/,
  ],
  [
    'arrays that are huge only in sum',
    kernel('fn f(at: i32) -> i32 { var a: array<i32, 9000>; a[at] = 1; return a[i[1]]; }', '', [
      'f(f(f(f(far))))',
    ]),
    /^RP_UNSUPPORTED.*144000 bytes of private and function/,
  ],
  [
    'calls that inline without end',
    kernel(`fn g0(x: i32) -> i32 { return x * i[1]; } ${doubling.join(' ')}`, '', ['g40(one)']),
    /^RP_UNSUPPORTED.*instructions/,
  ],
  [
    'a location past the last',
    `struct Out { @builtin(position) at: vec4f, @location(5000) v: f32 }
     @vertex fn vertex() -> Out { return Out(); }
     @fragment fn fragment(in: Out) -> @location(0) i32 { return i32(in.v); }`,
    /^RP_UNSUPPORTED.*@location\(5000\)/,
  ],
  [
    'a loop that may end with no return',
    kernel('fn f() -> i32 { loop { if (i[0] > 0) { break; } } }', '', ['f()']),
    /^RP_BAD_SHADER.*return/s,
  ],
  [
    'a fault beside a uniform buffer with the standard layout, and not the layout',
    unpadded(kernel('fn f() -> i32 { }', '', ['u.first'])),
    /^RP_BAD_SHADER.*fn f\(\)/s,
  ],
  ['push constants', kernel('var<immediate> c: i32;', '', ['c']), /^RP_BAD_SHADER.*push constants/],
  [
    "a chain that overflows the compiler's stack",
    kernel('', '', [`${'one + '.repeat(20_000)}1`]),
    /^RP_BAD_SHADER.*chain/s,
  ],
  [
    'a fault in a function that is copied for its pointers, at its own line',
    kernel('fn f(p: ptr<storage, i32, read_write>) {\n *p = 1u; }', 'f(&i[0]); f(&o[0]);'),
    /^RP_BAD_SHADER.*wgsl:2:/s,
  ],
  [
    'a pointer of the wrong type',
    kernel('fn f(p: ptr<storage, f32, read_write>) {}', 'f(&i[0]);'),
    /^RP_BAD_SHADER.*f32.*i32/s,
  ],
];

/** A device may lack what these need. Each is named as WGSL, and so the refusal, names it. */
export const OPTIONAL = [
  [
    'f16',
    kernel(
      'enable f16; override h = 1.5h;',
      'let v = vec4(f16(one), 2, 3, 4); let word = bitcast<i32>(v.xy);',
      [
        'f16(one) * h * 2',
        'word',
        'bitcast<vec2<f16>>(word).y',
        'bitcast<vec4h>(bitcast<vec2f>(v)).z',
        'bitcast<vec2h>(v.zw).y',
        'bitcast<u32>(one)',
      ],
    ),
    [3, 0x40003c00, 2, 3, 4, 1],
  ],
  [
    'clip_distances',
    `enable clip_distances;
     struct Out { @builtin(position) at: vec4f, @builtin(clip_distances) clip: array<f32, 1> }
     @vertex fn vertex(@builtin(vertex_index) index: u32) -> Out { let at = ${covering}; return Out(at, array(at.x)); }
     @fragment fn fragment() -> @location(0) i32 { return 7; }`,
    [0, 7],
  ],
  [
    'primitive_index',
    drawing('enable primitive_index;', '@builtin(primitive_index) p: u32', 'i32(p) + 1'),
    [2, 2],
  ],
  [
    'dual_source_blending',
    `enable dual_source_blending;
     struct Out { @location(0) @blend_src(0) first: i32, @location(0) @blend_src(1) second: i32 }
     @vertex fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f { return ${covering}; }
     @fragment fn fragment() -> Out { return Out(1, 2); }`,
    [1, 1],
  ],
  ['sample_index', drawing('', '@builtin(sample_index) s: u32', 'i32(s) + 1'), [1, 1]],
  ['subgroups', kernel('enable subgroups;', 'let sum = subgroupAdd(one);', ['sum'], 4), [4]],
  [
    'subgroups that elect, and take a signed lane',
    kernel(
      'enable subgroups;',
      'let sum = subgroupAdd(i32(subgroupElect())); let next = subgroupShuffleXor(lane, 1);',
      ['sum', 'next'],
      4,
    ),
    [1, 1],
  ],
  [
    'subgroup ids in a workgroup of two dimensions',
    kernel('enable subgroups;', 'o[lane] = i32(id % 4) + 1;', [], '4, 2').replace(
      'lane: u32',
      '$&, @builtin(subgroup_invocation_id) id: u32',
    ),
    [1, 2, 3, 4, 1, 2, 3, 4],
  ],
  ['dot4I8Packed', kernel('', '', ['dot4I8Packed(u32(minus), 0x01020304)']), [-10]],
];
