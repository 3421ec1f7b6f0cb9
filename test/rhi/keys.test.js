import {
  BufferUsage,
  defineCommand,
  definePassTask,
  device,
  enqueue,
  flushSync,
  ShaderStage,
  TextureUsage,
} from 'renderpipe';
import { RenderGraph } from 'renderpipe/graph';
import { expect, test } from 'vitest';
import { expectEveryKeyChecked, expectRefusal, misspelt, useOneThread } from '../support/misspell.js';
import { numberedDraws } from './support/commands.js';
import { make } from './support/fixtures.js';
import { thrownBy } from './support/harness.js';

const BAD = 'RP_BAD_DESCRIPTOR';
const the = {};
const graph = new RenderGraph();
const tasks = Object.fromEntries(
  ['compute', 'copy'].map((kind) => [kind, definePassTask({ name: kind, kind, run() {} })]),
);

let body;
const runBody = defineCommand({ name: 'RunBody', needs: 'immediate', run: (_, list) => body(list) });

const backend = useOneThread(() => {
  the.buffer = make.buffer('buffer');
  the.color = make.texture('color');
  the.other = make.texture('other');
  the.multisampled = make.texture('multisampled', { sampleCount: 4 });
  the.depth = make.texture('depth', { format: 'depth24plus-stencil8' });
  the.module = device.createShader({ wgsl: '' });
  the.pipeline = make.pipeline('pipeline');
  the.bufferLayout = make.layout('buffer', { buffer: {} });
  the.textureLayout = make.layout('texture', { texture: {} });
});

/** Calls `use` with the immediate list, and throws here what it throws. */
function withList(use) {
  let error;
  body = (list) => {
    error = thrownBy(() => use(list));
  };
  enqueue(runBody);
  if (error) throw error;
}

const beginPass = (descriptor) => withList((list) => list.beginRenderPass(descriptor).end());
const withColor = (more) => beginPass({ colorAttachments: [{ texture: the.color, ...more }] });
const withDepth = (more) => beginPass({ depthStencilAttachment: { texture: the.depth, ...more } });
const withRegion = (region) => withList((list) => list.copyTextureToBuffer(the.color, the.buffer, 0, region));
const readRegion = (region) => withList((list) => list.readTexture(the.color, region));
const withTarget = (place) =>
  withList((list) => list.copyTextureToTexture(the.color, the.other, { size: [2, 2] }, place));
const withPipeline = (more) => make.pipeline('pipeline', [], more);
const withTexture = (more) => make.texture('texture', more);
const inGraph = (build) => withList((list) => graph.run(list, build));

const resource = { label: 'label', ignoreHolds: false };
const image = { size: [8, 8], format: 'rgba8unorm', usage: TextureUsage.RENDER_ATTACHMENT };
const face = { compare: 'less', failOp: 'zero', depthFailOp: 'zero', passOp: 'zero' };
const blending = { operation: 'add', srcFactor: 'one', dstFactor: 'one' };
const visibility = ShaderStage.FRAGMENT;

const descriptors = {
  createBuffer: () => ({ size: 4, usage: BufferUsage.VERTEX, contents: new Uint8Array(4) }),
  createTexture: () => ({ ...image, mipLevelCount: 1, sampleCount: 1, contents: new Uint8Array(256) }),
  createSampler: () => ({ addressModeU: 'repeat', magFilter: 'linear', lodMaxClamp: 4, maxAnisotropy: 1 }),
  createShader: () => ({ wgsl: '', spirv: Uint32Array.of(0x07230203) }),
  createQuerySet: () => ({ type: 'occlusion', count: 2 }),
  createBindGroupLayout: () => ({
    entries: [
      { binding: 0, visibility, buffer: { type: 'storage', hasDynamicOffset: true } },
      { binding: 1, visibility, sampler: { type: 'comparison' } },
      { binding: 2, visibility, texture: { sampleType: 'uint', viewDimension: '2d', multisampled: true } },
      {
        binding: 3,
        visibility,
        storageTexture: { format: 'r32uint', access: 'read-only', viewDimension: '2d' },
      },
    ],
  }),
  createBindGroup: () => ({
    layout: the.bufferLayout,
    entries: [{ binding: 0, buffer: the.buffer, offset: 0, size: 16 }],
  }),
  createComputePipeline: () => ({ layout: [], compute: { module: the.module, entryPoint: 'main' } }),
  createRenderPipeline: () => ({
    layout: [],
    vertex: {
      module: the.module,
      entryPoint: 'main',
      buffers: [
        {
          arrayStride: 4,
          stepMode: 'instance',
          attributes: [{ shaderLocation: 0, offset: 0, format: 'float32' }],
        },
      ],
    },
    fragment: {
      module: the.module,
      entryPoint: 'main',
      targets: [{ format: 'rgba8unorm', writeMask: 1, blend: { color: blending, alpha: blending } }],
    },
    primitive: { topology: 'line-list', frontFace: 'cw', cullMode: 'back' },
    depthStencil: {
      format: 'depth24plus-stencil8',
      depthWriteEnabled: true,
      stencilFront: face,
      stencilBack: face,
    },
    multisample: { count: 4, alphaToCoverageEnabled: true },
  }),
};

