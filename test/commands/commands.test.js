import fc from 'fast-check';
import * as rp from 'renderpipe';
import { nullBackend } from 'renderpipe/null';
import { expect, test } from 'vitest';
import { A, AskRoles, Next, NoOpTask, NoOpWithRhi, outOfOrder, Recurse, say } from '../support/commands.js';
import { beginWith, coded, everyMode, nodeTest } from '../support/harness.js';
import { inProcess } from '../support/process.js';
import { counted, notes } from '../support/shared-state.js';
import {
  Echo,
  NoteListType,
  Produce,
  produce,
  ReturnWrongType,
  TakeObjects,
  ThrowForResult,
  TryTakeObjects,
  TryToAsk,
  Visit,
  visits,
} from './commands.bodies.js';

const begin = beginWith(new URL('./worker.js', import.meta.url));

const float = fc.float({ noNaN: true });
const floats = (length) => fc.float32Array({ minLength: length, maxLength: length, noNaN: true });
const values = fc
  .record({
    f32: float,
    f64: fc.double(),
    i32: fc.integer(),
    u32: fc.nat().map((n) => n * 2),
    bool: fc.boolean(),
    side: fc.constantFrom('left', 'right'),
    vec3: floats(3),
    mat4: floats(16),
    text: fc.string({ unit: fc.nat(0xffff).map((code) => String.fromCharCode(code)) }),
    doubles: fc.float64Array(),
    shorts: fc.int16Array(),
    maybe: fc.option(fc.nat(), { nil: undefined }),
    rows: fc.array(fc.record({ name: fc.string(), at: floats(2) })),
    '"];throw 1;//': fc.nat(),
  })
  .map((value) => ({ ...value, ['__proto__']: 7 }));
const sample = () => fc.sample(values, { numRuns: 1, seed: 1 })[0];

test('every type of argument and result crosses threads unchanged, whatever the fields are called', async () => {
  await begin();
  const roundTrip = async (value) => {
    expect(new Map(Object.entries(await rp.enqueue(Echo, value)))).toEqual(new Map(Object.entries(value)));
  };
  await fc.assert(fc.asyncProperty(values, roundTrip), { seed: 1, numRuns: 200 });
});

nodeTest('commands work where generated code is forbidden', async () => {
  const { stdout } = await inProcess(new URL('./commands.programs.js', import.meta.url), 'recurse', {
    flags: ['--disallow-code-generation-from-strings'],
  });
  expect(stdout).toBe('0 at 6,1 at 5\n');
});

test.each(everyMode)('arguments are copied when a command is enqueued, with %o', async (settings) => {
  await begin(settings);
  const value = { ...sample(), vec3: [1, 2, 0.1], shorts: Int16Array.of(4, 5) };
  const echo = rp.enqueue(Echo, value);
  value.vec3[0] = value.shorts[0] = 9;
  expect(await echo).toMatchObject({ vec3: Float32Array.of(1, 2, 0.1), shorts: Int16Array.of(4, 5) });
});

test('an argument of the wrong type is named, and nothing is enqueued', async () => {
  await begin();
  const wrong = { u32: -1, i32: 0.5, f32: '1', mat4: [1], side: 'up', text: 1, shorts: [1], bool: 1 };
  for (const [name, value] of Object.entries(wrong)) {
    expect(() => rp.enqueue(Echo, { ...sample(), [name]: value })).toThrow(
      coded('RP_BAD_ARGUMENT', new RegExp(`"${name}" of command "Echo"`)),
    );
  }
  expect(() => rp.enqueue(Echo, { ...sample(), rows: [{ name: '', at: [] }] })).toThrow(/"rows.0.at"/);
  for (let serial = 0; serial < 3; serial++) {
    rp.enqueue(Next, { counter: 0, serial });
    for (const args of [{ counter: 0 }, null, undefined])
      expect(() => rp.enqueue(Next, args)).toThrow(coded('RP_BAD_ARGUMENT'));
    for (const command of [null, undefined, {}, NoOpTask])
      expect(() => rp.enqueue(command, {})).toThrow(coded('RP_BAD_ARGUMENT'));
  }
  await rp.flush();
  expect([counted(0), outOfOrder()]).toEqual([3, 0]);
});

test('a wrong declaration is refused', () => {
  const run = () => {};
  for (const spec of [
    { name: 'Note', run },
    { name: '', run },
    { name: 'X' },
    { name: 'X', run: async () => {} },
    { name: 'X', args: { a: 1 }, run },
    { name: 'X', needs: 'gpu', run },
  ]) {
    expect(() => rp.defineCommand(spec)).toThrow(coded('RP_BAD_DEFINITION'));
  }
});

