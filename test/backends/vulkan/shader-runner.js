// Runs shaders in a process of their own, which a test can give its own driver, and which may crash alone.
// It reads a JSON array of shaders, and prints a line for each: the words that it wrote, or its error.
import { writeSync } from 'node:fs';
import { json } from 'node:stream/consumers';
import { BufferUsage, defineCommand, enqueue, flush, ShaderStage, start, TextureUsage, t } from 'renderpipe';
import { vulkan } from 'renderpipe/vulkan';
import { webgpu } from 'renderpipe/webgpu';
import { drawInto, Kit, storage } from './kit.js';

const { STORAGE, UNIFORM } = BufferUsage;
const { TEXTURE_BINDING, STORAGE_BINDING, COPY_DST, RENDER_ATTACHMENT } = TextureUsage;
const visibility = ShaderStage.COMPUTE;
const counting = (length, first) => Array.from({ length }, (_, index) => first + index);

/** 4x4, with two layers and two levels. Level 0 counts from 100, and level 1 from 200. */
function layers(rhi, kit) {
  const texture = kit.texture([4, 4, 2], {
    format: 'r32uint',
    mipLevelCount: 2,
    usage: TEXTURE_BINDING | COPY_DST,
  });
  rhi.writeTexture(texture, new Uint32Array(counting(32, 100)));
  rhi.writeTexture(texture, new Uint32Array(counting(8, 200)), { mipLevel: 1 });
  return { texture, as: { visibility, texture: { sampleType: 'uint', viewDimension: '2d-array' } } };
}

/** 2x2, counting from 300. */
function image(rhi, kit) {
  const texture = kit.texture([2, 2], { format: 'r32uint', usage: STORAGE_BINDING | COPY_DST });
  rhi.writeTexture(texture, new Uint32Array(counting(4, 300)));
  return { texture, as: { visibility, storageTexture: { format: 'r32uint', access: 'read-write' } } };
}

/** 2x2, with four white samples. */
function samples(rhi, kit) {
  const texture = kit.texture([2, 2], { sampleCount: 4, usage: TEXTURE_BINDING | RENDER_ATTACHMENT });
  rhi.beginRenderPass({ colorAttachments: [{ texture, clearValue: [1, 1, 1, 1] }] }).end();
  return { texture, as: { visibility, texture: { sampleType: 'unfilterable-float', multisampled: true } } };
}

function compute(rhi, kit, { wgsl, input, workgroups = 1 }) {
  const output = kit.buffer(STORAGE, 8 * 4);
  const uniform = kit.buffer(UNIFORM, new Float32Array(counting(32, 0)));
  const group = kit.group(
    storage(kit.buffer(STORAGE, new Int32Array(input))),
    storage(output),
    { buffer: uniform, as: { visibility, buffer: {} } },
    layers(rhi, kit),
    image(rhi, kit),
    samples(rhi, kit),
  );
  kit.kernel(wgsl, group)(rhi, (pass) => pass.dispatchWorkgroups(workgroups));
  return rhi.readBuffer(output);
}

function draw(rhi, kit, { wgsl }) {
  const target = kit.texture([2, 1], { format: 'r32sint' });
  const uniform = kit.buffer(UNIFORM, new Float32Array(counting(32, 0)));
  const bindings = kit.group({ buffer: uniform, as: { buffer: {} } });
  drawInto(rhi, target, (pass) => {
    pass.setPipeline(kit.pipeline(wgsl, { groups: [bindings], targets: [{ format: 'r32sint' }] }));
    pass.setBindGroup(0, bindings.group);
    pass.draw(6);
  });
  return rhi.readTexture(target);
}

const runShader = defineCommand({
  name: 'RunShader',
  args: { index: t.u32 },
  needs: 'immediate',
  returns: t.uint8Array,
  run({ index }, rhi) {
    const kit = new Kit();
    try {
      return (shaders[index].wgsl.includes('@vertex') ? draw : compute)(rhi, kit, shaders[index]);
    } finally {
      kit.release();
    }
  },
});

const shaders = await json(process.stdin);
const errors = [];
const onError = (error) => errors.push(error);
const backend = process.argv[2] === 'webgpu' ? webgpu() : vulkan();
const settings = {
  threads: 'none',
  workers: 0,
  'rhi.device': process.env.DEVICE ?? '',
  'vulkan.accelerator': false,
};
const runtime = await start({ backend, settings, onError });
for (const index of shaders.keys()) {
  const bytes = await enqueue(runShader, { index }).catch(onError);
  await flush().catch(onError);
  const [error] = errors.splice(0);
  writeSync(
    1,
    `${JSON.stringify(error ? error.message : [...new Int32Array(new Uint8Array(bytes).buffer)])}\n`,
  );
}
await runtime.close();
