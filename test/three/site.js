// The pages of these tests, in a browser.
import { expect } from 'vitest';
import { launchBrowser, openPage, serveFolder } from '../browser/harness.js';

export const OLDEST = { resolve: { alias: [{ find: /^three(?=$|\/)/, replacement: 'three-oldest' }] } };

/** Resolves to a page, whose `end` closes its browser and its server. */
export async function visit(options) {
  const [site, browser] = await Promise.all([
    serveFolder(new URL('./pages', import.meta.url), options),
    launchBrowser(),
  ]);
  const page = await openPage(browser, site.url);
  page.end = () => Promise.all([browser.close(), site.close()]);
  page.warnings = () => page.logs.splice(0).filter((line) => /^(renderpipe|uncaught)/.test(line));
  return page;
}

export function expectSame(page, { differing, changes, wrongMatrices, drawsOnPage, errors }) {
  expect(errors).toEqual([]);
  expect(page.warnings()).toEqual([]);
  expect(differing).toEqual(differing.map(() => 0));
  expect({ wrongMatrices, drawsOnPage }).toEqual({ wrongMatrices: 0, drawsOnPage: 0 });
  // Or else the frames would agree with nothing mirrored.
  expect(changes).toBe(4);
}
