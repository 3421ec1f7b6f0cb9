// What the comparisons with Dawn cannot show: our own options and globals, and where Dawn departs from WebGPU.
import { inspect } from 'node:util';
import { runInNewContext } from 'node:vm';
import { create, globals, installGlobals } from 'renderpipe/gpu';
import { expect, test } from 'vitest';
import { globals as dawn } from 'webgpu';
import { device, readBuffer, refusalOf, submit } from './device.js';

const { COPY_SRC, COPY_DST, UNIFORM, MAP_READ } = GPUBufferUsage;

test("all of Dawn's classes and methods are here, but for those of features that no adapter of ours has", () => {
  const methodsOf = ({ prototype }) =>
    Object.entries(Object.getOwnPropertyDescriptors(prototype)).flatMap(([name, { value }]) =>
      value ? name : [],
    );
  const missing = Object.entries(dawn).flatMap(([name, type]) => {
    if (!(name in globals)) return name;
    if (typeof globals[name] === 'object') expect({ ...globals[name] }).toEqual({ ...type });
    return methodsOf(type).filter((method) => !(method in (globals[name].prototype ?? {})));
  });
  expect([...new Set(missing)].sort()).toEqual([
    'GPUResourceTable',
    'GPUSubgroupMatrixConfig',
    'createResourceTable',
    'multiDrawIndexedIndirect',
    'multiDrawIndirect',
    'setImmediates',
    'setResourceTable',
    'writeTimestamp',
  ]);
  expect(device.limits.maxImmediateSize).toBe(0);
});

test('an adapter is chosen by name, and an option that cannot be followed is an error', async () => {
  const { device: name } = device.adapterInfo;
  expect(
    (await create(['enable-dawn-features=allow_unsafe_apis', 'backend=vulkan']).requestAdapter()).info.device,
  ).toBe(name);
  await expect(create(['adapter=no such GPU']).requestAdapter()).rejects.toThrow(name);
  await expect(create(['worker=1']).requestAdapter()).rejects.toThrow(/Did you mean "workers"/);
  expect(() => create(['backend=metal'])).toThrow(/only backend is "vulkan"/);
  expect(() => create(['verbose'])).toThrow(/name=value/);
  const fallback = await create().requestAdapter({ forceFallbackAdapter: true });
  expect(fallback.info.isFallbackAdapter).toBe(true);
  expect([Reflect.set(fallback.info, 'vendor', ''), Reflect.set(fallback.info, 'own', 1)]).toEqual([
    false,
    true,
  ]);
});

test('writeBuffer takes a DataView and shared memory, and sequences may be any iterable', async () => {
  const buffer = device.createBuffer({ size: 512, usage: COPY_SRC | COPY_DST | UNIFORM });
  const shared = new Uint8Array(new SharedArrayBuffer(8)).fill(7);
  device.queue.writeBuffer(buffer, 0, new DataView(Uint8Array.of(9, 1, 2, 3, 4).buffer), 1);
  device.queue.writeBuffer(buffer, 4, shared.buffer, 4);
  const layout = device.createBindGroupLayout({
    entries: new Set([
      { binding: 0, visibility: GPUShaderStage.COMPUTE, buffer: { hasDynamicOffset: true } },
    ]),
  });
  const group = device.createBindGroup({
    layout,
    entries: [{ binding: 0, resource: { buffer, size: 16 } }].values(),
  });
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  for (const offsets of [new Set([256]), Uint32Array.of(256)]) pass.setBindGroup(0, group, offsets);
  pass.end();
  device.queue.submit(new Set([encoder.finish()]));
  expect([...new Uint8Array(await readBuffer(buffer), 0, 9)]).toEqual([1, 2, 3, 4, 7, 7, 7, 7, 0]);
});

test('a malformed argument is a TypeError, and leaves its encoder valid', () => {
  const usage = GPUTextureUsage.RENDER_ATTACHMENT;
  for (const size of [[], [1, 1, 1, 1], undefined, [-1], { height: 1 }])
    expect(() => device.createTexture({ size, format: 'r8unorm', usage })).toThrow(TypeError);
  const layout = device.createBindGroupLayout({ entries: [] });
  for (const resource of [undefined, null, 1])
    expect(() => device.createBindGroup({ layout, entries: [{ binding: 0, resource }] })).toThrow(TypeError);
  const view = device.createTexture({ size: [1], format: 'r8unorm', usage });
  submit((encoder) => {
    const pass = encoder.beginRenderPass({ colorAttachments: [{ view, loadOp: 'clear', storeOp: 'store' }] });
    expect(() => pass.setViewport(Number.NaN, 0, 1, 1, 0, 1)).toThrow(TypeError);
    expect(() => pass.setBlendConstant([0, 0, 0])).toThrow(TypeError);
    expect(() => pass.draw()).toThrow(TypeError);
    expect(() => pass.setPipeline(view)).toThrow(/GPURenderPipeline/);
    pass.end();
  });
});

