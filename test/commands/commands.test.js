import fc from 'fast-check';
import { nullBackend } from 'renderpipe/null';
import { expect, test } from 'vitest';
import { begin, coded, everyMode, inProcess, nodeTest } from '../support/harness.js';
import * as k from '../support/kit.js';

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
    expect(new Map(Object.entries(await k.enqueue(k.Echo, value)))).toEqual(new Map(Object.entries(value)));
  };
  await fc.assert(fc.asyncProperty(values, roundTrip), { seed: 1, numRuns: 200 });
});

nodeTest('commands work where generated code is forbidden', async () => {
  const { stdout } = await inProcess(
    async (k, begin) => {
      await begin();
      k.enqueue(k.Recurse, { depth: 1, at: [5, 0] });
      await k.flush();
      console.log(k.notes().join());
    },
    { flags: ['--disallow-code-generation-from-strings'] },
  );
  expect(stdout).toBe('0 at 6,1 at 5\n');
});

test.each(everyMode)('arguments are copied when a command is enqueued, with %o', async (settings) => {
  await begin(settings);
  const value = { ...sample(), vec3: [1, 2, 0.1], shorts: Int16Array.of(4, 5) };
  const echo = k.enqueue(k.Echo, value);
  value.vec3[0] = value.shorts[0] = 9;
  expect(await echo).toMatchObject({ vec3: Float32Array.of(1, 2, 0.1), shorts: Int16Array.of(4, 5) });
});

test('an argument of the wrong type is named, and nothing is enqueued', async () => {
  await begin();
  const wrong = { u32: -1, i32: 0.5, f32: '1', mat4: [1], side: 'up', text: 1, shorts: [1], bool: 1 };
  for (const [name, value] of Object.entries(wrong)) {
    expect(() => k.enqueue(k.Echo, { ...sample(), [name]: value })).toThrow(
      coded('RP_BAD_ARGUMENT', new RegExp(`"${name}" of command "Echo"`)),
    );
  }
  expect(() => k.enqueue(k.Echo, { ...sample(), rows: [{ name: '', at: [] }] })).toThrow(/"rows.0.at"/);
  for (let serial = 0; serial < 3; serial++) {
    k.enqueue(k.Next, { counter: 0, serial });
    for (const args of [{ counter: 0 }, null, undefined])
      expect(() => k.enqueue(k.Next, args)).toThrow(coded('RP_BAD_ARGUMENT'));
    for (const command of [null, undefined, {}, k.DoTask])
      expect(() => k.enqueue(command, {})).toThrow(coded('RP_BAD_ARGUMENT'));
  }
  await k.flush();
  expect([k.counted(0), k.outOfOrder()]).toEqual([3, 0]);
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
    expect(() => k.defineCommand(spec)).toThrow(coded('RP_BAD_DEFINITION'));
  }
});

test.each([{}, { threads: 'none' }])(
  'objects reach the render thread in order, and go on to the RHI thread, with %o',
  async (settings) => {
    await begin(settings, { backend: nullBackend() });
    const bytes = new ArrayBuffer(8);
    k.say('before');
    expect(() => k.enqueue(k.TakeObjects, { map: () => {}, bytes, passOn: true })).toThrow(
      coded('RP_BAD_ARGUMENT'),
    );
    k.enqueue(k.TakeObjects, { map: new Map([['key', 'é']]), bytes, passOn: true });
    await k.flush();
    expect([bytes.byteLength, k.notes()]).toEqual([0, ['before', 'render+parallel é 8', 'rhi é 8']]);
  },
);

test('objects cannot go to a pipe, list or transaction, nor come from another thread', async () => {
  await begin();
  const args = { map: new Map(), bytes: new ArrayBuffer(8), passOn: false };
  const send = () => k.enqueue(k.TakeObjects, args);
  for (const action of [
    () => k.A.enqueue(k.TakeObjects, args),
    () => k.transaction(send),
    () => k.createCommandList({ closeOnSubmit: true }).record(send),
  ]) {
    expect(action).toThrow(coded('RP_OBJECT_ARGUMENT'));
  }
  await k.wait(k.task((k) => k.noteError(() => k.enqueue(k.TakeObjects, {}))));
  expect([k.notes(), args.bytes.byteLength]).toEqual([['RP_OBJECT_ARGUMENT'], 8]);
});

