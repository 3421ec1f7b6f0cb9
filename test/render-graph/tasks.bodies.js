// The commands and pass tasks that only tasks.test.js uses.

import { BufferUsage, defineCommand, definePassTask, device, TextureUsage, t } from 'renderpipe';
import { RenderGraph } from 'renderpipe/graph';
import { drawNumber, numberedDraws } from '../rhi/support/commands.js';
import { latchType, waitAtLatch } from '../rhi/support/fixtures.js';

const drawMany = definePassTask({
  name: 'Draw many',
  kind: 'render',
  args: { pipeline: t.renderPipeline, count: t.i32 },
  run: (pass, { pipeline, count }) =>
    pass.drawParallel(numberedDraws, count, { pipeline, failAt: -1 }, { grain: 2 }),
});

const writeWords = definePassTask({
  name: 'Write words',
  kind: 'copy',
  args: { buffer: t.buffer, words: t.uint32Array },
  run: (rhiList, { buffer, words }) => rhiList.writeBuffer(buffer, 0, words),
});

const dispatchOnce = definePassTask({
  name: 'Dispatch once',
  kind: 'compute',
  args: { pipeline: t.computePipeline, group: t.bindGroup },
  run(pass, { pipeline, group }) {
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.dispatchWorkgroups(1);
  },
});

/** Fills the columns from `left` on. */
const fillFrom = definePassTask({
  name: 'Fill from a column',
  kind: 'render',
  args: { pipeline: t.renderPipeline, group: t.bindGroup, left: t.u32, word: t.u32 },
  run(pass, { pipeline, group, left, word }) {
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.setScissorRect(left, 0, 4 - left, 1);
    pass.draw(3, 1, 0, word);
  },
});

const scene = { pipeline: t.renderPipeline, output: t.texture };

/** A task pass for each number, and then a pass that the render thread records. All is released inside the run. */
export const DrawNumbers = defineCommand({
  name: 'DrawNumbers',
  args: { ...scene, numbers: t.array(t.i32), latches: t.optional(t.array(latchType)) },
  needs: 'immediate',
  run({ pipeline, output, numbers, latches = [] }, rhiList) {
    new RenderGraph().run(rhiList, (frame) => {
      const colorAttachments = [{ texture: frame.importTexture(output) }];
      for (const [place, number] of numbers.entries()) {
        const args = () => ({ pipeline, number, latch: latches[place] });
        frame.addRenderPass({ label: `pass ${number}`, colorAttachments, task: drawNumber, args });
      }
      frame.addRenderPass({
        label: 'last',
        colorAttachments,
        record(pass) {
          pass.setPipeline(pipeline);
          pass.draw(3, 1, 0, 99);
          device.release(pipeline);
          device.release(output);
        },
      });
    });
  },
});

export const LaunchSplitPass = defineCommand({
  name: 'LaunchSplitPass',
  args: { ...scene, count: t.i32 },
  needs: 'immediate',
  run: ({ pipeline, output, count }, rhiList) =>
    rhiList.launchPass(drawMany, { pipeline, count }, { colorAttachments: [{ texture: output }] }),
});

/** Declares a task on the render thread alone. That thread then waits at the latch, so it cannot run the task itself. */
export const LaunchUnknownPass = defineCommand({
  name: 'LaunchUnknownPass',
  args: { latch: latchType },
  needs: 'immediate',
  run({ latch }, rhiList) {
    rhiList.launchPass(definePassTask({ name: 'Only here', kind: 'copy', run() {} }), {});
    waitAtLatch(latch);
  },
});

/** Runs a graph for each mistake in a pass with a task, and returns the messages of the errors. */
export const TryMistakes = defineCommand({
  name: 'TryMistakes',
  args: scene,
  needs: 'immediate',
  returns: t.array(t.string),
  run({ pipeline, output }, rhiList) {
    const fine = () => ({ pipeline, number: 1 });
    const mistakes = [
      (other) => ({ task: drawNumber, args: (resources) => resources.buffer(other) }),
      () => ({ task: writeWords, args: fine }),
      () => ({ task: drawNumber, args: fine, record() {} }),
      () => ({ task: drawNumber, args: fine() }),
      () => ({ args: fine }),
      () => ({ task: drawNumber, args: () => ({ pipeline }) }),
      () => ({ task: drawNumber, args: fine, colorAttachments: [], sideEffect: true }),
    ];
    return mistakes.map((mistake) => {
      try {
        new RenderGraph().run(rhiList, (frame) => {
          const other = frame.createBuffer({ label: 'other', size: 4, usage: 1 });
          const colorAttachments = [{ texture: frame.importTexture(output) }];
          frame.addRenderPass({ label: 'wrong', colorAttachments, ...mistake(other) });
        });
        return 'nothing';
      } catch (error) {
        return error.message;
      }
    });
  },
});

/** Writes three words. Then, for each in turn, doubles them all and fills the row with it from one column further on. */
export const Paint = defineCommand({
  name: 'Paint',
  args: { layout: t.bindGroupLayout, twice: t.computePipeline, fill: t.renderPipeline },
  needs: 'immediate',
  returns: t.uint8Array,
  run({ layout, twice, fill }, rhiList) {
    const graph = new RenderGraph();
    let pixels;
    graph.run(rhiList, (frame) => {
      const buffer = frame.createBuffer({ size: 12, usage: BufferUsage.STORAGE | BufferUsage.COPY_DST });
      const usage = TextureUsage.RENDER_ATTACHMENT | TextureUsage.COPY_SRC;
      const texture = frame.createTexture({ size: [4, 1], format: 'r32uint', usage });
      const group = (resources) => resources.bindGroup({ layout, entries: [{ binding: 0, buffer }] });
      frame.addPass({
        label: 'write',
        writes: [buffer],
        task: writeWords,
        args: (resources) => ({ buffer: resources.buffer(buffer), words: Uint32Array.of(1, 10, 100) }),
      });
      for (const word of [0, 1, 2]) {
        frame.addComputePass({
          label: 'double',
          async: word === 1,
          writes: [buffer],
          task: dispatchOnce,
          args: (resources) => ({ pipeline: twice, group: group(resources) }),
        });
        frame.addRenderPass({
          label: 'fill',
          reads: [buffer],
          colorAttachments: [{ texture, clearValue: word === 0 ? Float32Array.of(7, 0, 0, 0) : undefined }],
          task: fillFrom,
          args: (resources) => ({ pipeline: fill, group: group(resources), left: word + 1, word }),
        });
      }
      frame.addPass({
        label: 'read',
        reads: [texture],
        sideEffect: true,
        record(immediate, resources) {
          pixels = immediate.readTexture(resources.texture(texture));
        },
      });
    });
    graph.release();
    return pixels;
  },
});
