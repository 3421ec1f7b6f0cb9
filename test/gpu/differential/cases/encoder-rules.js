// What is refused in the states of encoders, in the descriptors of passes and bundles, and in queries.
import { RENDERED, SAMPLED } from '../harness/flags.js';
import { color, computePass, depthStencil, destroyed, renderPass } from '../harness/kit.js';
import { at, given, rules } from '../harness/tables.js';

const begin = (t, encoder, kind) =>
  kind === 'render'
    ? encoder.beginRenderPass({ colorAttachments: [color(t.texture())] })
    : encoder.beginComputePass();

/** Runs a script such as 'begin end finish' on one encoder and its latest pass. */
function play(t, kind, script) {
  const encoder = t.device.createCommandEncoder();
  let [pass, commands] = [];
  const actions = {
    begin: () => {
      pass = begin(t, encoder, kind);
    },
    finish: () => {
      commands = encoder.finish();
    },
    end: () => pass.end(),
    clear: () => encoder.clearBuffer(t.buffer()),
    push: () => encoder.pushDebugGroup('group'),
    pop: () => encoder.popDebugGroup(),
    'pass.push': () => pass.pushDebugGroup('group'),
    'pass.pop': () => pass.popDebugGroup(),
    'pass.bind': () => pass.setBindGroup(0, null),
    submit: () => t.queue.submit([commands]),
    twice: () => t.queue.submit([commands, commands]),
  };
  for (const action of script.split(' ')) actions[action]();
}

const passStates = ['render', 'compute'].map((kind) =>
  rules(`a ${kind} pass`, 'finish', (t, script) => play(t, kind, script), {
    'must end before its encoder does': ['begin end finish', 'begin finish'],
    'locks its encoder': ['begin end clear finish', 'begin clear end finish', 'begin push pop end finish'],
    'cannot begin inside another': ['begin end begin end finish', 'begin begin finish'],
    'ends once': ['begin end finish', 'begin end end finish', at('end')],
    'takes no command after its encoder has finished': [
      'begin pass.bind end finish',
      'begin end finish pass.bind submit',
      at('setBindGroup'),
    ],
    'balances its own debug groups': [
      'push begin pass.push pass.pop end pop finish',
      'begin pass.push end finish',
      'push begin pass.pop end finish',
    ],
    'cannot begin after finish': [
      'begin end finish',
      'finish begin',
      at(kind === 'render' ? 'beginRenderPass' : 'beginComputePass'),
    ],
  }),
);

const states = rules('an encoder', 'finish', (t, script) => play(t, 'compute', script), {
  'finishes once': ['finish', 'finish finish'],
  'takes no command after finish': ['clear finish submit', 'finish clear submit', at('clearBuffer')],
  'balances its debug groups': ['push push pop pop finish', 'push finish', 'pop push finish'],
  'has its commands submitted once': ['finish submit', 'finish submit submit', 'finish twice', at('submit')],
});

const colors =
  (...list) =>
  (t) => ({
    colorAttachments: list.map(
      (item) =>
        item &&
        color(t.texture(item.texture).createView(item.view), {
          ...item.more,
          resolveTarget: item.resolve && t.texture(item.resolve).createView(item.resolveView),
        }),
    ),
  });
const textures = (...list) => colors(...list.map((texture) => texture && { texture }));
const withDepth = (texture, more, view) => (t) => {
  const made = t.texture({ format: 'depth24plus-stencil8', ...texture });
  return {
    ...textures({})(t),
    depthStencilAttachment: depthStencil(made, { ...more, ...(view && { view: made.createView(view) }) }),
  };
};
const resolving = (resolve, resolveView, texture = { sampleCount: 4 }) =>
  colors({ texture, resolve, resolveView });
const slices =
  (...list) =>
  (t) => {
    const view = t
      .texture({ size: [8, 8, 4], dimension: '3d', mipLevelCount: 2 })
      .createView({ baseMipLevel: 1 });
    return { colorAttachments: list.map((depthSlice) => color(view, { depthSlice })) };
  };
const layers =
  (...list) =>
  (t) => {
    const texture = t.texture({ size: [4, 4, 2] });
    return {
      colorAttachments: list.map((baseArrayLayer) =>
        color(texture.createView({ dimension: '2d', baseArrayLayer })),
      ),
    };
  };
const resolvedTwice = (isShared) => (t) => {
  const shared = t.texture();
  return {
    colorAttachments: [shared, isShared ? shared : t.texture()].map((target) =>
      color(t.texture({ sampleCount: 4 }), { resolveTarget: target.createView() }),
    ),
  };
};
const NO_DEPTH = { depthLoadOp: undefined, depthStoreOp: undefined };
const NO_STENCIL = { stencilLoadOp: undefined, stencilStoreOp: undefined };
const [R8, MIPS, LAYERS] = [{ format: 'r8unorm' }, { mipLevelCount: 2 }, { size: [4, 4, 2] }];

