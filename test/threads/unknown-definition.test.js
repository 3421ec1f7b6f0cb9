import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import renderpipe from 'renderpipe/vite';
import { build, preview } from 'vite';
import { expect, onTestFinished, test } from 'vitest';
import { startProgram } from '../apps/cli/command.js';
import { launchBrowser, openPage } from '../browser/harness.js';
import { folderWith } from '../gltf/fixtures.js';

const WORKER = "() => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' })";
const MESSAGE_OF =
  'const messageOf = async (use) => { try { await use(); } catch (error) { return error.message; } };';

/** Its worker entry imports the back end and nothing else. */
function appWith(files) {
  const folder = folderWith({
    'package.json': '{ "type": "module" }',
    'worker.js': `
      import { serve } from 'renderpipe';
      import { nullBackend } from 'renderpipe/null';
      serve({ backend: nullBackend() });`,
    'own.js': `
      import { defineCommand } from 'renderpipe';
      export const own = defineCommand({ name: 'Own', run() {} });`,
    ...files,
  });
  mkdirSync(join(folder, 'node_modules'));
  const project = fileURLToPath(new URL('../..', import.meta.url));
  symlinkSync(project, join(folder, 'node_modules/renderpipe'));
  return folder;
}

async function runInNode(main) {
  const { status, stdout, stderr } = await startProgram(process.execPath, ['main.js'], {
    cwd: appWith({
      'main.js': `
        import { defineCommand, enqueue, start, Worker } from 'renderpipe';
        import { nullBackend } from 'renderpipe/null';
        ${MESSAGE_OF}
        const runtime = await start({ backend: nullBackend(), worker: ${WORKER}, settings: { workers: 0 } });
        ${main}
        await runtime.close();`,
    }),
  }).done;
  expect(status, stderr).toBe(0);
  return stdout.split('\n');
}

test("in Node, a missing import is named by our entry point, or by the user's own module", async () => {
  const [scene, own] = await runInNode(`
    import { createScene } from 'renderpipe/scene';
    import { own } from './own.js';
    console.log(await messageOf(() => createScene({ width: 8, height: 8 })));
    console.log(await messageOf(() => enqueue(own, {})));`);
  expect(scene).toMatch(/^RP_UNKNOWN_DEFINITION: .* Import "renderpipe\/scene" both/);
  expect(own).toMatch(/Import file:.*\/own\.js both/);
});

test("a user's command with the name of one of the scene's is still the user's", async () => {
  const [message] = await runInNode(`
    const own = defineCommand({ name: 'OpenScene', run() {} });
    console.log(await messageOf(() => enqueue(own, {})));`);
  expect(message).toMatch(/Import file:.*\/main\.js both/);
});

test('in a bundled page, each of our entry points is named, and no bundle is', async () => {
  const root = appWith({
    'index.html': '<script type="module" src="./main.js"></script>',
    'main.js': `
      import { enqueue, start } from 'renderpipe';
      import { createScene } from 'renderpipe/scene';
      import { createRenderer } from 'renderpipe/three';
      import { mountCanvas, webgpu } from 'renderpipe/webgpu';
      import { own } from './own.js';
      ${MESSAGE_OF}
      const worker = ${WORKER};
      window.messages = (async () => {
        const three = await messageOf(() => createRenderer({ worker }));
        const runtime = await start({ backend: webgpu(), worker, settings: { threads: 'none', workers: 1 } });
        const canvas = await messageOf(() => mountCanvas(document.body));
        const scene = await messageOf(() => createScene({ width: 8, height: 8 }));
        const user = await messageOf(() => enqueue(own, {}));
        await runtime.close();
        return { three, canvas, scene, user };
      })();`,
  });
  const config = { root, configFile: false, logLevel: 'error', plugins: [renderpipe()] };
  await build(config);
  const server = await preview({ ...config, preview: { host: '127.0.0.1', port: 0 } });
  onTestFinished(() => server.close());
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await openPage(browser, server.resolvedUrls.local[0]);
  expect(await page.evaluate('window.messages')).toEqual({
    three: expect.stringContaining('Import "renderpipe/three" both'),
    canvas: expect.stringContaining('Import "renderpipe/webgpu" both'),
    scene: expect.stringContaining('Import "renderpipe/scene" both'),
    user: expect.stringMatching(/"Own" .* Import the module that declares it both/),
  });
});
