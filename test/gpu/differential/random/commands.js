// The commands of a random encoder. Each invocation and pixel has its own output, so results do not depend on timing.
import { BUFFER } from '../harness/flags.js';
import { color, computePass, renderPass } from '../harness/kit.js';
import { DEPTH } from './pool.js';

const COMPUTE = `
@group(0) @binding(0) var<storage, read_write> words: array<u32>;
@group(0) @binding(1) var<storage> source: array<u32>;
@group(0) @binding(2) var sampled: texture_2d<f32>;
@group(0) @binding(3) var stored: texture_storage_2d<rgba8unorm, write>;
@compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) {
  let at = vec2(id.x % 4, id.x / 4);
  words[id.x] = words[id.x] * 3 + source[id.x] + pack4x8unorm(textureLoad(sampled, at, 0));
  textureStore(stored, at, unpack4x8unorm(words[id.x]));
}`;

// Each instance is a rectangle on a grid of 4 by 4, made from whatever bytes its vertex buffer holds.
const RENDER = `
@group(0) @binding(0) var<uniform> key: vec4u;
@group(0) @binding(1) var sampled: texture_2d<f32>;
struct Out { @builtin(position) position: vec4f, @location(0) @interpolate(flat) word: u32 }
@vertex fn vs(@builtin(vertex_index) index: u32, @location(0) bytes: vec4u, @location(1) word: u32) -> Out {
  let corner = vec2(index & 1, (index >> 1) & 1);
  let start = bytes.xy % 4;
  let at = vec2f(start + corner * (1 + bytes.zw % (4 - start))) / 2 - 1;
  return Out(vec4f(at, f32(word % 8) / 8, 1), word);
}
@fragment fn fs(in: Out) -> @location(0) vec4f {
  return unpack4x8unorm(in.word + key.x + pack4x8unorm(textureLoad(sampled, vec2u(in.position.xy) % 4, 0)));
}`;

const dynamic = (type) => ({ buffer: { type, hasDynamicOffset: true } });
const ADDED = { color: { dstFactor: 'one' }, alpha: { operation: 'max', dstFactor: 'one' } };

function computePipeline(t) {
  return t.once('random compute', () => {
    const layout = t.groupLayout(
      dynamic('storage'),
      dynamic('read-only-storage'),
      { texture: {} },
      { storageTexture: { format: 'rgba8unorm' } },
    );
    return t.computePipeline(COMPUTE, {}, t.layout(layout));
  });
}

function renderPipeline(t, hasDepth, isBlended) {
  return t.once(`random render ${hasDepth} ${isBlended}`, () => {
    const module = t.module(RENDER);
    const attributes = [
      { format: 'uint8x4', offset: 0, shaderLocation: 0 },
      { format: 'uint32', offset: 4, shaderLocation: 1 },
    ];
    return t.device.createRenderPipeline({
      layout: t.layout(t.groupLayout(dynamic('uniform'), { texture: {} })),
      vertex: { module, buffers: [{ arrayStride: 8, stepMode: 'instance', attributes }] },
      fragment: { module, targets: [{ format: 'rgba8unorm', blend: isBlended ? ADDED : undefined }] },
      primitive: { topology: 'triangle-strip', stripIndexFormat: 'uint16' },
      depthStencil: hasDepth
        ? { format: DEPTH.format, depthWriteEnabled: true, depthCompare: 'less-equal' }
        : undefined,
    });
  });
}

const dynamicOffset = (dice) => dice.near(dice.int(0, 3) * 256, dice.pick([4, 2048]));

function dispatch(pool, pass, did) {
  const { t, dice } = pool;
  const pipeline = computePipeline(t);
  const [words, sampled] = [pool.buffer(), pool.image()];
  const resources = [words, pool.buffer(BUFFER.STORAGE, words)].map((buffer) => ({ buffer, size: 64 }));
  // SwiftShader's compute shaders read undefined texels from a compressed texture, which a slip can choose.
  const view = sampled.texture.format.startsWith('bc') ? t.texture().createView() : sampled.view;
  const group = t.group(pipeline, ...resources, view, pool.image(sampled.texture).view);
  if (!dice.slips()) pass.setPipeline(pipeline);
  pass.setBindGroup(0, group, [dynamicOffset(dice), dynamicOffset(dice)]);
  for (let count = dice.int(1, 2); count > 0; count--) {
    if (dice.chance(0.7)) pass.dispatchWorkgroups(dice.int(1, 4));
    else pass.dispatchWorkgroupsIndirect(t.filled(Uint32Array.of(dice.int(1, 4), 1, 1)), dice.near(0, 4));
  }
  did.add('dispatch');
}

