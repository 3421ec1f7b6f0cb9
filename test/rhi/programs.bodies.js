// The commands and tasks that only programs.test.js sends.

import { defineCommand, defineTask, device, launch, t } from 'renderpipe';
import { operations, recordAll } from './support/programs.js';

const operation = t.struct({
  name: t.enum(...Object.keys(operations)),
  ...Object.fromEntries(['a', 'b', 'p', 'q', 'at', 'count', 'seed'].map((field) => [field, t.u32])),
});
const work = {
  kind: t.enum('immediate', 'ordinary', 'compute'),
  program: t.array(operation),
  resources: t.struct({
    blend: t.computePipeline,
    paint: t.renderPipeline,
    buffers: t.array(t.buffer),
    textures: t.array(t.texture),
    sources: t.array(t.bindGroup),
    targets: t.array(t.bindGroup),
    images: t.array(t.bindGroup),
  }),
};

const RecordProgram = defineTask({
  name: 'RecordProgram',
  args: { ...work, list: t.rhiList },
  run: ({ kind, program, resources, list }) =>
    device[kind === 'compute' ? 'recordCompute' : 'record'](list, (recorder) =>
      recordAll(recorder, resources, program),
    ),
});

/** Records on the immediate list, or submits a list of that kind for a task to record. */
export const SubmitProgram = defineCommand({
  name: 'SubmitProgram',
  args: work,
  needs: 'immediate',
  run({ kind, program, resources }, immediate) {
    if (kind === 'immediate') return recordAll(immediate, resources, program);
    const list = kind === 'compute' ? device.createComputeList() : device.createList();
    immediate.submit([list]);
    launch(RecordProgram, { kind, program, resources, list });
  },
});
