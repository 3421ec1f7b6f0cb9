import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { beforeAll, describe, expect, test } from 'vitest';
import { DEFINED, INPUT, OPTIONAL, REFUSED, STRAY, VULKAN_ONLY } from './shaders.js';

const RUNNER = fileURLToPath(new URL('./shader-runner.js', import.meta.url));
const SWIFTSHADER = { VK_ICD_FILENAMES: '/usr/lib/chromium/vk_swiftshader_icd.json' };

/** Runs the shaders in order in one new process, and gives what came of each, by name. */
async function runAll(backend, env, cases) {
  const options = { env: { ...process.env, ...env }, timeout: 55_000, killSignal: 'SIGKILL' };
  const { error, stdout } = await new Promise((resolve) => {
    const child = execFile(process.execPath, [RUNNER, backend], options, (error, stdout) =>
      resolve({ error, stdout }),
    );
    // Later workgroups get memory that earlier ones have written.
    const workgroupsOf = (name) => (name.includes('each workgroup') ? 64 : 1);
    child.stdin.end(
      JSON.stringify(cases.map(([name, wgsl]) => ({ wgsl, input: INPUT, workgroups: workgroupsOf(name) }))),
    );
  });
  const lines = stdout.split('\n').filter((line) => /^["[]/.test(line));
  const ended = `the process ended: ${error?.signal ?? error?.message}`;
  return new Map(cases.map(([name], index) => [name, lines[index] ? JSON.parse(lines[index]) : ended]));
}

describe.each([
  ['lavapipe', 'vulkan', { VK_ICD_FILENAMES: undefined, DEVICE: 'llvmpipe' }, []],
  ['SwiftShader', 'vulkan', SWIFTSHADER, ['f16', 'primitive_index', 'dual_source_blending']],
  ['Dawn', 'webgpu', SWIFTSHADER, ['f16', 'primitive_index', 'dual_source_blending']],
])('on %s', (_, backend, env, lacking) => {
  const isVulkan = backend === 'vulkan';
  const refused = isVulkan ? REFUSED : [];
  const offered = OPTIONAL.filter(([name]) => !lacking.includes(name));
  const working = [...STRAY, ...DEFINED, ...(isVulkan ? VULKAN_ONLY : []), ...offered];
  let results;

  // Those that are refused come first: they must not spoil the compiler for the rest.
  beforeAll(async () => {
    results = await runAll(backend, env, [
      ...refused,
      ...working,
      ...OPTIONAL.filter((item) => !offered.includes(item)),
    ]);
  });

  for (const [name, , words] of working) {
    test(`${STRAY.some((item) => item[0] === name) ? 'stray indices stay inside' : 'it works'}: ${name}`, () => {
      const result = results.get(name);
      expect(Array.isArray(result) ? result.slice(0, words.length) : result).toEqual(words);
    });
  }

  for (const [name, , message] of refused) {
    test(`it is refused: ${name}`, () => expect(results.get(name)).toMatch(message));
  }

  for (const name of lacking) {
    test(`what the device lacks is refused by name: ${name}`, () => {
      expect(results.get(name)).toMatch(
        new RegExp(`^${isVulkan ? 'RP_UNSUPPORTED' : 'RP_BAD_SHADER'}.*${name}`, 's'),
      );
    });
  }
});
