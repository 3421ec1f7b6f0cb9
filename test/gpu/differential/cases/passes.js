// Render passes: attachments, their loads and stores, multisampling and queries.

import { RENDERED } from '../harness/flags.js';
import { COLOR_FORMATS, isRenderable, scalarOf } from '../harness/formats.js';
import { color, computePass, depthStencil, renderPass } from '../harness/kit.js';
import { cases, rowsFor, variants } from '../harness/tables.js';
import {
  COVER_VERTEX,
  cover,
  probe,
  renderPipeline,
  SHAPES,
  sharedPipeline,
  vertexBuffer,
} from './shaders.js';

const CLEAR_VALUES = { f32: [0.25, 0.75, 1, 0], u32: [1, 200, 3, 2], i32: [-1, 100, -128, 2] };
const clears = variants(
  'formats',
  (t, format) => {
    const target = t.texture({ format, usage: RENDERED });
    t.render({ colorAttachments: [color(target, { clearValue: CLEAR_VALUES[scalarOf(format)] })] });
    return t.readTexture(target);
  },
  rowsFor(COLOR_FORMATS.filter(isRenderable), (format) => `a pass clears ${format}`),
);

const LEVELS = { size: [4, 4, 3], mipLevelCount: 2 };
const ONE = { dimension: '2d', baseArrayLayer: 1, baseMipLevel: 1, mipLevelCount: 1 };
const attachments = variants(
  'attachment',
  (t, [descriptor, view, more]) => {
    const target = t.filledTexture(descriptor);
    t.render(
      { colorAttachments: [color(target, { view: view ? target.createView(view) : target, ...more })] },
      (pass) => {
        pass.setScissorRect(0, 0, 1, 2);
        cover(pass, sharedPipeline(t, view?.format && { target: { format: view.format } }));
      },
    );
    return t.readTexture(target);
  },
  {
    'may be a texture': [{}],
    'is loaded': [{}, {}, { loadOp: 'load' }],
    'is cleared to a dictionary, whatever the scissor': [
      {},
      {},
      { clearValue: { r: 0.25, g: 2, b: -1, a: 1 } },
    ],
    'may be one level of one layer': [LEVELS, ONE],
    'may be a slice of a volume': [{ ...LEVELS, dimension: '3d' }, { mipLevelCount: 1 }, { depthSlice: 2 }],
    'encodes as its view says': [
      { viewFormats: ['rgba8unorm-srgb'] },
      { format: 'rgba8unorm-srgb' },
      { clearValue: [0.25, 0.25, 0.25, 1] },
    ],
    'is zero after a discard, and its neighbours are kept': [LEVELS, ONE, { storeOp: 'discard' }],
  },
);

const multisampled = variants(
  'multisampling',
  (t, { code = SHAPES, ...multisample }) => {
    const [samples, resolved] = [t.texture({ size: [2, 2], sampleCount: 4 }), t.filledTexture(LEVELS)];
    t.render(
      { colorAttachments: [color(samples, { resolveTarget: resolved.createView(ONE), storeOp: 'discard' })] },
      (pass) => {
        pass.setPipeline(
          sharedPipeline(t, {
            code,
            buffers: [vertexBuffer()],
            multisample: { count: 4, ...multisample },
          }),
        );
        pass.setVertexBuffer(0, t.filled(Float32Array.of(0, 0, 8, 0, 0, 8)));
        pass.draw(3);
      },
    );
    return t.readTexture(resolved);
  },
  {
    'an edge is resolved into one level of one layer': {},
    'the mask drops samples': { mask: 5 },
    'alpha covers all samples or none': {
      alphaToCoverageEnabled: true,
      code: SHAPES.replace('f32(front), 1)', '1, f32(in.position.x < 1))'),
    },
  },
);

