// Adapters and devices, their end, and the attributes of their objects.
import { ANY_USE, BUFFER, MAP, RENDERED, STAGE, TEXTURE } from '../harness/flags.js';
import { color, computePass, pattern, renderPass } from '../harness/kit.js';
import { at, cases, rules, variants } from '../harness/tables.js';
import { EMPTY_COMPUTE, renderPipeline, sharedPipeline } from './shaders.js';

const LIMITS =
  `maxTextureDimension1D maxTextureDimension2D maxTextureDimension3D maxTextureArrayLayers maxBindGroups
  maxBindGroupsPlusVertexBuffers maxBindingsPerBindGroup maxDynamicUniformBuffersPerPipelineLayout
  maxDynamicStorageBuffersPerPipelineLayout maxSampledTexturesPerShaderStage maxSamplersPerShaderStage
  maxStorageBuffersPerShaderStage maxStorageTexturesPerShaderStage maxUniformBuffersPerShaderStage
  maxUniformBufferBindingSize maxStorageBufferBindingSize minUniformBufferOffsetAlignment
  minStorageBufferOffsetAlignment maxVertexBuffers maxBufferSize maxVertexAttributes maxVertexBufferArrayStride
  maxInterStageShaderVariables maxColorAttachments maxColorAttachmentBytesPerSample maxComputeWorkgroupStorageSize
  maxComputeInvocationsPerWorkgroup maxComputeWorkgroupSizeX maxComputeWorkgroupSizeY maxComputeWorkgroupSizeZ
  maxComputeWorkgroupsPerDimension`.split(/\s+/);

const requests = variants(
  'requestDevice rejects',
  async (t, [error, describe]) => {
    const adapter = await t.gpu.requestAdapter();
    const result = await adapter.requestDevice(describe(adapter.limits)).then(
      (device) => device.destroy(),
      ({ name }) => name,
    );
    t.note('rejection', result, error);
  },
  {
    'an unknown feature': ['TypeError', () => ({ requiredFeatures: ['nothing'] })],
    'a feature that the adapter lacks': ['TypeError', () => ({ requiredFeatures: ['shader-f16'] })],
    'an unknown limit': ['OperationError', () => ({ requiredLimits: { maxNothing: 1 } })],
    'a maximum above the supported one': [
      'OperationError',
      (limits) => ({ requiredLimits: { maxBindGroups: limits.maxBindGroups + 1 } }),
    ],
    'an alignment below the supported one': [
      'OperationError',
      (limits) => ({
        requiredLimits: { minUniformBufferOffsetAlignment: limits.minUniformBufferOffsetAlignment / 2 },
      }),
    ],
    'an alignment that is no power of 2': [
      'OperationError',
      () => ({ requiredLimits: { minStorageBufferOffsetAlignment: 257 } }),
    ],
  },
);

const lifetimes = cases('device', {
  'has the default limits, and only the features that were requested': (t) => {
    for (const name of LIMITS) t.note(name, t.plainDevice.limits[name]);
    t.note('no features', [...t.plainDevice.features], ['core-features-and-limits']);
    t.note('features', [...t.device.features].sort());
    t.note(
      'set',
      [t.device.features.size, t.device.features.has('timestamp-query'), t.device.features.has('shader-f16')],
      [12, true, false],
    );
  },
  'gets better limits as requested and worse ones as the default, and consumes its adapter': async (t) => {
    const adapter = await t.gpu.requestAdapter();
    const requiredLimits = {
      maxTextureArrayLayers: 300,
      maxBindGroups: 1,
      minUniformBufferOffsetAlignment: 512,
      maxVertexBuffers: undefined,
    };
    const device = await adapter.requestDevice({ requiredLimits, label: 'mine' });
    t.device = device;
    t.note(
      'limits',
      Object.keys(requiredLimits).map((name) => device.limits[name]),
      [300, 4, 256, 8],
    );
    t.note('label', device.label, 'mine');
    await t.step('at the limit', () => t.texture({ size: [1, 1, 300] }), null);
    await t.refused('createTexture', () => t.texture({ size: [1, 1, 301] }));
    t.note(
      'again',
      await adapter.requestDevice().then(
        () => 'resolved',
        ({ name }) => name,
      ),
      'OperationError',
    );
    device.destroy();
  },
  'once destroyed is lost, unmaps its buffers, and takes every call in silence': async (t) => {
    const device = await t.ownDevice();
    const [mapped, readable] = [t.buffer(16, ANY_USE, { mappedAtCreation: true }), t.readable()];
    const range = mapped.getMappedRange();
    const commands = t.encode((encoder) => encoder.clearBuffer(readable));
    const { lost, queue } = device;
    device.destroy();
    device.destroy();
    const info = await lost;
    t.note('same objects', [device.lost === lost, device.queue === queue], [true, true]);
    t.note(
      'lost',
      [info.reason, typeof info.message, info instanceof t.globals.GPUDeviceLostInfo],
      ['destroyed', 'string', true],
    );
    t.note('unmapped', [mapped.mapState, range.byteLength], ['unmapped', 0]);
    await t.step(
      'calls',
      async () => {
        t.queue.submit([commands]);
        t.queue.writeBuffer(t.buffer(), 1, pattern(4));
        t.render(t.texture(), (pass) => pass.setPipeline(renderPipeline(t)));
        await t.queue.onSubmittedWorkDone();
        await device.createComputePipelineAsync({
          layout: 'auto',
          compute: { module: t.module(EMPTY_COMPUTE) },
        });
      },
      null,
    );
    await t.refused('mapAsync rejects AbortError', () => readable.mapAsync(MAP.READ));
  },
});

