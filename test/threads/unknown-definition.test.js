import { cpSync } from 'node:fs';
import renderpipe from 'renderpipe/vite';
import { build, preview } from 'vite';
import { expect, onTestFinished, test } from 'vitest';
import { startProgram } from '../apps/cli/command.js';
import { launchBrowser, openPage } from '../browser/harness.js';
import { projectWith } from '../support/app.js';

/** A copy of the application in app/, outside the package and depending on it. */
function installApp() {
  const folder = projectWith({ 'package.json': '{ "type": "module" }' });
  cpSync(new URL('./app', import.meta.url), folder, { recursive: true });
  return folder;
}

async function runInNode(main) {
  const { status, stdout, stderr } = await startProgram(process.execPath, [main], { cwd: installApp() }).done;
  expect(status, stderr).toBe(0);
  return stdout.split('\n');
}

test("in Node, a missing import is named by our entry point, or by the user's own module", async () => {
  const [scene, own] = await runInNode('missing-imports.js');
  expect(scene).toMatch(/^RP_UNKNOWN_DEFINITION: .* Import "renderpipe\/scene" both/);
  expect(own).toMatch(/Import file:.*\/own\.js both/);
});

test("a user's command with the name of one of the scene's is still the user's", async () => {
  const [message] = await runInNode('name-of-ours.js');
  expect(message).toMatch(/Import file:.*\/name-of-ours\.js both/);
});

test('in a bundled page, each of our entry points is named, and no bundle is', async () => {
  const root = installApp();
  const config = { root, configFile: false, logLevel: 'error', plugins: [renderpipe()] };
  await build(config);
  const server = await preview({ ...config, preview: { host: '127.0.0.1', port: 0 } });
  onTestFinished(() => server.close());
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await openPage(browser, server.resolvedUrls.local[0]);
  expect(await page.evaluate('window.messages')).toEqual({
    three: expect.stringContaining('must call serveRenderer() of "renderpipe/three"'),
    canvas: expect.stringContaining('Import "renderpipe/webgpu" both'),
    scene: expect.stringContaining('Import "renderpipe/scene" both'),
    user: expect.stringMatching(/"Own" .* Import the module that declares it both/),
  });
});
