import { expect, test } from 'vitest';
import { cli } from '../cli/command.js';
import { FLAT, LONG, morphing, until, useViewer } from './page.js';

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
