// What the page does in the tests of the runtime. Each export returns what it saw.
import * as rp from 'renderpipe';
import { nullBackend } from 'renderpipe/null';
import * as c from './commands.js';

const worker = () => new rp.Worker(new URL('./worker.js', import.meta.url), { type: 'module' });

export async function withRuntime(settings, body, options) {
  const runtime = await rp.start({ worker, backend: nullBackend(), settings, ...options });
  try {
    return await body(runtime);
  } finally {
    await runtime.close();
  }
}

export const places = (settings) =>
  withRuntime(settings, async (runtime) => {
    const answers = await runtime.frame(() => Promise.all([rp.enqueue(c.Where), c.Ropes.enqueue(c.Where)]));
    return { answers, mode: runtime.mode, threads: runtime.statistics().threads.map(({ name }) => name) };
  });

export const objects = (settings) =>
  withRuntime(settings, async () => {
    const bytes = new ArrayBuffer(8);
    rp.enqueue(c.Log, { text: 'before' });
    rp.enqueue(c.TakeObjects, { map: new Map([['key', 'first']]), bytes });
    rp.enqueue(c.TakeObjects, { map: new Map([['key', 'second']]), bytes: new ArrayBuffer(4) });
    rp.enqueue(c.Log, { text: 'after' });
    const { port1, port2 } = new MessageChannel();
    const canvas = document.createElement('canvas').transferControlToOffscreen();
    rp.enqueue(c.PassOn, { canvas, port: port1 });
    const painted = await new Promise((resolve) => {
      port2.onmessage = ({ data }) => resolve(data);
    });
    return { log: await rp.enqueue(c.TakeLog), left: bytes.byteLength, painted };
  });

/** The code of the error that `action` throws or rejects with. */
async function codeOf(action) {
  try {
    await action();
    return 'no error';
  } catch (error) {
    return error.code ?? String(error);
  }
}

async function codesOf(actions) {
  const codes = [];
  for (const action of actions) codes.push(await codeOf(action));
  return codes;
}

const messageOf = (promise) =>
  promise.then(
    () => 'no error',
    ({ message }) => message,
  );

export const order = (settings) =>
  withRuntime(settings, async (runtime) => {
    const log = (text) => rp.enqueue(c.Log, { text });
    const late = rp.createCommandList();
    let isDoneEarly;
    await runtime.frame(async () => {
      log('1');
      late.submit();
      log('x'.repeat(100_000));
      rp.transaction(({ abort }) => abort(log('aborted')));
      rp.transaction(() => log('4'));
      const fence = rp.fence();
      await new Promise((resolve) => setTimeout(resolve));
      isDoneEarly = fence.done;
      late.record(() => log('2'), { onExit: 'close' });
      await fence.wait();
    });
    const texts = await rp.enqueue(c.TakeLog);
    return { isDoneEarly, log: texts.map((text) => (text.length > 9 ? text.length : text)) };
  });

export const blocking = () =>
  withRuntime({}, async (runtime) => {
    const block = rp.heap.allocate(Float32Array, 1000);
    rp.parallelFor(c.Square, 1000, { block });
    const codes = await codesOf([
      rp.flushSync,
      () => rp.fence().waitSync(),
      () => rp.waitSync(rp.createEvent()),
      () => runtime.frameSync(() => {}),
    ]);
    return { codes, squares: rp.heap.view(block).every((value, i) => value === i * i) };
  });

export const flood = () =>
  withRuntime({ 'queue.limitBytes': 65_536 }, async () => {
    const go = rp.createEvent();
    const refusals = new Set();
    rp.enqueue(c.LogAfter, { event: go, text: '' });
    for (let serial = 0; serial < 2000; ) {
      try {
        rp.enqueue(c.Bulk, { serial, bytes: new Uint8Array(serial % 7 === 0 ? 5000 : 300).fill(serial) });
        serial++;
        // Queues are given turns, so that only the limit can stop this loop.
        if (serial % 10 === 0 && !rp.isDone(go)) await undefined;
      } catch (error) {
        refusals.add(error.message);
        rp.trigger(go);
        await rp.waitForRoom();
      }
    }
    return { refusals: [...refusals], total: await rp.enqueue(c.BulkTotal) };
  });

export const turns = () =>
  withRuntime(
    { frameLag: 4 },
    async (runtime) => {
      // The queue fills with whole frames before the render thread may begin.
      const go = rp.createEvent();
      rp.enqueue(c.LogAfter, { event: go, text: 'true' });
      for (let frame = 0; frame < 4; frame++) await runtime.frame(() => rp.enqueue(c.NoteTurn));
      rp.trigger(go);
      await rp.flush();
      return rp.enqueue(c.TakeLog);
    },
    { backend: undefined },
  );