const OBJECTS = {
  GPUBuffer: (t, label) => t.buffer(4, ANY_USE, label),
  GPUTexture: (t, label) => t.texture(label),
  GPUTextureView: (t, label) => t.texture().createView(label),
  GPUSampler: (t, label) => t.device.createSampler(label),
  GPUBindGroupLayout: (t, label) => t.device.createBindGroupLayout({ entries: [], ...label }),
  GPUPipelineLayout: (t, label) => t.device.createPipelineLayout({ bindGroupLayouts: [], ...label }),
  GPUBindGroup: (t, label) => t.device.createBindGroup({ layout: t.groupLayout(), entries: [], ...label }),
  GPUShaderModule: (t, label) => t.device.createShaderModule({ code: '', ...label }),
  GPUComputePipeline: (t, label) =>
    t.device.createComputePipeline({
      layout: 'auto',
      compute: { module: t.module(EMPTY_COMPUTE) },
      ...label,
    }),
  GPURenderPipeline: (t, label) => renderPipeline(t, label),
  GPUQuerySet: (t, label) => t.device.createQuerySet({ type: 'occlusion', count: 1, ...label }),
  GPUCommandEncoder: (t, label) => t.device.createCommandEncoder(label),
  GPUCommandBuffer: (t, label) => t.device.createCommandEncoder().finish(label),
  GPUComputePassEncoder: (t, label) => t.device.createCommandEncoder().beginComputePass(label),
  GPURenderPassEncoder: (t, label) =>
    t.device.createCommandEncoder().beginRenderPass({ colorAttachments: [color(t.texture())], ...label }),
  GPURenderBundleEncoder: (t, label) =>
    t.device.createRenderBundleEncoder({ colorFormats: ['r8unorm'], ...label }),
  GPURenderBundle: (t, label) =>
    t.device.createRenderBundleEncoder({ colorFormats: ['r8unorm'] }).finish(label),
};

const pick = (object, names) => Object.fromEntries(names.map((name) => [name, object[name]]));
const attributes = cases('attributes', {
  'every object has its class, and a label that can be changed': (t) => {
    for (const [type, make] of Object.entries(OBJECTS)) {
      const [unnamed, named] = [make(t), make(t, { label: 'größe' })];
      const labels = [unnamed.label, named.label];
      named.label = 'renamed';
      t.note(
        type,
        [named instanceof t.globals[type], ...labels, named.label],
        [true, '', 'größe', 'renamed'],
      );
    }
  },
  'resources tell how they were made, also when destroyed, and cannot be told otherwise': (t) => {
    const rows = [
      [t.buffer(12, 40), { size: 12, usage: 40, mapState: 'unmapped' }],
      [
        t.texture({ size: { width: 5 } }),
        {
          width: 5,
          height: 1,
          depthOrArrayLayers: 1,
          mipLevelCount: 1,
          sampleCount: 1,
          dimension: '2d',
          format: 'rgba8unorm',
          usage: RENDERED,
        },
      ],
      [
        t.texture({ size: [4, 2, 3], dimension: '3d', mipLevelCount: 2 }),
        { depthOrArrayLayers: 3, mipLevelCount: 2, dimension: '3d' },
      ],
      [t.querySet('timestamp', 3), { type: 'timestamp', count: 3 }],
    ];
    for (const [object, expected] of rows) {
      object.destroy();
      for (const name of Object.keys(expected)) Reflect.set(object, name, 7);
      t.note('attributes', pick(object, Object.keys(expected)), expected);
    }
  },
  'the globals hold the flags': (t) => {
    const flags = {
      GPUBufferUsage: BUFFER,
      GPUTextureUsage: TEXTURE,
      GPUShaderStage: STAGE,
      GPUMapMode: MAP,
      GPUColorWrite: { RED: 1, GREEN: 2, BLUE: 4, ALPHA: 8, ALL: 15 },
    };
    for (const [name, values] of Object.entries(flags))
      t.note(name, pick(t.globals[name], Object.keys(values)), values);
  },
  'an adapter describes itself': async (t) => {
    const { info } = await t.gpu.requestAdapter({ powerPreference: 'low-power' });
    for (const name of ['vendor', 'architecture', 'device', 'description'])
      t.note(name, [typeof info[name], typeof t.device.adapterInfo[name]], ['string', 'string']);
    t.note('fallback', info.isFallbackAdapter, true);
    t.note('canvas format', /^(rgba|bgra)8unorm$/.test(t.gpu.getPreferredCanvasFormat()), true);
    t.note('language', t.gpu.wgslLanguageFeatures.has('readonly_and_readwrite_storage_textures'), true);
  },
});