test.each([{}, { threads: 'none' }])(
  'objects reach the render thread in order, and go on to the RHI thread, with %o',
  async (settings) => {
    await begin(settings, { backend: nullBackend() });
    const bytes = new ArrayBuffer(8);
    say('before');
    expect(() => rp.enqueue(TakeObjects, { map: () => {}, bytes, passOn: true })).toThrow(
      coded('RP_BAD_ARGUMENT'),
    );
    rp.enqueue(TakeObjects, { map: new Map([['key', 'é']]), bytes, passOn: true });
    await rp.flush();
    expect([bytes.byteLength, notes()]).toEqual([0, ['before', 'render+parallel é 8', 'rhi é 8']]);
  },
);

test('objects cannot go to a pipe, list or transaction, nor come from another thread', async () => {
  await begin();
  const args = { map: new Map(), bytes: new ArrayBuffer(8), passOn: false };
  const send = () => rp.enqueue(TakeObjects, args);
  for (const action of [
    () => A.enqueue(TakeObjects, args),
    () => rp.transaction(send),
    () => rp.createCommandList({ closeOnSubmit: true }).record(send),
  ]) {
    expect(action).toThrow(coded('RP_OBJECT_ARGUMENT'));
  }
  await rp.wait(rp.launch(TryTakeObjects, {}));
  expect([notes(), args.bytes.byteLength]).toEqual([['RP_OBJECT_ARGUMENT'], 8]);
});

test('a body gets the list that it needs, and the immediate list never goes to a pipe', async () => {
  await begin({}, { backend: nullBackend() });
  for (const command of [NoteListType.nothing, NoteListType.rhi, NoteListType.immediate]) rp.enqueue(command);
  expect(() => A.enqueue(NoteListType.immediate)).toThrow(
    coded('RP_IMMEDIATE_ON_PIPE', /"NoteListType immediate".*"A"/),
  );
  await rp.flush();
  expect(notes()).toEqual(['undefined', 'object', 'object']);
});

test('a command that needs the RHI says so when there is no back end', async () => {
  await begin();
  expect(() => rp.enqueue(NoOpWithRhi)).toThrow(coded('RP_NO_BACKEND'));
});

test('the render thread runs its own commands at once, each with its own arguments', async () => {
  await begin();
  rp.enqueue(Recurse, { depth: 2, at: [0, 0] });
  await rp.flush();
  expect(notes()).toEqual(['0 at 2', '1 at 1', '2 at 0']);
});

test('with no threads a command runs at once, unless the queue has older ones', async () => {
  const runtime = await begin({ threads: 'none' });
  await runtime.frame(() => {
    say('at once');
    expect(notes()).toEqual(['at once']);
    const list = rp.createCommandList();
    list.submit();
    say('behind the list');
    expect(notes()).toEqual(['at once']);
    list.record(() => say('in the list'), { onExit: 'close' });
  });
  expect(notes()).toEqual(['at once', 'in the list', 'behind the list']);
});

test.each(everyMode)("each thread's commands run in its order, exactly once, with %o", async (settings) => {
  const runtime = await begin(settings);
  const tasks = [1, 2].map((counter) => rp.launch(Produce, { counter }));
  await runtime.frame(() => produce({ counter: 0 }));
  while (!tasks.every(rp.isDone)) await runtime.frame(() => {});
  await rp.flush();
  expect([[0, 1, 2, 3, 4, 5].map(counted), outOfOrder()]).toEqual([Array(6).fill(5000), 0]);
});

test.each(everyMode)(
  'a result comes back from the render thread and from a pipe, or its error does, with %o',
  async (settings) => {
    await begin(settings);
    rp.startRecording();
    expect(await A.enqueue(AskRoles)).toBe('parallel');
    await expect(rp.enqueue(ThrowForResult)).rejects.toEqual(coded('RP_BODY_THREW', /"ThrowForResult"/));
    await expect(rp.enqueue(ReturnWrongType)).rejects.toEqual(
      coded('RP_BAD_ARGUMENT', /result.*must be a string/),
    );
    await rp.wait(rp.launch(TryToAsk, {}));
    expect(notes()).toEqual(['RP_WRONG_THREAD']);
  },
);

test('render state lives on the render thread alone', async () => {
  await begin();
  expect([await rp.enqueue(Visit), await rp.enqueue(Visit)]).toEqual(['1', '2']);
  await expect(A.enqueue(Visit)).rejects.toEqual(coded('RP_WRONG_THREAD', /"visits"/));
  expect(() => visits.get()).toThrow(coded('RP_WRONG_THREAD'));
});