export async function text(given) {
  const seen = {};
  const runtime = await rp.start({ worker, backend: nullBackend(), settings: { checks: true, trace: true } });
  rp.enqueue(c.Log, { text: given });
  c.Ropes.enqueue(c.Throw, { text: given });
  await rp.flush().catch(({ message, command, pipe, thread, enqueueStack }) => {
    Object.assign(seen, {
      message,
      command,
      pipe,
      thread,
      enqueuedHere: enqueueStack.includes('runtime.js'),
    });
  });
  seen.echo = (await rp.enqueue(c.TakeLog))[0] === given;
  const { traceEvents } = JSON.parse(runtime.trace());
  const { tid } = traceEvents.find(({ name }) => name === c.Throw.name);
  seen.tracedOn = traceEvents.find((event) => event.tid === tid && event.name === 'thread_name').args.name;
  seen.commands = runtime.statistics().queues[0].commands;
  rp.device.createBuffer({ label: given, size: 4, usage: rp.BufferUsage.UNIFORM });
  return { ...seen, ...(await runtime.close()) };
}

/** Both sides write, allocate and free at random. Returns where either saw something other than a plain model. */
export const memory = (seed) =>
  withRuntime({}, async () => {
    const below = (limit) => {
      seed = (Math.imul(seed, 1103515245) + 12345) >>> 1;
      return (seed >>> 8) % limit;
    };
    const [rows, blocks] = [new Map(), new Map()];
    const wrong = [];
    const compare = (what, seen, due) =>
      String(seen) === String(due) || wrong.push(`${what}: ${seen}, not ${due}`);
    const fieldsOf = ({ serial, weight, at }) => [serial, weight, ...at];
    let compared = 0;
    for (let round = 0; round < 60; round++) {
      while (rows.size < 64 && below(20) !== 0)
        rows.set(c.rows.allocate(), { serial: 0, weight: 0, at: [0, 0, 0] });
      const bytes = Uint8Array.from({ length: 2 + below(200) }, () => below(3));
      blocks.set(rp.heap.from(bytes), bytes);
      const dead = [];
      for (const [row, due] of rows) {
        const action = below(8);
        if (action < 2)
          Object.assign(c.rows.get(row), Object.assign(due, { weight: below(9) / 7, at: [round, 0, 1] }));
        if (action === 1 || action === 2) (below(2) ? rp : c.Ropes).enqueue(c.AddToRow, { row, amount: 3 });
        if (action === 1 || action === 2) due.serial += 3;
        if (action === 3) c.rows.free(row);
        if (action === 4) rp.enqueue(c.FreeRow, { row });
        if (action === 3 || action === 4) rows.delete(row) && dead.push(row);
      }
      for (const [block, due] of blocks) {
        const action = below(12);
        if (action === 0) rp.heap.free(block);
        if (action === 1) rp.enqueue(c.FreeBlock, { block });
        if (action < 2) blocks.delete(block);
        if (action < 2) continue;
        due[1] = below(256);
        rp.enqueue(c.SetByte, { block, at: 1, value: due[1] });
      }
      const fence = rp.fence();
      await undefined;
      // Once the commands have left, and beside the bytes that they write.
      for (const [block, due] of blocks) rp.heap.view(block)[0] = due[0] = below(256);
      await fence.wait();
      for (const row of dead) compare('a freed row', c.rows.has(row), false);
      await Promise.all([
        ...[...rows].map(async ([row, due]) => {
          compare('a row on the page', fieldsOf(c.rows.get(row)), fieldsOf(due));
          compare('a row in a command', fieldsOf(await rp.enqueue(c.ReadRow, { row })), fieldsOf(due));
        }),
        ...[...blocks].map(async ([block, due]) => {
          compare('a block on the page', rp.heap.view(block), due);
          compare('a block in a command', await rp.enqueue(c.ReadBlock, { block }), due);
        }),
      ]);
      compared += rows.size + blocks.size;
    }
    return { wrong: wrong.slice(0, 5), compared };
  });

export const events = () =>
  withRuntime({}, async () => {
    const [fromRender, fromPage] = [rp.createEvent(), rp.createEvent()];
    rp.enqueue(c.Trigger, { event: fromRender });
    rp.enqueue(c.LogAfter, { event: fromPage, text: 'after the trigger' });
    const fence = rp.fence();
    await rp.wait(fromRender);
    const isDoneEarly = fence.done;
    rp.trigger(fromPage);
    await fence.wait();
    return { isDoneEarly, log: await rp.enqueue(c.TakeLog) };
  });

