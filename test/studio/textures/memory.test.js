import { setImmediate } from 'node:timers/promises';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { deferImage } from '../../../dist/model/index.js';
import { keepWithin } from '../../../dist/studio/textures/budget.js';
import { Gate } from '../../../dist/studio/textures/gate.js';
import { sourceOf } from '../../../dist/studio/textures/image-source.js';

const { signal } = new AbortController();
const LAST_LEVEL = { isSrgb: true, level: 12, hasMips: true };

/** An image of 64 MiB, of which two fit the gate. Its decode ends when the test says so. */
function largeSource(name, started) {
  const decode = () =>
    new Promise((resolve) => {
      const pixels = new Uint8Array(4);
      started.push({ name, end: () => resolve({ pixels, mips: Array(12).fill(pixels) }) });
    });
  return sourceOf(deferImage({ name, width: 4096, height: 4096 }, { isOpaque: false, decode }));
}

/** Ends the decodes one by one, and returns those that were under way each time. */
async function drain(started) {
  const seen = [];
  for (await setImmediate(); started.length > 0; await setImmediate()) {
    seen.push(started.map(({ name }) => name).join(''));
    started.shift().end();
  }
  return seen;
}

test('no more is decoded at once than the gate allows, models take turns, and an aborted request decodes nothing', async () => {
  const started = [];
  const controller = new AbortController();
  const requests = [...'abcde'].map((name, rank) =>
    largeSource(name, started).request(LAST_LEVEL, rank, signal),
  );
  const aborted = expect(largeSource('X', started).request(LAST_LEVEL, 0, controller.signal)).rejects.toThrow(
    'enough',
  );
  requests.push(largeSource('Y', started).request(LAST_LEVEL, 0, signal));
  controller.abort(new Error('enough'));
  expect(await drain(started)).toEqual(['ab', 'bY', 'Yc', 'cd', 'de', 'e']);
  await Promise.all([...requests, aborted]);
});

test('what is larger than a gate enters it alone', async () => {
  const gate = new Gate(10);
  const inside = new Set();
  const visit = async (bytes, rank) => {
    const pass = await gate.enter(bytes, rank);
    inside.add(rank);
    await undefined;
    const company = [...inside];
    await undefined;
    inside.delete(rank);
    pass.leave();
    return company;
  };
  expect(await Promise.all([1, 11, 1, 1].map(visit))).toEqual([[0], [1], [2, 3], [2, 3]]);
});

test.each([
  [1, 0],
  [0, 2 ** 22],
])("with level %i the decoder's pixels have %i bytes left", async (level, length) => {
  const size = { width: 1024, height: 1024 };
  const pixels = await sharp({ create: { ...size, channels: 4, background: 'red' } })
    .raw()
    .toBuffer();
  const source = sourceOf(
    deferImage({ name: '', ...size }, { isOpaque: false, decode: async () => ({ pixels }) }),
  );
  const { levels } = await source.request({ isSrgb: true, level, hasMips: true }, 0, signal);
  expect([pixels.length, [...levels[0].subarray(0, 4)]]).toEqual([length, [255, 0, 0, 255]]);
});

test('past the budget the largest images are reduced, with a warning', () => {
  const needOf = (side, rest) => ({
    image: { name: `${side}`, width: side, height: side },
    level: 0,
    resolvedLevel: 0,
    hasMips: true,
    ...rest,
  });
  const within = (mebibytes, needs) => [
    keepWithin({ side: 8192, bytes: mebibytes * 2 ** 20 }, needs).length,
    ...needs.map(({ level }) => level),
  ];
  expect(within(100, [needOf(4096), needOf(1024)])).toEqual([0, 0, 0]);
  expect(within(20, [needOf(4096), needOf(1024)])).toEqual([1, 2, 0]);
  const unmipped = (length) =>
    Array.from({ length }, () => needOf(4096, { hasMips: false, resolvedLevel: 3 }));
  expect(within(1000, unmipped(3))).toEqual([0, 0, 0, 0]);
  expect(within(1000, unmipped(4))).toEqual([1, 3, 3, 3, 3]);
});
