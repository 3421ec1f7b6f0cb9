// The tests that compare each application with plain three.js, for one release of it.
import { readFileSync } from 'node:fs';
import { parseAst } from 'rolldown/parseAst';
import { afterAll, beforeAll, describe, test, vi } from 'vitest';
import { expectSame, visit } from './site.js';

vi.setConfig({ testTimeout: 120_000, hookTimeout: 120_000 });

/** The pages import what only a browser has, so their names are read from the source. */
function appsIn(file) {
  const { body } = parseAst(readFileSync(new URL(`./pages${file}`, import.meta.url), 'utf8'));
  const { init } = body
    .flatMap(({ declaration }) => declaration?.declarations ?? [])
    .find(({ id }) => id.name === 'apps');
  return init.properties.map(({ key }) => key.name ?? key.value);
}

export function testApps(files, options) {
  let page;
  beforeAll(async () => {
    page = await visit({ three: true, ...options });
    await page.call('/compare.js', 'open');
  });
  afterAll(() => page?.end());

  describe.each(files)('%s', (file) => {
    test.each(appsIn(file).map((name, seed) => [name, seed + 1]))(
      '%s: the same pixels and matrices as plain',
      async (name, seed) => {
        // Edits would move the bones that the clips own. Add-ons expect their own objects to be left alone.
        const readsMatrices = name !== 'clips on the render thread';
        const rounds = readsMatrices && file === '/apps.js' ? 4 : 0;
        expectSame(
          page,
          await page.call('/compare.js', 'compareApp', file, name, { seed, readsMatrices, rounds }),
        );
      },
    );
  });
}
