// What a frame uploads, and on which threads and queues its work is done.
import { fence, flush, start, Worker } from 'renderpipe';
import { createScene } from 'renderpipe/scene';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from 'vitest';
import { controlledBackend } from '../rhi/support/controlled-backend.js';
import { card, dancer } from './models.js';
import { FORMS, skinIn } from './skin-forms.js';
import { gridView } from './studio.js';

let runtime;
let scene;

beforeAll(async () => {
  runtime = await start({
    backend: controlledBackend,
    worker: () => new Worker(new URL('./three-queues-worker.js', import.meta.url), { type: 'module' }),
    settings: { workers: 1, checks: true, trace: true, 'rhi.device': 'three queues' },
  });
});
afterAll(async () => expect((await runtime.close()).leaks).toEqual([]));
beforeEach(() => {
  scene = createScene({ ...gridView(1000, 2), view: 'lit' });
});
afterEach(() => scene.dispose());

async function logOfFrame(time = scene.time) {
  await flush();
  controlledBackend.takeLog();
  scene.time = time;
  await runtime.frame(() => scene.render());
  await fence({ depth: 'gpu' }).wait();
  return controlledBackend.takeLog();
}

/** The labels of the buffers that a frame writes, and its dispatches. */
async function workOfFrame(time) {
  const log = await logOfFrame(time);
  return log
    .flatMap((line) => /^(?:writeBuffer buffer "(.*)"|dispatch)/.exec(line)?.slice(-1) ?? [])
    .map((label) => label ?? 'dispatch');
}

const addRow = (model, count) =>
  scene.addMany(scene.addModel(model), {
    positions: Array.from({ length: count }, (_, x) => [x, 0, 0]).flat(),
  });

test.each(FORMS)(
  'a frame in which nothing moves uploads only its uniforms, with skinning %s',
  async (form) => {
    skinIn(runtime, form);
    addRow(card([0, 0, 1, 1]), 50);
    addRow(card([0, 0, 1, 1], { baseColor: [1, 1, 1, 0.5], alphaMode: 'blend' }), 50);
    const dancers = addRow(dancer(), 50);
    dancers.play(0, { time: 0.3, speed: 0 });
    expect(await workOfFrame(0)).toContain('changed rows');
    expect(await workOfFrame(1)).toEqual(['frame']);
    dancers.play(0);
    expect(await workOfFrame(1)).toContain('changed rows');
    expect(await workOfFrame(1)).toEqual(['frame']);
  },
);

test.each([
  ['a clip that does not loop', (group) => group.play(0, { loop: false, times: [0, 0.5] })],
  ['such a clip played backwards', (group) => group.play(0, { loop: false, speed: -1, times: [1, 0.5] })],
  ['a fade to the rest pose', (group) => group.play(null, { fade: 1 })],
])('%s costs nothing once it has ended, until the clock goes back', async (_, play) => {
  play(addRow(dancer(), 2));
  const uploads = [];
  for (const time of [0, 0.75, 0.9, 2, 3, 2.5, 0.9, 4, 5]) {
    if ((await workOfFrame(time)).includes('changed rows')) uploads.push(time);
  }
  expect(uploads).toEqual([0, 0.75, 0.9, 2, 0.9, 4]);
});

test('a pass of many draws is recorded by a task, and one of few is not', async () => {
  const countTasks = () =>
    JSON.parse(runtime.trace()).traceEvents.filter(({ ph, name }) => ph === 'X' && name === 'ScenePass')
      .length;
  addRow(card([0, 0, 1, 1]), 1000);
  const before = countTasks();
  await logOfFrame();
  expect(countTasks() - before).toBe(0);
  runtime.set('scene.instancing', false);
  const log = await logOfFrame();
  runtime.set('scene.instancing', true);
  // The shadow map and the base pass.
  expect(countTasks() - before).toBe(2);
  expect(log.filter((line) => line.startsWith('drawIndexed'))).toHaveLength(2000);
});

test('compute skinning runs on the compute queue, after its poses and before its draws', async () => {
  skinIn(runtime, 'in a compute pass');
  addRow(dancer(), 7).play(0);
  await logOfFrame();
  const log = await logOfFrame(0.5);
  const submitOf = (pattern) => {
    const at = log.findIndex((line) => pattern.test(line));
    return log.findLast((line, index) => index < at && line.startsWith('submit'));
  };
  const [poses, skinning, draws] = [/^writeBuffer.*skin poses/, /^dispatch.* y=7/, /^drawIndexed/].map(
    submitOf,
  );
  const signalOf = (submit) => submit.split(' ').slice(1, 3).join(' ');
  expect(skinning).toMatch(/^submit compute/);
  if (!poses.startsWith('submit compute')) expect(skinning).toContain(`after ${signalOf(poses)}`);
  expect(draws).toMatch(/^submit graphics/);
  expect(draws).toContain(`after ${signalOf(skinning)}`);
});
