// Serves a folder through Vite on the loopback interface, and opens it in the Chromium on PATH.
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import { fileURLToPath } from 'node:url';
import renderpipe from 'renderpipe/vite';
import { rolldown } from 'rolldown';
import { createServer, normalizePath } from 'vite';

export { launchBrowser } from './launch.js';

const project = fileURLToPath(new URL('../..', import.meta.url));
const libraries = ['dist/', 'node_modules/'].map((folder) => normalizePath(join(project, folder)));

/** An empty page at "/", for a folder with no index.html. */
const blankPage = (headers) => ({
  name: 'blank page',
  configureServer({ config, middlewares }) {
    if (existsSync(join(config.root, 'index.html'))) return;
    middlewares.use((request, response, next) => {
      if (request.url !== '/') return next();
      response.writeHead(200, { 'Content-Type': 'text/html', ...headers });
      response.end('<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><body>');
    });
  },
});

/**
 * Vite would compute a source map for each file of a library and append it, with all of its sources, for every worker to
 * fetch and scan. packed.check.js tests the maps, on servers of its own.
 */
const withoutSourceMaps = {
  name: 'without source maps',
  enforce: 'pre',
  load(id) {
    const [, file] = id.match(/^(.+\.m?js)(\?v=\w+)?$/) ?? [];
    if (!file || !libraries.some((folder) => file.startsWith(folder))) return undefined;
    const code = readFileSync(file, 'utf8').replace(/\n\/\/# sourceMappingURL=\S+\s*$/, '\n');
    return { code, map: { mappings: '' } };
  },
};

/**
 * Answers for each of `entries`, which are paths in the served folder, with one minified bundle. Fetching modules is
 * most of the time that a worker takes to start.
 */
const bundledWorkers = (entries, headers) => ({
  name: 'bundled workers',
  async configureServer({ config, middlewares }) {
    const scripts = new Map();
    for (const entry of entries) {
      const bundle = await rolldown({ input: join(config.root, entry), platform: 'browser' });
      const { output } = await bundle.generate({ entryFileNames: posix.basename(entry), minify: true });
      await bundle.close();
      for (const { fileName, code } of output) scripts.set(posix.join(posix.dirname(entry), fileName), code);
    }
    middlewares.use((request, response, next) => {
      const script = scripts.get(request.url.split('?')[0]);
      if (script === undefined) return next();
      response.writeHead(200, { 'Content-Type': 'text/javascript; charset=utf-8', ...headers });
      response.end(script);
    });
  },
});

/**
 * Serves `root` (a path or file URL). A test that starts many runtimes lists its worker entries in `bundled`, such as
 * "/worker.js". Further options are Vite's. Resolves to `{ url, close() }`.
 */
export async function serveFolder(
  root,
  { three = false, isolated = !three, headers = {}, bundled = [], plugins = [], ...config } = {},
) {
  const cacheDir = mkdtempSync(join(tmpdir(), 'renderpipe-vite-'));
  // Every worker would otherwise ask again for every module.
  const moduleHeaders = { 'Cache-Control': 'max-age=3600', ...headers };
  const server = await createServer({
    configFile: false,
    root: root instanceof URL ? fileURLToPath(root) : root,
    cacheDir,
    logLevel: 'error',
    plugins: [
      withoutSourceMaps,
      renderpipe({ three, isolation: isolated && 'require-corp' }),
      blankPage(headers),
      bundledWorkers(bundled, moduleHeaders),
      ...plugins,
    ],
    server: {
      host: '127.0.0.1',
      port: 0,
      hmr: false,
      ws: false,
      watch: null,
      headers: moduleHeaders,
      fs: { allow: [project] },
    },
    // Finding a dependency late would reload the page in the middle of a test.
    optimizeDeps: { noDiscovery: true },
    ...config,
  });
  await server.listen();
  return {
    url: server.resolvedUrls.local[0],
    async close() {
      await server.close();
      rmSync(cacheDir, { recursive: true, force: true });
    },
  };
}

/**
 * Opens a page. `page.call('/file.js', 'name', ...args)` runs an export of a served module there, and `page.logs`
 * collects its console's lines and its uncaught errors.
 */
export async function openPage(browser, url, options) {
  const page = await browser.newPage(options);
  page.logs = [];
  page.on('console', (message) => page.logs.push(message.text()));
  page.on('pageerror', (error) => page.logs.push(`uncaught: ${error.stack}`));
  // As text, because Vitest rewrites the dynamic imports that it sees.
  page.call = (file, name, ...args) =>
    page.evaluate(
      `import(${JSON.stringify(file)}).then((module) => module[${JSON.stringify(name)}](...${JSON.stringify(args)}))`,
    );
  await page.goto(url);
  return page;
}
