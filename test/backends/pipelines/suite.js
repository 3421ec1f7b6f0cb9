// What shaders, layouts and pipelines must do alike on every back end that draws.
import { BufferUsage, device, flush, quote, start, Worker } from 'renderpipe';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { compileWgsl } from '../../../dist/backends/vulkan/wgsl.js';
import { COVER, Kit, paint } from '../vulkan/kit.js';
import { picture, run, writing } from './programs.js';

/** Returns a function that takes the messages of the errors reported so far. */
export function testPipelines(backend, entry) {
  const errors = [];
  const kit = new Kit();
  let runtime;

  async function reported() {
    await flush();
    return errors.splice(0);
  }

  beforeAll(async () => {
    const worker = () => new Worker(entry, { type: 'module' });
    const onError = (error) => errors.push(error.message);
    runtime = await start({ backend: backend(), worker, settings: { workers: 1 }, onError });
  });

  afterEach(async () => {
    kit.release();
    expect(await reported()).toEqual([]);
  });

  afterAll(async () => expect(await runtime.close()).toMatchObject({ leaks: [] }));

  describe('an optional pipeline', () => {
    const faults = [
      ['does not compile', `${COVER} ${paint('nope')}`],
      ['lacks its entry point', COVER],
      [
        'uses a binding that the layout lacks',
        `@group(0) @binding(5) var<uniform> v: vec4f; ${COVER} ${paint('v')}`,
      ],
    ];

    test('draws like any other when it is sound', async () => {
      expect(await picture('optional', { wgsl: `${COVER} ${paint('1, 0, 0, 1')}`, overdraw: true })).toBe(
        'GRG',
      );
    });

    test.each(faults)(
      'whose shader %s is reported once, and draws no color and no depth',
      async (_, wgsl) => {
        expect(await picture('optional', { wgsl })).toBe('G.G');
        expect(await reported()).toEqual([expect.stringMatching(/^RP_BAD_SHADER/)]);
        expect(await picture('optional', { wgsl, overdraw: true })).toBe('GGG');
        expect(await reported()).toHaveLength(1);
      },
    );

    test('has failed, as the device says, with or without a fragment stage', async () => {
      const depthOnly = { targets: [], depthStencil: { format: 'depth32float' } };
      const pipelines = [
        kit.pipeline('fn {', { optional: true, multisample: { count: 4, alphaToCoverageEnabled: true } }),
        kit.pipeline('fn {', { optional: true, ...depthOnly }),
        kit.pipeline(COVER, { optional: true, ...depthOnly }),
      ];
      expect(await reported()).toHaveLength(2);
      expect(pipelines.map(device.hasFailed)).toEqual([true, true, false]);
    });

    test('draws nothing whatever its blending and stencil would have done', async () => {
      const blend = { color: { operation: 'min', srcFactor: 'zero' }, alpha: {} };
      const depthStencil = { format: 'depth32float', stencilFront: { passOp: 'invert' } };
      const targets = [{ format: 'rgba8unorm', blend }];
      expect(await picture('optional', { wgsl: 'fn {', targets, depthStencil })).toBe('G.G');
      expect(await reported()).toHaveLength(1);
    });

    test('takes its pass down when it is not optional after all', async () => {
      await expect(picture('optional', { wgsl: 'fn {', optional: false })).rejects.toThrow(/RP_BAD_SHADER/);
      await reported();
    });
  });

  describe('a compile error', () => {
    const NAME = 'material "Water", surface';
    const generated = (lines, name = NAME) =>
      [
        '// Größe 🌊',
        'fn scale(x: f32) -> f32 { return x; }',
        `//#line 1 ${quote(name)}`,
        ...lines,
        '//#line 40 "frame"',
        '@compute @workgroup_size(1) fn main() { _ = surface(); }',
      ].join('\n');
    const errorOf = async (wgsl) => {
      kit.keep(device.createShader({ label: 'whole', wgsl }));
      const [message, ...others] = await reported();
      expect(others).toEqual([]);
      return message;
    };

    test.each([
      ['an unknown name', '  return nope;'],
      ['a missing bracket', '  return (1.0;'],
      ['a wrong result', '  return vec2f(1);'],
      ['a wrong argument', '  return scale(count);'],
      ['a wrong operand', '  return count + scale(2);'],
    ])("for %s gives the marked line's name, number and text", async (_, line) => {
      const lines = ['fn surface() -> f32 {', '  var count = 1u;', line, '}'];
      for (const wgsl of [
        generated(lines),
        `override unused = 1;\n${generated(lines)}`.replaceAll('\n', '\r\n'),
      ]) {
        const message = await errorOf(wgsl);
        expect(message).toContain(`RP_BAD_SHADER: shader "whole" does not compile:\n${NAME}, line 3: `);
        expect(message).toContain(`\n    ${line.trim()}`);
      }
    });

    test('after the next mark belongs to that one', async () => {
      expect(await errorOf(generated(['fn other() {}']))).toMatch(/\nframe, line 40: .*surface/);
    });

    test('about two lines names both', async () => {
      const message = await errorOf(generated(['fn surface() -> f32 { return 1; }', 'fn main() {}']));
      expect(message).toContain('\nframe, line 40: ');
      expect(message).toContain(`\n${NAME}, line 2: `);
    });

    test("keeps a mark's name on one line", async () => {
      const message = await errorOf(generated(['fn surface() { nope(); }'], 'a\u2028b\n\x1b'));
      expect(message).toContain('\na\\u2028b\\u000a\\u001b, line 1: ');
    });

    test.each(['', ' //#line 7 "a"', '//#line 7 a', '//#line 7 "a" "b"', '//#line "a"'])(
      'under %j, which is no mark, has its place in the whole module',
      async (line) => expect(await errorOf(`${line}\nconst a = nope;`)).toMatch(/:2:11/),
    );
  });

  describe('constants', () => {
    const wgsl = `
      const FIRST = 10;
      @id(FIRST + 2) override lanes = 1u;
      override gain: f32;
      override twice = gain * 2;
      override on = false;
      override offset = 0;
      override unused: u32;
      var<workgroup> count: atomic<u32>;
      @group(0) @binding(0) var<storage, read_write> o: array<f32>;
      @compute @workgroup_size(lanes) fn main() {
        atomicAdd(&count, 1);
        workgroupBarrier();
        o[0] = f32(atomicLoad(&count)); o[1] = twice; o[2] = f32(on); o[3] = f32(offset);
      }`;
    const compute = (constants) => run('kernel', { wgsl, words: 4, constants }, Float32Array);

    test.each([
      [{ gain: 0.1 }, [1, Math.fround(0.2), 0, 0]],
      [{ 12: 6.9, gain: -3, on: true, offset: -(2 ** 31) }, [6, -6, 1, -(2 ** 31)]],
      [{ gain: 1e-60, twice: 2 ** 70, on: -0.5, offset: -7.9, unused: -0.5 }, [1, 2 ** 70, 1, -7]],
      [{ gain: 1e-60 }, [1, 0, 0, 0]],
    ])('%j replace the defaults', async (constants, expected) => {
      expect(await compute(constants)).toEqual(expected);
    });

    test.each([[{ gain: 1, 12: 0 }], [{ gain: 3e38 }]])(
      '%j make the shader invalid, which fails the pipeline',
      async (constants) => {
        await expect(compute(constants)).rejects.toThrow(/RP_BAD_SHADER/);
        await reported();
      },
    );

    test('belong to one stage of one pipeline', async () => {
      const pairs = [
        [{}, { green: true, size: 0 }],
        [{ size: 0 }, { green: true }],
        [{ green: true }, { green: false }],
      ];
      expect(await picture('stageConstants', { pairs })).toBe('G.R');
    });

    test('reach a shader that also has SPIR-V', async () => {
      const both = { wgsl: writing('n', 'override n = 1u;') };
      both.spirv = [...compileWgsl(both.wgsl, 'both')];
      expect(await run('kernel', { ...both, constants: { n: 5 } }, Uint32Array)).toEqual([5]);
    });
  });

  test("a stage's only entry point needs no name, whatever its comments and other stages say", async () => {
    const wgsl = writing(3, `${COVER} /* /* */ @compute fn old() {} */ // @compute fn older() {}\n`);
    expect(await run('kernel', { wgsl }, Uint32Array)).toEqual([3]);
  });

  test('an automatic layout serves both stages, with a gap for a group that neither uses', async () => {
    expect(await run('autoDraw')).toEqual([100, 51, 102, 255]);
  });

  test.each([true, false])('groups that are left out need no bind group (auto: %s)', async (auto) => {
    const wgsl = writing(4).replace('@group(0)', '@group(3)');
    expect(await run('kernel', { wgsl, group: 3, auto }, Uint32Array)).toEqual([4]);
  });

  test('a group stays bound while pipelines take and leave out the one before it', async () => {
    expect(await picture('changingGaps')).toBe('GRGGG');
  });

  test("for a shader that does not compile, the one error is the compiler's", async () => {
    const module = kit.keep(device.createShader({ wgsl: '@compute fn main( { override' }));
    const compute = { module, constants: { a: 1 } };
    const pipeline = kit.keep(device.createComputePipeline({ layout: 'auto', compute }));
    expect(await reported()).toEqual([expect.stringMatching(/^RP_BAD_SHADER.*does not compile/)]);
    expect(device.hasFailed(pipeline)).toBe(true);
  });

  test('a binding may be visible to no stage', () => {
    kit.group({ buffer: kit.buffer(BufferUsage.UNIFORM, 16), as: { visibility: 0, buffer: {} } });
    return expect(reported()).resolves.toEqual([]);
  });

  test('a group fits any layout with the same entries', async () => {
    expect(await picture('twinLayouts')).toBe('RG');
  });

  test.each([
    [undefined, 200],
    [0b0111, 150],
    [0xfffffff4, 50],
    [0, 0],
  ])('a sample mask of %s writes only those samples', async (mask, value) => {
    expect(await run('sampleMask', { mask })).toEqual([value, value, value, value]);
  });

  test.each(['uint16', 'uint32'])(
    'strips of %s restart, and a null vertex slot needs no buffer',
    async (format) => {
      expect(await picture('strips', { format })).toBe('R.R');
    },
  );

  return reported;
}
