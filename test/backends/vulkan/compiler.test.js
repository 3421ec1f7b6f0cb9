import { BufferUsage, defineCommand, device, enqueue, flush, t } from 'renderpipe';
import { describe, expect, test, vi } from 'vitest';
import { VkPhysicalDeviceProperties2 } from '../../../dist/backends/vulkan/api/generated/structs.js';
import { systemLibrary } from '../../../dist/backends/vulkan/api/library.js';
import { scratch } from '../../../dist/backends/vulkan/api/scratch.js';
import { Op, SpirvModule } from '../../../dist/backends/vulkan/shaders/spirv.js';
import {
  gathersUniforms,
  spreadUniformsOverLanes,
} from '../../../dist/backends/vulkan/shaders/uniform-lanes.js';
import { compileWgsl } from '../../../dist/backends/vulkan/wgsl.js';
import { COVER, Kit, paint, storage } from './kit.js';
import { UNIFORMS_WGSL } from './programs.js';
import { picture, run } from './running.js';
import { startStandIn } from './stand-in.js';

const offsetOf = (pointer) => Number(pointer - scratch.page.pointerAt(0));
const nextOf = (pointer) => scratch.page.view.getBigUint64(offsetOf(pointer) + 8, true);

const runSpirv = defineCommand({
  name: 'RunSpirv',
  args: { spirv: t.uint32Array },
  needs: 'immediate',
  returns: t.uint8Array,
  run({ spirv }, rhi) {
    const kit = new Kit();
    const output = kit.buffer(BufferUsage.STORAGE, 20);
    const { layout, group } = kit.group(storage(output));
    const compute = { module: kit.keep(device.createShader({ spirv })), entryPoint: 'main' };
    const pass = rhi.beginComputePass();
    pass.setPipeline(kit.keep(device.createComputePipeline({ layout: [layout], compute })));
    pass.setBindGroup(0, group);
    pass.dispatchWorkgroups(1);
    pass.end();
    const readback = rhi.readBuffer(output);
    kit.release();
    return readback;
  },
});

describe("the compiler's constants", () => {
  const WGSL = `
    @id(12) override size = 1u;
    override gain: f32;
    override twice = gain * 2;
    override on = false;
    override offset = 0;
    override unused: u32;
    var<workgroup> lanes: array<atomic<u32>, size>;
    @group(0) @binding(0) var<storage, read_write> o: array<f32>;
    @compute @workgroup_size(size) fn main(@builtin(local_invocation_index) lane: u32) {
      atomicMax(&lanes[lane + 100], lane);
      workgroupBarrier();
      o[0] = f32(atomicLoad(&lanes[size - 1])); o[1] = twice; o[2] = f32(on); o[3] = f32(offset);
    }
    @compute @workgroup_size(1) fn other() { o[0] = f32(unused); }`;
  const compile = (constants) => compileWgsl(WGSL, 'tuned', { entryPoint: 'main', constants });

  test.each([
    [{ gain: 0.25 }, [0, 0.5, 0, 0]],
    [{ 12: 6, gain: -3, on: true, offset: -(2 ** 31) }, [5, -6, 1, -(2 ** 31)]],
    [{ twice: 2 ** 70, on: 2, offset: 7.9, unused: 1 }, [0, 2 ** 70, 1, 7]],
  ])('%j replace the defaults', async (constants, expected) => {
    await startStandIn();
    const bytes = await enqueue(runSpirv, { spirv: compile(constants) });
    expect([...new Float32Array(new Uint8Array(bytes).buffer, 0, 4)]).toEqual(expected);
  });

  test.each([
    [{}, /"gain" is used, and has no value/],
    [{ gain: 1, gian: 1 }, /no override "gian". It has "12", "gain"/],
    [{ gain: 1, size: 2 }, /no override "size"/],
    [{ gain: 1e39 }, /"gain" is of type f32, which cannot hold 1e\+39/],
    [{ gain: Number.NaN }, /cannot hold NaN/],
    [{ gain: '1; fn' }, /cannot hold 1; fn/],
    [{ gain: 1, 12: -1 }, /"size" is of type u32/],
    [{ gain: 1, 12: 0 }, /wgsl:8:/],
  ])('%j are refused', (constants, message) => {
    expect(() => compile(constants)).toThrow(/^RP_BAD_SHADER: shader "tuned"/);
    expect(() => compile(constants)).toThrow(message);
  });

  test('with no entry point named, all are compiled, and need their values', () => {
    expect(() => compileWgsl(WGSL, 'tuned', { constants: { gain: 1 } })).toThrow(/"unused" is used/);
  });
});

