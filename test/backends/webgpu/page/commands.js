import { defineCommand, device, TextureUsage, t } from 'renderpipe';

function paintCanvas(rhi, { surface, width, height, color, format }) {
  const usage = TextureUsage.RENDER_ATTACHMENT | TextureUsage.COPY_SRC;
  const texture = device.createTexture({ size: [width, height], format, usage });
  rhi.beginRenderPass({ colorAttachments: [{ texture, clearValue: color }] }).end();
  rhi.present(texture, surface);
  device.release(texture);
}

export const paint = defineCommand({
  name: 'Paint',
  args: {
    surface: t.f64,
    width: t.u32,
    height: t.u32,
    color: t.vec4,
    format: t.enum('rgba8unorm', 'rgba8unorm-srgb'),
  },
  needs: 'immediate',
  run: (args, rhi) => paintCanvas(rhi, args),
});

export const spin = defineCommand({
  name: 'Spin',
  args: {},
  run() {
    for (const end = performance.now() + 2; performance.now() < end; );
  },
});

/** Has the device refuse a call outside any error scope. It must run on the thread of stand-in-worker.js. */
export const createInvalid = defineCommand({
  name: 'CreateInvalid',
  args: {},
  run: () => globalThis.lastDevice.createBuffer({ size: 4, usage: 0 }),
});
