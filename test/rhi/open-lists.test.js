import { device, flush } from 'renderpipe';
import { expect, test } from 'vitest';
import { readBuffer, readTexture, submit } from './support/commands.js';
import { beginPass, make } from './support/fixtures.js';
import { gpuDone, logged, threadings, thrownBy, useNull } from './support/harness.js';

test('two open lists are recorded by turns, across awaits, and run in the order of their submit', async () => {
  await useNull();
  const [first, second] = [device.createList(), device.createList()];
  const [pipeline, texture] = [make.pipeline('pipeline'), make.texture('target')];
  const lists = [first, second].map((handle) => device.openList(handle));
  const passes = lists.map((list) => beginPass(list, texture));
  for (const pass of passes) pass.setPipeline(pipeline);
  for (const count of [1, 2, 3, 4]) {
    passes[count % 2].draw(count);
    await flush();
  }
  for (const pass of passes) pass.end();
  for (const list of lists) list.finish();
  await submit(second, first);
  expect((await logged(/^draw/)).map((line) => line.match(/\d/)[0])).toEqual(['1', '3', '2', '4']);
});

test.each(threadings)(
  'a discarded list runs nothing, poisons nothing and keeps nothing, with %j',
  async (settings) => {
    const runtime = await useNull(settings);
    const [buffer, texture, pipeline] = [
      make.buffer('buffer'),
      make.texture('target'),
      make.pipeline('pipeline'),
    ];
    const record = (list) => {
      list.clearBuffer(buffer);
      const pass = beginPass(list, texture);
      pass.setPipeline(pipeline);
      pass.draw(3);
      return pass;
    };
    await logged();
    const [finished, open, empty] = [1, 2, 3].map(() => device.createList());
    device.record(finished, (list) => record(list).end());
    device.discardList(finished);
    const list = device.openList(open);
    const pass = record(list);
    list.discard();
    device.discardList(empty);
    expect(thrownBy(() => pass.draw(3)).code).toBe('RP_RHI_LIST_STATE');
    await gpuDone();
    expect(await logged(/^(draw|clear|begin)/)).toEqual([]);
    expect([finished, open, empty].map((handle) => device.listStatus(handle))).toEqual([
      'done',
      'done',
      'done',
    ]);
    expect([(await readBuffer(buffer)).length, (await readTexture(texture)).length]).toEqual([1024, 256]);
    for (const resource of [buffer, texture, pipeline]) device.release(resource);
    await flush();
    expect([buffer, texture, pipeline].map((resource) => device.isLive(resource))).toEqual([
      false,
      false,
      false,
    ]);
    expect(await runtime.close()).toEqual({ leaks: [] });
  },
);

test('a list that is submitted, or open elsewhere, cannot be discarded', async () => {
  await useNull();
  const [submitted, open] = [device.createList(), device.createList()];
  await submit(submitted);
  device.openList(open);
  expect(thrownBy(() => device.discardList(submitted)).message).toMatch(/has been submitted/);
  expect(thrownBy(() => device.discardList(open)).message).toMatch(/being recorded/);
});

test('an interruption runs before the whole of a render pass, and before the next dispatch', async () => {
  await useNull();
  const [buffer, copy, handle] = [make.buffer('given'), make.buffer('copy'), device.createList()];
  const [pipeline, compute] = [make.pipeline('pipeline'), make.computePipeline('compute', [])];
  const texture = make.texture('target');
  await logged();
  const list = device.openList(handle);
  const fillCopy = () => list.interrupt(() => list.copyBufferToBuffer(buffer, 0, copy, 16, 16));
  const draws = beginPass(list, texture);
  draws.setPipeline(pipeline);
  draws.drawIndirect(buffer, 0, { buffer: copy, offset: 16 });
  fillCopy();
  for (const misuse of [
    () => list.finish(),
    () => list.discard(),
    () => list.beginComputePass(),
    () => draws.end(),
  ])
    expect(thrownBy(() => list.interrupt(misuse)).code).toBe('RP_RHI_LIST_STATE');
  expect(thrownBy(() => draws.drawIndirect(buffer, 1024, { buffer: copy, offset: 0 })).code).toBe(
    'RP_OUT_OF_BOUNDS',
  );
  draws.end();
  const dispatches = list.beginComputePass();
  dispatches.setPipeline(compute);
  dispatches.dispatchWorkgroups(1);
  fillCopy();
  dispatches.dispatchWorkgroupsIndirect(buffer, 0, { buffer: copy, offset: 16 });
  dispatches.end();
  list.finish();
  await submit(handle);
  expect(await logged(/^(copy|draw|dispatch)/)).toEqual(
    [
      /^copy/,
      /^drawIndirect buffer "copy" offset=16/,
      /^dispatch /,
      /^copy/,
      /^dispatchIndirect buffer "copy"/,
    ].map((line) => expect.stringMatching(line)),
  );
});