export async function resources() {
  const runtime = await rp.start({ worker, backend: nullBackend(), settings: { 'rhi.maxResources': 64 } });
  const create = () => rp.device.createBuffer({ label: 'mine', size: 16, usage: rp.BufferUsage.UNIFORM });
  const stale = new Set();
  // More than there are handles, so that each way of releasing has to give them back.
  for (let round = 0; round < 12; round++) {
    const buffers = Array.from({ length: 8 }, create);
    rp.device.retain(buffers[0]);
    for (const buffer of buffers) rp.enqueue(c.Release, { buffer });
    await rp.flush();
    rp.device.release(buffers[0]);
    rp.device.release(await rp.enqueue(c.MakeBuffer));
    await rp.flush();
    for (const buffer of buffers) stale.add(await codeOf(() => rp.device.release(buffer)));
  }
  const bad = await codeOf(() => rp.device.createBuffer({ size: -1, usage: rp.BufferUsage.UNIFORM }));
  const hasAstc = rp.device.features.has('texture-compression-astc');
  return { stale: [...stale], bad, hasAstc, ...(await runtime.close()) };
}

const copyable = () =>
  rp.device.createBuffer({ size: 4, usage: rp.BufferUsage.COPY_SRC | rp.BufferUsage.COPY_DST });

export const releaseInFrames = () =>
  withRuntime({ 'rhi.maxResources': 64 }, async (runtime) => {
    let used = 0;
    for (let frame = 0; frame < 100; frame++) {
      const [read] = await runtime.frame(() => {
        const buffer = copyable();
        c.Ropes.enqueue(c.Clear, { buffer, isLeftOpen: false });
        const read = rp.syncScope(() => rp.enqueue(c.ReadBuffer, { buffer }));
        rp.device.release(buffer);
        return [read];
      });
      used += (await read).length / 4;
    }
    return used;
  });

export const failedReadback = () =>
  withRuntime({}, async () => {
    const buffer = copyable();
    rp.enqueue(c.Clear, { buffer, isLeftOpen: true });
    const codes = await codesOf([() => rp.enqueue(c.ReadBuffer, { buffer }), rp.flush]);
    rp.device.release(buffer);
    return codes;
  });

export const unreachable = () =>
  withRuntime({}, async () => {
    const [row, block, buffer] = await Promise.all(
      [c.MakeRow, c.MakeBlock, c.MakeBuffer].map((make) => rp.enqueue(make)),
    );
    const codes = await codesOf([
      () => c.rows.get(row),
      () => c.rows.handles(),
      () => rp.heap.view(block),
      () => rp.device.isLive(buffer),
      () => rp.device.createList(),
      () => rp.device.createRenderBundle({ colorFormats: ['rgba8unorm'] }, () => {}),
      () => rp.enqueue(c.TakeList, { list: rp.createCommandList() }),
      () => rp.enqueue(c.BlockOn, { event: rp.createEvent() }) ?? rp.flush(),
      () => rp.enqueue(rp.defineCommand({ name: 'PageOnly', run() {} })),
    ]);
    rp.device.release(buffer);
    return { codes, usable: [...(await rp.enqueue(c.ReadBlock, { block }))] };
  });

export const stuck = () =>
  messageOf(
    withRuntime({}, () => rp.enqueue(c.LogAfter, { event: rp.createEvent(), text: '' }) ?? rp.fence()),
  );

export const withoutEval = () =>
  withRuntime({}, async () => [c.mayEval(), await rp.enqueue(c.Describe, { at: [1, 2], count: 3 })]);

/** A hidden tab gets no animation frames, and its timers may wait a minute. */
export function withoutTimers() {
  window.requestAnimationFrame = window.setTimeout = window.setInterval = () => 0;
  return withRuntime({}, async (runtime) => {
    for (let frame = 0; frame < 10; frame++) await runtime.frame(() => c.Ropes.enqueue(c.Where));
    await rp.fence({ depth: 'gpu' }).wait();
    return runtime.frameStatistics().map(({ frame }) => frame);
  });
}

export const startFrom = (entry) =>
  messageOf(withRuntime({}, () => {}, { worker: () => new rp.Worker(entry, { type: 'module' }) }));

export const uncaught = () =>
  messageOf(withRuntime({}, () => rp.enqueue(c.ThrowLater) ?? rp.wait(rp.createEvent())));

export async function silentExit() {
  const { promise: report, resolve } = Promise.withResolvers();
  const runtime = await rp.start({ worker, onStall: resolve, settings: { stallMs: 0 } });
  const { port1, port2 } = new MessageChannel();
  rp.enqueue(c.Exit, { port: port1 });
  await new Promise((exited) => Object.assign(port2, { onmessage: exited }));
  runtime.set('stallMs', 1000);
  const waiting = messageOf(
    (async () => {
      for (;;) await runtime.frame(() => {});
    })(),
  );
  return { report: await report, closed: await messageOf(runtime.close()), waited: await waiting };
}

export async function mount(times) {
  let answered = 0;
  for (let time = 0; time < times; time++) {
    // Closed with a frame still on its way.
    await withRuntime({ workers: 1, 'rhi.auxThread': false }, (runtime) =>
      runtime.frame(() => void c.Ropes.enqueue(c.Where).then(() => answered++)),
    );
  }
  return answered;
}
