// Draws a folder's reference cases in Chromium, and has that folder's own script judge the pictures.
//   node test/backends/webgpu/compare-references.js FOLDER [NAME=VALUE...]
// That script runs a command line for each case. One browser is much faster than one for each, so all are drawn first,
// and this file then stands in for the command line and hands them over.
import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const SIDE = 256;
const [first, ...rest] = process.argv.slice(2);

async function drawAll(folder, assignments, drawn) {
  const { PNG } = await import('pngjs');
  const { parseSetting } = await import('renderpipe');
  const { launchBrowser, openPage, serveFolder } = await import('../../browser/harness.js');
  const settings = Object.fromEntries(
    assignments.map((text) => text.split('=')).map(([name, value]) => [name, parseSetting(name, value)]),
  );
  const site = await serveFolder(new URL('./page', import.meta.url), {
    publicDir: join(folder, 'models'),
    optimizeDeps: { noDiscovery: true, include: ['draco3d/draco_decoder_nodejs.js'] },
  });
  const browser = await launchBrowser();
  try {
    const page = await openPage(browser, site.url);
    for (const each of JSON.parse(readFileSync(join(folder, 'references/cases.json'), 'utf8'))) {
      const data = Buffer.from(await page.call('/references.js', 'draw', each, SIDE, settings), 'base64');
      writeFileSync(join(drawn, `${each.name}.png`), PNG.sync.write({ width: SIDE, height: SIDE, data }));
    }
  } finally {
    await Promise.all([browser.close(), site.close()]);
  }
}

if (first === undefined) {
  console.error('Give the folder that holds models/, references/ and compare-references.mjs.');
  process.exitCode = 2;
} else if (first === 'render') {
  const output = rest[rest.indexOf('--output') + 1];
  copyFileSync(join(rest.at(-1), basename(output)), output);
} else {
  const drawn = mkdtempSync(join(tmpdir(), 'renderpipe-drawn-'));
  try {
    await drawAll(resolve(first), rest, drawn);
    const args = [
      join(first, 'compare-references.mjs'),
      '--cli',
      fileURLToPath(import.meta.url),
      '--',
      drawn,
    ];
    process.exitCode = spawnSync(process.execPath, args, { stdio: 'inherit' }).status ?? 1;
  } finally {
    rmSync(drawn, { recursive: true });
  }
}
