import { defineCommand, device, TextureUsage, t } from 'renderpipe';

/** Shows a blue picture with one orange texel. */
export const paint = defineCommand({
  name: 'Paint',
  args: { surface: t.f64, width: t.u32, height: t.u32, x: t.u32, y: t.u32 },
  needs: 'immediate',
  run({ surface, width, height, x, y }, rhi) {
    const usage =
      TextureUsage.RENDER_ATTACHMENT |
      TextureUsage.COPY_SRC |
      TextureUsage.COPY_DST |
      TextureUsage.TEXTURE_BINDING;
    const texture = device.createTexture({ size: [width, height], format: 'rgba8unorm', usage });
    rhi.beginRenderPass({ colorAttachments: [{ texture, clearValue: [0, 0, 1, 1] }] }).end();
    rhi.writeTexture(texture, Uint8Array.of(255, 128, 0, 255), { origin: [x, y], size: [1, 1] });
    rhi.present(texture, surface);
    device.release(texture);
  },
});