const descriptors = rules('beginRenderPass', 'finish', (t, describe) => t.render(describe(t)), {
  'needs an attachment': [textures(null, {}), textures(), textures(null)],
  'keeps to maxColorAttachments': [8, 9].map((count) => textures(...Array(count).fill(R8))),
  'keeps to the bytes of a sample': [textures({}, {}, {}, {}), textures({}, {}, {}, {}, R8)],
  'needs RENDER_ATTACHMENT': [
    textures({ usage: 16 }),
    textures({ usage: SAMPLED }),
    colors({ view: { usage: 4 } }),
    withDepth({ usage: SAMPLED }),
  ],
  'needs formats of the right kind': [
    withDepth(),
    textures({ format: 'depth16unorm' }),
    withDepth({ format: 'r32float' }),
  ],
  'needs equal sizes': [
    colors({}, { texture: { size: [9, 9], ...MIPS }, view: { baseMipLevel: 1 } }),
    textures({}, { size: [4, 5] }),
    withDepth({ size: [5, 4] }),
  ],
  'needs equal sample counts': [
    textures({ sampleCount: 4 }, { sampleCount: 4 }),
    textures({}, { sampleCount: 4 }),
    withDepth({ sampleCount: 4 }),
  ],
  'draws into one level of one layer': [
    colors({ view: { dimension: '2d-array' } }),
    textures(MIPS),
    textures(LAYERS),
    withDepth(MIPS),
    withDepth(LAYERS),
  ],
  'needs a slice of a volume, and of nothing else': [
    slices(1),
    slices(2),
    slices(undefined),
    colors({ more: { depthSlice: 0 } }),
  ],
  'draws into no slice twice': [slices(0, 1), slices(1, 1)],
  'draws into no layer twice': [layers(0, 1), layers(1, 1)],
  'resolves from many samples to one': [resolving({}), resolving({}, {}, {}), resolving({ sampleCount: 4 })],
  'resolves to an attachment of the same size and format': [
    resolving({}),
    resolving({ size: [4, 2] }),
    resolving({ format: 'rgba8unorm-srgb' }),
    resolving({ usage: SAMPLED }),
  ],
  'resolves to one level of one layer': [
    resolving(MIPS, { mipLevelCount: 1 }),
    resolving(MIPS),
    resolving(LAYERS),
    resolving({ dimension: '3d', usage: RENDERED }),
  ],
  'resolves to no target twice': [resolvedTwice(false), resolvedTwice(true)],
  'needs all aspects in the view': [
    withDepth({}, {}, { aspect: 'all' }),
    withDepth({}, NO_STENCIL, { aspect: 'depth-only' }),
  ],
  'clears depth to a value from 0 to 1': [0, -0.125, 1.125, undefined].map((depthClearValue) =>
    withDepth({}, { depthClearValue }),
  ),
  'ignores the clear value when depth is loaded': [
    withDepth({}, { depthLoadOp: 'load', depthClearValue: 2 }),
    withDepth({}, { depthClearValue: 2 }),
  ],
  'needs both operations for each written aspect': [
    withDepth(),
    ...Object.keys({ ...NO_DEPTH, ...NO_STENCIL }).map((name) => withDepth({}, { [name]: undefined })),
  ],
  'takes no operations for a read-only aspect': [
    withDepth({}, { ...NO_STENCIL, stencilReadOnly: true }),
    withDepth({}, { stencilReadOnly: true }),
    withDepth({}, { depthReadOnly: true }),
  ],
  'takes no operations for a missing aspect': [
    withDepth({ format: 'stencil8' }),
    withDepth({ format: 'stencil8' }, { depthLoadOp: 'load', depthStoreOp: 'store' }),
    withDepth({ format: 'depth16unorm' }, { stencilLoadOp: 'load', stencilStoreOp: 'store' }),
  ],
  'needs an occlusion set for occlusion': ['occlusion', 'timestamp'].map((type) => (t) => ({
    ...textures({})(t),
    occlusionQuerySet: t.querySet(type),
  })),
  'needs operations and a colour of four numbers': [
    ...[
      { clearValue: [0, 0, 0, 0] },
      { clearValue: { r: 1 } },
      { loadOp: undefined },
      { storeOp: 'keep' },
    ].map((more) => colors({ more })),
    at('beginRenderPass throws TypeError'),
  ],
});

