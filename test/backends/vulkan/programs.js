// Small GPU programs, which the tests run by name on the render thread. Each returns a readback.
import {
  BufferUsage,
  defineCommand,
  defineDrawLoop,
  defineRenderState,
  device,
  ShaderStage,
  TextureUsage,
  t,
} from 'renderpipe';
import { COVER, drawInto, paint, storage, withKit } from './kit.js';

const { VERTEX, INDEX, UNIFORM, STORAGE, INDIRECT, QUERY_RESOLVE } = BufferUsage;
const RED = '1, 0, 0, 1';
const GREEN = '0, 1, 0, 1';
const SIDE = 32;

const lasting = defineRenderState('lasting', () => ({}));

const drawCells = defineDrawLoop({
  name: 'DrawCells',
  args: { pipeline: t.renderPipeline, group: t.bindGroup },
  run(draws, { pipeline, group }, begin, end) {
    draws.setPipeline(pipeline);
    for (let index = begin; index < end; index++) {
      draws.setBindGroup(0, group, index * 256);
      draws.draw(1);
    }
  },
});

/** Runs `expression` in a compute shader with `entries` at bindings 1 and up, and reads back its four floats. */
function evaluate(rhi, kit, declarations, expression, ...entries) {
  const result = kit.buffer(STORAGE, 16);
  const bound = declarations.map((text, index) => `@group(0) @binding(${index + 1}) var ${text};`);
  const wgsl = `@group(0) @binding(0) var<storage, read_write> result: vec4f; ${bound.join('\n')}
    @compute @workgroup_size(1) fn main() { result = ${expression}; }`;
  kit.kernel(wgsl, kit.group(storage(result), ...entries))(rhi);
  return rhi.readBuffer(result);
}

const sampler = (kit, descriptor, type) => ({
  sampler: kit.keep(device.createSampler(descriptor)),
  as: { sampler: { type } },
});

/** Each word of the two buffers holds its own number, from 0 and from 100. A pixel shows four of them. */
export const UNIFORMS_WGSL = `
  struct Inner { pair: vec2f, last: f32 }
  struct Outer { first: f32, three: vec3f, matrix: mat3x3f, narrow: mat2x2f, list: array<vec4f, 3>, inner: Inner }
  @group(0) @binding(0) var<uniform> outer: Outer;
  @group(0) @binding(1) var<uniform> other: vec4f;
  fn inBoth() -> f32 { return outer.first; }
  fn inCallee() -> f32 { return outer.list[2].y; }
  @vertex fn vertex(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
    return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, inBoth(), 1);
  }
  @fragment fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let x = u32(at.x);
    let whole = outer.inner;
    let matrix = outer.matrix;
    if (x == 1) { return vec4f(outer.three, inBoth()); }
    if (x == 2) { return vec4f(matrix[2], outer.narrow[1].y); }
    if (x == 3) { return vec4f(inCallee(), outer.list[x - 2].w, whole.last, outer.inner.pair.y); }
    return other.wzyx;
  }`;

