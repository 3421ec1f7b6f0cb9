import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { start } from 'renderpipe';
import { listDevices, vulkan } from 'renderpipe/vulkan';
import { expect, test } from 'vitest';
import { installationFor, openLoader, systemLibrary } from '../../../dist/backends/vulkan/api/library.js';
import { chooseDevice } from '../../../dist/backends/vulkan/device-choice.js';
import { createInstance, VULKAN_1_2, VULKAN_1_3 } from '../../../dist/backends/vulkan/instance.js';
import { versionProblem } from '../../../dist/backends/vulkan/physical-devices.js';
import { picture, run } from './running.js';
import { startStandIn } from './stand-in.js';

const devices = [
  ['llvmpipe', 'software', null],
  ['Intel UHD 770', 'integrated', null],
  ['GeForce GT 430', 'discrete', 'its driver is too old'],
  ['GeForce RTX 4070', 'discrete', null],
].map(([name, type, problem], index) => ({ index, name, type, problem }));

async function printedBy(script, env) {
  const options = { env: { ...process.env, ...env }, timeout: 30_000 };
  return (await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script], options)).stdout;
}

test('the default is a usable discrete GPU, then an integrated one, then software', () => {
  const best = (count) => chooseDevice(devices.slice(0, count)).name;
  expect([best(4), best(3), best(1)]).toEqual(['GeForce RTX 4070', 'Intel UHD 770', 'llvmpipe']);
});

test('a device is chosen by index, or by part of its name in any case', () => {
  expect(['0', 'uhd', 'GEFORCE'].map((choice) => chooseDevice(devices, choice).index)).toEqual([0, 1, 3]);
});

test('a choice that fits no usable device lists them all, with what is wrong', () => {
  for (const choice of ['2', '9', 'radeon']) {
    expect(() => chooseDevice(devices, choice)).toThrow(/^RP_NO_DEVICE.*llvmpipe.*GT 430.*too old/);
  }
});

test('a device needs Vulkan 1.3, or 1.2 with dynamic rendering', () => {
  const extension = ['VK_KHR_dynamic_rendering'];
  expect([versionProblem(VULKAN_1_3, []), versionProblem(VULKAN_1_2, extension)]).toEqual([null, null]);
  expect(versionProblem(VULKAN_1_2, [])).toMatch(/1\.3/);
  expect(versionProblem(VULKAN_1_2 - 1, extension)).toMatch(/1\.3/);
});

test('Vulkan 1.2 with that extension is enough to draw', async () => {
  await startStandIn({ apiVersion: VULKAN_1_2 });
  expect(await picture('indirect')).toBe('R.R');
  expect(await run('shadow', { reference: 0.4 })).toEqual([255, 0, 0, 255]);
});

test("this machine's devices are listed as plain data", async () => {
  const listed = await listDevices();
  expect(JSON.parse(JSON.stringify(listed))).toEqual(listed);
  const device = chooseDevice(listed);
  expect(device.software).toBe(device.type === 'software');
  expect(device.apiVersion).toMatch(/^1\.\d+\.\d+$/);
  expect(device.queueFamilies[device.queuePlan.graphics.family].graphics).toBe(true);
});

test('starting on a device that does not exist fails with the list of those that do', async () => {
  const settings = { threads: 'none', workers: 0, 'rhi.device': 'no such device' };
  const [{ name }] = await listDevices();
  await expect(start({ backend: vulkan(), settings })).rejects.toMatchObject({
    code: 'RP_NO_DEVICE',
    message: expect.stringContaining(name),
  });
});

test("each platform's library has its own name, and its own command to install it", () => {
  const described = ['linux', 'darwin', 'win32']
    .map(installationFor)
    .map(({ files, advice }) => [files[0], advice]);
  expect(described).toEqual([
    ['libvulkan.so.1', expect.stringContaining('apt-get install libvulkan1 mesa-vulkan-drivers')],
    ['libvulkan.1.dylib', expect.stringContaining('brew install')],
    ['vulkan-1.dll', expect.stringContaining('winget install')],
  ]);
});

test('a missing library or driver is an error that names the command', async () => {
  const { advice } = installationFor(process.platform);
  expect(() => openLoader(['no-such-vulkan-library'])).toThrow(advice);
  const script = `import { listDevices } from 'renderpipe/vulkan';
    await listDevices().catch((error) => console.log(error.message));`;
  const missing = 'no-such-driver.json';
  const message = await printedBy(script, { VK_ICD_FILENAMES: missing, VK_DRIVER_FILES: missing });
  expect(message).toMatch(/^RP_NO_DRIVER/);
  expect(message).toContain(advice);
});

test('where the loader offers portability drivers, as on macOS, the instance asks for them', () => {
  const portability = 'VK_KHR_portability_enumeration';
  const requestWith = (names) => {
    let request;
    const loader = {
      vkEnumerateInstanceExtensionProperties: () => names.map((extensionName) => ({ extensionName })),
      vkCreateInstance: (info) => {
        request = [info.flags, info.ppEnabledExtensionNames];
      },
    };
    createInstance({ globalApi: () => loader, instanceApi() {} }, false);
    return request;
  };
  expect(requestWith([portability, 'VK_EXT_metal_surface'])).toEqual([
    1,
    [portability, 'VK_EXT_metal_surface'],
  ]);
  expect(requestWith([])).toEqual([0, []]);
});

test('a misspelt struct member is refused, not left as zero', () => {
  expect(() => systemLibrary.globalApi().vkCreateInstance({ flag: 0 })).toThrow(/member flag\b/);
});

test('importing the back end loads no native code', async () => {
  const script = `import { vulkan } from 'renderpipe/vulkan';
    vulkan();
    console.log(process.report.getReport().sharedObjects.filter((file) => /koffi|libvulkan/.test(file)).length);`;
  expect(await printedBy(script, { NO_COLOR: '1', FORCE_COLOR: '0' })).toBe('0\n');
});
