import { expect, onTestFinished, test, vi } from 'vitest';
import { deferImage, deferredOf } from '../../dist/model/index.js';
import { Call } from '../../dist/studio/process/call.js';
import { Meter, Step } from '../../dist/studio/process/meter.js';
import { meterDecodes } from '../../dist/studio/process/meter-decodes.js';

test('time counts only for the call whose step can hold the others up', async () => {
  let now = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  const announced = [];
  const meter = new Meter(
    (account) => announced.push(account?.id),
    async () => {},
  );
  const begin = async (id, step) => {
    const account = { id, usedMs: 0 };
    let ended;
    const end = await new Promise((begun) => {
      ended = meter.during(account, step, () => new Promise(begun));
    });
    return async () => {
      end();
      await ended;
      return account.usedMs;
    };
  };
  const drawing = await begin('drawing', Step.device);
  const encoding = await begin('encoding', Step.codec);
  now += 1;
  const loading = await begin('loading', Step.load);
  now += 1000;
  expect(await loading()).toBe(1000);
  now += 10;
  expect(await drawing()).toBe(11);
  now += 100;
  expect(await encoding()).toBe(100);
  expect(announced).toEqual(['drawing', 'loading', 'drawing', 'encoding', undefined]);
});

test('a call that is cancelled while it waits for its turn does not begin the step', async () => {
  const call = new Call(
    0,
    new Meter(
      () => {},
      async () => {},
    ),
  );
  const work = vi.fn();
  const steps = [call.block(work), call.during(Step.load, work)];
  call.cancel();
  for (const step of steps) await expect(step).rejects.toMatchObject({ name: 'AbortError' });
  expect(work).not.toHaveBeenCalled();
});

test('a decode counts for a call of its model, even a cancelled one, and not for a call that waits', async () => {
  const announced = [];
  const meter = new Meter(
    (account) => announced.push(account?.id),
    async () => {},
  );
  const [waiting, cancelled] = ['waiting', 'cancelled'].map((id) => new Call(id, meter));
  void waiting.during(Step.codec, () => new Promise(() => {}));
  cancelled.cancel();
  const image = deferImage({}, { decode: async () => announced.at(-1) });
  const { images } = meterDecodes({ images: [image] }, new Set([cancelled]));
  expect(await deferredOf(images[0]).decode()).toBe('cancelled');
  expect(announced).toEqual(['waiting', 'cancelled', 'waiting']);
});