test.each(Object.keys(descriptors))('%s refuses a misspelt key at any depth', (create) => {
  expectEveryKeyChecked(BAD, { ...resource, ...descriptors[create]() }, device[create]);
});

test('passes, copies and lists refuse a misspelt key at any depth', () => {
  const color = {
    texture: the.multisampled,
    mipLevel: 0,
    resolveTarget: the.color,
    loadOp: 'clear',
    clearValue: [0, 0, 0, 0],
  };
  const depth = {
    texture: the.depth,
    arrayLayer: 0,
    depthStoreOp: 'store',
    depthClearValue: 0,
    stencilClearValue: 1,
  };
  expectEveryKeyChecked(BAD, { label: 'pass', colorAttachments: [color] }, beginPass);
  expectEveryKeyChecked(BAD, { depthStencilAttachment: depth }, beginPass);
  expectEveryKeyChecked(BAD, { mipLevel: 0, origin: [1, 1], size: [2, 2] }, withRegion);
  expectEveryKeyChecked(BAD, { mipLevel: 0, origin: [1, 1] }, withTarget);
  for (const [options, use] of [
    [{ label: 'pass' }, (list, given) => list.beginComputePass(given).end()],
    [{ label: 'pass', async: true }, (list, given) => list.launchPass(tasks.compute, {}, given)],
    [{ label: 'pass' }, (list, given) => list.launchPass(tasks.copy, {}, given)],
  ])
    expectEveryKeyChecked(BAD, options, (given) => withList((list) => use(list, given)));
  expectEveryKeyChecked(BAD, { label: 'list' }, device.createList);
  const list = device.createList();
  expectEveryKeyChecked('RP_BAD_ARGUMENT', { keepOpen: true }, (given) =>
    device.record(list, () => {}, given),
  );
  expect(device.listStatus(list)).toBe('recording');
  withList((immediate) => {
    const pass = immediate.beginRenderPass({ colorAttachments: [{ texture: the.color }] });
    const draw = (given) =>
      pass.drawParallel(numberedDraws, 1, { pipeline: the.pipeline, failAt: -1 }, given);
    expectEveryKeyChecked('RP_BAD_ARGUMENT', { grain: 4 }, draw);
    pass.end();
  });
});

// The key, how it is used, a value that would be ignored, the advice, and a value that says what happens anyway.
const fromWebGpu = [
  ['mappedAtCreation', (more) => make.buffer('buffer', more), true, 'contents', false],
  ['code', (more) => device.createShader({ wgsl: '', ...more }), '', 'wgsl'],
  ['externalTexture', (more) => make.layout('layout', more), {}, 'texture'],
  ['resource', (more) => make.group('group', the.bufferLayout, more), {}, 'buffer, sampler or texture'],
  ['unclippedDepth', (primitive) => withPipeline({ primitive }), true, 'Clamp', false],
  ['view', withColor, {}, 'texture'],
  ['timestampWrites', beginPass, {}, 'writeTimestamp'],
  ['bytesPerRow', readRegion, 256, 'tightly packed', 32],
  ['rowsPerImage', readRegion, 16, 'tightly packed', 8],
  ['size', withTarget, [4, 4], 'does not scale', [2, 2]],
];

test.each(fromWebGpu)(
  "WebGPU's %s is refused with advice, unless it says what happens anyway",
  (key, use, ignored, advice, harmless) => {
    expectRefusal(() => use({ [key]: ignored }), BAD, `${key} is not supported`, advice);
    if (harmless !== undefined) use({ [key]: harmless });
  },
);

