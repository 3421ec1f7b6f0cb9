import { ShaderStage } from 'renderpipe';
import { webgpu } from 'renderpipe/webgpu';
import { expect, onTestFinished, test } from 'vitest';
import { create } from 'webgpu';
import { SIZED_TYPES, usingType } from './sized-types.js';
import { testPipelines } from './suite.js';

// Dawn refuses Mesa's software driver, and takes the one that comes with Chromium.
process.env.VK_ADD_DRIVER_FILES ??= '/usr/lib/chromium/vk_swiftshader_icd.json';

testPipelines(webgpu, new URL('./webgpu-worker.js', import.meta.url));

// Dawn's objects do not keep their instance alive.
const gpu = create([]);

test('the sizes that automatic layouts are held to are the least that Dawn itself takes', async () => {
  const dawn = await (await gpu.requestAdapter()).requestDevice();
  onTestFinished(() => dawn.destroy());
  for (const [declarations, type, bytes] of SIZED_TYPES) {
    const module = dawn.createShaderModule({ code: usingType(declarations, type) });
    const takes = (minBindingSize) => {
      const entries = [
        { binding: 0, visibility: ShaderStage.COMPUTE, buffer: { type: 'storage', minBindingSize } },
      ];
      const layout = dawn.createPipelineLayout({
        bindGroupLayouts: [dawn.createBindGroupLayout({ entries })],
      });
      return dawn.createComputePipelineAsync({ layout, compute: { module } }).then(
        () => true,
        () => false,
      );
    };
    expect([await takes(bytes - 1), await takes(bytes)], `${declarations} ${type}`).toEqual([false, true]);
  }
});
