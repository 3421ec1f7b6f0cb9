// What the tests of pipelines draw and compute, on the render thread. Each program returns a readback.
import { BufferUsage, defineCommand, device, enqueue, TextureUsage, t } from 'renderpipe';
import { COVER, drawInto, paint, storage, withKit } from '../vulkan/kit.js';

const { VERTEX, INDEX, UNIFORM, STORAGE } = BufferUsage;
const [RED, GREEN] = [new Float32Array([1, 0, 0, 1]), new Float32Array([0, 1, 0, 1])];
const TINTED = `@group(0) @binding(0) var<uniform> tint: vec4f; ${COVER} ${paint('tint')}`;
const CORNERS = { arrayStride: 8, attributes: [{ shaderLocation: 0, offset: 0, format: 'float32x2' }] };
const FROM_BUFFER =
  '@vertex fn vertex(@location(0) p: vec2f) -> @builtin(position) vec4f { return vec4f(p, 0, 1); }';

const tintGroup = (kit, color, buffer = {}) =>
  kit.group({ buffer: kit.buffer(UNIFORM, color), as: { buffer } });

function groupFor(kit, pipeline, index, ...contents) {
  const entries = contents.map((entry, binding) => ({ binding, ...entry }));
  return kit.keep(device.createBindGroup({ layout: device.getBindGroupLayout(pipeline, index), entries }));
}

function dispatch(rhi, pipeline, index, group, output) {
  const pass = rhi.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(index, group);
  pass.dispatchWorkgroups(1);
  pass.end();
  return rhi.readBuffer(output);
}

function drawPixel(pass, x, pipeline) {
  pass.setScissorRect(x, 0, 1, 1);
  pass.setPipeline(pipeline);
  pass.draw(3);
}

