// The command model's own tests, from the same source as in Node.
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { scaled } from '../support/scale.js';
import { launchBrowser, openPage, serveFolder } from './harness.js';

const path = (file) => fileURLToPath(new URL(file, import.meta.url));

let browser;
let site;
let page;

beforeAll(async () => {
  const alias = [
    { find: /^vitest$/, replacement: path('./pages/vitest.js') },
    { find: /^node:.*/, replacement: path('./pages/node-modules.js') },
  ];
  const bundled = ['/support/worker.js', '/commands/worker.js', '/tasks/worker.js'];
  [browser, site] = await Promise.all([
    launchBrowser(),
    serveFolder(path('..'), { mode: import.meta.env.MODE, resolve: { alias }, bundled }),
  ]);
  page = await openPage(browser, site.url);
});

afterAll(() => Promise.all([browser?.close(), site?.close()]));

/** A reload gives each test fresh modules, from the cache and in the process that the last one had. */
async function inPage(...call) {
  await page.reload();
  return page.call(...call);
}

test.each([
  ['commands', ['commands work where generated code is forbidden']],
  ['batching', []],
  ['tasks', ['a waiting thread runs the unstarted tasks that it waits for, and no others']],
  ['windows', []],
  ['pipes', []],
  ['fences', []],
  ['lists', []],
  ['transactions', []],
])(
  'the tests of %s pass with a page as the game thread',
  async (name, onlyInNode) => {
    const { passed, ...rest } = await inPage(
      '/browser/pages/vitest.js',
      'runFile',
      `/${name === 'tasks' ? 'tasks' : 'commands'}/${name}.test.js`,
    );
    expect(rest).toEqual({ failures: [], leftOut: onlyInNode });
    expect(passed).toBeGreaterThan(0);
  },
  240_000,
);

test.each(['full-2', 'render-1'])(
  "in setup %s, random programs on a browser's workers do only what the model allows",
  async (setup) => {
    const count = scaled(30, 60);
    const counts = await inPage('/browser/pages/model.js', 'explore', { setup, seed: 1, count });
    expect(counts.error).toBeUndefined();
    expect(counts.programs).toBe(count);
    expect(counts.inWindows).toBeGreaterThan(0);
  },
  120_000,
);
