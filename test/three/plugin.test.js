// `renderpipe({ three: true })` with Vite's own defaults, so that dependencies are pre-bundled and pages are built.
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import renderpipe from 'renderpipe/vite';
import { build, createLogger, createServer, preview, resolveConfig } from 'vite';
import { afterAll, beforeAll, describe, expect, inject, test, vi } from 'vitest';
import { launchBrowser, openPage } from '../browser/harness.js';
import { folderWith } from '../gltf/fixtures.js';

vi.setConfig({ testTimeout: 180_000, hookTimeout: 180_000 });

const SCENES = [
  'many meshes',
  'text, lines, instances and contact shadows',
  'a reflecting floor and a render texture',
  'post-processing',
];
const address = { host: '127.0.0.1', port: 0 };

const configOf = (root, temporary = mkdtempSync(join(inject('runFolder'), 'vite-'))) => ({
  configFile: false,
  root,
  logLevel: 'error',
  cacheDir: join(temporary, 'cache'),
  build: { outDir: join(temporary, 'site'), reportCompressedSize: false },
  server: { ...address, watch: null },
  preview: address,
  plugins: [renderpipe({ three: true })],
});

const modes = {
  development: async (config) => (await createServer(config)).listen(),
  'a build': async (config) => {
    await build(config);
    return preview(config);
  },
};

let browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser?.close());

describe.each([
  ['development', SCENES],
  ['a build', SCENES.slice(1, 2)],
])('React Three Fiber in %s', (mode, scenes) => {
  let server;
  let page;
  beforeAll(async () => {
    server = await modes[mode](configOf(fileURLToPath(new URL('./app', import.meta.url))));
    page = await openPage(browser, server.resolvedUrls.local[0]);
    await page.waitForFunction('window.compare');
  });
  afterAll(async () => {
    await page?.close();
    await server?.close();
  });

  test('the page is not isolated, so that it can load images from anywhere', async () => {
    expect(await page.evaluate('crossOriginIsolated')).toBe(false);
  });

  test.each(scenes)('%s: the same pixels as plain', async (name) => {
    const result = await page.evaluate((scene) => window.compare(scene), name);
    expect(page.logs.splice(0).filter((line) => /^(renderpipe|uncaught|\[R3F)|RP_/.test(line))).toEqual([]);
    expect(result).toEqual({ differing: [0, 0, 0, 0], changes: 3, isThreaded: [false, true] });
    const renderThreads = () => page.workers().filter((worker) => !worker.url().startsWith('blob:'));
    await expect.poll(renderThreads, { timeout: 60_000 }).toEqual([]);
  });
});

/** A project with a three.js of that version, whose builds are empty. */
function projectWith(version, files) {
  const root = folderWith(files);
  const three = join(root, 'node_modules/three');
  const exports = {
    '.': { import: './build/three.module.js', require: './build/three.cjs' },
    './webgpu': './build/three.webgpu.js',
  };
  mkdirSync(join(three, 'build'), { recursive: true });
  writeFileSync(join(three, 'package.json'), JSON.stringify({ name: 'three', version, exports }));
  for (const name of ['module.js', 'webgpu.js', 'cjs']) writeFileSync(join(three, `build/three.${name}`), '');
  return root;
}

test("in a build, require('three') gives what an import does", async () => {
  const root = projectWith('0.170.0', { 'main.cjs': "window.three = require('three');" });
  const config = configOf(root);
  const loaded = [];
  // Our renderer is left out, since that three.js has nothing for it to import.
  const spy = {
    name: 'spy',
    enforce: 'pre',
    load(id) {
      loaded.push(id);
      if (id.endsWith('plugin/renderer.js')) return 'export class WebGLRenderer {}';
    },
  };
  config.plugins.unshift(spy);
  await build({ ...config, build: { write: false, rolldownOptions: { input: join(root, 'main.cjs') } } });
  expect(loaded.map((id) => basename(id))).toContain('renderer.js');
});

test("three.js's builds keep one core, though optimizeDeps.include names some of them", async () => {
  const root = projectWith('0.188.0', {});
  const include = ['three', 'three/webgpu', 'three/addons/Addons.js'];
  const { environments } = await resolveConfig({ ...configOf(root), optimizeDeps: { include } }, 'serve');
  expect(environments.client.optimizeDeps.include).toEqual(['three/addons/Addons.js']);
});

test.each([
  ['external', { external: ['three'] }, []],
  ['three/webgpu', {}, [{ find: /^three$/, replacement: 'three/webgpu' }]],
])('a three.js that is %s is left as it is, with a warning', async (word, options, alias) => {
  const root = projectWith('0.188.0', { 'main.js': "export * from 'three';" });
  const warnings = [];
  const customLogger = { ...createLogger('silent'), warn: (message) => warnings.push(message) };
  const { output } = await build({
    ...configOf(root),
    customLogger,
    logLevel: 'warn',
    resolve: { alias },
    build: { write: false, rolldownOptions: { input: join(root, 'main.js'), ...options } },
  });
  expect(warnings.join()).toMatch(new RegExp(`${word}.* draws on the page`));
  expect(output).toHaveLength(1);
});

test.each([
  ['0.169.0', /0\.170 to 0\.\d+, and this is 0\.169\. Upgrade three/, false],
  ['0.999.0', /and this is 0\.999\. What is new in it may not be mirrored/, true],
])('three.js %s is told of at the start', async (version, notice, isSwapped) => {
  const root = projectWith(version, { 'main.js': "import 'three';" });
  const warnings = [];
  const customLogger = { ...createLogger('silent'), warn: (message) => warnings.push(message) };
  const server = await modes.development({ ...configOf(root), customLogger });
  try {
    expect(warnings).toEqual([expect.stringMatching(notice)]);
    const { code } = await server.transformRequest('/main.js');
    expect(code.includes('renderpipe')).toBe(isSwapped);
  } finally {
    await server.close();
  }
});
