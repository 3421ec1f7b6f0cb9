// An optional pass that cannot run is left out, and poisons nothing.

import { enqueue } from 'renderpipe';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { DispatchOptional, DrawOptional, RunGraphWithThrowingEffects } from './optional.bodies.js';
import { readBuffer, readTexture } from './support/commands.js';
import { make } from './support/fixtures.js';
import { closeQuietly, logged, startNull } from './support/harness.js';

describe.each([{}, { threads: 'none', workers: 0 }, { bypass: true }])('with %o', (settings) => {
  let runtime;
  const errors = [];
  beforeAll(async () => {
    runtime = await startNull(settings, { onError: (error) => errors.push(error.message) });
  });
  beforeEach(() => {
    errors.length = 0;
  });
  afterAll(() => closeQuietly(runtime));

  const passes = () => logged(/^beginRenderPass/);

  test.each([
    ['its pipeline failed', 'too big', undefined, /"too big"/],
    ['its body throws', 'good', 'body', /The body failed/],
    ['its task throws', 'good', 'task', /The task failed/],
    ['one of its ranges throws', 'good', 'range', /The loop failed/],
  ])('an optional render pass is left out when %s', async (_, label, how, cause) => {
    const target = make.texture('target');
    enqueue(DrawOptional, { target, pipeline: make.pipeline(label), how });
    expect(await readTexture(target)).toHaveLength(256);
    expect(await passes()).toEqual([]);
    expect(errors).toEqual([expect.stringMatching(cause)]);
  });

  test('an optional render pass is left out while it reads poison, and runs once that is overwritten', async () => {
    const layout = make.layout('layout', { texture: {} });
    const [failed, good, source, target] = ['too big', 'good', 'source', 'target'].map((label) =>
      make.texture(label),
    );
    const effect = {
      target,
      pipeline: make.pipeline('effect', [layout]),
      group: make.group('group', layout, { texture: source }),
    };
    for (const before of [[source, failed], []]) {
      enqueue(DrawOptional, { ...effect, before });
      expect(await readTexture(target)).toHaveLength(256);
      expect(await passes()).toEqual([]);
    }
    enqueue(DrawOptional, { ...effect, before: [source, failed, good] });
    expect(await readTexture(target)).toHaveLength(256);
    expect(await passes()).toEqual(['beginRenderPass "effect"']);
    expect(errors).toHaveLength(1);
  });

  test.each([
    [['good', 'good'], false, 2],
    [['good', 'too big'], false, 0],
    [['good'], true, 0],
  ])(
    'an optional compute pass with %j (throws: %s) runs whole or not at all',
    async (labels, throws, count) => {
      const layout = make.layout('layout', { buffer: { type: 'storage' } });
      const buffer = make.buffer('buffer');
      const pipelines = labels.map((label) => make.computePipeline(label, [layout]));
      enqueue(DispatchOptional, { pipelines, group: make.group('group', layout, { buffer }), throws });
      expect(await readBuffer(buffer)).toHaveLength(1024);
      expect(await logged(/^dispatch/)).toHaveLength(count);
      expect(errors).toHaveLength(count === 0 ? 1 : 0);
    },
  );

  test('a graph reports each optional pass that throws, and delivers what the others drew', async () => {
    expect(await enqueue(RunGraphWithThrowingEffects, { target: make.texture('target') })).toHaveLength(256);
    expect(await logged(/^(beginRenderPass|attach)/)).toEqual([
      'beginRenderPass "base"',
      'attach texture "lit" clear store',
    ]);
    expect(errors.map((message) => message.match(/(\w+) failed/)[1])).toEqual(['render', 'compute', 'async']);
  });
});
