// The `t` that a case receives: short forms of the standard API, and the calls that add to the outcome.
import { setImmediate } from 'node:timers/promises';
import { ANY_USE, BUFFER, MAP, READABLE, RENDERED, SAMPLED, WRITABLE } from './flags.js';
import { blockOf, isRenderable } from './formats.js';

/** Bytes that differ from their neighbours. As floats they are normal and finite, and none is a snorm's least value. */
export const pattern = (length, seed = 0) =>
  Uint8Array.from({ length }, (_, index) => 8 + ((index * 37 + (index >> 8) * 11 + seed * 53) % 103));

/** Makes some of the values negative, whatever their width. */
export const withSigns = (bytes) => bytes.map((byte, index) => (index % 3 === 0 ? byte | 128 : byte));

const made = new WeakMap();

export class Kit {
  #recorder;
  #owned = [];
  #ownDevices = [];

  constructor(recorder, { gpu, globals, device, plainDevice }) {
    this.#recorder = recorder;
    Object.assign(this, { gpu, globals, device, plainDevice });
  }

  get queue() {
    return this.device.queue;
  }

  /** Runs `work`, whose first refusal must be `expected`. All that a case does outside steps must be accepted. */
  refused(expected, work, label = expected) {
    return this.step(label, work, expected);
  }

  step(label, work, expected) {
    return this.#recorder.step(this.device, label, expected, work);
  }

  /** Both sides must agree on `value`, and Dawn must give `expected`, if there is one. */
  note(label, value, expected) {
    this.#recorder.outcome.notes.push({ label, value, expected });
  }

  /** `holds` is 'data' (not all zeros), 'zeros' or 'anything'. */
  bytes(label, data, holds = 'data') {
    this.#recorder.outcome.bytes.push({ label, data: Uint8Array.from(data), holds });
  }

  classOf(error) {
    return this.#recorder.classOf(error);
  }

  /**
   * Goes on with a device that no other case sees, and that has no error scope open. An error outside a step fails the
   * case, unless the case listens for `uncapturederror` itself.
   */
  async ownDevice(descriptor) {
    const device = this.#own(await (await this.gpu.requestAdapter()).requestDevice(descriptor));
    let caseListens = false;
    device.addEventListener('uncapturederror', ({ error }) => {
      if (!caseListens && !device.onuncapturederror) this.#recorder.stray('outside a step', error);
    });
    const listen = device.addEventListener.bind(device);
    device.addEventListener = (type, ...rest) => {
      caseListens ||= type === 'uncapturederror';
      listen(type, ...rest);
    };
    this.#ownDevices.push(device);
    this.device = device;
    return device;
  }

  /** Waits for the errors of the case's last calls, which arrive as events. */
  async settleOwnDevices() {
    for (const device of this.#ownDevices) {
      await device.queue.onSubmittedWorkDone();
      await setImmediate();
    }
  }

  /** The same kit on the shared device that has no features and default limits. */
  get plain() {
    const kit = new Kit(this.#recorder, { ...this, device: this.plainDevice });
    kit.#owned = this.#owned;
    kit.#ownDevices = this.#ownDevices;
    return kit;
  }

  #own(object) {
    this.#owned.push(object);
    return object;
  }

