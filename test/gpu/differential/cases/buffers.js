// Buffers: their contents, mapping, and the queue's writes.
import { ANY_USE, MAP, READABLE, WRITABLE } from '../harness/flags.js';
import { pattern } from '../harness/kit.js';
import { cases, variants } from '../harness/tables.js';

const settled = (promise) =>
  promise.then(
    () => 'resolved',
    (error) => error.name,
  );

const mapping = cases('buffer', {
  'a new one holds zeros, though its memory was used before': async (t) => {
    const old = t.filled(1024);
    await t.readBuffer(old);
    old.destroy();
    for (const usage of [ANY_USE, READABLE, WRITABLE]) await t.readBuffer(t.buffer(1024, usage), 'zeros');
  },
  'one of size 0 can be mapped, written and copied': async (t) => {
    const buffer = t.buffer(0, READABLE, { mappedAtCreation: true });
    t.note('at creation', buffer.getMappedRange().byteLength, 0);
    buffer.unmap();
    t.queue.writeBuffer(buffer, 0, new Uint8Array(0));
    t.submit((encoder) => encoder.copyBufferToBuffer(t.buffer(0), 0, buffer, 0, 0));
    await buffer.mapAsync(MAP.READ);
    t.note('later', buffer.getMappedRange().byteLength, 0);
  },
  'a size that is no multiple of 4 is kept': async (t) => {
    const buffer = t.buffer(11);
    t.queue.writeBuffer(buffer, 4, pattern(4));
    t.note('size', buffer.size, 11);
    await t.readBuffer(buffer);
  },
  'what is not written while mapped at creation is zero': async (t) => {
    for (const usage of [ANY_USE, READABLE, WRITABLE]) {
      const buffer = t.buffer(64, usage, { mappedAtCreation: true });
      new Uint8Array(buffer.getMappedRange(8, 12)).set(pattern(12));
      new Uint8Array(buffer.getMappedRange(40)).set(pattern(7));
      buffer.unmap();
      await t.readBuffer(buffer);
    }
  },
  'several ranges of a partial mapping can be read': async (t) => {
    const buffer = t.readable(64);
    await buffer.mapAsync(MAP.READ, 16, 36);
    for (const range of [
      [16, 8],
      [24, 4],
      [40, 12],
    ])
      t.bytes(`${range}`, new Uint8Array(buffer.getMappedRange(...range)));
  },
  'a mapping for writing shows the old bytes, and keeps those outside its ranges': async (t) => {
    const buffer = t.writable(64);
    await buffer.mapAsync(MAP.WRITE, 8);
    const range = new Uint8Array(buffer.getMappedRange(16, 20));
    t.bytes('old', range);
    range.fill(200, 3, 9);
    buffer.unmap();
    await t.readBuffer(buffer);
  },
  'a mapping for writing waits for the copies that read the buffer': async (t) => {
    const [source, target] = [t.writable(16), t.buffer(64)];
    for (let round = 0; round < 4; round++) {
      t.submit((encoder) => encoder.copyBufferToBuffer(source, 0, target, round * 16, 16));
      await source.mapAsync(MAP.WRITE);
      new Uint8Array(source.getMappedRange()).fill(round + 1);
      source.unmap();
    }
    await t.readBuffer(target);
  },
  'a mapping for reading shows a write that no submit followed': async (t) => {
    const buffer = t.buffer(16, READABLE);
    t.queue.writeBuffer(buffer, 4, pattern(8));
    await t.readBuffer(buffer);
  },
  'unmap and destroy detach every range': (t) => {
    for (const end of ['unmap', 'destroy']) {
      const buffer = t.buffer(32, ANY_USE, { mappedAtCreation: true });
      const ranges = [buffer.getMappedRange(0, 8), buffer.getMappedRange(8)];
      t.note('type', ranges[0] instanceof ArrayBuffer, true);
      buffer[end]();
      t.note(end, [...ranges.map((range) => range.byteLength), buffer.mapState], [0, 0, 'unmapped']);
    }
  },
  'mapState follows a mapping': async (t) => {
    const buffer = t.readable();
    const states = [buffer.mapState];
    const mapped = buffer.mapAsync(MAP.READ);
    states.push(buffer.mapState);
    t.note('result', typeof (await mapped), 'undefined');
    states.push(buffer.mapState);
    buffer.unmap();
    t.note('states', [...states, buffer.mapState], ['unmapped', 'pending', 'mapped', 'unmapped']);
  },
  'unmap and destroy abort a pending mapping': async (t) => {
    for (const end of ['unmap', 'destroy']) {
      const buffer = t.readable();
      const mapped = settled(buffer.mapAsync(MAP.READ));
      buffer[end]();
      t.note(end, [buffer.mapState, await mapped], ['unmapped', 'AbortError']);
    }
  },
  'it can be mapped again at once after an aborted mapping': async (t) => {
    const buffer = t.readable();
    const first = settled(buffer.mapAsync(MAP.READ, 0, 8));
    buffer.unmap();
    await buffer.mapAsync(MAP.READ, 8);
    t.note('first', await first, 'AbortError');
    t.bytes('second', new Uint8Array(buffer.getMappedRange(8)));
  },
  'unmap and destroy may be repeated': (t) => {
    const buffer = t.readable();
    for (const call of ['unmap', 'unmap', 'destroy', 'destroy', 'unmap']) buffer[call]();
    t.note('state', buffer.mapState, 'unmapped');
  },
  'a mapping resolves before a later onSubmittedWorkDone, and those resolve in order': async (t) => {
    const [buffer, order] = [t.readable(), []];
    t.submit((encoder) => encoder.clearBuffer(buffer));
    const promises = [
      buffer.mapAsync(MAP.READ),
      t.queue.onSubmittedWorkDone(),
      t.queue.onSubmittedWorkDone(),
    ];
    await Promise.all(promises.map((promise, index) => promise.then(() => order.push(index))));
    t.note('order', order, [0, 1, 2]);
  },
  'work that was submitted survives the destruction of its source': async (t) => {
    const [source, target] = [t.filled(), t.buffer()];
    t.submit((encoder) => encoder.copyBufferToBuffer(source, 0, target, 0, 256));
    source.destroy();
    t.filled();
    await t.readBuffer(target);
  },
  'an invalid one can be mapped at creation': (t) =>
    t.refused('createBuffer', () => {
      const buffer = t.buffer(16, 0, { mappedAtCreation: true });
      t.note('mapped', [buffer.mapState, buffer.getMappedRange().byteLength], ['mapped', 16]);
    }),
});

