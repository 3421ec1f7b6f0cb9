import { BufferUsage, device, ShaderStage, TextureUsage } from 'renderpipe';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { submit } from './support/commands.js';
import { beginPass, make } from './support/fixtures.js';
import { closeQuietly, logged, startNull, thrownBy } from './support/harness.js';

let runtime;
const the = {};

beforeAll(async () => {
  runtime = await startNull();
  the.buffer = make.buffer('buffer');
  the.small = make.buffer('small', { size: 24 });
  the.uniformOnly = make.buffer('uniform only', { usage: BufferUsage.UNIFORM });
  the.target = make.texture('target');
  the.sampledOnly = make.texture('sampled only', { usage: TextureUsage.TEXTURE_BINDING });
  the.large = make.texture('large', { size: [16, 16], mipLevelCount: 'full' });
  the.depth = make.texture('depth', { format: 'depth32float' });
  the.multisampled = make.texture('multisampled', { sampleCount: 4 });
  the.dynamicLayout = make.layout('dynamic', { buffer: { hasDynamicOffset: true } });
  the.textureLayout = make.layout('textured', { texture: {} });
  the.storageLayout = make.layout('storage', { buffer: { type: 'storage' } });
  the.dynamicGroup = make.group('dynamic group', the.dynamicLayout, { buffer: the.buffer, size: 64 });
  the.targetGroup = make.group('target group', the.textureLayout, { texture: the.target });
  the.storageGroup = make.group('storage group', the.storageLayout, { buffer: the.buffer });
  the.plain = make.pipeline('plain');
  the.grouped = make.pipeline('grouped', [the.dynamicLayout]);
  const attributes = [{ shaderLocation: 0, offset: 0, format: 'float32x3' }];
  the.meshed = make.pipeline('meshed', [], { buffers: [{ arrayStride: 12, attributes }] });
  the.instanced = make.pipeline('instanced', [], {
    buffers: [{ arrayStride: 12, stepMode: 'instance', attributes }],
  });
  the.deep = make.pipeline('deep', [], { depthStencil: { format: 'depth32float', depthWriteEnabled: true } });
  the.compute = make.computePipeline('compute', [the.storageLayout]);
  the.queries = device.createQuerySet({ label: 'queries', count: 2 });
  the.deleted = make.buffer('deleted');
  device.release(the.deleted);
  await logged();
});

afterAll(() => closeQuietly(runtime));

const inPass = (record, pipeline) => (list) => {
  const pass = beginPass(list, the.target);
  if (pipeline) pass.setPipeline(the[pipeline]);
  record(pass, list);
};
const inOrder =
  (...steps) =>
  (encoder) => {
    for (const step of steps) step(encoder);
  };
const draw = (pass) => pass.draw(3);
const colors =
  (...attachments) =>
  (list) =>
    list.beginRenderPass({ colorAttachments: attachments.map((make) => make()) });