export const programs = {
  /** Each texel of a large texture starts with its own number, counted through all levels. */
  largeLevel(rhi, kit, { size, mipLevel }) {
    let next = 0;
    const levelOf = (level) => ({ length: (size[0] >> level) * (size[1] >> level) });
    const contents = [0, 1, 2].map((level) => Uint32Array.from(levelOf(level), () => next++));
    const usage = TextureUsage.TEXTURE_BINDING | TextureUsage.COPY_SRC;
    return rhi.readTexture(kit.texture(size, { usage, mipLevelCount: 3, contents }), { mipLevel });
  },

  /** The scissor leaves out the first pixel, so no triangle covers the first lane of a software rasterizer. */
  uniforms(rhi, kit) {
    const target = kit.texture([5, 1], { format: 'rgba32float' });
    const numbered = (length, first) => ({
      buffer: kit.buffer(
        UNIFORM,
        Float32Array.from({ length }, (_, word) => first + word),
      ),
      as: { buffer: {} },
    });
    const bound = kit.group(numbered(40, 0), numbered(4, 100));
    drawInto(rhi, target, (pass) => {
      pass.setPipeline(
        kit.pipeline(UNIFORMS_WGSL, { groups: [bound], targets: [{ format: 'rgba32float' }] }),
      );
      pass.setBindGroup(0, bound.group);
      pass.setScissorRect(1, 0, 4, 1);
      pass.draw(3);
    });
    return rhi.readTexture(target, { origin: [1, 0], size: [4, 1] });
  },

  /** A counter-clockwise triangle in the quarter of clip space where x is negative and y positive. */
  corner(rhi, kit, { primitive }) {
    const target = kit.texture([2, 2]);
    const wgsl = `@vertex fn vertex(@location(0) xy: vec2f) -> @builtin(position) vec4f { return vec4f(xy, 0, 1); }`;
    const buffers = [{ arrayStride: 8, attributes: [{ shaderLocation: 0, offset: 0, format: 'float32x2' }] }];
    drawInto(rhi, target, (pass) => {
      pass.setPipeline(kit.pipeline(wgsl + paint(RED), { buffers, primitive }));
      pass.setVertexBuffer(0, kit.buffer(VERTEX, new Float32Array([9, 9, 9, 9, -1, 0, 0.4, 0, -1, 1.4])), 8);
      pass.setIndexBuffer(kit.buffer(INDEX, new Uint16Array([9, 9, 9, 0, 1, 2])), 'uint16', 4);
      pass.drawIndexed(3, 1, 1, 1);
    });
    return rhi.readTexture(target);
  },

  rectangles(rhi, kit) {
    const target = kit.texture([3, 3]);
    drawInto(rhi, target, (pass) => {
      pass.setPipeline(kit.pipeline(COVER + paint(RED)));
      pass.setViewport(0, 0, 2, 1);
      pass.draw(3);
      pass.setPipeline(kit.pipeline(COVER + paint(GREEN)));
      pass.setViewport(0, 0, 3, 3);
      pass.setScissorRect(2, 1, 1, 2);
      pass.draw(3);
    });
    return rhi.readTexture(target);
  },

  depth(rhi, kit, { format, read }) {
    const [target, texture] = [
      kit.texture([1, 1]),
      kit.texture([1, 1], {
        format,
        usage: TextureUsage.RENDER_ATTACHMENT | (read ? TextureUsage.COPY_SRC : 0),
      }),
    ];
    const depthStencil = { format, depthWriteEnabled: true, depthCompare: 'less' };
    const draw = (pass) => {
      for (const [color, tenths] of [
        [RED, 7],
        [GREEN, 5],
        [RED, 6],
      ]) {
        pass.setPipeline(kit.pipeline(COVER + paint(color), { depthStencil }));
        pass.draw(3, 1, 0, tenths);
      }
    };
    drawInto(rhi, target, draw, { texture, depthClearValue: 1 });
    return rhi.readTexture(read ? texture : target);
  },

  /** Marks the left pixel in the stencil, then blends white by a constant where it is marked. */
  stencilAndBlend(rhi, kit) {
    const format = 'depth24plus-stencil8';
    const [target, texture] = [
      kit.texture([2, 1]),
      kit.texture([2, 1], { format, usage: TextureUsage.RENDER_ATTACHMENT }),
    ];
    const white = (stencilFront, target) =>
      kit.pipeline(COVER + paint(1), {
        depthStencil: { format, stencilFront },
        targets: [{ format: 'rgba8unorm', ...target }],
      });
    const byConstant = { srcFactor: 'constant', dstFactor: 'zero' };
    const draw = (pass) => {
      pass.setStencilReference(5);
      pass.setPipeline(white({ passOp: 'replace' }, { writeMask: 0 }));
      pass.setScissorRect(0, 0, 1, 1);
      pass.draw(3);
      pass.setPipeline(white({ compare: 'equal' }, { blend: { color: byConstant, alpha: byConstant } }));
      pass.setScissorRect(0, 0, 2, 1);
      pass.setBlendConstant([0.2, 0.4, 0.6, 0.8]);
      pass.draw(3);
    };
    drawInto(rhi, target, draw, { texture, depthClearValue: 1 });
    return rhi.readTexture(target);
  },

  multisample(rhi, kit) {
    const resolveTarget = kit.texture([1, 1]);
    const texture = kit.texture([1, 1], { sampleCount: 4, usage: TextureUsage.RENDER_ATTACHMENT });
    const pass = rhi.beginRenderPass({
      colorAttachments: [{ texture, resolveTarget, clearValue: [0, 0, 0, 1], storeOp: 'discard' }],
    });
    const leftHalf = `@vertex fn vertex(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
      return vec4f(array(vec2f(0, -9), vec2f(0, 9), vec2f(-9, 0))[i], 0, 1); }`;
    pass.setPipeline(kit.pipeline(leftHalf + paint('0.8, 0, 0, 1'), { multisample: { count: 4 } }));
    pass.draw(3);
    pass.end();
    return rhi.readTexture(resolveTarget);
  },

  /** Clears one level of one layer, and reads that level of both layers. */
  clearLevel(rhi, kit, { format, clearValue }) {
    const texture = kit.texture([2, 2, 2], { format, mipLevelCount: 2 });
    rhi.beginRenderPass({ colorAttachments: [{ texture, mipLevel: 1, arrayLayer: 1, clearValue }] }).end();
    return rhi.readTexture(texture, { mipLevel: 1 });
  },

  mips(rhi, kit) {
    const contents = new Uint8Array([0, 40, 80, 120, 0, 40, 80, 120]);
    return rhi.readTexture(kit.texture([4, 2], { format: 'r8unorm', mipLevelCount: 'full', contents }), {
      mipLevel: 2,
    });
  },

  cube(rhi, kit) {
    const contents = new Float32Array([10, 11, 12, 13, 14, 15]);
    const texture = kit.texture([1, 1, 6], {
      format: 'r32float',
      usage: TextureUsage.TEXTURE_BINDING,
      contents,
    });
    const viewed = (viewDimension) => ({
      texture,
      as: { texture: { viewDimension, sampleType: 'unfilterable-float' } },
    });
    const toward = (direction) => `textureSampleLevel(cube, nearest, vec3f(${direction}), 0).r`;
    return evaluate(
      rhi,
      kit,
      ['cube: texture_cube<f32>', 'layers: texture_2d_array<f32>', 'nearest: sampler'],
      `vec4f(${toward('1, 0, 0')}, ${toward('0, -1, 0')}, ${toward('0, 0, 1')}, textureLoad(layers, vec2(0), 1, 0).r)`,
      viewed('cube'),
      { ...viewed('2d-array'), baseArrayLayer: 4 },
      sampler(kit, {}, 'non-filtering'),
    );
  },

  /** Draws depth alone, then compares with it while it is also the pass's read-only attachment. */
  shadow(rhi, kit, { reference }) {
    const format = 'depth32float';
    const [target, texture] = [kit.texture([1, 1]), kit.texture([1, 1], { format })];
    const caster = rhi.beginRenderPass({ depthStencilAttachment: { texture, depthClearValue: 1 } });
    caster.setPipeline(
      kit.pipeline(COVER, { targets: [], depthStencil: { format, depthWriteEnabled: true } }),
    );
    caster.draw(3, 1, 0, 5);
    caster.end();
    const shadows = kit.group(
      { texture, as: { texture: { sampleType: 'depth' } } },
      sampler(kit, { compare: 'less' }, 'comparison'),
    );
    const wgsl = `@group(0) @binding(0) var map: texture_depth_2d; @group(0) @binding(1) var nearer: sampler_comparison;
      ${COVER} ${paint(`textureSampleCompare(map, nearer, vec2f(0.5), ${reference}), 0, 0, 1`)}`;
    const draw = (pass) => {
      pass.setPipeline(
        kit.pipeline(wgsl, { groups: [shadows], depthStencil: { format, depthCompare: 'less' } }),
      );
      pass.setBindGroup(0, shadows.group);
      pass.draw(3);
    };
    drawInto(rhi, target, draw, { texture, depthReadOnly: true });
    return rhi.readTexture(target);
  },

  storageTexture(rhi, kit) {
    const texture = kit.texture([1, 1], {
      format: 'rgba32float',
      usage: TextureUsage.STORAGE_BINDING | TextureUsage.TEXTURE_BINDING,
    });
    const wgsl = `@group(0) @binding(0) var image: texture_storage_2d<rgba32float, write>;
      @compute @workgroup_size(1) fn main() { textureStore(image, vec2(0), vec4f(1, 2, 3, 4)); }`;
    kit.kernel(
      wgsl,
      kit.group({
        texture,
        as: { visibility: ShaderStage.COMPUTE, storageTexture: { format: 'rgba32float' } },
      }),
    )(rhi);
    const sampled = { texture, as: { texture: { sampleType: 'unfilterable-float' } } };
    return evaluate(rhi, kit, ['image: texture_2d<f32>'], 'textureLoad(image, vec2(0), 0)', sampled);
  },

  /** Bytes go from a buffer through two textures to another buffer, moving at each step. */
  copies(rhi, kit) {
    const [first, second] = [0, 1].map(() => kit.texture([4, 2, 2], { format: 'r8unorm' }));
    const [source, middle, target] = [
      kit.buffer(0, 8),
      kit.buffer(0, 12),
      kit.buffer(0, new Uint8Array(16).fill(9)),
    ];
    rhi.writeBuffer(source, 4, new Uint8Array([1, 2, 3, 4]));
    rhi.copyBufferToTexture(source, 4, first, { origin: [1, 0, 1], size: [2, 2, 1] });
    rhi.copyTextureToTexture(first, second, { origin: [1, 0, 1], size: [2, 2, 1] }, { origin: [2, 0, 0] });
    rhi.writeTexture(second, new Uint8Array([7]), { origin: [0, 1, 0], size: [1, 1, 1] });
    rhi.copyTextureToBuffer(second, middle, 4, { size: [4, 2, 1] });
    rhi.copyBufferToBuffer(middle, 4, target, 8, 8);
    rhi.clearBuffer(target, 4, 4);
    return rhi.readBuffer(target);
  },

  /** An upload, then a compute list dispatched indirectly, whose output is two indirect draws. */
  indirect(rhi, kit) {
    const [sizes, draws, target] = [
      kit.buffer(INDIRECT, 12),
      kit.buffer(STORAGE | INDIRECT, 36),
      kit.texture([3, 1]),
    ];
    const wgsl = `@group(0) @binding(0) var<storage, read_write> words: array<u32, 9>;
      @compute @workgroup_size(1) fn main() { words = array<u32, 9>(3, 1, 0, 0, 3, 1, 0, 0, 0); }`;
    const fill = kit.kernel(wgsl, kit.group(storage(draws)));
    const [upload, compute] = [device.createList(), device.createComputeList()];
    device.record(upload, (list) => list.writeBuffer(sizes, 0, new Uint32Array([1, 1, 1])));
    device.recordCompute(compute, (list) => fill(list, (pass) => pass.dispatchWorkgroupsIndirect(sizes)));
    rhi.submit([upload, compute]);
    drawInto(rhi, target, (pass) => {
      pass.setPipeline(kit.pipeline(COVER + paint(RED)));
      pass.setScissorRect(0, 0, 1, 1);
      pass.drawIndirect(draws, 0);
      pass.setScissorRect(2, 0, 1, 1);
      pass.setIndexBuffer(kit.buffer(INDEX, new Uint32Array([0, 1, 2])), 'uint32');
      pass.drawIndexedIndirect(draws, 16);
    });
    return rhi.readTexture(target);
  },

  /** A texture that a pass has sampled is overwritten by a compute list, and then read on the graphics queue. */
  computeBetweenPasses(rhi, kit) {
    const format = 'rgba8unorm';
    const texture = kit.texture([1, 1], {
      usage: TextureUsage.STORAGE_BINDING | TextureUsage.TEXTURE_BINDING,
    });
    const sampled = kit.group({ texture, as: { texture: {} } });
    const show = `@group(0) @binding(0) var image: texture_2d<f32>; ${COVER} ${paint('textureLoad(image, vec2(0), 0)')}`;
    const pipeline = kit.pipeline(show, { groups: [sampled], targets: [{ format: 'rgba32float' }] });
    const target = kit.texture([1, 1], { format: 'rgba32float' });
    const draw = (pass) => {
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, sampled.group);
      pass.draw(3);
    };
    const store = `@group(0) @binding(0) var image: texture_storage_2d<${format}, write>;
      @compute @workgroup_size(1) fn main() { textureStore(image, vec2(0), vec4f(${RED})); }`;
    const compute = device.createComputeList();
    device.recordCompute(
      compute,
      kit.kernel(
        store,
        kit.group({ texture, as: { visibility: ShaderStage.COMPUTE, storageTexture: { format } } }),
      ),
    );
    drawInto(rhi, target, draw);
    rhi.submit([compute]);
    drawInto(rhi, target, draw);
    return rhi.readTexture(target);
  },

  timestamps(rhi, kit) {
    const [queries, ticks] = [kit.keep(device.createQuerySet({ count: 2 })), kit.buffer(QUERY_RESOLVE, 16)];
    rhi.pushDebugGroup('timed "work"');
    rhi.writeTimestamp(queries, 0);
    drawInto(rhi, kit.texture([64, 64]), (pass) => pass.insertDebugMarker('näher'));
    // A large pass ends its primary, so the group is closed in another than the one that opened it.
    programs.cells(rhi, kit, { count: 3000 });
    rhi.writeTimestamp(queries, 1);
    rhi.popDebugGroup();
    drawInto(rhi, kit.texture([1, 1]), () => {});
    rhi.resolveQuerySet(queries, 0, 2, ticks, 0);
    return rhi.readBuffer(ticks);
  },

  /** Draw `index` is a point whose colour is its index, on pixel `index % pixels`: the last one there stays. */
  cells(rhi, kit, { count }) {
    const indices = new Uint32Array(count * 64).map((_, word) => word / 64);
    const cell = kit.group({
      buffer: kit.buffer(UNIFORM, indices),
      size: 16,
      as: { buffer: { hasDynamicOffset: true } },
    });
    const wgsl = `@group(0) @binding(0) var<uniform> index: u32;
      @vertex fn vertex() -> @builtin(position) vec4f {
        let pixel = vec2f(f32(index % ${SIDE}), f32(index / ${SIDE} % ${SIDE})) + 0.5;
        return vec4f((pixel / ${SIDE / 2} - 1) * vec2f(1, -1), 0, 1);
      }
      @fragment fn fragment() -> @location(0) u32 { return index; }`;
    const primitive = { topology: 'point-list' };
    const pipeline = kit.pipeline(wgsl, { groups: [cell], primitive, targets: [{ format: 'r32uint' }] });
    const target = kit.texture([SIDE, SIDE], { format: 'r32uint' });
    drawInto(rhi, target, (pass) => pass.drawParallel(drawCells, count, { pipeline, group: cell.group }));
    return rhi.readTexture(target);
  },

  /** Makes `count` buffers that contain their own numbers, and only then gathers them. */
  manyBuffers(rhi, kit, { count }) {
    const all = kit.buffer(0, count * 4);
    const buffers = Array.from({ length: count }, (_, number) => kit.buffer(0, Uint32Array.of(number)));
    for (const [number, buffer] of buffers.entries()) rhi.copyBufferToBuffer(buffer, 0, all, number * 4, 4);
    return rhi.readBuffer(all);
  },

  /** Makes groups of a layout that lasts from call to call, and uploads and reads back 400 kB. */
  churnGroups(rhi, kit, { isLast }) {
    const state = lasting.get();
    state.layout ??= device.createBindGroupLayout({
      entries: [{ binding: 0, visibility: ShaderStage.VERTEX, buffer: {} }],
    });
    const entries = [{ binding: 0, buffer: kit.buffer(UNIFORM, 16) }];
    for (let made = 0; made < 20; made++) kit.keep(device.createBindGroup({ layout: state.layout, entries }));
    if (isLast) kit.keep(state.layout);
    return programs.roundTrip(rhi, kit, { words: 100_000, fill: 1 });
  },

  roundTrip(rhi, kit, { words, fill }) {
    const buffer = kit.buffer(0, words * 4);
    if (fill)
      rhi.writeBuffer(
        buffer,
        0,
        new Uint32Array(words).map((_, word) => word + fill),
      );
    return rhi.readBuffer(buffer);
  },

  /** Uses a pipeline made of the given parts, with one uniform buffer that the vertex stage can see. */
  tryPipeline(rhi, kit, { wgsl, ...options }) {
    const target = kit.texture([1, 1]);
    const bound = kit.group({
      buffer: kit.buffer(UNIFORM, 16),
      as: { visibility: ShaderStage.VERTEX, buffer: {} },
    });
    drawInto(rhi, target, (pass) => {
      pass.setPipeline(kit.pipeline(wgsl, { groups: [bound], ...options }));
      pass.setBindGroup(0, bound.group);
      pass.draw(3);
    });
    return programs.roundTrip(rhi, kit, { words: 1, fill: 1 });
  },

  tryKernel(rhi, kit, { wgsl, type }) {
    kit.kernel(
      wgsl,
      kit.group({
        buffer: kit.buffer(STORAGE, 16),
        as: { visibility: ShaderStage.COMPUTE, buffer: { type } },
      }),
    )(rhi);
    return programs.roundTrip(rhi, kit, { words: 1, fill: 1 });
  },

  /** Moves `bytes` in one of three ways, between two small uploads. Reads the large buffer, or else the small one. */
  largeTransfer(rhi, kit, { way, bytes, readsSmall }) {
    const small = kit.buffer(0, 8);
    const data = new Uint8Array(bytes).fill(9);
    // VERTEX tells it from a staging buffer.
    const usage = BufferUsage.COPY_SRC | BufferUsage.COPY_DST | VERTEX;
    const contents = way === 'contents' ? data : undefined;
    const large = kit.keep(device.createBuffer({ label: 'large', size: bytes, usage, contents }));
    rhi.writeBuffer(small, 0, Uint32Array.of(1));
    if (way === 'upload') rhi.writeBuffer(large, 0, data);
    const read = rhi.readBuffer(large, 0, way === 'readback' ? bytes : 4);
    rhi.writeBuffer(small, 4, Uint32Array.of(2));
    return readsSmall ? rhi.readBuffer(small) : read;
  },

  /** Keeps the GPU busy for a time that grows with `rounds`. */
  slowDispatch(rhi, kit, { rounds }) {
    const result = kit.buffer(STORAGE, 4);
    const wgsl = `@group(0) @binding(0) var<storage, read_write> result: u32;
      @compute @workgroup_size(1) fn main() {
        var x = result;
        for (var i = 0; i < 50000; i++) { x = x * 1664525 + (x >> 7) + 1; }
        result = x;
      }`;
    kit.kernel(wgsl, kit.group(storage(result)))(rhi, (pass) => pass.dispatchWorkgroups(rounds));
    return rhi.readBuffer(result);
  },

  tryCreate(rhi, kit, { call, descriptor, spirv }) {
    kit.keep(device[call]({ ...descriptor, ...(spirv && { spirv: new Uint32Array(spirv) }) }));
    return programs.roundTrip(rhi, kit, { words: 1, fill: 1 });
  },
};

export const runProgram = defineCommand({
  name: 'RunProgram',
  args: { name: t.string, options: t.string },
  needs: 'immediate',
  returns: t.uint8Array,
  run: ({ name, options }, rhi) => withKit((kit) => programs[name](rhi, kit, JSON.parse(options))),
});