test('WGSL that is cut off anywhere is an error of the shader, and never of the compiler', () => {
  const wgsl = `enable subgroups; @id(1) override a = 1; /* b */ struct S { c: i32 }
    @compute @workgroup_size(a) fn main() { for (var<function> d = S(a); d.c < 2; d.c++) { let e = d; } }
    const g = mix(0, 1, 0.5); fn h(p: ptr<function, vec2f>) { p.yx = vec2(g); var m: mat2x2f; let q = &m[1]; j(q); }
    fn j(p: ptr<function, vec2f>) {}`;
  const codes = new Set();
  for (let length = 0; length <= wgsl.length; length++) {
    try {
      compileWgsl(wgsl.slice(0, length), 'cut');
      codes.add('compiles');
    } catch (error) {
      codes.add(error.code);
    }
  }
  expect([...codes].sort()).toEqual(['RP_BAD_SHADER', 'compiles']);
});

test('a fault that naga gives no place is at the name of its entry point', () => {
  const compilerMessages = [expect.objectContaining({ line: 3, column: 4, length: 4 })];
  expect(() => compileWgsl('\n@vertex\nfn main() {}', 'test')).toThrow(
    expect.objectContaining({ compilerMessages }),
  );
});

test("a capability of a user's own SPIR-V that the device lacks is refused by name", async () => {
  const errors = [];
  const { calls } = await startStandIn({ onError: (error) => errors.push(error.message) });
  const words = [...compileWgsl(COVER, 'cover')];
  const OP_CAPABILITY = (2 << 16) | 17;
  const spirv = words.toSpliced(5, 0, OP_CAPABILITY, 4472, OP_CAPABILITY, 99_999);
  await run('tryCreate', { call: 'createShader', descriptor: { label: 'rays' }, spirv });
  await flush();
  expect(errors).toEqual([expect.stringMatching(/^RP_UNSUPPORTED.*"rays".*RayQueryKHR, number 99999/)]);
  expect(calls('vkCreateShaderModule')).toEqual([]);
});

test('a device without the standard layout refuses only the uniform buffers that need it', async ({
  onTestFinished,
}) => {
  const [VULKAN_12_FEATURES, STANDARD_LAYOUT_OFFSET] = [51, 148];
  const { instanceApi } = systemLibrary;
  const spy = vi.spyOn(systemLibrary, 'instanceApi').mockImplementation((instance) => {
    const api = instanceApi(instance);
    const vkGetPhysicalDeviceFeatures2 = (physical, query) => {
      api.vkGetPhysicalDeviceFeatures2(physical, query);
      const [{ view }, struct] = [scratch.page, offsetOf(nextOf(query))];
      if (view.getUint32(struct, true) === VULKAN_12_FEATURES)
        view.setUint32(struct + STANDARD_LAYOUT_OFFSET, 0, true);
    };
    return { ...api, vkGetPhysicalDeviceFeatures2 };
  });
  onTestFinished(() => spy.mockRestore());
  const errors = [];
  await startStandIn({ onError: (error) => errors.push(error.message) });
  for (const label of ['array<vec4f, 2>', 'mat2x2f', 'array<f32, 8>']) {
    const wgsl = `requires uniform_buffer_standard_layout; @group(0) @binding(0) var<uniform> u: ${label};
      @compute @workgroup_size(1) fn main() { let first = u[0]; }`;
    await run('tryCreate', { call: 'createShader', descriptor: { label, wgsl } });
  }
  await flush();
  expect(errors).toEqual([
    expect.stringMatching(/^RP_UNSUPPORTED.*"array<f32, 8>".*in WGSL, uniform_buffer_standard_layout/),
  ]);
});

test('the features that shaders may need are enabled where the device has them', async () => {
  const { calls } = await startStandIn();
  const [{ result: offered }] = calls('vkGetPhysicalDeviceFeatures');
  const { pEnabledFeatures } = calls('vkCreateDevice')[0].args[1];
  expect(pEnabledFeatures.shaderClipDistance).toBe(true);
  for (const name of ['geometryShader', 'shaderInt64', 'shaderFloat64', 'dualSrcBlend'])
    expect(pEnabledFeatures[name] ?? false, name).toBe(offered[name]);
});

test("a pipeline's own module, for a shader with overrides, goes with the pipeline", async () => {
  const { live, calls, runtime } = await startStandIn();
  await run('tryPipeline', { wgsl: `override red = 1.0; ${COVER} ${paint('red')}` });
  await runtime.close();
  expect([calls('vkCreateShaderModule').length, live('ShaderModule')]).toEqual([2, 0]);
});