const whileRecording = [
  ['a deleted buffer', 'RP_STALE_HANDLE', '"deleted"', (list) => list.clearBuffer(the.deleted)],
  ['no handle at all', 'RP_STALE_HANDLE', 'undefined', (list) => list.clearBuffer(undefined)],
  ['a number that is no handle', 'RP_STALE_HANDLE', '1048575', (list) => list.clearBuffer(0xfffff)],
  ['a texture in place of a buffer', 'RP_WRONG_USAGE', '"target"', (list) => list.clearBuffer(the.target)],
  [
    'a write past the end',
    'RP_OUT_OF_BOUNDS',
    '"small"',
    (list) => list.writeBuffer(the.small, 20, new Float32Array(2)),
  ],
  [
    'a misaligned write',
    'RP_OUT_OF_BOUNDS',
    '"small"',
    (list) => list.writeBuffer(the.small, 2, new Float32Array(1)),
  ],
  [
    'a write at NaN',
    'RP_OUT_OF_BOUNDS',
    '"small"',
    (list) => list.writeBuffer(the.small, Number.NaN, new Float32Array(1)),
  ],
  ['a write of a plain array', 'RP_BAD_ARGUMENT', '"small"', (list) => list.writeBuffer(the.small, 0, [1])],
  [
    'an upload past the end',
    'RP_OUT_OF_BOUNDS',
    '"small"',
    (list) => list.beginUpload(the.small, 0, Float32Array, 7),
  ],
  [
    'a write without COPY_DST',
    'RP_WRONG_USAGE',
    '"uniform only"',
    (list) => list.writeBuffer(the.uniformOnly, 0, new Float32Array(1)),
  ],
  [
    'a copy within one buffer',
    'RP_WRONG_USAGE',
    '"buffer"',
    (list) => list.copyBufferToBuffer(the.buffer, 0, the.buffer, 8, 16),
  ],
  [
    'too few texels',
    'RP_OUT_OF_BOUNDS',
    '"target"',
    (list) => list.writeTexture(the.target, new Uint8Array(4)),
  ],
  [
    'a region past the edge',
    'RP_OUT_OF_BOUNDS',
    '"target"',
    (list) => list.copyTextureToBuffer(the.target, the.buffer, 0, { origin: [4, 4], size: [5, 1] }),
  ],
  [
    'a missing mip',
    'RP_OUT_OF_BOUNDS',
    '"target"',
    (list) => list.copyTextureToBuffer(the.target, the.buffer, 0, { mipLevel: 1 }),
  ],
  [
    'texels that overflow a buffer',
    'RP_OUT_OF_BOUNDS',
    '"small"',
    (list) => list.copyTextureToBuffer(the.target, the.small, 0),
  ],
  [
    'a copy of samples',
    'RP_INCOMPATIBLE',
    '"multisampled"',
    (list) => list.copyTextureToTexture(the.multisampled, the.target),
  ],
  [
    'a copy between formats',
    'RP_INCOMPATIBLE',
    '"depth"',
    (list) => list.copyTextureToTexture(the.target, the.depth),
  ],
  [
    'a timestamp past its set',
    'RP_OUT_OF_BOUNDS',
    '"queries"',
    (list) => list.writeTimestamp(the.queries, 2),
  ],
  ['a pop without a push', 'RP_RHI_LIST_STATE', '"misused"', (list) => list.popDebugGroup()],
  [
    'a pass without attachments',
    'RP_BAD_DESCRIPTOR',
    '"empty"',
    (list) => list.beginRenderPass({ label: 'empty' }),
  ],
  [
    'an attachment without the usage',
    'RP_WRONG_USAGE',
    '"sampled only"',
    colors(() => ({ texture: the.sampledOnly })),
  ],
  [
    'attachments of two sizes',
    'RP_INCOMPATIBLE',
    '"large"',
    colors(
      () => ({ texture: the.target }),
      () => ({ texture: the.large }),
    ),
  ],
  [
    'one attachment twice',
    'RP_WRONG_USAGE',
    '"target"',
    colors(
      () => ({ texture: the.target }),
      () => ({ texture: the.target }),
    ),
  ],
  ['depth as a color', 'RP_INCOMPATIBLE', '"depth"', colors(() => ({ texture: the.depth }))],
  [
    'a resolve into samples',
    'RP_INCOMPATIBLE',
    '"multisampled"',
    colors(() => ({ texture: the.target, resolveTarget: the.multisampled })),
  ],
  ['a copy inside a pass', 'RP_RHI_LIST_STATE', '"pass"', inPass((_, list) => list.clearBuffer(the.buffer))],
  [
    'a draw after the end',
    'RP_RHI_LIST_STATE',
    '"pass"',
    inPass(
      inOrder(draw, (pass) => pass.end(), draw),
      'plain',
    ),
  ],
  ['a draw without a pipeline', 'RP_UNBOUND', '"pass"', inPass(draw)],
  ['a draw without a bind group', 'RP_UNBOUND', '"grouped"', inPass(draw, 'grouped')],
  ['a draw without vertices', 'RP_UNBOUND', '"meshed"', inPass(draw, 'meshed')],
  ['a draw without indices', 'RP_UNBOUND', '"plain"', inPass((pass) => pass.drawIndexed(0), 'plain')],
  [
    'an indirect draw without indices',
    'RP_UNBOUND',
    '"plain"',
    inPass((pass) => pass.drawIndexedIndirect(the.buffer), 'plain'),
  ],
  [
    'a draw past the vertices',
    'RP_OUT_OF_BOUNDS',
    '"small"',
    inPass(
      inOrder((pass) => pass.setVertexBuffer(0, the.small), draw),
      'meshed',
    ),
  ],
  [
    'a draw past the instances',
    'RP_OUT_OF_BOUNDS',
    '"small"',
    inPass(
      inOrder(
        (pass) => pass.setVertexBuffer(0, the.small),
        (pass) => pass.draw(3, 1, 0, 2),
      ),
      'instanced',
    ),
  ],
  [
    'a draw past the indices',
    'RP_OUT_OF_BOUNDS',
    '"small"',
    inPass(
      inOrder(
        (pass) => pass.setIndexBuffer(the.small, 'uint32'),
        (pass) => pass.drawIndexed(6, 1, 1),
      ),
      'plain',
    ),
  ],
  ['a negative count', 'RP_BAD_ARGUMENT', '"plain"', inPass((pass) => pass.draw(-3), 'plain')],
  ['half a vertex', 'RP_BAD_ARGUMENT', '"plain"', inPass((pass) => pass.draw(1.5), 'plain')],
  [
    'indirect arguments past the end',
    'RP_OUT_OF_BOUNDS',
    '"small"',
    inPass((pass) => pass.drawIndirect(the.small, 12), 'plain'),
  ],
  [
    'a group of another layout',
    'RP_INCOMPATIBLE',
    '"storage group"',
    inPass(
      inOrder((pass) => pass.setBindGroup(0, the.storageGroup), draw),
      'grouped',
    ),
  ],
  [
    'a missing dynamic offset',
    'RP_INCOMPATIBLE',
    '"dynamic group"',
    inPass((pass) => pass.setBindGroup(0, the.dynamicGroup)),
  ],
  [
    'a misaligned dynamic offset',
    'RP_OUT_OF_BOUNDS',
    '"buffer"',
    inPass((pass) => pass.setBindGroup(0, the.dynamicGroup, 64)),
  ],
  [
    'a dynamic offset past the end',
    'RP_OUT_OF_BOUNDS',
    '"buffer"',
    inPass((pass) => pass.setBindGroup(0, the.dynamicGroup, [1024])),
  ],
  ['a fifth bind group', 'RP_OUT_OF_BOUNDS', '4', inPass((pass) => pass.setBindGroup(4, the.storageGroup))],
  ['a pipeline for other attachments', 'RP_INCOMPATIBLE', '"deep"', inPass(draw, 'deep')],
  [
    'sampling the attachment',
    'RP_WRONG_USAGE',
    '"target"',
    inPass((pass) => pass.setBindGroup(0, the.targetGroup)),
  ],
  [
    'reading vertices that the pass writes',
    'RP_WRONG_USAGE',
    '"buffer"',
    inPass(
      inOrder(
        (pass) => pass.setBindGroup(0, the.storageGroup),
        (pass) => pass.setVertexBuffer(0, the.buffer),
      ),
    ),
  ],
  [
    'a viewport larger than any texture',
    'RP_OUT_OF_BOUNDS',
    '"pass"',
    inPass((pass) => pass.setViewport(4, 0, 16_385, 8)),
  ],
  [
    'a scissor past the edge',
    'RP_OUT_OF_BOUNDS',
    '"pass"',
    inPass((pass) => pass.setScissorRect(0, 0, 9, 8)),
  ],
  [
    'writing read-only depth',
    'RP_INCOMPATIBLE',
    '"deep"',
    (list) =>
      list
        .beginRenderPass({
          colorAttachments: [{ texture: the.target }],
          depthStencilAttachment: { texture: the.depth, depthReadOnly: true },
        })
        .setPipeline(the.deep),
  ],
  [
    'a dispatch without a pipeline',
    'RP_UNBOUND',
    '"work"',
    (list) => list.beginComputePass({ label: 'work' }).dispatchWorkgroups(1),
  ],
  [
    'a dispatch without its group',
    'RP_UNBOUND',
    '"compute"',
    (list) =>
      inOrder(
        (pass) => pass.setPipeline(the.compute),
        (pass) => pass.dispatchWorkgroups(1),
      )(list.beginComputePass()),
  ],
];

