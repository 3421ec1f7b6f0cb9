import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { SourceMap } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { WebIO } from '@gltf-transform/core';
import { KHRDracoMeshCompression } from '@gltf-transform/extensions';
import draco from 'draco3dgltf';
import { PNG } from 'pngjs';
import { settingsTable } from 'renderpipe';
import { build, createServer, preview } from 'vite';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Fixture } from '../gltf/fixtures.js';
import { install } from '../package/install.js';
import { launchBrowser, openPage } from './harness.js';

function freshApp() {
  const { folder } = install();
  cpSync(new URL('./app', import.meta.url), folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
  return { root: folder, logLevel: 'error' };
}

function serversOf(app) {
  const address = { host: '127.0.0.1', port: 0 };
  return {
    dev: async () => (await createServer({ ...app, server: address })).listen(),
    built: () => preview({ ...app, preview: address }),
  };
}

/** Does with a stack what a browser's developer tools do: follows each frame through its script's source map. */
function mapFrames(stack) {
  const frames = [...stack.matchAll(/(http:\S+):(\d+):(\d+)/g)];
  return Promise.all(
    frames.map(async ([, script, row, column]) => {
      const [, link] = (await (await fetch(script)).text()).match(/\n\/\/# sourceMappingURL=(\S+)\s*$/);
      const payload = await (await fetch(new URL(link, script))).json();
      const { originalSource, originalLine } = new SourceMap(payload).findEntry(row - 1, column - 1);
      const text = payload.sourcesContent[payload.sources.indexOf(originalSource)];
      return { source: originalSource, line: text.split('\n')[originalLine] };
    }),
  );
}

/** Its decoder is a CommonJS module with a WebAssembly file beside it, which is the hardest case for a bundler. */
async function dracoTriangle() {
  const io = new WebIO()
    .registerExtensions([KHRDracoMeshCompression])
    .registerDependencies({ 'draco3d.encoder': await draco.createEncoderModule() });
  const document = await io.readBinary(new Uint8Array(new Fixture().indices([0, 1, 2]).glb()));
  document.createExtension(KHRDracoMeshCompression).setRequired(true);
  return io.writeBinary(document);
}

test('the packed package draws in a fresh Vite app, in dev and built, with and without the headers', async () => {
  const app = freshApp();
  mkdirSync(join(app.root, 'public'));
  writeFileSync(join(app.root, 'public/triangle.glb'), await dracoTriangle());
  await build(app);
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  onTestFinished(() => vi.unstubAllEnvs());

  for (const [name, serve] of Object.entries(serversOf(app))) {
    for (const isolation of ['on', 'off']) {
      vi.stubEnv('APP_ISOLATION', isolation);
      const server = await serve();
      onTestFinished(() => server.close());
      const page = await openPage(browser, server.resolvedUrls.local[0]);
      const what = `${name}, isolation ${isolation}`;
      expect(await page.evaluate('window.outcome'), what).toEqual({
        sum: 3,
        pipeMode: isolation === 'on' ? 2 : 1,
      });
      const corners = async () => {
        const { data } = PNG.sync.read(await page.locator('canvas').screenshot());
        return [28 * 32 + 3, 3 * 32 + 28].map((pixel) => data.subarray(pixel * 4, pixel * 4 + 3).join());
      };
      await expect.poll(corners, { timeout: 30_000, message: what }).toEqual(['255,255,255', '0,0,255']);
      await page.close();
    }
  }
}, 300_000);

test("in a Vite app, dev and built, the browser's maps lead to our source on the page and in a worker", async () => {
  const { folder } = install({
    'vite.config.mjs': readFileSync(new URL('./app/vite.config.js', import.meta.url)),
    'index.html': '<script type="module" src="./main.js"></script>',
    'commands.js': `
      import { assertThread, defineCommand } from 'renderpipe';
      export const misuse = () => assertThread('no such thread');
      export const Misuse = defineCommand({ name: 'Misuse', run: misuse });`,
    'worker.js': "import { serve } from 'renderpipe'; import './commands.js'; serve();",
    'main.js': `
      import { enqueue, flush, start } from 'renderpipe';
      import { Misuse, misuse } from './commands.js';
      const worker = () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
      window.outcome = start({ worker, settings: { workers: 0, checks: true } }).then(async () => {
        enqueue(Misuse);
        const { thread, stack, enqueueStack } = await flush().catch((error) => error);
        return { thread, stacks: [stack, await Promise.try(misuse).catch((error) => error.stack)], enqueueStack };
      });`,
  });
  const app = { root: folder, logLevel: 'error' };
  await build({ ...app, build: { sourcemap: true } });
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());

  for (const [name, serve] of Object.entries(serversOf(app))) {
    const server = await serve();
    onTestFinished(() => server.close());
    const page = await openPage(browser, server.resolvedUrls.local[0]);
    const { thread, stacks, enqueueStack } = await page.evaluate('window.outcome');
    expect(thread).toBe('Render');
    for (const stack of stacks) {
      expect((await mapFrames(stack))[0], name).toEqual({
        source: expect.stringMatching(/renderpipe\/src\/.*\.ts$/),
        line: expect.stringContaining('there is no thread'),
      });
    }
    // A bundle has the core and its caller in one file, and so keeps the frames of both.
    const senders = (await mapFrames(enqueueStack)).map(({ line }) => line.trim());
    expect(name === 'dev' ? senders.slice(0, 1) : senders, name).toContain('enqueue(Misuse);');
  }
});

test('a page that only sends commands loads no device or descriptions of settings, and at most 46 kB gzipped', async () => {
  const app = freshApp();
  const { output } = await build({
    ...app,
    build: {
      write: false,
      rolldownOptions: { input: join(app.root, 'core.js'), preserveEntrySignatures: 'strict' },
    },
  });
  const loaded = new Set([output.find(({ isEntry }) => isEntry)]);
  for (const { imports } of loaded)
    for (const name of imports) loaded.add(output.find(({ fileName }) => fileName === name));
  const bytes = [...loaded].reduce((sum, { code }) => sum + gzipSync(code).length, 0);
  expect([...loaded].filter(({ code }) => code.includes('setVertexBuffer'))).toEqual([]);
  expect([...loaded].filter(({ code }) => code.includes(settingsTable.workers.description))).toEqual([]);
  expect(bytes).toBeGreaterThan(10_000);
  expect(bytes).toBeLessThanOrEqual(46_000);
});

test('a page that imports settingsTable has all of its descriptions', async () => {
  const { folder } = install({ 'table.js': "export { settingsTable } from 'renderpipe';" });
  const rolldownOptions = {
    input: join(folder, 'table.js'),
    preserveEntrySignatures: 'strict',
    output: { entryFileNames: 'table.mjs', chunkFileNames: '[name]-[hash].mjs' },
  };
  await build({ root: folder, logLevel: 'error', build: { rolldownOptions } });
  const bundled = await import(pathToFileURL(join(folder, 'dist/table.mjs')).href);
  const descriptionsOf = (table) => Object.values(table).map(({ description }) => description);
  expect(descriptionsOf(bundled.settingsTable)).toEqual(descriptionsOf(settingsTable));
  expect(descriptionsOf(settingsTable)).not.toContain(undefined);
});