function draw(pool, encoder, target, hasDepth) {
  const { t, dice } = pool;
  const pipeline = renderPipeline(t, hasDepth !== dice.slips(), dice.chance(0.4));
  const group = t.group(pipeline, { buffer: pool.buffer(), size: 16 }, pool.image(target.texture).view);
  encoder.setPipeline(pipeline);
  if (!dice.slips()) encoder.setBindGroup(0, group, [dynamicOffset(dice)]);
  encoder.setVertexBuffer(0, pool.buffer(), dice.near(dice.int(0, 200) * 4), 48);
  const [instances, first] = [dice.int(1, 4), dice.int(0, 2)];
  const isIndexed = dice.chance(0.4);
  if (isIndexed) encoder.setIndexBuffer(t.filled(Uint16Array.of(9, 9, 0, 1, 2, 3)), 'uint16', 2);
  const args = isIndexed ? [4, instances, 1, 0, first] : [4, instances, 0, first];
  const method = isIndexed ? 'drawIndexed' : 'draw';
  if (dice.chance(0.25)) encoder[`${method}Indirect`](t.filled(Uint32Array.from(args)), dice.near(0, 4));
  else encoder[method](...args.with(1, dice.near(instances, 6)));
}

function render(pool, encoder, did) {
  const { t, dice } = pool;
  const target = pool.image();
  const operations = () => [dice.pick(['load', 'load', 'clear']), dice.chance(0.12) ? 'discard' : 'store'];
  const [loadOp, storeOp] = operations();
  const clearValue = [...dice.bytes(4)].map((byte) => byte / 255);
  const descriptor = { colorAttachments: [color(target.view, { loadOp, storeOp, clearValue })] };
  const hasDepth = dice.chance(0.4);
  if (hasDepth) {
    const [depthLoadOp, depthStoreOp] = operations();
    const view = pool
      .texture(({ format }) => format === DEPTH.format)
      .createView({ baseMipLevel: target.size === 8 ? 0 : 1, mipLevelCount: 1 });
    descriptor.depthStencilAttachment = { view, depthLoadOp, depthStoreOp, depthClearValue: 0.75 };
  }
  renderPass(encoder, descriptor, (pass) => {
    for (let count = dice.int(0, 3); count > 0; count--) {
      if (dice.chance(0.2)) pass.setViewport(dice.int(-1, 3), dice.int(-1, 3), 4, 4, 0, dice.near(1));
      if (dice.chance(0.2)) pass.setScissorRect(1, dice.int(0, 1), dice.near(target.size - 1), 3);
      const isBundled = dice.chance(0.35);
      const record = (into) => draw(pool, into, target, hasDepth);
      if (isBundled)
        pass.executeBundles(
          Array(dice.int(1, 2)).fill(
            t.bundle(record, { depthStencilFormat: hasDepth ? DEPTH.format : undefined }),
          ),
        );
      else record(pass);
      did.add(isBundled ? 'bundle' : 'draw');
    }
  });
}

/** A region whose padded rows fit the smallest buffer. */
function linear(pool, usage) {
  const { dice } = pool;
  const { places, size, counts, units, blockBytes } = pool.region(pool.texture());
  const buffer = pool.buffer(usage);
  const rows = places[0].texture.format === DEPTH.format ? counts[1] : Math.min(counts[1], dice.int(1, 4));
  const layers = rows * counts[2] <= 4 ? size[2] : 1;
  const offset = dice.near(dice.int(0, 3) * Math.max(4, blockBytes));
  return [
    { buffer, offset, bytesPerRow: dice.near(256, 4), rowsPerImage: rows },
    places[0],
    [size[0], rows * units[1], layers],
  ];
}

const copying = (record) => (pool, encoder, did) => {
  record(pool, encoder, pool.dice);
  did.add('copy');
};
const word = (dice) => dice.near(dice.int(0, 128) * 4, dice.pick([2, 2048]));

export const COMMANDS = [
  render,
  render,
  render,
  (pool, encoder, did) =>
    computePass(encoder, (pass) => {
      for (let count = pool.dice.int(1, 2); count > 0; count--) dispatch(pool, pass, did);
    }),
  (pool, encoder, did) => computePass(encoder, (pass) => dispatch(pool, pass, did)),
  (pool, encoder) => encoder.clearBuffer(pool.buffer(BUFFER.COPY_DST), word(pool.dice), word(pool.dice)),
  copying((pool, encoder, dice) => {
    const source = pool.buffer(BUFFER.COPY_SRC);
    encoder.copyBufferToBuffer(
      source,
      word(dice),
      pool.buffer(BUFFER.COPY_DST, source),
      word(dice),
      word(dice),
    );
  }),
  copying((pool, encoder) => encoder.copyBufferToTexture(...linear(pool, BUFFER.COPY_SRC))),
  copying((pool, encoder) => {
    const [buffer, place, size] = linear(pool, BUFFER.COPY_DST);
    encoder.copyTextureToBuffer(place, buffer, size);
  }),
  copying((pool, encoder) => {
    const partners = (texture) =>
      pool.usable(pool.textures).filter((other) => other !== texture && other.format === texture.format);
    const source = pool.texture((texture) => partners(texture).length > 0);
    const { places, size } = pool.region(
      source,
      pool.texture((texture) => partners(source).includes(texture)),
    );
    encoder.copyTextureToTexture(...places, size);
  }),
];
