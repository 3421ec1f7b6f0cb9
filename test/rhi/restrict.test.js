// test/gpu/differential compares each of the rules that `restrict` turns on with Dawn.
import { device, ShaderStage, wait } from 'renderpipe';
import { expect, test } from 'vitest';
import { beginPass, make } from './support/fixtures.js';
import { thrownBy, useNull } from './support/harness.js';

const codeOf = (action) => thrownBy(action)?.code ?? 'accepted';

test('a restriction lowers the features and limits, never raises them, and can be lifted', async () => {
  await useNull();
  const outcomes = () => [
    codeOf(() => make.texture('wide', { size: [65, 1] })),
    codeOf(() => device.createQuerySet({ count: 1 })),
    device.limits.maxColorAttachments,
    device.limits.minUniformBufferOffsetAlignment,
    device.features.has('shader-f16'),
  ];
  const limits = { maxTextureDimension2D: 64, maxColorAttachments: 9, minUniformBufferOffsetAlignment: 512 };
  device.restrict({ features: ['shader-f16'], limits });
  expect(outcomes()).toEqual(['RP_UNSUPPORTED', 'RP_UNSUPPORTED', 8, 512, true]);
  device.restrict({ features: ['timestamp-query'], limits: { minUniformBufferOffsetAlignment: 4 } });
  expect(outcomes()).toEqual(['accepted', 'accepted', 8, 256, false]);
  device.restrict(null);
  expect(outcomes()).toEqual(['accepted', 'accepted', 8, 256, true]);
});

test.each([
  [{ features: [], limits: { maxTextureDimensions2D: 1 } }, /Did you mean "maxTextureDimension2D"/],
  [{ features: [], limits: { minUniformBufferOffsetAlignment: 300 } }, /power of two/],
  [{ features: [], limits: { maxBufferSize: '1' } }, /whole number/],
  [{ features: ['shader-f61'], limits: {} }, /Did you mean "shader-f16"/],
  [{ feature: [] }, /Did you mean "features"/],
])('the profile %j is refused', async (profile, message) => {
  await useNull({ threads: 'none', workers: 0 });
  expect(thrownBy(() => device.restrict(profile))).toMatchObject({
    code: 'RP_BAD_ARGUMENT',
    message: expect.stringMatching(message),
  });
});

test('only under a restriction does an automatic layout fit no other pipeline, and a small range no shader', async () => {
  await useNull({ threads: 'none', workers: 0 });
  const wgsl =
    '@group(0) @binding(0) var<uniform> a: vec4f; @compute @workgroup_size(1) fn main() { _ = a; }';
  const buffer = make.buffer('buffer');
  const dispatch = (pipeline, group) =>
    codeOf(() =>
      device.record(device.createList(), (list) => {
        const pass = list.beginComputePass();
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, group);
        pass.dispatchWorkgroups(1);
        pass.end();
      }),
    );
  const outcomes = () => {
    const compute = { module: device.createShader({ wgsl }) };
    const stated = device.createBindGroupLayout({
      entries: [{ binding: 0, visibility: ShaderStage.COMPUTE, buffer: {} }],
    });
    const [own, other, explicit] = ['auto', 'auto', [stated]].map((layout) =>
      device.createComputePipeline({ layout, compute }),
    );
    const group = make.group('automatic', device.getBindGroupLayout(own, 0), { buffer });
    return [
      dispatch(own, group),
      dispatch(other, group),
      dispatch(explicit, make.group('small', stated, { buffer, size: 8 })),
    ];
  };
  expect(outcomes()).toEqual(['accepted', 'accepted', 'accepted']);
  device.restrict({});
  expect(outcomes()).toEqual(['accepted', 'RP_INCOMPATIBLE', 'RP_INCOMPATIBLE']);
});

test('a conflict throws from its pass, though another pass has used the buffer in between', async () => {
  await useNull({ threads: 'none', workers: 0 });
  device.restrict({});
  const buffer = make.buffer('buffer');
  const group = make.group('group', make.layout('layout', { buffer: { type: 'storage' } }), { buffer });
  const [pass, other] = ['a', 'b'].map((label) =>
    beginPass(device.openList(device.createList()), make.texture(label)),
  );
  pass.setBindGroup(0, group);
  other.setVertexBuffer(0, buffer);
  pass.setVertexBuffer(0, buffer);
  expect([codeOf(() => other.end()), codeOf(() => pass.end())]).toEqual(['accepted', 'RP_WRONG_USAGE']);
});

test('after whenBuilt, a failure has been reported, with its resource', async () => {
  const errors = [];
  await useNull({}, { onError: (error) => errors.push(error) });
  const module = device.createShader({ wgsl: '' });
  const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
  await wait(device.whenBuilt());
  expect(errors).toMatchObject([{ code: 'RP_BAD_SHADER', resource: pipeline }]);
  expect([module, pipeline].map((resource) => device.hasFailed(resource))).toEqual([false, true]);
});
