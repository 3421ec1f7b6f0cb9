// Programs for the places where WebGPU asks more than the RHI does. They join those of the Vulkan tests.
import { BufferUsage, defineCommand, enqueueOnRhiThread, TextureUsage, t } from 'renderpipe';
import { COVER, drawInto, paint } from '../vulkan/kit.js';
import { programs } from '../vulkan/programs.js';

Object.assign(programs, {
  /** One uniform buffer is rewritten between passes of one list, and each pass paints a pixel with it. */
  uploadsInPlace(rhi, kit) {
    const [buffer, target] = [kit.buffer(BufferUsage.UNIFORM, 16), kit.texture([2, 1])];
    const color = kit.group({ buffer, as: { buffer: {} } });
    const wgsl = `@group(0) @binding(0) var<uniform> color: vec4f; ${COVER} ${paint('color')}`;
    const pipeline = kit.pipeline(wgsl, { groups: [color] });
    for (const x of [0, 1]) {
      rhi.writeBuffer(buffer, 0, Float32Array.of(1 - x, x, 0, 1));
      const pass = rhi.beginRenderPass({ colorAttachments: [{ texture: target }] });
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, color.group);
      pass.setScissorRect(x, 0, 1, 1);
      pass.draw(3);
      pass.end();
    }
    return rhi.readTexture(target);
  },

  /** One strip pipeline draws with narrow indices, and then with wide ones. */
  strips(rhi, kit) {
    const target = kit.texture([2, 1]);
    drawInto(rhi, target, (pass) => {
      pass.setPipeline(
        kit.pipeline(COVER + paint('1, 0, 0, 1'), { primitive: { topology: 'triangle-strip' } }),
      );
      [Uint16Array, Uint32Array].forEach((Indices, x) => {
        pass.setIndexBuffer(kit.buffer(BufferUsage.INDEX, Indices.of(-1, 0, 1, 2)), x ? 'uint32' : 'uint16');
        pass.setScissorRect(x, 0, 1, 1);
        pass.drawIndexed(4);
      });
    });
    return rhi.readTexture(target);
  },

  /** Draws depth 0.5 on the middle pixel of three, and reads the last two. */
  partOfDepth(rhi, kit, { format }) {
    const texture = kit.texture([3, 1], {
      format,
      usage: TextureUsage.RENDER_ATTACHMENT | TextureUsage.COPY_SRC,
    });
    const pass = rhi.beginRenderPass({ depthStencilAttachment: { texture, depthClearValue: 1 } });
    pass.setPipeline(kit.pipeline(COVER, { targets: [], depthStencil: { format, depthWriteEnabled: true } }));
    pass.setScissorRect(1, 0, 1, 1);
    pass.draw(3, 1, 0, 5);
    pass.end();
    return rhi.readTexture(texture, { origin: [1, 0], size: [2, 1] });
  },

  copyPartOfDepth(rhi, kit) {
    const [source, target] = ['source', 'shadow'].map((label) =>
      kit.texture([2, 1], { label, format: 'depth32float' }),
    );
    rhi.copyTextureToTexture(source, target, { size: [1, 1] });
    return programs.roundTrip(rhi, kit, { words: 1, fill: 1 });
  },

  /** Rows that are, or are not, a multiple of 256 bytes go up and come back. */
  rows(rhi, kit, { width }) {
    const contents = new Uint8Array(width * 3 * 2).map((_, index) => index % 251);
    return rhi.readTexture(kit.texture([width, 3, 2], { format: 'r8unorm', contents }));
  },
});

/** The devices that this thread has opened, once `watchDevices` has been called. */
const devices = [];

export function watchDevices({ prototype }) {
  const { requestDevice } = prototype;
  prototype.requestDevice = async function (descriptor) {
    devices.push(await requestDevice.call(this, descriptor));
    return devices.at(-1);
  };
}

/** Has the device refuse the next buffer of at least `bytes`, by asking it for far more. */
const starveDevice = defineCommand({
  name: 'StarveDevice',
  args: { bytes: t.u32 },
  run({ bytes }) {
    const gpu = devices.at(-1);
    gpu.createBuffer = (descriptor) => {
      const { createBuffer } = Object.getPrototypeOf(gpu);
      if (descriptor.size < bytes || descriptor.label === 'large') return createBuffer.call(gpu, descriptor);
      delete gpu.createBuffer;
      return createBuffer.call(gpu, { ...descriptor, size: 2 ** 40 });
    };
  },
});
export const refuseStaging = defineCommand({
  name: 'RefuseStaging',
  args: { bytes: t.u32 },
  run: (args) => enqueueOnRhiThread(starveDevice, args),
});

const destroyDevice = defineCommand({ name: 'DestroyDevice', args: {}, run: () => devices.at(-1).destroy() });
export const loseDevice = defineCommand({
  name: 'LoseDevice',
  args: {},
  run: () => enqueueOnRhiThread(destroyDevice),
});
