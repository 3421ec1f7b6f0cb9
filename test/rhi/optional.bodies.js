// The commands and tasks that only optional.test.js sends.

import { defineCommand, definePassTask, defineRenderState, TextureUsage, t } from 'renderpipe';
import { RenderGraph } from 'renderpipe/graph';
import { drawNumber, numberedDraws } from './support/commands.js';

const scene = { pipeline: t.renderPipeline, target: t.texture };
const optionalPass = (texture) => ({
  label: 'effect',
  optional: true,
  colorAttachments: [{ texture, loadOp: 'clear' }],
});

/** `before` is first copied to `source` in the same list. */
export const DrawOptional = defineCommand({
  name: 'DrawOptional',
  args: {
    ...scene,
    group: t.optional(t.bindGroup),
    before: t.optional(t.array(t.texture)),
    how: t.optional(t.string),
  },
  needs: 'immediate',
  run({ target, pipeline, group, before = [], how }, list) {
    for (const source of before.slice(1)) list.copyTextureToTexture(source, before[0]);
    if (how === 'task') return list.launchPass(drawNumber, { pipeline, number: -1 }, optionalPass(target));
    const pass = list.beginRenderPass(optionalPass(target));
    if (how === 'body') throw new Error('The body failed.');
    pass.drawParallel(numberedDraws, 8, { pipeline, group, failAt: how === 'range' ? 5 : -1 }, { grain: 2 });
    pass.end();
  },
});

const dispatches = { pipelines: t.array(t.computePipeline), group: t.bindGroup, throws: t.bool };

function dispatchEach(pass, { pipelines, group, throws }) {
  pass.setBindGroup(0, group);
  for (const pipeline of pipelines) {
    pass.setPipeline(pipeline);
    pass.dispatchWorkgroups(1);
  }
  if (throws) throw new Error('The task failed.');
}

const dispatchTask = definePassTask({
  name: 'Dispatch each',
  kind: 'compute',
  args: dispatches,
  run: dispatchEach,
});

export const DispatchOptional = defineCommand({
  name: 'DispatchOptional',
  args: dispatches,
  needs: 'immediate',
  run: (args, list) => list.launchPass(dispatchTask, args, { optional: true }),
});

const graph = defineRenderState('optional graph', () => new RenderGraph());

export const RunGraphWithThrowingEffects = defineCommand({
  name: 'RunGraphWithThrowingEffects',
  args: { target: t.texture },
  needs: 'immediate',
  returns: t.uint8Array,
  run({ target }, list) {
    list.pushDebugGroup('frame');
    graph.get().run(list, (frame) => {
      const usage = TextureUsage.RENDER_ATTACHMENT | TextureUsage.COPY_SRC;
      const lit = frame.createTexture({ label: 'lit', size: [8, 8], format: 'rgba8unorm', usage });
      const output = frame.importTexture(target);
      const failing = (label) => ({
        label,
        optional: true,
        writes: [lit],
        record() {
          throw new Error(`${label} failed.`);
        },
      });
      const colorAttachments = [{ texture: lit, loadOp: 'clear' }];
      frame.addRenderPass({ label: 'base', colorAttachments });
      frame.addRenderPass({ ...failing('render'), colorAttachments });
      frame.addComputePass(failing('compute'));
      frame.addComputePass({ ...failing('async'), async: true });
      frame.addPass({
        label: 'copy',
        reads: [lit],
        writes: [output],
        record: (_, resources) => list.copyTextureToTexture(resources.texture(lit), target),
      });
    });
    list.popDebugGroup();
    return list.readTexture(target);
  },
});
