import { defineCommand, device, TextureUsage, t } from 'renderpipe';

/** Shows a picture whose top left texel is `corner` and whose others are `rest`, from a texture made for this frame. */
export const show = defineCommand({
  name: 'Show',
  args: { surface: t.f64, width: t.u32, height: t.u32, format: t.string, corner: t.uint8Array, rest: t.vec4 },
  needs: 'immediate',
  run({ surface, width, height, format, corner, rest }, rhi) {
    const usage = TextureUsage.RENDER_ATTACHMENT | TextureUsage.COPY_SRC | TextureUsage.COPY_DST;
    const texture = device.createTexture({ size: [width, height], format, usage });
    rhi.beginRenderPass({ colorAttachments: [{ texture, clearValue: rest }] }).end();
    rhi.writeTexture(texture, corner, { size: [1, 1] });
    rhi.present(texture, surface);
    device.release(texture);
  },
});