const depthOnly = (texture, more) => ({
  colorAttachments: [],
  depthStencilAttachment: depthStencil(texture, more),
});
const readAspects = async (t, texture, depth, stencil) => {
  await t.readTexture(texture, depth, { aspect: 'depth-only' });
  await t.readTexture(texture, stencil, { aspect: 'stencil-only' });
};
const BOTH = 'depth32float-stencil8';
const LOAD = { depthLoadOp: 'load', stencilLoadOp: 'load' };
const aspects = variants(
  'depth and stencil',
  (t, [more, depth, stencil]) => {
    const texture = t.texture({ format: BOTH });
    t.render(depthOnly(texture, { view: texture, depthClearValue: 0.5, stencilClearValue: 0x107 }));
    t.render(depthOnly(texture, { ...LOAD, ...more }));
    return readAspects(t, texture, depth, stencil);
  },
  {
    'are loaded': [{}],
    'are cleared apart': [{ depthLoadOp: 'clear', depthClearValue: 0.25 }],
    'keep stencil when depth is discarded': [{ depthStoreOp: 'discard' }, 'zeros'],
    'keep depth when stencil is discarded': [{ stencilStoreOp: 'discard' }, 'data', 'zeros'],
    'keep read-only depth while stencil is cleared': [
      {
        depthReadOnly: true,
        depthLoadOp: undefined,
        depthStoreOp: undefined,
        stencilLoadOp: 'clear',
        stencilClearValue: 9,
      },
    ],
  },
);

async function resultsOf(t, querySet, first, count) {
  const buffer = t.filled(512);
  t.submit((encoder) => encoder.resolveQuerySet(querySet, first, count, buffer, 256));
  const bytes = await t.contents(buffer);
  t.bytes('after the results', bytes.subarray(256 + count * 8));
  return [...new BigUint64Array(bytes.buffer, 256, count)];
}

