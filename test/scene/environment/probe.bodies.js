import { defineCommand, t } from 'renderpipe';

/** Fills `target` with one triangle, and returns its texels. */
export const drawProbe = defineCommand({
  name: 'DrawProbe',
  args: { target: t.texture, pipeline: t.renderPipeline, group: t.bindGroup },
  needs: 'immediate',
  returns: t.uint8Array,
  run({ target, pipeline, group }, immediate) {
    const pass = immediate.beginRenderPass({
      colorAttachments: [{ texture: target, clearValue: [0, 0, 0, 0] }],
    });
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.draw(3);
    pass.end();
    return immediate.readTexture(target);
  },
});
