import { flush } from 'renderpipe';
import { expect, onTestFinished, test } from 'vitest';
import { VulkanError } from '../../../dist/backends/vulkan/api/bind.js';
import { picture, run, startVulkan } from './running.js';
import { startStandIn } from './stand-in.js';

const OUT_OF_DEVICE_MEMORY = -2;
const MiB = 2 ** 20;
const STAGING_USAGES = [1, 3];

test.each(['upload', 'readback', 'contents'])(
  'with no staging memory for its %s, a buffer fails alone',
  async (way) => {
    const gpu = await startStandIn();
    gpu.faults.vkAllocateMemory = (_, { allocationSize }) => {
      const isStaging = STAGING_USAGES.includes(gpu.calls('vkCreateBuffer').at(-1).args[1].usage);
      if (isStaging && allocationSize > 4 * MiB) throw new VulkanError('the call', OUT_OF_DEVICE_MEMORY);
    };
    const options = { way, bytes: 5 * MiB };
    await expect(run('largeTransfer', options)).rejects.toThrow(/^RP_OUT_OF_MEMORY.*upload or readback/);
    await flush();
    expect(await run('largeTransfer', { ...options, readsSmall: true }, Uint32Array)).toEqual([1, 2]);
    await expect(flush()).rejects.toThrow(/^RP_OUT_OF_MEMORY/);
    delete gpu.faults.vkAllocateMemory;
    expect(await run('largeTransfer', { ...options, way: 'upload' })).toEqual([9, 9, 9, 9]);
    expect(await picture('corner')).toBe('R...');
    await gpu.runtime.close();
    expect([gpu.live('Buffer'), gpu.allocations()]).toEqual([0, 0]);
  },
);

test('a draw that takes several times stallMs is no stall, and close waits for it', async () => {
  const reports = [];
  const runtime = await startVulkan({ workers: 0 }, { onStall: (report) => reports.push(report) });
  onTestFinished(() => runtime.close());
  const STALL_MS = 250;
  await run('slowDispatch', { rounds: 1 });
  runtime.set('stallMs', STALL_MS);
  // Doubles the work until it is slow enough on this machine.
  let rounds = 500;
  for (let took = 0; took < 3 * STALL_MS; rounds *= 2) {
    const began = performance.now();
    await run('slowDispatch', { rounds });
    took = performance.now() - began;
  }
  const last = run('slowDispatch', { rounds: rounds / 2 });
  await runtime.close();
  expect([await last, reports]).toEqual([expect.any(Array), []]);
});