const others = cases('pass', {
  'a new attachment loads as zeros, as does a discarded one': async (t) => {
    const [fresh, used] = [t.texture(), t.filledTexture()];
    t.submit((encoder) => {
      renderPass(encoder, {
        colorAttachments: [color(used, { storeOp: 'discard', clearValue: [1, 1, 1, 1] })],
      });
      renderPass(encoder, {
        colorAttachments: [fresh, used].map((target) => color(target, { loadOp: 'load' })),
      });
    });
    for (const target of [fresh, used]) await t.readTexture(target, 'zeros');
  },
  'large integers are cleared exactly': async (t) => {
    const targets = ['rg32uint', 'rg32sint'].map((format) => t.texture({ format }));
    const values = [
      [2 ** 32 - 1, 2 ** 24 + 1, 0, 0],
      [-(2 ** 31), 2 ** 31 - 1, 0, 0],
    ];
    t.render({
      colorAttachments: targets.map((target, index) => color(target, { clearValue: values[index] })),
    });
    for (const target of targets) await t.readTexture(target);
  },
  'several targets are drawn, with a gap between them': async (t) => {
    const code = `${COVER_VERTEX} struct Out { @location(0) a: vec4f, @location(2) b: vec2u }
      @fragment fn fs(in: Varyings) -> Out { return Out(in.color, vec2u(in.position.xy)); }`;
    const targets = [t.texture({ format: 'bgra8unorm' }), null, t.texture({ format: 'rg16uint' })];
    const pipeline = renderPipeline(t, {
      code,
      targets: targets.map((target) => target && { format: target.format }),
    });
    t.render({ colorAttachments: targets.map((target) => target && color(target)) }, (pass) =>
      cover(pass, pipeline),
    );
    for (const target of targets.filter(Boolean)) await t.readTexture(target);
  },
  'a pipeline without a fragment stage writes depth, and stencil where depth fails': (t) => {
    const texture = t.texture({ format: BOTH });
    const face = { depthFailOp: 'increment-clamp' };
    const pipeline = renderPipeline(t, {
      fragment: null,
      depthStencil: {
        format: BOTH,
        depthWriteEnabled: true,
        depthCompare: 'less',
        stencilFront: face,
        stencilBack: face,
      },
    });
    t.render(depthOnly(texture), (pass) => {
      for (const instance of [2, 1, 0]) cover(pass, pipeline, instance);
    });
    return readAspects(t, texture);
  },
  'read-only depth is tested and sampled at once': (t) => {
    const [depth, target] = [t.texture({ format: 'depth32float' }), t.texture()];
    const code = `${COVER_VERTEX} @group(0) @binding(0) var depth: texture_depth_2d;
      @fragment fn fs(in: Varyings) -> @location(0) vec4f { return in.color * textureLoad(depth, vec2(0), 0); }`;
    const pipeline = renderPipeline(t, {
      code,
      depthStencil: { format: depth.format, depthWriteEnabled: false, depthCompare: 'less' },
    });
    t.render(depthOnly(depth, { depthClearValue: 0.5 }));
    t.render(
      {
        colorAttachments: [color(target)],
        depthStencilAttachment: { view: depth.createView(), depthReadOnly: true },
      },
      (pass) => {
        pass.setBindGroup(0, t.group(pipeline, depth.createView()));
        for (const instance of [3, 0]) cover(pass, pipeline, instance);
      },
    );
    return t.readTexture(target);
  },
  'each mip level is drawn from the one above': (t) => {
    const texture = t.filledTexture({ size: [8, 8], mipLevelCount: 4 });
    const code = `${COVER_VERTEX} @group(0) @binding(0) var above: texture_2d<f32>;
      @fragment fn fs(in: Varyings) -> @location(0) vec4f { return textureLoad(above, vec2u(in.position.xy) * 2, 0).gbar; }`;
    const pipeline = renderPipeline(t, { code });
    const level = (baseMipLevel) => texture.createView({ baseMipLevel, mipLevelCount: 1 });
    t.submit((encoder) => {
      for (const above of [0, 1, 2]) {
        renderPass(encoder, level(above + 1), (pass) => {
          pass.setBindGroup(0, t.group(pipeline, level(above)));
          cover(pass, pipeline);
        });
      }
    });
    return t.readTexture(texture);
  },
  'stored samples can be copied, read by a shader, and resolved by a later pass': async (t) => {
    const [samples, copy, target, out] = [
      t.texture({ sampleCount: 4 }),
      t.texture({ sampleCount: 4 }),
      t.texture(),
      t.buffer(64),
    ];
    t.render(samples, (pass) => cover(pass, sharedPipeline(t, { multisample: { count: 4, mask: 6 } })));
    t.submit((encoder) => encoder.copyTextureToTexture({ texture: samples }, { texture: copy }, [4, 4]));
    t.dispatch(
      probe(
        'vec4f',
        ['var image: texture_multisampled_2d<f32>'],
        'for (var i = 0; i < 4; i++) { out[i] = textureLoad(image, vec2(1), i); }',
      ),
      { buffer: out },
      copy.createView(),
    );
    t.render({ colorAttachments: [color(copy, { loadOp: 'load', resolveTarget: target })] });
    await t.readBuffer(out);
    await t.readTexture(target);
  },
  'the viewport and the scissor start afresh, and debug groups change nothing': (t) => {
    const target = t.texture();
    const grouped = (encoder, record) => {
      encoder.pushDebugGroup('größe 🎲');
      encoder.insertDebugMarker('');
      record?.();
      encoder.popDebugGroup();
    };
    t.submit((encoder) =>
      grouped(encoder, () => {
        computePass(encoder, (pass) => grouped(pass));
        renderPass(encoder, target, (pass) => {
          pass.setViewport(0, 0, 1, 1, 0, 1);
          pass.setScissorRect(0, 0, 1, 1);
        });
        renderPass(encoder, target, (pass) =>
          grouped(pass, () =>
            pass.executeBundles([
              t.bundle((bundle) => grouped(bundle, () => cover(bundle, sharedPipeline(t)))),
            ]),
          ),
        );
      }),
    );
    return t.readTexture(target);
  },
  'occlusion queries tell whether anything was drawn, and are zero when unused': async (t) => {
    const occlusionQuerySet = t.querySet('occlusion', 5);
    for (const [drawn, empty, expected] of [
      [1, 3, [true, false, false, false]],
      [3, 1, [false, false, true, false]],
    ]) {
      t.render({ colorAttachments: [color(t.texture())], occlusionQuerySet }, (pass) => {
        for (const index of [drawn, empty]) {
          pass.beginOcclusionQuery(index);
          if (index === drawn) cover(pass, sharedPipeline(t));
          pass.endOcclusionQuery();
        }
      });
      t.note('passed', (await resultsOf(t, occlusionQuerySet, 1, 4)).map(Boolean), expected);
    }
  },
  'timestamps do not run backwards': async (t) => {
    const querySet = t.querySet('timestamp', 5);
    t.compute(undefined, {
      timestampWrites: { querySet, beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 1 },
    });
    await t.queue.onSubmittedWorkDone();
    t.render({
      colorAttachments: [color(t.texture())],
      timestampWrites: { querySet, endOfPassWriteIndex: 3 },
    });
    const times = await resultsOf(t, querySet, 0, 5);
    t.note('in order', times[0] > 0 && times[0] <= times[1] && times[1] <= times[3], true);
  },
  'a timestamp that was never written is zero': async (t) => {
    t.note('written', (await resultsOf(t, t.querySet('timestamp', 1), 0, 1)).map(Boolean), [false]);
  },
});

export default [clears, attachments, multisampled, aspects, others];
