import fc from 'fast-check';
import { device } from 'renderpipe';
import { expect, test } from 'vitest';
import { submit } from './support/commands.js';
import { beginPass, make } from './support/fixtures.js';
import { logged, useNull } from './support/harness.js';

const QUEUES = ['graphics', 'compute', 'transfer'];

/** Each command carries its number in a field, so that the log says which submit it went with. */
const recorders = {
  transfer: (list, { buffers }, { reads, writes }, number) =>
    list.copyBufferToBuffer(buffers[reads], 0, buffers[writes], 0, 4 * number),
  compute(list, { compute, sources, targets }, { reads, writes }, number) {
    const pass = list.beginComputePass();
    pass.setPipeline(compute);
    pass.setBindGroup(0, sources[reads]);
    pass.setBindGroup(1, targets[writes]);
    pass.dispatchWorkgroups(4 * number);
    pass.end();
  },
  graphics(list, { render, target, buffers, targets }, { reads, writes }, number) {
    const pass = beginPass(list, target);
    pass.setPipeline(render);
    pass.setVertexBuffer(0, buffers[reads]);
    pass.setBindGroup(0, targets[writes]);
    pass.draw(4 * number);
    pass.end();
  },
};

/** The submit of each command, with all the submits that are sure to have ended before that one begins. */
function readSubmits(log) {
  const submits = [];
  const ofCommand = new Map();
  for (const line of log) {
    const [, number] = /^(?:copyBufferToBuffer.* size|dispatch x|draw vertexCount)=(\d+)/.exec(line) ?? [];
    if (number) ofCommand.set(number / 4, submits.at(-1));
    if (!line.startsWith('submit')) continue;
    const [[queue, value], ...waits] = line
      .slice('submit '.length)
      .split(' after ')
      .map((part) => part.split(' '));
    const awaited = waits.flatMap(
      ([other, at]) => submits.find((each) => each.queue === other && each.value >= at) ?? [],
    );
    const direct = [...awaited, ...submits.filter((each) => each.queue === queue)];
    submits.push({
      queue,
      value: Number(value),
      follows: new Set(direct.flatMap((each) => [each, ...each.follows])),
    });
  }
  return ofCommand;
}

test('on three queues, timelines order every two commands of which one writes what the other uses', async () => {
  await useNull({ 'rhi.device': 'three queues', 'rhi.minDrawsPerPrimary': 4 });
  const [readable, writable] = ['read-only-storage', 'storage'].map((type) =>
    make.layout(type, { buffer: { type } }),
  );
  const buffers = [0, 1, 2, 3, 4, 5].map((place) => make.buffer(`${place}`));
  const resources = {
    buffers,
    sources: buffers.map((buffer) => make.group('source', readable, { buffer })),
    targets: buffers.map((buffer) => make.group('target', writable, { buffer })),
    compute: make.computePipeline('compute', [readable, writable]),
    render: make.pipeline('render', [writable]),
    target: make.texture('target'),
  };
  const command = fc
    .tuple(
      fc.constantFrom(...QUEUES),
      fc.shuffledSubarray([...buffers.keys()], { minLength: 2, maxLength: 2 }),
    )
    .map(([queue, [reads, writes]]) => ({ queue, reads, writes }));
  let overlaps = 0;
  const property = fc.asyncProperty(fc.array(command, { minLength: 5, maxLength: 25 }), async (commands) => {
    await logged();
    const lists = commands.map((each, place) => {
      const isCompute = each.queue === 'compute';
      const list = isCompute ? device.createComputeList() : device.createList();
      device[isCompute ? 'recordCompute' : 'record'](list, (recorder) =>
        recorders[each.queue](recorder, resources, each, place + 1),
      );
      return list;
    });
    await submit(...lists);
    const submits = readSubmits(await logged());
    for (const [place, later] of commands.entries()) {
      expect(submits.get(place + 1).queue).toBe(later.queue);
      for (const [earlierPlace, earlier] of commands.slice(0, place).entries()) {
        const ordered =
          earlier.queue === later.queue || submits.get(place + 1).follows.has(submits.get(earlierPlace + 1));
        const depends =
          earlier.writes === later.reads || earlier.writes === later.writes || earlier.reads === later.writes;
        if (depends) expect(ordered, `command ${place} follows ${earlierPlace}`).toBe(true);
        if (!ordered) overlaps++;
      }
    }
  });
  await fc.assert(property, { seed: 11, numRuns: 40 });
  expect(overlaps).toBeGreaterThan(0);
});
