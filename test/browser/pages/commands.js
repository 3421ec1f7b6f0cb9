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

export const Exit = rp.defineCommand({
  name: 'Exit',
  args: { port: t.transferred() },
  run({ port }) {
    port.postMessage(0);
    self.close();
  },
});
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

export const rows = rp.defineTable('rows', { serial: t.u32, weight: t.f64, at: t.vec3 }, { capacity: 64 });

export const ReadRow = returning(
  'ReadRow',
  { row: rows.handle },
  ({ row }) => rows.get(row),
  t.struct({ serial: t.u32, weight: t.f64, at: t.vec3 }),
);
export const AddToRow = rp.defineCommand({
  name: 'AddToRow',
  args: { row: rows.handle, amount: t.u32 },
  run({ row, amount }) {
    rows.get(row).serial += amount;
  },
});
export const FreeRow = rp.defineCommand({
  name: 'FreeRow',
  args: { row: rows.handle },
  run: ({ row }) => rows.free(row),
});
export const MakeRow = returning('MakeRow', {}, () => rows.allocate(), rows.handle);

const block = t.block(Uint8Array);
export const ReadBlock = returning('ReadBlock', { block }, (args) => rp.heap.view(args.block), t.uint8Array);
export const SetByte = rp.defineCommand({
  name: 'SetByte',
  args: { block, at: t.u32, value: t.u32 },
  run: (args) => void rp.heap.view(args.block).fill(args.value, args.at, args.at + 1),
});
export const FreeBlock = rp.defineCommand({
  name: 'FreeBlock',
  args: { block },
  run: (args) => rp.heap.free(args.block),
});
export const MakeBlock = returning('MakeBlock', {}, () => rp.heap.allocate(Uint8Array, 4), block);

const LogTask = rp.defineTask({
  name: 'LogTask',
  args: { text: t.string },
  run: (args) => rp.enqueue(Log, args),
});
export const Trigger = rp.defineCommand({
  name: 'Trigger',
  args: { event: t.event },
  run: ({ event }) => rp.trigger(event),
});
/** Keeps its queue waiting until the event is done. */
export const LogAfter = rp.defineCommand({
  name: 'LogAfter',
  args: { event: t.event, text: t.string },
  run: ({ event, text }) => void rp.launch(LogTask, { text }, { after: [event], nested: true }),
});
export const BlockOn = rp.defineCommand({
  name: 'BlockOn',
  args: { event: t.event },
  run: ({ event }) => rp.waitSync(event),
});
export const TakeList = rp.defineCommand({ name: 'TakeList', args: { list: t.commandList }, run() {} });

export const MakeBuffer = returning(
  'MakeBuffer',
  {},
  () => rp.device.createBuffer({ size: 4, usage: rp.BufferUsage.UNIFORM }),
  t.buffer,
);
export const Release = rp.defineCommand({
  name: 'Release',
  args: { buffer: t.buffer },
  run: ({ buffer }) => rp.device.release(buffer),
});

export const Clear = rp.defineCommand({
  name: 'Clear',
  args: { buffer: t.buffer, isLeftOpen: t.bool },
  needs: 'rhi',
  run({ buffer, isLeftOpen }, list) {
    list.clearBuffer(buffer);
    if (isLeftOpen) list.beginUpload(buffer, 0, Uint8Array, 4);
  },
});
export const ReadBuffer = rp.defineCommand({
  name: 'ReadBuffer',
  args: { buffer: t.buffer },
  needs: 'immediate',
  returns: t.uint8Array,
  run: ({ buffer }, list) => list.readBuffer(buffer),
});

export function mayEval() {
  try {
    return new Function('return true')();
  } catch {
    return false;
  }
}
export const Describe = returning(
  'Describe',
  { at: t.vec2, count: t.u32 },
  ({ at, count }) => `${at} ${count}, eval: ${mayEval()}`,
);
