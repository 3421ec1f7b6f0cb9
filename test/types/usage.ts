// Compiled by types.test.js. Each @ts-expect-error is a mistake that must not compile.
import {
  defineCommand,
  definePipe,
  defineTable,
  defineTask,
  enqueue,
  heap,
  KnownKeys,
  launch,
  t,
} from 'renderpipe';

const Pipe = definePipe('Pipe');
const ropes = defineTable('ropes', { vertices: t.buffer, count: t.u32, at: t.vec3 }, { owner: Pipe });
const lights = defineTable('lights', { on: t.bool });

const update = defineCommand({
  name: 'Update',
  args: { rope: ropes.handle, points: t.float32Array, side: t.optional(t.enum('left', 'right')) },
  needs: 'rhi',
  run({ rope, points }, rhi) {
    rhi.writeBuffer(ropes.get(rope).vertices, 0, points);
    ropes.get(rope).count = ropes.columns.at.length;
    // @ts-expect-error Only the immediate list reads back.
    rhi.readBuffer(ropes.get(rope).vertices);
  },
});
const read = defineCommand({
  name: 'Read',
  args: { buffer: t.buffer },
  needs: 'immediate',
  returns: t.uint8Array,
  run: ({ buffer }, rhi) => rhi.readBuffer(buffer),
});
const tick = defineCommand({ name: 'Tick', run() {} });
const sum = defineTask({
  name: 'Sum',
  args: { values: t.block(Float32Array) },
  run: ({ values }) => void heap.view(values).at(0),
});

const rope = ropes.allocate();
const points = new Float32Array(3);
const buffer = ropes.get(rope).vertices;

Pipe.enqueue(update, { rope, points });
enqueue(update, { rope, points, side: 'left' });
enqueue(tick);
launch(sum, { values: heap.from(points) });
export const bytes: Promise<Uint8Array> = enqueue(read, { buffer });

// @ts-expect-error An immediate command cannot go to a pipe.
Pipe.enqueue(read, { buffer });
// @ts-expect-error The arguments are missing.
enqueue(update);
// @ts-expect-error One argument is missing.
enqueue(update, { rope });
// @ts-expect-error The handle is of another table.
enqueue(update, { rope: lights.allocate(), points });
// @ts-expect-error The enum has no such value.
enqueue(update, { rope, points, side: 'up' });
// @ts-expect-error The block has other elements.
launch(sum, { values: heap.allocate(Uint8Array, 1) });
// @ts-expect-error A table holds only values of a fixed size.
defineTable('names', { name: t.string });
// @ts-expect-error The result has another type.
defineCommand({ name: 'Wrong', returns: t.u32, run: () => 'text' });
// @ts-expect-error A body that needs nothing has no list.
defineCommand({ name: 'Listless', run: (_, rhi) => rhi.finish() });

type RopeOptions = { length: number; end?: 'tied' | 'free'; visible?: boolean };
new KnownKeys<RopeOptions>({ length: true, end: ['tied', 'free'], visible: 'flag' });
// @ts-expect-error An optional key is missing from the list.
new KnownKeys<RopeOptions>({ length: true, visible: 'flag' });
// @ts-expect-error The type has no such key.
new KnownKeys<RopeOptions>({ length: true, end: true, visible: 'flag', color: true });
// @ts-expect-error The type has no such value.
new KnownKeys<RopeOptions>({ length: true, end: ['cut'], visible: 'flag' });
// @ts-expect-error A boolean is a flag, so that its value is checked.
new KnownKeys<RopeOptions>({ length: true, end: true, visible: true });
