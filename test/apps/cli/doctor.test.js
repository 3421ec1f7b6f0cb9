import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { settingsTable } from 'renderpipe';
import { expect, test } from 'vitest';
import { folderWith } from '../../gltf/fixtures.js';
import { cli, succeed } from './command.js';

test('doctor shows the default device with its queues, the CPU and every setting', async () => {
  const folder = folderWith();
  const { devices, defaultDevice, cpu, webgpu } = JSON.parse((await succeed(folder, 'doctor --json')).stdout);
  // The tests need Dawn, so it is installed.
  expect(webgpu).toBe(true);
  const { stdout } = await succeed(folder, 'doctor');
  expect(stdout).toContain(`${defaultDevice}: ${devices[defaultDevice].name} (default)`);
  expect(stdout).toMatch(/queue family \d: \d+ queues? for graphics/);
  expect(stdout).toContain(`default pool: ${cpu.defaultWorkers} workers`);
  for (const name of Object.keys(settingsTable)) expect(stdout).toContain(`  ${name} `);
});

test('doctor shows the accelerator, and with no compiler says so and succeeds', async () => {
  const folder = folderWith();
  const env = { XDG_CACHE_HOME: folder };
  expect(await cli(folder, 'doctor', { ...env, CC: 'no-such-compiler' })).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/accelerator\n {2}not built.*for faster draws: there is no C compiler/s),
  });
  expect((await cli(folder, 'doctor', env)).stdout).toContain(`accelerator\n  built: ${folder}`);
});

test('with no driver, doctor and render fail and say how to install one', async () => {
  const folder = folderWith();
  const none = join(folder, 'none.json');
  const env = { VK_DRIVER_FILES: none, VK_ICD_FILENAMES: none };
  const advice = expect.stringMatching(/RP_NO_DRIVER: .*install/);
  expect(await cli(folder, 'doctor', env)).toMatchObject({ status: 1, stdout: advice });
  expect(await cli(folder, 'render', env)).toMatchObject({ status: 1, stdout: '', stderr: advice });
});

test('with no driver, a bad model still gives its own error', async () => {
  const folder = folderWith();
  writeFileSync(join(folder, 'a.glb'), 'no model');
  const none = join(folder, 'none.json');
  const { stderr } = await cli(folder, 'render a.glb', { VK_DRIVER_FILES: none, VK_ICD_FILENAMES: none });
  expect(stderr).toMatch(/^RP_BAD_MODEL: "a.glb"/);
});

test('with no validation layer, doctor says how to install it and succeeds', async () => {
  const folder = folderWith();
  expect(await cli(folder, 'doctor', { VK_LAYER_PATH: folder })).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/for --validate: .*install vulkan-validationlayers/),
  });
});
