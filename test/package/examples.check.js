// The examples of the scene's extensions, as a user who has installed the package runs them.
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readPicture, startProgram } from '../apps/cli/command.js';
import { install, manifest, ROOT } from './install.js';

const EXAMPLES = ['custom-material', 'post-effect', 'custom-component', 'game'];
const SMALL = { game: ['--width=480', '--height=270', '--crowd=150'], gallery: ['400'] };

// Dawn refuses Mesa's software driver, and takes the one that comes with Chromium.
const DAWN = {
  RENDERPIPE_BACKEND: 'webgpu',
  VK_ADD_DRIVER_FILES: '/usr/lib/chromium/vk_swiftshader_icd.json',
};

/** A project with the package installed, and a copy of one of its examples. */
function projectWith(name) {
  const { folder, installed } = install({ 'package.json': '{ "type": "module" }' }, ['webgpu']);
  cpSync(join(installed, 'examples', name), join(folder, name), { recursive: true });
  return folder;
}

async function draw(project, name, file, env) {
  const options = { cwd: project, env: { ...process.env, ...env, DISPLAY: undefined } };
  const run = await startProgram(
    process.execPath,
    [join(name, 'main.js'), file, ...(SMALL[name] ?? [])],
    options,
  ).done;
  expect(run.status, run.stderr).toBe(0);
  expect(run.stderr).not.toMatch(/RP_|leaks/);
  return readPicture(project, file).data;
}

test.each([...EXAMPLES, 'gallery'])('%s imports only its own files and public entry points', (name) => {
  const entries = Object.keys(manifest.exports).map((entry) => manifest.name + entry.slice(1));
  const sources = readdirSync(join(ROOT, 'examples', name)).filter((file) => file.endsWith('.js'));
  const imported = sources.flatMap((file) =>
    [
      ...readFileSync(join(ROOT, 'examples', name, file), 'utf8').matchAll(/(?:from |import[ (])'([^']+)'/g),
    ].map(([, path]) => path),
  );
  expect(imported).toContain('renderpipe/scene');
  expect(imported.filter((path) => !entries.includes(path) && !/^(\.\/|node:|vite$)/.test(path))).toEqual([]);
});

test.each(EXAMPLES)(
  '%s draws a PNG with no window, and the same on Vulkan and on WebGPU',
  async (name) => {
    const project = projectWith(name);
    const vulkan = await draw(project, name, `${name}-vulkan.png`, {});
    const webgpu = await draw(project, name, `${name}-webgpu.png`, DAWN);
    expect(new Set(new Uint32Array(Uint8Array.from(vulkan).buffer)).size).toBeGreaterThan(1000);
    expect(webgpu.length).toBe(vulkan.length);
    // The two drivers place their samples, and round their sines, a little differently.
    expect(vulkan.filter((value, i) => Math.abs(value - webgpu[i]) > 16).length / vulkan.length).toBeLessThan(
      0.01,
    );
  },
  120_000,
);

// Its dozen shaders take long to compile on Dawn, where the scene's own tests draw each lobe.
test('gallery draws a PNG', async () => {
  const pixels = await draw(projectWith('gallery'), 'gallery', 'gallery.png', {});
  expect(new Set(new Uint32Array(Uint8Array.from(pixels).buffer)).size).toBeGreaterThan(1000);
});
