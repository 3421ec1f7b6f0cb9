// The commands and tasks that only failures.test.js sends.

import {
  defineCommand,
  defineLoop,
  defineRenderState,
  defineTask,
  heap,
  launch,
  launchFor,
  t,
} from 'renderpipe';
import { drawNumber, numberedDraws } from './support/commands.js';
import { beginPass } from './support/fixtures.js';

const scene = { pipeline: t.renderPipeline, target: t.texture };
const coordinates = t.array(t.u32);

export const Draw = defineCommand({
  name: 'Draw',
  args: { ...scene, group: t.optional(t.bindGroup), loads: t.optional(t.bool), throws: t.optional(t.bool) },
  needs: 'rhi',
  run({ target, pipeline, group, loads, throws }, list) {
    const clearValue = loads ? undefined : [0, 0, 0, 0];
    const pass = list.beginRenderPass({ colorAttachments: [{ texture: target, clearValue }] });
    pass.setPipeline(pipeline);
    if (group) pass.setBindGroup(0, group);
    pass.draw(3);
    if (throws) throw new Error('The body failed.');
    pass.end();
  },
});

export const Dispatch = defineCommand({
  name: 'Dispatch',
  args: { pipeline: t.computePipeline, group: t.bindGroup, workgroups: t.i32 },
  needs: 'immediate',
  run({ pipeline, group, workgroups }, list) {
    const pass = list.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.dispatchWorkgroups(workgroups);
    pass.end();
  },
});

/** Copies the corner of the source, or all of it, to `origin` in the target. */
export const CopyTexture = defineCommand({
  name: 'CopyTexture',
  args: { source: t.texture, target: t.texture, size: t.optional(coordinates), origin: coordinates },
  needs: 'immediate',
  run: ({ source, target, size, origin }, list) =>
    list.copyTextureToTexture(source, target, size && { size }, { origin }),
});

export const WriteTexture = defineCommand({
  name: 'WriteTexture',
  args: { texture: t.texture, byteLength: t.u32, origin: t.optional(coordinates), size: coordinates },
  needs: 'immediate',
  run: ({ texture, byteLength, origin, size }, list) =>
    list.writeTexture(texture, new Uint8Array(byteLength), { origin, size }),
});

export const CatchRefusedCopy = defineCommand({
  name: 'CatchRefusedCopy',
  args: { source: t.buffer, target: t.buffer },
  needs: 'immediate',
  run({ source, target }, list) {
    try {
      list.copyBufferToBuffer(source, 2, target, 0, 16);
    } catch {}
  },
});

export const LaunchFailingPass = defineCommand({
  name: 'LaunchFailingPass',
  args: scene,
  needs: 'immediate',
  run: ({ target, pipeline }, list) =>
    list.launchPass(drawNumber, { pipeline, number: -1 }, { colorAttachments: [{ texture: target }] }),
});

export const DrawWithFailingRange = defineCommand({
  name: 'DrawWithFailingRange',
  args: scene,
  needs: 'immediate',
  run({ target, pipeline }, list) {
    const pass = beginPass(list, target);
    pass.drawParallel(numberedDraws, 8, { pipeline, failAt: 5 }, { grain: 2 });
    pass.end();
  },
});

/** Stands for a loop that fills an upload. */
const failingLoop = defineLoop({
  name: 'Failing loop',
  run(_, begin) {
    if (begin === 0) throw new Error('The range failed.');
  },
});

const FailingFiller = defineTask({
  name: 'FailingFiller',
  run() {
    throw new Error('The filler failed.');
  },
});

const LaunchFailingFiller = defineTask({
  name: 'LaunchFailingFiller',
  run: () => launch(FailingFiller, {}, { nested: true }),
});

export const UploadByFailingFiller = defineCommand({
  name: 'UploadByFailingFiller',
  args: { buffer: t.buffer, isLoop: t.bool },
  needs: 'immediate',
  run({ buffer, isLoop }, list) {
    const block = list.beginUpload(buffer, 0, Uint8Array, 1024);
    list.endUpload(
      block,
      isLoop ? launchFor(failingLoop, 8, {}, { nested: true }) : launch(FailingFiller, {}),
    );
  },
});

export const UploadByFailingNestedFillers = defineCommand({
  name: 'UploadByFailingNestedFillers',
  args: { buffers: t.array(t.buffer) },
  needs: 'immediate',
  run({ buffers }, list) {
    const fillers = buffers.map(() => launch(LaunchFailingFiller, {}, { nested: true }));
    for (const [place, buffer] of buffers.entries())
      list.endUpload(list.beginUpload(buffer, 0, Uint8Array, 4), fillers[place]);
  },
});

export const BeginUpload = defineCommand({
  name: 'BeginUpload',
  args: { buffer: t.buffer, byteLength: t.u32 },
  needs: 'immediate',
  run: ({ buffer, byteLength }, list) => list.beginUpload(buffer, 0, Uint8Array, byteLength),
});

const ballast = defineRenderState('ballast', () => []);

/** Fills the heap between recording a clear and submitting it. */
export const ClearWithFullHeap = defineCommand({
  name: 'ClearWithFullHeap',
  args: { buffer: t.buffer },
  needs: 'immediate',
  run({ buffer }, list) {
    list.clearBuffer(buffer);
    for (let bytes = 2 ** 24; bytes >= 8; ) {
      try {
        ballast.get().push(heap.allocate(Uint8Array, bytes));
      } catch {
        bytes /= 2;
      }
    }
    list.submit();
  },
});

export const FreeBallast = defineCommand({
  name: 'FreeBallast',
  needs: 'immediate',
  run: () => ballast.get().splice(0).forEach(heap.free),
});
