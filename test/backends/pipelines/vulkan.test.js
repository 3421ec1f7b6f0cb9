import { vulkan } from 'renderpipe/vulkan';
import { expect, test } from 'vitest';
import { compileWgsl } from '../../../dist/backends/vulkan/wgsl.js';
import { run, writing } from './programs.js';
import { testPipelines } from './suite.js';

const reported = testPipelines(vulkan, new URL('./vulkan-worker.js', import.meta.url));

test("SPIR-V's only entry point needs no name, and one of two does", async () => {
  const compute = (wgsl) => run('kernel', { spirv: [...compileWgsl(wgsl, 'own')] }, Uint32Array);
  expect(await compute(writing(6))).toEqual([6]);
  await expect(compute(writing(6, '@compute @workgroup_size(1) fn other() {}'))).rejects.toThrow(
    /RP_BAD_SHADER.*names no compute entry point.*"other", "main"/s,
  );
  await reported();
});