  destroyOwned() {
    for (const object of this.#owned.reverse()) object.destroy();
  }

  /** Makes a thing once for each device. Never call it first with something that is refused. */
  once(key, make) {
    if (!made.has(this.device)) made.set(this.device, new Map());
    const things = made.get(this.device);
    if (!things.has(key)) things.set(key, make());
    return things.get(key);
  }

  module(code) {
    return this.once(code, () => this.device.createShaderModule({ code }));
  }

  buffer(size = 256, usage = ANY_USE, more = {}) {
    return this.#own(this.device.createBuffer({ size, usage, ...more }));
  }

  /** A buffer with `data`, or with that many bytes of the pattern. */
  filled(data = 256, usage = ANY_USE) {
    const bytes = typeof data === 'number' ? pattern(data, this.#owned.length) : new Uint8Array(data.buffer);
    const buffer = this.buffer(bytes.length, usage, { mappedAtCreation: true });
    new Uint8Array(buffer.getMappedRange()).set(bytes);
    buffer.unmap();
    return buffer;
  }

  texture({ format = 'rgba8unorm', ...more } = {}) {
    const usage =
      isRenderable(format) && more.dimension !== '1d' && format !== 'rg11b10ufloat' ? RENDERED : SAMPLED;
    return this.#own(this.device.createTexture({ size: [4, 4], format, usage, ...more }));
  }

  filledTexture(descriptor) {
    const texture = this.texture(descriptor);
    for (const { mipLevel, size, rowBytes, rows } of levelsOf(texture)) {
      const data = pattern(rowBytes * rows * size[2], this.#owned.length + mipLevel);
      if (/sint|snorm/.test(texture.format)) data.set(withSigns(data));
      this.queue.writeTexture(
        { texture, mipLevel },
        data,
        { bytesPerRow: rowBytes, rowsPerImage: rows },
        size,
      );
    }
    return texture;
  }

  querySet(type = 'occlusion', count = 4) {
    return this.#own(this.device.createQuerySet({ type, count }));
  }

  /** A layout whose entries are numbered in order and seen by the fragment and compute stages, unless they say otherwise. */
  groupLayout(...entries) {
    return this.device.createBindGroupLayout({
      entries: entries.map((entry, binding) => ({ binding, visibility: 6, ...entry })),
    });
  }

  layout(...bindGroupLayouts) {
    return this.device.createPipelineLayout({ bindGroupLayouts });
  }

  /** `owner` is a layout, or a pipeline whose first group is meant. */
  group(owner, ...resources) {
    return this.device.createBindGroup({
      layout: owner.getBindGroupLayout?.(0) ?? owner,
      entries: resources.map((resource, binding) => ({ binding, resource })),
    });
  }

  computePipeline(code, stage = {}, layout = 'auto') {
    return this.device.createComputePipeline({ layout, compute: { module: this.module(code), ...stage } });
  }

  encode(record) {
    const encoder = this.device.createCommandEncoder();
    record(encoder);
    return encoder.finish();
  }

  submit(record) {
    this.queue.submit([this.encode(record)]);
  }

  compute(record, descriptor) {
    this.submit((encoder) => computePass(encoder, record, descriptor));
  }

  /** Runs `code` once, with `resources` as its first group. */
  dispatch(code, ...resources) {
    const pipeline = this.once(`pipeline ${code}`, () => this.computePipeline(code));
    this.compute((pass) => {
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, this.group(pipeline, ...resources));
      pass.dispatchWorkgroups(1);
    });
  }

  render(target, record) {
    this.submit((encoder) => renderPass(encoder, target, record));
  }

  bundle(record, descriptor) {
    const encoder = this.device.createRenderBundleEncoder({ colorFormats: ['rgba8unorm'], ...descriptor });
    record?.(encoder);
    return encoder.finish();
  }

  async contents(buffer) {
    let mapped = buffer;
    if (!(buffer.usage & BUFFER.MAP_READ)) {
      mapped = this.buffer(buffer.size & ~3, READABLE);
      this.submit((encoder) => encoder.copyBufferToBuffer(buffer, 0, mapped, 0, mapped.size));
    }
    await mapped.mapAsync(MAP.READ, 0, mapped.size & ~3);
    const data = new Uint8Array(mapped.getMappedRange(0, mapped.size & ~3)).slice();
    mapped.unmap();
    return data;
  }

  async readBuffer(buffer, holds, label = 'buffer') {
    this.bytes(label, await this.contents(buffer), holds);
  }

  /** Adds every level and layer of the texture to the outcome, without row padding. */
  async readTexture(texture, holds, { aspect, label = texture.format } = {}) {
    const copies = levelsOf(texture, aspect).map(async ({ mipLevel, size, rowBytes, rows }) => {
      const bytesPerRow = Math.ceil(rowBytes / 256) * 256;
      const buffer = this.buffer(bytesPerRow * rows * size[2], READABLE);
      this.submit((encoder) =>
        encoder.copyTextureToBuffer(
          { texture, mipLevel, aspect },
          { buffer, bytesPerRow, rowsPerImage: rows },
          size,
        ),
      );
      return [...(await this.contents(buffer)).filter((_, index) => index % bytesPerRow < rowBytes)];
    });
    this.bytes(aspect ? `${label} ${aspect}` : label, (await Promise.all(copies)).flat(), holds);
  }

  readable(size = 32) {
    return this.filled(size, READABLE);
  }

  writable(size = 32) {
    return this.filled(size, WRITABLE);
  }
}

export function levelsOf(texture, aspect) {
  const block = blockOf(texture.format, aspect);
  return Array.from({ length: texture.mipLevelCount }, (_, mipLevel) => {
    const reduce = (length) => Math.max(1, length >> mipLevel);
    const columns = Math.ceil(reduce(texture.width) / block.width);
    const rows = Math.ceil(reduce(texture.height) / block.height);
    const depth =
      texture.dimension === '3d' ? reduce(texture.depthOrArrayLayers) : texture.depthOrArrayLayers;
    return {
      mipLevel,
      size: [columns * block.width, rows * block.height, depth],
      rowBytes: columns * block.bytes,
      rows,
    };
  });
}

const viewOf = (target) => target.createView?.() ?? target;

export const color = (target, more) => ({ view: viewOf(target), loadOp: 'clear', storeOp: 'store', ...more });

export function depthStencil(texture, more) {
  const depth = { depthLoadOp: 'clear', depthStoreOp: 'store', depthClearValue: 1 };
  const stencil = { stencilLoadOp: 'clear', stencilStoreOp: 'store' };
  const has = (aspect) => texture.format.includes(aspect);
  return { view: texture.createView(), ...(has('depth') && depth), ...(has('stencil') && stencil), ...more };
}

/** `target` is a descriptor, or the one texture or view to clear and draw into. */
export function renderPass(encoder, target, record) {
  const pass = encoder.beginRenderPass(
    target.colorAttachments ? target : { colorAttachments: [color(target)] },
  );
  record?.(pass, encoder);
  pass.end();
}

export function computePass(encoder, record, descriptor) {
  const pass = encoder.beginComputePass(descriptor);
  record?.(pass, encoder);
  pass.end();
}

export function destroyed(object) {
  object.destroy();
  return object;
}