test.each([
  ['a misspelt format', () => withTexture({ format: 'rgba8unrom' }), misspelt('rgba8unrom', 'rgba8unorm')],
  ['a misspelt loadOp', () => withColor({ loadOp: 'claer' }), misspelt('claer', 'clear')],
  ["a format of WebGPU's", () => withTexture({ format: 'rgba16unorm' }), ['not supported', 'rgba16float']],
  [
    'a topology in place of primitive',
    () => withPipeline({ primitive: 'line-list' }),
    ['"line-list"', 'topology'],
  ],
  ['a count in place of multisample', () => withPipeline({ multisample: 4 }), ['multisample', 'count']],
  ['a type in place of a binding', () => make.layout('layout', { buffer: 'storage' }), ['"storage"', 'type']],
  ['a string for a flag', () => withDepth({ depthReadOnly: 'false' }), ['depthReadOnly', '"false"']],
  ['an origin as an object', () => withRegion({ origin: { x: 1, y: 1 } }), ['origin', 'array']],
  ['a size as an object', () => withRegion({ size: { width: 2, height: 2 } }), ['size', 'array']],
  ['a clear value of 0', () => withColor({ clearValue: 0 }), ['clearValue', 'array']],
  [
    'an offset for a texture',
    () => make.group('group', the.textureLayout, { texture: the.color, offset: 256 }),
    ['takes no offset'],
  ],
])('%s is refused', (_, action, parts) => {
  expectRefusal(action, BAD, ...parts);
});

test('a refused descriptor creates and records nothing', () => {
  flushSync();
  backend.takeLog();
  thrownBy(() => withTexture({ dimension: '4d' }));
  thrownBy(() => withDepth({ depthClearValue: 1, stencilLoadOp: 'keep' }));
  thrownBy(() => withRegion({ offset: 256 }));
  flushSync();
  expect(backend.takeLog()).toEqual([]);
});

test('the graph refuses a misspelt key in a pass that it would cull', () => {
  const record = () => {};
  const pass = { label: 'pass', reads: [], writes: [], sideEffect: false, record };
  for (const [add, more] of [
    ['addRenderPass', { colorAttachments: [] }],
    ['addComputePass', { async: true }],
    ['addPass', {}],
  ])
    expectEveryKeyChecked('RP_BAD_GRAPH', { ...pass, ...more }, (given) =>
      inGraph((frame) => frame[add](given)),
    );
  const attach = (key, wrap) => (given) =>
    inGraph((frame) =>
      frame.addRenderPass({ label: 'pass', [key]: wrap({ texture: frame.createTexture(image), ...given }) }),
    );
  const color = attach('colorAttachments', Array.of);
  const depth = attach('depthStencilAttachment', Object);
  expectEveryKeyChecked(BAD, { clearValue: [0, 0, 0, 0], storeOp: 'store' }, color);
  expectEveryKeyChecked(BAD, { depthClearValue: 1 }, depth);
  expectRefusal(() => color({ loadOp: 'claer' }), BAD, '"pass"', ...misspelt('claer', 'clear'));
  expectRefusal(() => depth({ depthClearValue: 1, stencilLoadOp: 'keep' }), BAD, 'stencilLoadOp');
  expectRefusal(() => inGraph((frame) => frame.addPass({ ...pass, async: true })), 'RP_BAD_GRAPH', '"async"');
});

test('the graph refuses a key of a transient or bind group that its pool already has', () => {
  const useTexture = (descriptor) =>
    inGraph((frame) =>
      frame.addPass({
        label: 'pass',
        sideEffect: true,
        writes: [frame.createTexture(descriptor)],
        record() {},
      }),
    );
  useTexture({ ...image, dimension: '2d' });
  expectEveryKeyChecked(BAD, { ...image, label: 'image', mipLevelCount: 1 }, useTexture);
  expectRefusal(() => useTexture({ ...image, dimension: '4d' }), BAD, 'dimension cannot be');
  expectRefusal(() => useTexture({ ...image, contents: new Uint8Array(256) }), BAD, 'contents', 'import it');
  expectEveryKeyChecked(BAD, { label: 'buffer', size: 4, usage: BufferUsage.VERTEX }, (given) =>
    inGraph((frame) => frame.createBuffer(given)),
  );

  const useGroup = (descriptor) =>
    inGraph((frame) =>
      frame.addPass({
        label: 'pass',
        sideEffect: true,
        record: (_, resources) => resources.bindGroup(descriptor),
      }),
    );
  useGroup(descriptors.createBindGroup());
  expectEveryKeyChecked(BAD, { label: 'group', ...descriptors.createBindGroup() }, useGroup);
});

test('the graph takes class instances, with their getters and fields of their own', () => {
  class Attachment {
    owner = 'the sky';
    constructor(texture) {
      this.texture = texture;
    }
    get clearValue() {
      return [1, 0, 0, 1];
    }
  }
  class Sky {
    label = 'sky';
    timesRecorded = 0;
    record() {
      this.timesRecorded++;
    }
  }
  const sky = new Sky();
  flushSync();
  backend.takeLog();
  inGraph((frame) => {
    sky.colorAttachments = [new Attachment(frame.importTexture(the.color))];
    frame.addRenderPass(sky);
  });
  flushSync();
  expect(sky.timesRecorded).toBe(1);
  expect(backend.takeLog().join('\n')).toMatch(/"color".* clear/);
});
