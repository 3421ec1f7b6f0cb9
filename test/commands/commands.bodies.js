// The commands and tasks that only commands.test.js sends.
import * as rp from 'renderpipe';
import { A, Next, Reply } from '../support/commands.js';
import { note, noteError, roles } from '../support/shared-state.js';

const { t } = rp;

const everyType = {
  f32: t.f32,
  f64: t.f64,
  i32: t.i32,
  u32: t.u32,
  bool: t.bool,
  side: t.enum('left', 'right'),
  vec3: t.vec3,
  mat4: t.mat4,
  text: t.string,
  doubles: t.float64Array,
  shorts: t.int16Array,
  maybe: t.optional(t.u32),
  rows: t.array(t.struct({ name: t.string, at: t.vec2 })),
  '"];throw 1;//': t.u32,
  ['__proto__']: t.u32,
};
export const Echo = rp.defineCommand({
  name: 'Echo',
  args: everyType,
  returns: t.struct(everyType),
  run: (args) => args,
});

const objects = { map: t.cloned(), bytes: t.transferred(), passOn: t.bool };
export const TakeObjects = rp.defineCommand({
  name: 'TakeObjects',
  args: objects,
  run({ map, bytes, passOn }) {
    note(`${roles()} ${map.get('key')} ${bytes.byteLength}`);
    if (passOn) rp.enqueueOnRhiThread(TakeObjects, { map, bytes, passOn: false });
  },
});

export const visits = rp.defineRenderState('visits', () => ({ count: 0 }));

export const Visit = rp.defineCommand({
  name: 'Visit',
  returns: t.string,
  run: () => String(++visits.get().count),
});

export const TryTakeObjects = rp.defineTask({
  name: 'TryTakeObjects',
  run: () => noteError(() => rp.enqueue(TakeObjects, {})),
});

/** A command for each value of `needs`, which notes the type of the RHI list that it is given. */
export const NoteListType = Object.fromEntries(
  ['nothing', 'rhi', 'immediate'].map((needs) => [
    needs,
    rp.defineCommand({ name: `NoteListType ${needs}`, needs, run: (_, rhiList) => note(typeof rhiList) }),
  ]),
);

/** Numbers its commands with `counter` on the render queue, and with `counter + 3` on pipe A. */
export function produce({ counter }) {
  for (let serial = 0; serial < 5000; serial++) {
    rp.enqueue(Next, { counter, serial });
    A.enqueue(Next, { counter: counter + 3, serial });
  }
}

export const Produce = rp.defineTask({
  name: 'Produce',
  args: { counter: t.u32 },
  run: produce,
});

export const ThrowForResult = rp.defineCommand({
  name: 'ThrowForResult',
  returns: t.string,
  run: () => JSON.parse('{'),
});

export const ReturnWrongType = rp.defineCommand({
  name: 'ReturnWrongType',
  returns: t.string,
  run: () => 1,
});

export const TryToAsk = rp.defineTask({
  name: 'TryToAsk',
  run: () => noteError(() => rp.enqueue(Reply, { text: '' })),
});