test('a command on an ended pass, and a second map, are validation errors at once', async () => {
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass({ label: 'ended' });
  pass.end();
  expect(await refusalOf(() => pass.dispatchWorkgroups(1))).toMatch(/"ended" has ended/);
  expect(await refusalOf(() => encoder.finish())).toBeNull();
  const buffer = device.createBuffer({ size: 4, usage: MAP_READ });
  const maps = [buffer.mapAsync(GPUMapMode.READ)];
  expect(
    await refusalOf(() => maps.push(buffer.mapAsync(GPUMapMode.READ).catch(({ name }) => name))),
  ).toMatch(/pending/);
  expect(await Promise.all(maps)).toEqual([undefined, 'OperationError']);
});

test('objects show JSON nothing, so a descriptor that holds them can be a key', () => {
  const layout = device.createBindGroupLayout({ entries: [] });
  expect(JSON.stringify({ layout, queue: device.queue })).toBe('{"layout":{},"queue":{}}');
});

test('a tool that wraps the API finds each method on its own prototype, and with for...in', () => {
  const missing = Object.entries(globals).flatMap(([name, { prototype }]) => {
    if (!/Encoder$|Pipeline$|^GPU(Device|Queue|Buffer|Texture)$/.test(name)) return [];
    const listed = Object.keys(prototype);
    return Object.keys(dawn[name].prototype)
      .filter((key) => key in prototype && !(key in EventTarget.prototype) && !listed.includes(key))
      .map((key) => `${name}.${key}`);
  });
  expect(missing).toEqual([]);
});

test('the limits can be listed from their prototype, and cannot be changed', () => {
  const { limits } = device;
  const names = Object.keys(Object.getPrototypeOf(limits));
  expect(names.sort()).toEqual(Object.keys(dawn.GPUSupportedLimits.prototype).sort());
  expect(Object.fromEntries(names.map((name) => [name, limits[name]]))).toEqual({ ...limits });
  expect(Reflect.set(limits, 'maxBindGroups', 9)).toBe(false);
});

test('an object is printed by its class and label, without what lies behind it', () => {
  expect(inspect(device.createSampler({ label: 'linear' }))).toBe("GPUSampler { label: 'linear' }");
  expect(`${create()} ${device.features}`).toBe('[object GPU] [object GPUSupportedFeatures]');
});

test('typed arrays may come from another realm, as in a test runner with sandboxes', () => {
  const [offsets, data] = runInNewContext('[new Uint32Array(1), new Uint8ClampedArray(4)]');
  const usage = GPUTextureUsage.COPY_DST | GPUTextureUsage.RENDER_ATTACHMENT;
  const texture = device.createTexture({ size: [1], format: 'rgba8unorm', usage });
  device.queue.copyExternalImageToTexture({ source: { width: 1, height: 1, data } }, { texture }, [1]);
  submit((encoder) => {
    const pass = encoder.beginComputePass();
    pass.setBindGroup(0, null, offsets, 0, 0);
    pass.end();
  });
});

test('navigator has the strings that libraries read wherever there is one', () => {
  installGlobals();
  expect([navigator.userAgent, navigator.platform]).toEqual([
    expect.stringMatching(/^Node\.js\/\d+$/),
    expect.any(String),
  ]);
});

test('animation frames run in order with one time, and a cancelled one never does', async () => {
  const own = () => {};
  globalThis.ImageData = own;
  installGlobals();
  expect([ImageData, navigator.gpu.constructor.name, self]).toEqual([own, 'GPU', globalThis]);
  const calls = [];
  await new Promise((resolve) => {
    requestAnimationFrame((time) => {
      calls.push(['first', time]);
      cancelAnimationFrame(cancelled);
      requestAnimationFrame(resolve);
    });
    const cancelled = requestAnimationFrame(() => calls.push('cancelled'));
    requestAnimationFrame((time) => calls.push(['second', time]));
  });
  expect(calls).toEqual([
    ['first', expect.any(Number)],
    ['second', calls[0][1]],
  ]);
});

test.each([
  ['a directive', '/* /* */ enable f16; */ fn f() {}'],
  [
    'a bracket',
    'fn f(video: texture_external) -> vec4f { return textureLoad(video, vec2(0) /* /* */ ) */); }',
  ],
])('%s in a nested comment is no part of a shader', async (_, code) => {
  expect((await device.createShaderModule({ code }).getCompilationInfo()).messages).toEqual([]);
});
