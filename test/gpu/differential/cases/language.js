// WGSL that Dawn takes, and that naga takes only with our passes around it.
import { cases, variants } from '../harness/tables.js';
import { COVER_VERTEX, cover, renderPipeline } from './shaders.js';

const kernel = (declarations, body, parameters = '') => `${declarations}
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
@compute @workgroup_size(1) fn main(${parameters}) { let one = out[0] + 1; ${body} }`;

async function compute(t, code, ...resources) {
  const out = t.buffer(32);
  t.dispatch(code, { buffer: out }, ...resources);
  await t.readBuffer(out);
}

const image = (t) =>
  t.texture({ format: 'r32uint', usage: t.globals.GPUTextureUsage.STORAGE_BINDING }).createView();
const IMAGE = 'texture_storage_2d<r32uint, read_write>';

/** Declarations, a body that uses the feature, and perhaps what to bind after the output. */
const FEATURES = {
  packed_4x8_integer_dot_product: [
    '',
    `let v = vec4(-200, -3, 5, 300) * i32(one);
     out[1] = pack4xI8(v); out[2] = pack4xI8Clamp(v); out[3] = pack4xU8(vec4u(v)); out[4] = pack4xU8Clamp(vec4u(v));
     out[5] = u32(dot(unpack4xI8(out[1]), v)); out[6] = dot(unpack4xU8(out[1]), vec4(1, 2, 3, 4));
     out[7] = dot4U8Packed(out[1], out[2]) + u32(dot4I8Packed(out[1], out[2]));`,
  ],
  pointer_composite_access: ['', 'var v = vec2(one, 7); let p = &v; out[1] = p.x + p[1];'],
  readonly_and_readwrite_storage_textures: [
    `@group(0) @binding(1) var image: ${IMAGE};`,
    'textureStore(image, vec2(1), vec4(one)); textureBarrier(); out[1] = textureLoad(image, vec2(1)).x;',
    image,
  ],
  subgroup_id: ['enable subgroups;', 'out[1] = id + count;'],
  subgroup_uniformity: [
    'enable subgroups; diagnostic(error, subgroup_uniformity);',
    'if (id == 0) { out[1] = subgroupMax(one); }',
  ],
  swizzle_assignment: [
    '',
    'var v = vec3(one); v.zx += vec2(2, 4); out[1] = v.x; out[2] = v.y; out[3] = v.z;',
  ],
  texture_and_sampler_let: [
    '@group(0) @binding(1) var map: texture_2d<f32>; @group(0) @binding(2) var nearest: sampler;',
    'let a = map; let b = nearest; let far = 9; out[1] = pack4x8unorm(textureSampleLevel(a, b, vec2(0.1), 0)) + vec2(one)[far];',
    (t) => t.filledTexture().createView(),
    (t) => t.device.createSampler(),
  ],
  texture_formats_tier1: ['alias Image = texture_storage_2d<rg11b10ufloat, write>;', 'out[1] = one;'],
  uniform_buffer_standard_layout: [
    '@group(0) @binding(1) var<uniform> u: array<u32, 5>;',
    'out[1] = u[one]; out[2] = u[4];',
    (t) => ({ buffer: t.filled(20) }),
  ],
  unrestricted_pointer_parameters: [
    'fn add(p: ptr<storage, u32, read_write>) { *p += 3; }',
    'add(&out[one]); add(&out[one + 1]);',
  ],
};

const SUBGROUP_IDS = '@builtin(subgroup_id) id: u32, @builtin(num_subgroups) count: u32';

async function draw(t, fragment, more) {
  const target = t.texture();
  const pipeline = renderPipeline(t, { code: `${COVER_VERTEX} ${fragment}`, ...more });
  t.render(target, (pass) => cover(pass, pipeline));
  await t.readTexture(target);
}

const TWO_OUTPUTS = `struct Out { @location(1) extra: vec4u, @location(0) color: vec4f }
@fragment fn fs(in: Varyings) -> Out { return Out(vec4(1), in.color); }`;

/** The type of `u`, and floats that are read from it. */
const LAYOUTS = {
  scalars: ['array<f32, 7>', 'u[0], u[one], u[6], u[one + 4]'],
  vectors: ['array<vec2f, 3>', 'u[0].y, u[one].x, u[2][one], u[2].x'],
  'nested arrays': ['array<array<f32, 3>, 3>', 'u[1][0], u[one][2], u[2][one], u[2][2]'],
  'unpadded structs': ['Outer', 'u.inner.x, u.after, u.list[one].x, u.list[2].x'],
  'small matrices': [
    'array<mat3x2f, 2>',
    'u[1][2].y, u[one][one].x, (u[1] * vec3(0, 1, 0)).y, u[0][one][one]',
  ],
  'a matrix among scalars': ['Outer', 'u.m[1].x, u.m[one].y, transpose(u.m)[1].x, u.last'],
  'a copy of the whole': ['Outer', 'copy().inner.x, copy().list[one].x, copy().m[one].y, copy().last'],
  pointers: ['Outer', 'read(&u.inner), read(&u.list[one]), read(&u.list[2]), read(&u.list[0])'],
};

