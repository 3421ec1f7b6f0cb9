import { expect, test } from 'vitest';
import { describeAnyPage, useSite, WORKER } from '../browser/runtime-suite.js';

const site = useSite({ isolated: false });

test('any other page still renders off the page, and says once which headers would unlock pipes', async () => {
  const page = await site.pageForTest();
  for (const settings of [{ workers: 2 }, { threads: 'render' }]) {
    expect(await page.run('places', settings)).toEqual({
      answers: [`${WORKER} true`, `${WORKER} false`],
      mode: { threads: 'render', workers: 0, pipeMode: 1, reason: 'the page is not cross-origin isolated' },
      threads: ['Game', 'Render'],
    });
  }
  expect(page.logs.filter((line) => line.startsWith('renderpipe'))).toEqual([
    expect.stringMatching(/RP_NOT_ISOLATED: .*Opener-Policy: same-origin.*Embedder-Policy: require-corp/),
  ]);
});

test('what needs shared memory says so, and the runtime goes on', async () => {
  const page = await site.pageForTest();
  expect(await page.run('unreachable')).toEqual({
    codes: [...Array(7).fill('RP_NEEDS_ISOLATION'), 'RP_WOULD_DEADLOCK', 'RP_UNKNOWN_DEFINITION'],
    usable: [0, 0, 0, 0],
  });
});

describeAnyPage(site);