const programs = {
  /** Three pixels, with the optional pipeline in the middle. A write to depth there would hide the last green. */
  optional(rhi, kit, { wgsl, overdraw, ...more }) {
    const [target, depth] = [kit.texture([3, 1]), kit.texture([3, 1], { format: 'depth32float' })];
    const depthStencil = { format: 'depth32float', depthWriteEnabled: true, depthCompare: 'less' };
    const green = tintGroup(kit, GREEN);
    const sound = kit.pipeline(TINTED, { groups: [green], depthStencil });
    const optional = kit.pipeline(wgsl, {
      optional: true,
      groups: [green],
      buffers: [CORNERS],
      depthStencil,
      ...more,
    });
    const draw = (pass) => {
      pass.setBindGroup(0, green.group);
      pass.setVertexBuffer(0, kit.buffer(VERTEX, new Float32Array([-1, -1, 3, -1, -1, 3])));
      for (const [x, pipeline] of [sound, optional, sound].entries()) drawPixel(pass, x, pipeline);
      if (overdraw) drawPixel(pass, 1, sound);
    };
    drawInto(rhi, target, draw, { texture: depth, depthClearValue: 1 });
    return rhi.readTexture(target);
  },

  /** The shader writes `words` to binding 0 of `group`. With an explicit layout, the groups before are null. */
  kernel(rhi, kit, { wgsl, spirv, words = 1, group = 0, auto, ...stage }) {
    const output = kit.buffer(STORAGE, words * 4);
    const module = kit.keep(
      device.createShader({ label: 'kernel', wgsl, spirv: spirv && new Uint32Array(spirv) }),
    );
    const layout = auto ? 'auto' : [...new Array(group).fill(null), kit.group(storage(output)).layout];
    const pipeline = kit.keep(device.createComputePipeline({ layout, compute: { module, ...stage } }));
    return dispatch(rhi, pipeline, group, groupFor(kit, pipeline, group, { buffer: output }), output);
  },

  /** A pixel for each pair of constants, from one module. */
  stageConstants(rhi, kit, { pairs }) {
    const wgsl = `override size = 4.0; override green: bool;
      @vertex fn place(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(f32(i & 1) * size - 1, f32(i >> 1) * size - 1, 0, 1);
      }
      ${paint('f32(!green), f32(green), 0, 1')}`;
    const module = kit.keep(device.createShader({ wgsl }));
    const target = kit.texture([pairs.length, 1]);
    drawInto(rhi, target, (pass) => {
      for (const [x, [ofVertex, ofFragment]] of pairs.entries()) {
        const vertex = { module, constants: ofVertex };
        const fragment = { module, constants: ofFragment, targets: [{ format: 'rgba8unorm' }] };
        drawPixel(pass, x, kit.keep(device.createRenderPipeline({ layout: [], vertex, fragment })));
      }
    });
    return rhi.readTexture(target);
  },

  /** Red is filtered, green is loaded from a format that cannot be filtered, and blue is a uniform. */
  autoDraw(rhi, kit) {
    const wgsl = `
      struct Shared { size: f32, blue: f32 }
      @group(0) @binding(0) var<uniform> both: Shared;
      @group(1) @binding(0) var<uniform> unused: vec4f;
      @group(2) @binding(0) var ramp: texture_2d<f32>;
      @group(2) @binding(1) var linear: sampler;
      @group(2) @binding(2) var exact: texture_2d<f32>;
      fn middle(s: sampler, t: texture_2d<f32>) -> f32 { return textureSampleLevel(t, s, vec2f(0.5), 0).r; }
      @vertex fn vertex(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(f32(i & 1) * both.size - 1, f32(i >> 1) * both.size - 1, 0, 1);
      }
      ${paint('middle(linear, ramp), textureLoad(exact, vec2(0), 0).r, both.blue, 1')}`;
    const pipeline = kit.pipeline(wgsl, { layout: 'auto' });
    const usage = TextureUsage.TEXTURE_BINDING;
    const textures = [
      { texture: kit.texture([2, 1], { format: 'r8unorm', usage, contents: new Uint8Array([0, 200]) }) },
      { sampler: kit.keep(device.createSampler({ magFilter: 'linear', minFilter: 'linear' })) },
      { texture: kit.texture([1, 1], { format: 'r32float', usage, contents: new Float32Array([0.2]) }) },
    ];
    const target = kit.texture([1, 1]);
    drawInto(rhi, target, (pass) => {
      pass.setBindGroup(
        0,
        groupFor(kit, pipeline, 0, { buffer: kit.buffer(UNIFORM, new Float32Array([4, 0.4])) }),
      );
      pass.setBindGroup(2, groupFor(kit, pipeline, 2, ...textures));
      drawPixel(pass, 0, pipeline);
    });
    return rhi.readTexture(target);
  },

  /** Group 1 stays bound while the layout of group 0 comes and goes, with a group there that only one pipeline takes. */
  changingGaps(rhi, kit) {
    const [red, green] = [tintGroup(kit, RED), tintGroup(kit, GREEN)];
    const wgsl = TINTED.replace('@group(0)', '@group(1)');
    const [gapped, whole] = [
      [{ layout: null }, green],
      [red, green],
    ].map((groups) => kit.pipeline(wgsl, { groups }));
    const first = kit.pipeline(TINTED, { groups: [red] });
    const target = kit.texture([5, 1]);
    drawInto(rhi, target, (pass) => {
      pass.setBindGroup(0, red.group);
      pass.setBindGroup(1, green.group);
      for (const [x, pipeline] of [gapped, first, gapped, whole, gapped].entries())
        drawPixel(pass, x, pipeline);
    });
    return rhi.readTexture(target);
  },

  /** The pipeline and each of the groups have a layout of their own. */
  twinLayouts(rhi, kit) {
    const target = kit.texture([2, 1]);
    const [own, ...others] = [RED, RED, GREEN].map((color) => tintGroup(kit, color, { minBindingSize: 16 }));
    const pipeline = kit.pipeline(TINTED, { groups: [own] });
    drawInto(rhi, target, (pass) => {
      for (const [x, { group }] of others.entries()) {
        pass.setBindGroup(0, group);
        drawPixel(pass, x, pipeline);
      }
    });
    return rhi.readTexture(target);
  },

  sampleMask(rhi, kit, { mask }) {
    const usage = TextureUsage.RENDER_ATTACHMENT;
    const [texture, resolveTarget] = [kit.texture([1, 1], { sampleCount: 4, usage }), kit.texture([1, 1])];
    const pass = rhi.beginRenderPass({
      colorAttachments: [{ texture, resolveTarget, clearValue: [0, 0, 0, 0] }],
    });
    drawPixel(pass, 0, kit.pipeline(`${COVER} ${paint('200.0 / 255')}`, { multisample: { count: 4, mask } }));
    pass.end();
    return rhi.readTexture(resolveTarget);
  },

  /** Two strips, which leave out the middle pixel if the largest index restarts them. Slot 0 has no buffer. */
  strips(rhi, kit, { format }) {
    const target = kit.texture([3, 1]);
    const corners = [-1, -0.4, 0.4, 1].flatMap((x) => [x, -2, x, 1]);
    const Indices = format === 'uint16' ? Uint16Array : Uint32Array;
    const primitive = { topology: 'triangle-strip', stripIndexFormat: format };
    drawInto(rhi, target, (pass) => {
      pass.setPipeline(
        kit.pipeline(`${FROM_BUFFER} ${paint('1, 0, 0, 1')}`, { buffers: [null, CORNERS], primitive }),
      );
      pass.setVertexBuffer(1, kit.buffer(VERTEX, new Float32Array(corners)));
      pass.setIndexBuffer(kit.buffer(INDEX, new Indices([0, 1, 2, 3, -1, 4, 5, 6, 7, 0])), format);
      pass.drawIndexed(9);
    });
    return rhi.readTexture(target);
  },
};

const runProgram = defineCommand({
  name: 'RunPipelineProgram',
  args: { name: t.string, options: t.string },
  needs: 'immediate',
  returns: t.uint8Array,
  run: ({ name, options }, rhi) => withKit((kit) => programs[name](rhi, kit, JSON.parse(options))),
});

export const dispatchOnce = defineCommand({
  name: 'DispatchOnce',
  args: { pipeline: t.computePipeline, group: t.bindGroup, buffer: t.buffer },
  needs: 'immediate',
  returns: t.uint8Array,
  run: ({ pipeline, group, buffer }, rhi) => dispatch(rhi, pipeline, 0, group, buffer),
});

/** Runs a program, and gives what it read back as numbers of `Type`. */
export async function run(name, options = {}, Type = Uint8Array) {
  const bytes = await enqueue(runProgram, { name, options: JSON.stringify(options) });
  return [...new Type(new Uint8Array(bytes).buffer)];
}

/** A letter for each pixel: Red, Green, or a dot for nothing. */
export async function picture(name, options) {
  const letters = { 4278190335: 'R', 4278255360: 'G', 0: '.' };
  return (await run(name, options, Uint32Array)).map((pixel) => letters[pixel] ?? '?').join('');
}

/** The WGSL of a kernel that writes one u32. */
export const writing = (value, head = '') => `${head}
  @group(0) @binding(0) var<storage, read_write> o: u32;
  @compute @workgroup_size(1) fn main() { o = ${value}; }`;
