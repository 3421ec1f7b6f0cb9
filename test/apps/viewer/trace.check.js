import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { cli } from '../cli/command.js';
import { colored, FLAT, LONG, morphing, RED, until, useViewer } from './page.js';

const open = useViewer();

test(
  'the trace has the stall for as long as the chart shows it, and forgets it afterwards',
  LONG,
  async () => {
    const page = await open(morphing(), `${FLAT} --threads none`);
    const stallsInTrace = async () => {
      const { stdout } = await cli(page.folder, `inspect ${(await page.download('#trace')).path} --json`);
      return JSON.parse(stdout).stalls.filter(({ name }) => name === 'Stall').length;
    };
    await page.click('#tab-threads');
    await page.click('#stall');
    await until(page.text('#timeline-note')).toMatch(/^Paused on the stall/);
    // The runtime keeps ten seconds.
    const now = () => page.evaluate(() => performance.now());
    const pausedAt = await now();
    await until(now).toBeGreaterThan(pausedAt + 12_000);
    expect(await stallsInTrace()).toBe(1);
    await page.click('#pause');
    await until(stallsInTrace).toBe(0);
  },
);

test('the time in which a still model was not drawn is no frame of the trace', LONG, async () => {
  const page = await open(colored(RED), `${FLAT} --workers 0`);
  await until(page.color).toEqual(RED);
  await page.click('#tab-threads');
  await until(page.text('#rate')).toMatch(/\d/);
  const { traceEvents } = JSON.parse(readFileSync((await page.download('#trace')).path, 'utf8'));
  const frames = traceEvents.filter(({ name, ph }) => name === 'Frame' && ph === 'X');
  // The first frame shows the model, and the one after the idle time must be left out too.
  expect(Math.min(...frames.map(({ args }) => args.count))).toBeGreaterThan(1);
  expect(frames.length).toBeGreaterThan(2);
});