function submitWithout(t, name) {
  const used = {
    target: t.texture({ sampleCount: 4 }),
    resolve: t.texture(),
    depth: t.texture({ format: 'depth16unorm', sampleCount: 4 }),
    occlusion: t.querySet(),
    times: t.querySet('timestamp'),
  };
  const commands = t.encode((encoder) =>
    renderPass(
      encoder,
      {
        colorAttachments: [color(used.target, { resolveTarget: used.resolve.createView() })],
        depthStencilAttachment: depthStencil(used.depth),
        occlusionQuerySet: used.occlusion,
        timestampWrites: { querySet: used.times, endOfPassWriteIndex: 0 },
      },
      (pass) => {
        pass.beginOcclusionQuery(0);
        pass.endOcclusionQuery();
      },
    ),
  );
  if (name) destroyed(used[name]);
  t.queue.submit([commands]);
}
const lifetimes = rules('a render pass', 'submit', submitWithout, {
  'is submitted only with live attachments and query sets': [
    null,
    'target',
    'resolve',
    'depth',
    'occlusion',
    'times',
  ],
});

const TIMESTAMPS = {
  'needs a timestamp set': [
    ['timestamp', 0],
    ['occlusion', 0],
  ],
  'stays inside the set': [
    ['timestamp', 3, 0],
    ['timestamp', 4],
    ['timestamp', 0, 4],
  ],
  'needs one index, or two that differ': [['timestamp', undefined, 1], ['timestamp'], ['timestamp', 1, 1]],
};
const writesOf = (t, [type, beginningOfPassWriteIndex, endOfPassWriteIndex]) => ({
  timestampWrites: { querySet: t.querySet(type), beginningOfPassWriteIndex, endOfPassWriteIndex },
});
const timestamps = [
  rules(
    'timestampWrites of a compute pass',
    'finish',
    (t, row) => t.submit((encoder) => computePass(encoder, undefined, writesOf(t, row))),
    TIMESTAMPS,
  ),
  rules(
    'timestampWrites of a render pass',
    'finish',
    (t, row) => t.render({ ...textures({})(t), ...writesOf(t, row) }),
    TIMESTAMPS,
  ),
];

function query(t, script) {
  const occlusionQuerySet = script.includes('no set') ? undefined : t.querySet();
  t.render({ ...textures({})(t), occlusionQuerySet }, (pass) => {
    for (const action of script) {
      if (action === 'end') pass.endOcclusionQuery();
      else if (action !== 'no set') pass.beginOcclusionQuery(action);
    }
  });
}
const occlusion = rules('an occlusion query', 'finish', query, {
  'needs a place in a set': [
    [3, 'end'],
    [4, 'end'],
    ['no set', 0, 'end'],
  ],
  'is written once in a pass': [
    [0, 'end', 1, 'end'],
    [0, 'end', 0, 'end'],
  ],
  'begins and ends in turn': [[0, 'end'], [0], ['end'], [0, 1, 'end', 'end']],
});

const targets = (...colorFormats) => ({ colorFormats });
const bundles = rules(
  'createRenderBundleEncoder',
  'createRenderBundleEncoder',
  (t, descriptor) => t.bundle(undefined, descriptor),
  {
    'needs an attachment': [{ ...targets(), depthStencilFormat: 'stencil8' }, targets(), targets(null)],
    'keeps to maxColorAttachments': [8, 9].map((count) => targets(...Array(count).fill('r8unorm'))),
    'keeps to the bytes of a sample': [
      targets('rgba32float', 'rgba32float'),
      targets('rgba32float', 'rgba32float', 'r8unorm'),
    ],
    'needs formats of the right kind': [
      targets(null, 'r8unorm'),
      targets('depth16unorm'),
      { depthStencilFormat: 'r8unorm' },
    ],
    'takes 1 or 4 samples': [4, 2, 0].map((sampleCount) => ({ sampleCount })),
  },
);

const finishing = (after) => (t) => {
  const encoder = t.device.createRenderBundleEncoder(targets('r8unorm'));
  encoder.finish();
  after?.(encoder);
};
const grouped =
  (...calls) =>
  (t) =>
    t.bundle((encoder) => {
      for (const call of calls) encoder[`${call}DebugGroup`]('group');
    });
const bundleStates = rules('a bundle encoder', 'bundle.finish', given, {
  'finishes once': [finishing(), finishing((encoder) => encoder.finish())],
  'takes no command after finish': [
    finishing(),
    finishing((encoder) => encoder.insertDebugMarker('late')),
    at('insertDebugMarker'),
  ],
  'balances its debug groups': [grouped('push', 'pop'), grouped('push'), grouped('pop')],
});

export default [
  ...passStates,
  states,
  descriptors,
  lifetimes,
  ...timestamps,
  occlusion,
  bundles,
  bundleStates,
];