test('a body gets the list that it needs, and the immediate list never goes to a pipe', async () => {
  await begin({}, { backend: nullBackend() });
  for (const command of [k.Do, k.DoRhi, k.DoImmediate])
    k.enqueue(
      command,
      k.does((k, { rhi }) => k.note(typeof rhi)),
    );
  expect(() =>
    k.A.enqueue(
      k.DoImmediate,
      k.does(() => {}),
    ),
  ).toThrow(coded('RP_IMMEDIATE_ON_PIPE', /"DoImmediate".*"A"/));
  await k.flush();
  expect(k.notes()).toEqual(['undefined', 'object', 'object']);
});

test('a command that needs the RHI says so when there is no back end', async () => {
  await begin();
  expect(() =>
    k.enqueue(
      k.DoRhi,
      k.does(() => {}),
    ),
  ).toThrow(coded('RP_NO_BACKEND'));
});

test('the render thread runs its own commands at once, each with its own arguments', async () => {
  await begin();
  k.enqueue(k.Recurse, { depth: 2, at: [0, 0] });
  await k.flush();
  expect(k.notes()).toEqual(['0 at 2', '1 at 1', '2 at 0']);
});

test('with no threads a command runs at once, unless the queue has older ones', async () => {
  const runtime = await begin({ threads: 'none' });
  await runtime.frame(() => {
    k.say('at once');
    expect(k.notes()).toEqual(['at once']);
    const list = k.createCommandList();
    list.submit();
    k.say('behind the list');
    expect(k.notes()).toEqual(['at once']);
    list.record(() => k.say('in the list'), { onExit: 'close' });
  });
  expect(k.notes()).toEqual(['at once', 'in the list', 'behind the list']);
});

test.each(everyMode)("each thread's commands run in its order, exactly once, with %o", async (settings) => {
  const runtime = await begin(settings);
  const produce = (k, { counter }) => {
    for (let serial = 0; serial < 5000; serial++) {
      k.enqueue(k.Next, { counter, serial });
      k.A.enqueue(k.Next, { counter: counter + 3, serial });
    }
  };
  const tasks = [1, 2].map((counter) => k.task(produce, { counter }));
  await runtime.frame(() => produce(k, { counter: 0 }));
  while (!tasks.every(k.isDone)) await runtime.frame(() => {});
  await k.flush();
  expect([[0, 1, 2, 3, 4, 5].map(k.counted), k.outOfOrder()]).toEqual([Array(6).fill(5000), 0]);
});

test.each(everyMode)(
  'a result comes back from the render thread and from a pipe, or its error does, with %o',
  async (settings) => {
    await begin(settings);
    k.startRecording();
    expect(
      await k.A.enqueue(
        k.Ask,
        k.does((k) => k.roles()),
      ),
    ).toBe('parallel');
    await expect(
      k.enqueue(
        k.Ask,
        k.does(() => JSON.parse('{')),
      ),
    ).rejects.toEqual(coded('RP_BODY_THREW', /"Ask"/));
    await expect(
      k.enqueue(
        k.Ask,
        k.does(() => 1),
      ),
    ).rejects.toEqual(coded('RP_BAD_ARGUMENT', /result.*must be a string/));
    await k.wait(
      k.task((k) =>
        k.noteError(() =>
          k.enqueue(
            k.Ask,
            k.does(() => ''),
          ),
        ),
      ),
    );
    expect(k.notes()).toEqual(['RP_WRONG_THREAD']);
  },
);

test('render state lives on the render thread alone', async () => {
  await begin();
  const visit = k.does((k) => `${++k.visits.get().count}`);
  expect([await k.enqueue(k.Ask, visit), await k.enqueue(k.Ask, visit)]).toEqual(['1', '2']);
  await expect(k.A.enqueue(k.Ask, visit)).rejects.toEqual(coded('RP_WRONG_THREAD', /"visits"/));
  expect(() => k.visits.get()).toThrow(coded('RP_WRONG_THREAD'));
});
