// The commands of the page tests. They use no shared memory of their own and no generated code.
import * as rp from 'renderpipe';

const { t } = rp;

export const Ropes = rp.definePipe('Ropes');

const log = rp.defineRenderState('log', () => []);
const returning = (name, args, run, returns = t.string) => rp.defineCommand({ name, args, returns, run });

export const Log = rp.defineCommand({
  name: 'Log',
  args: { text: t.string },
  run: ({ text }) => void log.get().push(text),
});
export const TakeLog = returning('TakeLog', {}, () => log.get().splice(0), t.array(t.string));
export const Where = returning('Where', {}, () => `${globalThis.constructor.name} ${rp.isRenderThread()}`);

export const Throw = rp.defineCommand({
  name: 'Wirf 💥',
  args: { text: t.string },
  run({ text }) {
    throw new Error(text);
  },
});

export const TakeObjects = rp.defineCommand({
  name: 'TakeObjects',
  args: { map: t.cloned(), bytes: t.transferred() },
  run({ map, bytes }) {
    log.get().push(`${map.get('key')} ${bytes.byteLength}`);
  },
});

const Paint = rp.defineCommand({
  name: 'Paint',
  args: { canvas: t.transferred(), port: t.transferred() },
  run: ({ canvas, port }) => port.postMessage(`${canvas.width} wide, RHI thread: ${rp.isRhiThread()}`),
});
export const PassOn = rp.defineCommand({
  name: 'PassOn',
  args: { canvas: t.transferred(), port: t.transferred() },
  run: (args) => rp.enqueueOnRhiThread(Paint, args),
});

/** Notes whether the event loop has had a turn since the last such command. */
const turns = rp.defineRenderState('turns', () => {
  const { port1, port2 } = new MessageChannel();
  const state = { port: port1, hasTurned: true };
  port2.onmessage = () => Object.assign(state, { hasTurned: true });
  return state;
});
export const NoteTurn = rp.defineCommand({
  name: 'NoteTurn',
  run() {
    const state = turns.get();
    log.get().push(String(state.hasTurned));
    state.hasTurned = false;
    state.port.postMessage(0);
  },
});

export const Exit = rp.defineCommand({ name: 'Exit', run: () => self.close() });
export const ThrowLater = rp.defineCommand({
  name: 'ThrowLater',
  run: () =>
    void setTimeout(() => {
      throw new Error('später');
    }),
});

const total = rp.defineRenderState('total', () => ({ next: 0, wrong: 0 }));
export const Bulk = rp.defineCommand({
  name: 'Bulk',
  args: { serial: t.u32, bytes: t.uint8Array },
  run({ serial, bytes }) {
    const state = total.get();
    if (state.next++ !== serial || bytes.at(-1) !== (serial & 255)) state.wrong++;
  },
});
export const BulkTotal = returning(
  'BulkTotal',
  {},
  () => total.get(),
  t.struct({ next: t.u32, wrong: t.u32 }),
);

export const Square = rp.defineLoop({
  name: 'Square',
  args: { block: t.block(Float32Array) },
  run({ block }, begin, end) {
    const values = rp.heap.view(block);
    for (let i = begin; i < end; i++) values[i] = i * i;
  },
});
