// How errors reach the program: scopes, events, invalid objects and compilation messages.
import { MAP } from '../harness/flags.js';
import { color, destroyed, pattern } from '../harness/kit.js';
import { cases, variants } from '../harness/tables.js';
import { EMPTY_COMPUTE, MIX, renderDescriptor } from './shaders.js';

const INVALID = 'GPUValidationError';
const fail = (t, label) => t.device.createBuffer({ size: 4, usage: 0, label });
const pop = async (t) => t.classOf(await t.device.popErrorScope());

const scopes = cases('error scope', {
  'gives null when nothing failed': async (t) => {
    t.device.pushErrorScope('validation');
    t.buffer();
    t.note('error', await pop(t), null);
  },
  'the innermost one takes the error': async (t) => {
    for (let depth = 0; depth < 2; depth++) t.device.pushErrorScope('validation');
    fail(t);
    t.device.pushErrorScope('validation');
    t.note('errors', await Promise.all([pop(t), pop(t), pop(t)]), [null, INVALID, null]);
  },
  'an error passes those with other filters': async (t) => {
    for (const filter of ['validation', 'out-of-memory', 'internal']) t.device.pushErrorScope(filter);
    fail(t);
    t.note('errors', await Promise.all([pop(t), pop(t), pop(t)]), [null, null, INVALID]);
  },
  'keeps the first error, which is a GPUError that names the label': async (t) => {
    t.device.pushErrorScope('validation');
    for (const label of ['earlier-label', 'later-label']) fail(t, label);
    const error = await t.device.popErrorScope();
    t.note('first', error.message.includes('earlier-label'), true);
    t.note('class', error instanceof t.globals.GPUError, true);
  },
  'the one that is open at finish takes the error of an encoder': async (t) => {
    const encoder = t.device.createCommandEncoder();
    const errors = [() => encoder.clearBuffer(t.buffer(), 1), () => encoder.finish()].map((call) => {
      t.device.pushErrorScope('validation');
      call();
      return pop(t);
    });
    t.note('errors', await Promise.all(errors), [null, INVALID]);
  },
  'belongs to one device': async (t) => {
    t.plainDevice.pushErrorScope('validation');
    t.device.pushErrorScope('validation');
    fail(t.plain);
    t.note('errors', [await pop(t), await pop(t.plain)], [null, INVALID]);
  },
  'an unknown filter is a TypeError': (t) => {
    try {
      t.device.pushErrorScope('all');
    } catch (error) {
      t.note('thrown', error.name, 'TypeError');
    }
  },
  'errors outside any become events, and there is none to pop': async (t) => {
    const device = await t.ownDevice();
    t.note('pop', await device.popErrorScope().catch((error) => error.name), 'OperationError');
    const seen = [];
    const removed = () => seen.push('removed');
    device.addEventListener('uncapturederror', removed);
    device.removeEventListener('uncapturederror', removed);
    device.addEventListener('uncapturederror', (event) =>
      seen.push(`${event.type} ${t.classOf(event.error)}`),
    );
    const nextEvent = () =>
      new Promise((resolve) => {
        device.onuncapturederror = resolve;
      });
    const first = nextEvent();
    device.pushErrorScope('out-of-memory');
    fail(t);
    t.note('scope', await pop(t), null);
    t.note('event', (await first) instanceof t.globals.GPUUncapturedErrorEvent, true);
    const second = nextEvent();
    device.createShaderModule({ code: 'fn' });
    await second;
    await device.queue.onSubmittedWorkDone();
    t.note('seen', seen, Array(2).fill(`uncapturederror ${INVALID}`));
  },
});

const BROKEN = {
  'a syntax error': ['\n\nfn main( {}', 3],
  'an unknown name': ['fn f() {\n  let a = b;\n}', 2],
  'a wrong type': ['fn f() {\n\n\n  let a: u32 = 1.5f;\n}', 4],
  'an extension that does not exist': ['enable nothing;', 1],
  'an extension whose feature is missing': ['enable f16;', 1],
  recursion: ['fn f() { f(); }', 1],
  'a failed assertion': ['\nconst_assert 1 > 2;', 2],
  'a resource without a binding': ['\nvar<uniform> a: f32;', 2],
  'a write to read-only storage': ['@group(0) @binding(0) var<storage> a: f32;\nfn f() { a = 1; }', 2],
  'a vertex stage without a position': ['@vertex fn f() -> @location(0) f32 { return 1; }', 1],
};
const shaders = variants(
  'a shader is refused, with the line, for',
  (t, [code, line]) =>
    t.refused('createShaderModule', async () => {
      const { messages } = await t.device.createShaderModule({ code }).getCompilationInfo();
      t.note('line', messages.find(({ type }) => type === 'error')?.lineNum, line);
    }),
  BROKEN,
);