const withUniform = (type) => `
struct Inner { x: f32 }
struct Outer { before: f32, inner: Inner, after: f32, list: array<Inner, 3>, m: mat2x2f, last: f32 }
@group(0) @binding(1) var<uniform> u: ${type};
fn copy() -> ${type} { let p: ptr<uniform, ${type}> = &u; return *p; }
fn read(p: ptr<uniform, Inner>) -> f32 { return p.x; }`;

async function readUniform(t, [type, floats]) {
  const uniform = { buffer: t.filled(Float32Array.from({ length: 12 }, (_, index) => index + 1)) };
  await compute(t, kernel(withUniform(type), `out[1] = pack4xU8(vec4u(vec4f(${floats})));`), uniform);
  const code = `${COVER_VERTEX} ${withUniform(type).replace('@binding(1)', '@binding(0)')}
    @fragment fn fs(in: Varyings) -> @location(0) vec4f { let one = u32(in.position.x) & 1; return vec4f(${floats}) / 255; }`;
  const [target, pipeline] = [t.texture(), renderPipeline(t, { code })];
  t.render(target, (pass) => {
    pass.setBindGroup(0, t.group(pipeline, uniform));
    cover(pass, pipeline);
  });
  await t.readTexture(target);
}

export default [
  variants('a uniform buffer has the standard layout', readUniform, LAYOUTS),
  variants(
    'the standard layout allows nothing else in a uniform buffer',
    (t, code) => t.refused('createShaderModule', () => t.device.createShaderModule({ code })),
    {
      'an array with no length': kernel(
        '@group(0) @binding(1) var<uniform> u: array<u32>;',
        'out[1] = u[0];',
      ),
      atomics: kernel('@group(0) @binding(1) var<uniform> u: array<atomic<u32>, 2>;', ''),
      'a write': kernel(withUniform('Outer'), 'u.last = 1;'),
    },
  ),
  variants(
    'a language feature is listed, and works',
    async (t, name) => {
      const [declarations, body, ...resources] = FEATURES[name];
      const hasSubgroups = name.startsWith('subgroup');
      if (hasSubgroups) await t.ownDevice({ requiredFeatures: ['subgroups'] });
      t.note('listed', t.gpu.wgslLanguageFeatures.has(name), true);
      await compute(
        t,
        kernel(`requires ${name}; ${declarations}`, body, hasSubgroups ? SUBGROUP_IDS : ''),
        ...resources.map((make) => make(t)),
      );
    },
    Object.fromEntries(Object.keys(FEATURES).map((name) => [name, name])),
  ),
  cases('the language', {
    'a shader may require all the features that are listed': (t) =>
      t.step('require', () => t.module(`requires ${[...t.gpu.wgslLanguageFeatures].join(', ')};`), null),
    'a module with no entry point is valid, and fits no pipeline': async (t) => {
      const code = 'fn unused() -> u32 { return 1; }';
      t.module(code);
      await t.refused('createComputePipeline', () => t.computePipeline(code));
      await t.refused('createShaderModule', () => t.device.createShaderModule({ code: 'fn f() -> u32 {}' }));
    },
    'a function writes a storage texture that it is passed': (t) =>
      compute(
        t,
        kernel(
          `@group(0) @binding(1) var image: ${IMAGE}; fn put(to: ${IMAGE}) { textureStore(to, vec2(1), vec4(5)); }`,
          'put(image); textureBarrier(); out[one] = textureLoad(image, vec2(1)).x;',
        ),
        image(t),
      ),
    'a fragment shader reads and writes the sample mask': (t) =>
      draw(
        t,
        `struct Out { @location(0) color: vec4f, @builtin(sample_mask) mask: u32 }
         @fragment fn fs(in: Varyings, @builtin(sample_mask) mask: u32) -> Out {
           return Out(in.color, mask & u32(in.position.x));
         }`,
      ),
    'an output may have no target': (t) => draw(t, TWO_OUTPUTS),
    'an output may have no target, in a shader with overrides': (t) =>
      draw(t, `override a = 1; ${TWO_OUTPUTS}`),
  }),
];
