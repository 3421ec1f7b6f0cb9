import { createRenderBundleEncoder, type GPURenderBundleEncoder } from './encoders/bundle.js';
import { GPUCommandEncoder } from './encoders/command-encoder.js';
import { type GPUDeviceLostInfo, type GPUError, GPUUncapturedErrorEvent } from './errors.js';
import { oneOf, text } from './idl/convert.js';
import type { GPUAdapterInfo } from './info.js';
import { GPUSupportedFeatures, GPUSupportedLimits, type Limits } from './limits.js';
import { type DeviceEvents, Owner } from './owner.js';
import { GPUQueue } from './queue.js';
import { createBindGroup, type GPUBindGroup } from './resources/bind-group.js';
import { createBuffer, type GPUBuffer } from './resources/buffer.js';
import {
  createBindGroupLayout,
  createPipelineLayout,
  type GPUBindGroupLayout,
  type GPUPipelineLayout,
} from './resources/layouts.js';
import {
  createComputePipeline,
  createRenderPipeline,
  type GPUComputePipeline,
  type GPURenderPipeline,
  whenBuilt,
} from './resources/pipelines.js';
import { createQuerySet, type GPUQuerySet } from './resources/query-set.js';
import { createSampler, type GPUSampler } from './resources/sampler.js';
import { createShaderModule, type GPUShaderModule } from './resources/shader-module.js';
import { createTexture, type GPUTexture } from './resources/texture.js';
import type { Host } from './runtime/host.js';
import { STATE } from './state.js';

const errorFilter = oneOf('validation', 'out-of-memory', 'internal');

/** An error in each frame would otherwise flood the console. */
const MOST_WARNINGS = 100;

export interface DeviceSetup {
  readonly host: Host;
  readonly info: GPUAdapterInfo;
  readonly features: ReadonlySet<string>;
  readonly limits: Limits;
  readonly label: string;
  readonly queueLabel: string;
}

type Handler = (event: GPUUncapturedErrorEvent) => unknown;

export class GPUDevice extends EventTarget {
  readonly [STATE]: Owner;
  readonly features: GPUSupportedFeatures;
  readonly limits: GPUSupportedLimits;
  readonly adapterInfo: GPUAdapterInfo;
  readonly queue: GPUQueue;
  readonly lost: Promise<GPUDeviceLostInfo>;
  #label: string;
  #handler: Handler | null = null;
  readonly #callHandler = (event: Event): unknown =>
    this.#handler?.call(this, event as GPUUncapturedErrorEvent);
  #warnings = 0;

  constructor({ host, info, features, limits, label, queueLabel }: DeviceSetup) {
    super();
    const events: DeviceEvents = {
      uncaptured: (error) => queueMicrotask(() => this.#announce(error)),
      lost() {},
    };
    this.lost = new Promise((resolve) => {
      events.lost = resolve;
    });
    this[STATE] = new Owner(host, features, limits, events);
    this.features = new GPUSupportedFeatures(features);
    this.limits = new GPUSupportedLimits(limits);
    this.adapterInfo = info;
    this.queue = new GPUQueue(this[STATE], queueLabel, events);
    this.#label = label;
  }

  get label(): string {
    return this.#label;
  }

  set label(label: string) {
    this.#label = text(label, 'the label');
  }

  get onuncapturederror(): Handler | null {
    return this.#handler;
  }

  set onuncapturederror(handler: Handler | null) {
    this.#handler = typeof handler === 'function' ? handler : null;
    if (this.#handler === null) this.removeEventListener('uncapturederror', this.#callHandler);
    else this.addEventListener('uncapturederror', this.#callHandler);
  }

  destroy(): void {
    this[STATE].destroy();
  }

  createBuffer(descriptor: GPUBufferDescriptor): GPUBuffer {
    return createBuffer(this[STATE], descriptor);
  }

  createTexture(descriptor: GPUTextureDescriptor): GPUTexture {
    return createTexture(this[STATE], descriptor);
  }

  createSampler(descriptor?: GPUSamplerDescriptor): GPUSampler {
    return createSampler(this[STATE], descriptor);
  }

  importExternalTexture(): never {
    throw new TypeError('Node has no video to import. Write each frame to a texture, and bind its view.');
  }

  createBindGroupLayout(descriptor: GPUBindGroupLayoutDescriptor): GPUBindGroupLayout {
    return createBindGroupLayout(this[STATE], descriptor);
  }

  createPipelineLayout(descriptor: GPUPipelineLayoutDescriptor): GPUPipelineLayout {
    return createPipelineLayout(this[STATE], descriptor);
  }

  createBindGroup(descriptor: GPUBindGroupDescriptor): GPUBindGroup {
    return createBindGroup(this[STATE], descriptor);
  }

  createShaderModule(descriptor: GPUShaderModuleDescriptor): GPUShaderModule {
    return createShaderModule(this[STATE], descriptor);
  }

  createComputePipeline(descriptor: GPUComputePipelineDescriptor): GPUComputePipeline {
    return createComputePipeline(this[STATE], descriptor);
  }

  createRenderPipeline(descriptor: GPURenderPipelineDescriptor): GPURenderPipeline {
    return createRenderPipeline(this[STATE], descriptor);
  }

  async createComputePipelineAsync(descriptor: GPUComputePipelineDescriptor): Promise<GPUComputePipeline> {
    return whenBuilt(createComputePipeline(this[STATE], descriptor, true));
  }

  async createRenderPipelineAsync(descriptor: GPURenderPipelineDescriptor): Promise<GPURenderPipeline> {
    return whenBuilt(createRenderPipeline(this[STATE], descriptor, true));
  }

  createCommandEncoder(descriptor?: GPUCommandEncoderDescriptor): GPUCommandEncoder {
    return new GPUCommandEncoder(this[STATE], descriptor);
  }

  createRenderBundleEncoder(descriptor: GPURenderBundleEncoderDescriptor): GPURenderBundleEncoder {
    return createRenderBundleEncoder(this[STATE], descriptor);
  }

  createQuerySet(descriptor: GPUQuerySetDescriptor): GPUQuerySet {
    return createQuerySet(this[STATE], descriptor);
  }

  pushErrorScope(filter: GPUErrorFilter): void {
    const owner = this[STATE];
    owner.scope = { filter: errorFilter(filter, 'the filter'), outer: owner.scope, error: null };
  }

  popErrorScope(): Promise<GPUError | null> {
    return this[STATE].popScope();
  }

  #announce(error: GPUError): void {
    const isUnhandled = this.dispatchEvent(
      new GPUUncapturedErrorEvent('uncapturederror', { error, cancelable: true }),
    );
    if (!isUnhandled || ++this.#warnings > MOST_WARNINGS) return;
    const last = this.#warnings === MOST_WARNINGS ? '\nNo more errors of this device are printed.' : '';
    console.warn(`renderpipe: ${error.constructor.name}: ${error.message}${last}`);
  }
}
