// What shaders, layouts and pipelines must do alike on every back end that draws.
import { device, flush, quote, start, Worker } from 'renderpipe';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { COVER, Kit, paint } from '../vulkan/kit.js';
import { picture, run } from './programs.js';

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
}