const data = () => pattern(64).buffer;
const writes = variants(
  'writeBuffer',
  (t, args) => {
    const buffer = t.filled(96);
    t.queue.writeBuffer(buffer, ...args);
    return t.readBuffer(buffer);
  },
  {
    'takes an ArrayBuffer': [8, data()],
    'counts an ArrayBuffer in bytes': [8, data(), 3, 12],
    'counts a Uint16Array in elements': [4, new Uint16Array(data(), 6), 3, 4],
    'counts a Float32Array in elements': [12, new Float32Array(data(), 8, 10), 2],
    'counts a Float64Array in elements': [0, new Float64Array(data()), 1, 3],
    'counts a BigUint64Array in elements': [0, new BigUint64Array(data()), 7],
    'takes a view at an odd address': [92, new Uint8Array(data(), 1, 4)],
    'writes nothing for size 0': [96, data(), 64, 0],
  },
);

const ordering = cases('writeBuffer', {
  'copies its data at the call': (t) => {
    const [buffer, bytes] = [t.buffer(16), pattern(16)];
    t.queue.writeBuffer(buffer, 0, bytes);
    bytes.fill(0);
    return t.readBuffer(buffer);
  },
  'is ordered by submits, not by encoding': (t) => {
    const [source, target] = [t.buffer(16), t.buffer(64)];
    const copies = [0, 16, 32, 48].map((to) =>
      t.encode((encoder) => encoder.copyBufferToBuffer(source, 0, target, to, 16)),
    );
    for (const [index, commands] of copies.reverse().entries()) {
      t.queue.writeBuffer(source, 0, pattern(16, index));
      t.queue.submit([commands]);
    }
    return t.readBuffer(target);
  },
  'keeps the last of overlapping writes': (t) => {
    const buffer = t.buffer(512);
    for (let index = 0; index < 300; index++)
      t.queue.writeBuffer(buffer, ((index * 7) % 100) * 4, pattern(24, index));
    return t.readBuffer(buffer);
  },
  'takes many megabytes at once': (t) => {
    const size = 20 << 20;
    const [large, samples, bytes] = [t.buffer(size), t.buffer(20 * 64), new Uint8Array(size)];
    const offsets = Array.from({ length: 20 }, (_, index) => ((index + 1) << 20) - 64);
    for (const [index, offset] of offsets.entries()) bytes.set(pattern(64, index), offset);
    t.queue.writeBuffer(large, 0, bytes);
    t.submit((encoder) => {
      for (const [index, offset] of offsets.entries())
        encoder.copyBufferToBuffer(large, offset, samples, index * 64, 64);
    });
    return t.readBuffer(samples);
  },
});

const commands = variants(
  'buffer commands',
  (t, record) => {
    const [source, target] = [t.filled(32), t.filled(64)];
    t.submit((encoder) => record(encoder, source, target));
    return t.readBuffer(target);
  },
  {
    'a copy takes offsets and a size': (e, a, b) => e.copyBufferToBuffer(a, 4, b, 20, 12),
    'a copy without a size takes the rest of the source': (e, a, b) => e.copyBufferToBuffer(a, 12, b, 8),
    'a copy without offsets takes the whole source': (e, a, b) => e.copyBufferToBuffer(a, b),
    'a copy without offsets takes a size': (e, a, b) => e.copyBufferToBuffer(a, b, 8),
    'an empty copy changes nothing': (e, a, b) => e.copyBufferToBuffer(a, 32, b, 64, 0),
    'a clear takes a range': (e, _, b) => e.clearBuffer(b, 8, 20),
    'a clear without a size takes the rest': (e, _, b) => e.clearBuffer(b, 24),
    'an empty clear changes nothing': (e, _, b) => e.clearBuffer(b, 8, 0),
    'each sees the one before': (e, a, b) => {
      e.clearBuffer(b, 0, 8);
      e.copyBufferToBuffer(b, 0, a, 4, 16);
      e.copyBufferToBuffer(a, 0, b, 12, 32);
      e.clearBuffer(b, 28, 4);
    },
  },
);

export default [mapping, writes, ordering, commands];