describe('for lavapipe 22.3', () => {
  test('a fragment shader takes by a shuffle each word of a uniform whose place is known', () => {
    const module = SpirvModule.parse(compileWgsl(UNIFORMS_WGSL, 'test'));
    spreadUniformsOverLanes(module);
    const [three, matrix, other, single] = [3, 9, 4, 4];
    expect(module.all(Op.GroupNonUniformShuffle)).toHaveLength(three + matrix + other + single);
    expect(module.all(Op.EntryPoint)).toHaveLength(1);
  });

  test("the loads come after a shader's variables, even with line numbers among those", () => {
    const NO_LINE = { op: 317, operands: [] };
    const wgsl = `@group(0) @binding(0) var<uniform> color: vec4f;
      @fragment fn main() -> @location(0) vec4f { var copy = color; return copy; }`;
    const module = SpirvModule.parse(compileWgsl(wgsl, 'test'));
    module.instructions = module.instructions.flatMap((each) =>
      each.op === Op.Label ? [NO_LINE, each, NO_LINE] : each,
    );
    spreadUniformsOverLanes(module);
    const ops = module.instructions.map(({ op }) => op);
    expect(ops.indexOf(Op.FunctionCall)).toBe(ops.lastIndexOf(Op.Variable) + 1);
  });

  test('no other driver gets that', () => {
    const lavapipe = 'llvmpipe (LLVM 15.0.6, 256 bits)';
    expect(gathersUniforms(lavapipe, 'llvmpipe Mesa 22.3.6 (LLVM 15.0.6)')).toBe(true);
    expect(gathersUniforms(lavapipe, 'llvmpipe Mesa 24.2.8 (LLVM 15.0.6)')).toBe(false);
    expect(gathersUniforms('llvmpipe (LLVM 15.0.6, 128 bits)', 'llvmpipe Mesa 22.3.6')).toBe(false);
    expect(gathersUniforms('AMD Radeon RX 6600 (RADV NAVI23)', 'radv Mesa 22.3.6')).toBe(false);
  });
});

describe('for MoltenVK', () => {
  test('no word that Metal reserves reaches the driver as the name of an entry point', async () => {
    const { calls } = await startStandIn();
    await run('tryPipeline', { wgsl: `${COVER} ${paint(1)} @compute @workgroup_size(1) fn kernel() {}` });
    await enqueue(runSpirv, { spirv: compileWgsl('@compute @workgroup_size(1) fn main() {}', 'main') });
    const names = [
      ...calls('vkCreateGraphicsPipelines').flatMap(({ args }) => args[2][0].pStages),
      ...calls('vkCreateComputePipelines').map(({ args }) => args[2][0].stage),
    ].map(({ pName }) => pName);
    const modules = calls('vkCreateShaderModule').map(({ args }) => Buffer.from(args[1].pCode.buffer));
    expect([names.length, modules.length]).toEqual([3, 2]);
    for (const text of [...names, ...modules])
      expect(String(text)).not.toMatch(/vertex|fragment|kernel|main/);
  });

  test("the portability subset's features are enabled as the device offers them", async ({
    onTestFinished,
  }) => {
    const [EXTENSION, STRUCTURE_TYPE] = ['VK_KHR_portability_subset', 1_000_163_000];
    // Its fifteen members.
    const offered = [1, 1, 1, 1, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1];
    /** Takes the subset's struct out of a chain, because the real driver has none, and gives its members. */
    const takeMembers = (head) => {
      const { view } = scratch.page;
      const struct = nextOf(head);
      if (struct === 0n) return undefined;
      if (view.getUint32(offsetOf(struct), true) !== STRUCTURE_TYPE) return takeMembers(struct);
      view.setBigUint64(offsetOf(head) + 8, nextOf(struct), true);
      return new Uint32Array(view.buffer, view.byteOffset + offsetOf(struct) + 16, offered.length);
    };
    let enabled;
    const { instanceApi } = systemLibrary;
    const spy = vi.spyOn(systemLibrary, 'instanceApi').mockImplementation((instance) => {
      const api = instanceApi(instance);
      return {
        ...api,
        vkEnumerateDeviceExtensionProperties: (...args) => [
          ...api.vkEnumerateDeviceExtensionProperties(...args),
          { extensionName: EXTENSION },
        ],
        vkGetPhysicalDeviceFeatures2(physical, features) {
          takeMembers(features)?.set(offered);
          api.vkGetPhysicalDeviceFeatures2(physical, features);
        },
        vkCreateDevice(physical, info) {
          const names = info.ppEnabledExtensionNames;
          const pNext = () => {
            // Any struct will do for a head, which the driver never sees.
            const head = VkPhysicalDeviceProperties2.link({ pNext: info.pNext })();
            enabled = names.includes(EXTENSION) && [...(takeMembers(head) ?? [])];
            return nextOf(head);
          };
          return api.vkCreateDevice(physical, {
            ...info,
            pNext,
            ppEnabledExtensionNames: names.filter((name) => name !== EXTENSION),
          });
        },
      };
    });
    onTestFinished(() => spy.mockRestore());
    await startStandIn();
    expect(enabled).toEqual(offered);
    expect(await picture('indirect')).toBe('R.R');
  });
});
