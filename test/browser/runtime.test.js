import { expect, test } from 'vitest';
import { describeAnyPage, useSite, WORKER } from './runtime-suite.js';

const site = useSite({ isolated: true });

test('an isolated page has render and RHI threads, and runs pipes on a pool', async () => {
  const page = await site.pageForTest();
  expect(await page.run('places', { workers: 2 })).toEqual({
    answers: [`${WORKER} true`, `${WORKER} false`],
    mode: { threads: 'full', workers: 2, pipeMode: 2 },
    threads: ['Game', 'Render', 'RHI', 'RHI Aux', 'Worker 1', 'Worker 2'],
  });
  expect(page.logs.filter((line) => line.startsWith('renderpipe'))).toEqual([]);
});

describeAnyPage(site);