// Each use gets objects first from its own device, then from the other one.
const use = (call, work) => [[work, (t) => t], [work, (t) => t.plain], at(call)];
const inRenderPass = (work) =>
  use('finish', (t, other) => t.render(t.texture(), (pass) => work(pass, other)));
const inComputePass = (work) => use('finish', (t, other) => t.compute((pass) => work(pass, other)));
const inEncoder = (work) => use('finish', (t, other) => t.submit((encoder) => work(encoder, other, t)));
const foreign = rules('another device', null, (t, [work, owner]) => work(t, owner(t)), {
  'has its buffer refused by writeBuffer': use('writeBuffer', (t, other) =>
    t.queue.writeBuffer(other.buffer(), 0, pattern(4)),
  ),
  'has its texture refused by writeTexture': use('writeTexture', (t, other) =>
    t.queue.writeTexture({ texture: other.texture() }, pattern(4), {}, [1]),
  ),
  'has its command buffer refused by submit': use('submit', (t, other) =>
    t.queue.submit([other.encode(() => {})]),
  ),
  'has its layout refused by a bind group': use('createBindGroup', (t, other) =>
    t.group(other.groupLayout()),
  ),
  'has its buffer refused by a bind group': use('createBindGroup', (t, other) =>
    t.group(t.groupLayout({ buffer: {} }), { buffer: other.buffer() }),
  ),
  'has its view refused by a bind group': use('createBindGroup', (t, other) =>
    t.group(t.groupLayout({ texture: {} }), other.texture().createView()),
  ),
  'has its sampler refused by a bind group': use('createBindGroup', (t, other) =>
    t.group(t.groupLayout({ sampler: {} }), other.device.createSampler()),
  ),
  'has its layout refused by a pipeline layout': use('createPipelineLayout', (t, other) =>
    t.layout(other.groupLayout({ buffer: {} })),
  ),
  'has its layout refused by a pipeline': use('createComputePipeline', (t, other) =>
    t.computePipeline(EMPTY_COMPUTE, {}, other.layout()),
  ),
  'has its shader refused by a pipeline': use('createComputePipeline', (t, other) =>
    t.computePipeline(EMPTY_COMPUTE, { module: other.module(EMPTY_COMPUTE) }),
  ),
  'has its buffer refused by a copy': inEncoder((encoder, other, t) =>
    encoder.copyBufferToBuffer(other.buffer(), 0, t.buffer(), 0, 4),
  ),
  'has its texture refused by a copy': inEncoder((encoder, other, t) =>
    encoder.copyTextureToTexture({ texture: t.texture() }, { texture: other.texture() }, [1]),
  ),
  'has its attachment refused': inEncoder((encoder, other) => renderPass(encoder, other.texture())),
  'has its query set refused': inEncoder((encoder, other, t) =>
    encoder.resolveQuerySet(other.querySet(), 0, 1, t.buffer(), 0),
  ),
  'has its compute pipeline refused': inComputePass((pass, other) =>
    pass.setPipeline(other.computePipeline(EMPTY_COMPUTE)),
  ),
  'has its bind group refused': inEncoder((encoder, other) =>
    computePass(encoder, (pass) => pass.setBindGroup(0, other.group(other.groupLayout()))),
  ),
  'has its render pipeline refused': inRenderPass((pass, other) => pass.setPipeline(sharedPipeline(other))),
  'has its vertex buffer refused': inRenderPass((pass, other) => pass.setVertexBuffer(0, other.buffer())),
  'has its index buffer refused': inRenderPass((pass, other) =>
    pass.setIndexBuffer(other.buffer(), 'uint16'),
  ),
  'has its bundle refused': inRenderPass((pass, other) => pass.executeBundles([other.bundle()])),
});

export default [requests, lifetimes, attributes, foreign];
