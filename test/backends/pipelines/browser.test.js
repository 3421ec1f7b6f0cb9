import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { launchBrowser, openPage, serveFolder } from '../../browser/harness.js';

let browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser?.close());

test.each([true, false])(
  'a page has automatic layouts, constants, optional pipelines and marked lines (isolated: %s)',
  async (isolated) => {
    const site = await serveFolder(new URL('.', import.meta.url), { isolated });
    onTestFinished(() => site.close());
    const page = await openPage(browser, site.url);
    onTestFinished(() => page.close());
    expect(await page.call('/page.js', 'visit', '// 🌊🌊🌊🌊\n//#line 7 "Water"\nconst a =\nfoam;')).toEqual({
      isolated,
      bytes: [9, 0, 0, 0],
      drawn: 'G.G',
      errors: [expect.stringMatching(/^RP_BAD_SHADER.*\nWater, line 8: .*foam.*\n {4}foam;$/)],
      leaks: [],
    });
  },
);
