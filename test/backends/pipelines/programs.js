// What the tests of pipelines draw and compute, on the render thread. Each program returns a readback.
import { BufferUsage, defineCommand, enqueue, TextureUsage, t } from 'renderpipe';
import { COVER, drawInto, Kit, paint, storage } from '../vulkan/kit.js';

const { VERTEX, INDEX, UNIFORM, STORAGE } = BufferUsage;
const [RED, GREEN] = [new Float32Array([1, 0, 0, 1]), new Float32Array([0, 1, 0, 1])];
const TINTED = `@group(0) @binding(0) var<uniform> tint: vec4f; ${COVER} ${paint('tint')}`;
const CORNERS = { arrayStride: 8, attributes: [{ shaderLocation: 0, offset: 0, format: 'float32x2' }] };
const FROM_BUFFER =
  '@vertex fn vertex(@location(0) p: vec2f) -> @builtin(position) vec4f { return vec4f(p, 0, 1); }';

const tintGroup = (kit, color, buffer = {}) =>
  kit.group({ buffer: kit.buffer(UNIFORM, color), as: { buffer } });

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

  kernel(rhi, kit, { wgsl }) {
    const output = kit.buffer(STORAGE, 4);
    kit.kernel(wgsl, kit.group(storage(output)))(rhi);
    return rhi.readBuffer(output);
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
  run({ name, options }, rhi) {
    const kit = new Kit();
    try {
      return programs[name](rhi, kit, JSON.parse(options));
    } finally {
      kit.release();
    }
  },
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