test.each(whileRecording)(
  '%s throws while recording, naming what is wrong',
  async (_, code, name, misuse) => {
    const list = device.createList({ label: 'misused' });
    let error;
    thrownBy(() =>
      device.record(list, (recorder) => {
        error = thrownBy(() => misuse(recorder));
      }),
    );
    expect(error).toMatchObject({ code, message: expect.stringContaining(name) });
    await submit(list);
    expect(await logged(/^(dispatch|copy|write|clear)/)).toEqual([]);
  },
);

const fragment = ShaderStage.FRAGMENT;
const whileCreating = [
  ['an empty buffer', 'RP_BAD_DESCRIPTOR', () => make.buffer('bad', { size: 0 })],
  ['a buffer past the limit', 'RP_UNSUPPORTED', () => make.buffer('bad', { size: 2 ** 40 })],
  ['a buffer without usage', 'RP_BAD_DESCRIPTOR', () => make.buffer('bad', { usage: undefined })],
  [
    'contents that overflow',
    'RP_OUT_OF_BOUNDS',
    () => make.buffer('bad', { size: 4, contents: new Uint8Array(5) }),
  ],
  ['a texture past the limit', 'RP_UNSUPPORTED', () => make.texture('bad', { size: [1, 100_000] })],
  ['an unknown format', 'RP_BAD_DESCRIPTOR', () => make.texture('bad', { format: 'toString' })],
  ['too many mips', 'RP_BAD_DESCRIPTOR', () => make.texture('bad', { mipLevelCount: 5 })],
  ['short texels', 'RP_OUT_OF_BOUNDS', () => make.texture('bad', { contents: new Uint8Array(255) })],
  [
    'a missing level',
    'RP_BAD_DESCRIPTOR',
    () => make.texture('bad', { mipLevelCount: 2, contents: [new Uint8Array(256)] }),
  ],
  [
    'an unknown filter',
    'RP_BAD_DESCRIPTOR',
    () => device.createSampler({ label: 'bad', minFilter: 'cubic' }),
  ],
  ['a shader without code', 'RP_BAD_DESCRIPTOR', () => device.createShader({ label: 'bad' })],
  [
    'words that are not SPIR-V',
    'RP_BAD_SHADER',
    () => device.createShader({ label: 'bad', spirv: new Uint32Array(8) }),
  ],
  ['a binding of two kinds', 'RP_BAD_DESCRIPTOR', () => make.layout('bad', { buffer: {}, sampler: {} })],
  [
    'one binding twice',
    'RP_BAD_DESCRIPTOR',
    () =>
      device.createBindGroupLayout({
        label: 'bad',
        entries: [0, 0].map((binding) => ({ binding, visibility: fragment, sampler: {} })),
      }),
  ],
  [
    'a group with the wrong kind',
    'RP_INCOMPATIBLE',
    () => make.group('bad', the.textureLayout, { buffer: the.buffer }),
  ],
  [
    'depth bound as color',
    'RP_INCOMPATIBLE',
    () => make.group('bad', the.textureLayout, { texture: the.depth }),
  ],
  [
    'an attribute past its stride',
    'RP_BAD_DESCRIPTOR',
    () =>
      make.pipeline('bad', [], {
        buffers: [{ arrayStride: 8, attributes: [{ shaderLocation: 0, offset: 0, format: 'float32x3' }] }],
      }),
  ],
  [
    'a pipeline that draws to nothing',
    'RP_BAD_DESCRIPTOR',
    () => make.pipeline('bad', [], { fragment: undefined }),
  ],
];

test.each(whileCreating)('%s is refused at creation, with its label', (_, code, create) => {
  expect(thrownBy(create)).toMatchObject({ code, message: expect.stringContaining('"bad"') });
});

test('a pass goes on after a call that was refused', async () => {
  const list = device.createList();
  device.record(list, (recorder) => {
    const pass = beginPass(recorder, the.target);
    pass.setPipeline(the.grouped);
    pass.setBindGroup(0, the.dynamicGroup, 256);
    thrownBy(() => pass.setBindGroup(0, the.dynamicGroup, 3));
    thrownBy(() => pass.draw(-1));
    pass.draw(6);
    pass.end();
  });
  await logged();
  await submit(list);
  expect(await logged(/^(setBindGroup|draw)/)).toEqual([
    'setBindGroup index=0 bind group "dynamic group" offsets=256',
    'draw vertexCount=6 instanceCount=1 firstVertex=0 firstInstance=0',
  ]);
});

test('a label with a line break stays on one line of the error', () => {
  expect(thrownBy(() => make.buffer('one\ntwo', { size: -1 })).message).toContain('"one\\ntwo"');
});