const dropped = variants(
  'a whole submit is dropped for',
  async (t, spoil) => {
    const [buffer, texture] = [t.filled(32), t.filledTexture()];
    const before = t.encode((encoder) => encoder.clearBuffer(buffer));
    const after = t.encode((encoder) =>
      encoder.beginRenderPass({ colorAttachments: [color(texture)] }).end(),
    );
    let bad;
    await t.step('spoil', () => {
      bad = spoil(t);
    });
    t.queue.writeBuffer(buffer, 0, pattern(4, 7));
    await t.refused('submit', () => t.queue.submit([before, bad, after]));
    await t.refused('submit', () => t.queue.submit([before]), 'the others are used up');
    await t.readBuffer(buffer);
    await t.readTexture(texture);
  },
  {
    'an invalid command buffer': (t) => t.encode((encoder) => encoder.popDebugGroup()),
    'a destroyed buffer': (t) => t.encode((encoder) => encoder.clearBuffer(destroyed(t.buffer()))),
    'a mapped buffer': (t) =>
      t.encode((encoder) => encoder.clearBuffer(t.buffer(4, 8, { mappedAtCreation: true }))),
    'a pipeline of an invalid shader': (t) => {
      const pipeline = t.device.createComputePipeline({
        layout: 'auto',
        compute: { module: t.device.createShaderModule({ code: 'fn' }) },
      });
      return t.encode((encoder) => {
        const pass = encoder.beginComputePass();
        pass.setPipeline(pipeline);
        pass.end();
      });
    },
  },
);

const others = cases('errors', {
  'a valid shader has no error messages': async (t) => {
    const { messages } = await t.module(MIX).getCompilationInfo();
    t.note('messages', messages.length, 0);
  },
  'all that is made from an invalid shader is invalid': async (t) => {
    const made = {};
    const steps = {
      createShaderModule: () => t.device.createShaderModule({ code: `${MIX} fn` }),
      createComputePipeline: () =>
        t.device.createComputePipeline({ layout: 'auto', compute: { module: made.createShaderModule } }),
      createRenderPipeline: () =>
        t.device.createRenderPipeline({
          ...renderDescriptor(t),
          vertex: { module: made.createShaderModule },
        }),
      getBindGroupLayout: () => made.createComputePipeline.getBindGroupLayout(0),
      createPipelineLayout: () => t.layout(made.getBindGroupLayout),
      createBindGroup: () => t.group(made.getBindGroupLayout, { buffer: t.buffer() }),
      finish: () => t.compute((pass) => pass.setBindGroup(0, made.createBindGroup)),
      'bundle.finish': () => t.bundle((encoder) => encoder.setPipeline(made.createRenderPipeline)),
    };
    for (const [call, make] of Object.entries(steps))
      await t.refused(call, () => {
        made[call] = make();
      });
    await t.refused('finish', () =>
      t.render(t.texture(), (pass) => pass.executeBundles([made['bundle.finish']])),
    );
  },
  'all that uses an invalid buffer or texture is invalid': async (t) => {
    let [buffer, texture, view] = [];
    await t.refused('createBuffer', () => {
      buffer = t.buffer(16, 15);
    });
    await t.refused('createTexture', () => {
      texture = t.texture({ mipLevelCount: 9 });
    });
    t.note('attributes', [buffer.size, buffer.usage, texture.mipLevelCount], [16, 15, 9]);
    await t.refused('createView', () => {
      view = texture.createView();
    });
    await t.refused('writeBuffer', () => t.queue.writeBuffer(buffer, 0, pattern(4)));
    await t.refused('writeTexture', () => t.queue.writeTexture({ texture }, pattern(4), {}, [1]));
    await t.refused('mapAsync', () => buffer.mapAsync(MAP.READ));
    await t.refused('createBindGroup', () => t.group(t.groupLayout({ texture: {} }), view));
    await t.refused('finish', () => t.submit((encoder) => encoder.clearBuffer(buffer)));
    await t.refused('finish', () => t.render(view));
  },
  'an asynchronous pipeline rejects with a GPUPipelineError, and gives no other error': async (t) => {
    const descriptor = { layout: 'auto', compute: { module: t.module(EMPTY_COMPUTE), entryPoint: 'none' } };
    const error = await t.device.createComputePipelineAsync(descriptor).catch((reason) => reason);
    t.note(
      'error',
      [error instanceof t.globals.GPUPipelineError, error.name, error.reason],
      [true, 'GPUPipelineError', 'validation'],
    );
  },
  'a refused write changes nothing': async (t) => {
    const [buffer, texture] = [t.filled(16), t.filledTexture()];
    await t.refused('writeBuffer', () => t.queue.writeBuffer(buffer, 8, new Uint8Array(12)));
    await t.refused('writeTexture', () =>
      t.queue.writeTexture({ texture }, new Uint8Array(63), { bytesPerRow: 16 }, [4, 4]),
    );
    await t.readBuffer(buffer);
    await t.readTexture(texture);
  },
});

export default [scopes, shaders, dropped, others];
