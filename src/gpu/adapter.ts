import { quote, RenderpipeError } from '../base/errors.js';
import { GPUDevice } from './device.js';
import { operationError } from './errors.js';
import {
  dictionary,
  flag,
  label,
  labelled,
  oneOf,
  optional,
  record,
  sequence,
  text,
  u64,
} from './idl/convert.js';
import { GPUAdapterInfo } from './info.js';
import {
  adapterFeaturesOf,
  adapterLimitsOf,
  deviceLimitsOf,
  GPUSupportedFeatures,
  GPUSupportedLimits,
  type Limits,
  WGSLLanguageFeatures,
} from './limits.js';
import { Host } from './runtime/host.js';
import { type Choice, choose, parseOptions } from './runtime/load.js';

const adapterOptions = dictionary({
  featureLevel: optional(text, 'core'),
  powerPreference: optional(oneOf('low-power', 'high-performance')),
  forceFallbackAdapter: optional(flag),
});

const deviceDescriptor = dictionary({
  label,
  requiredFeatures: optional(sequence(text), []),
  requiredLimits: optional(record(optional(u64)), {}),
  defaultQueue: optional(labelled, {}),
});

const CORE = 'core-features-and-limits';

export class GPUAdapter {
  readonly features: GPUSupportedFeatures;
  readonly limits: GPUSupportedLimits;
  readonly info: GPUAdapterInfo;
  readonly #choice: Choice;
  #isConsumed = false;

  constructor(choice: Choice) {
    const { device } = choice.core;
    this.features = new GPUSupportedFeatures(adapterFeaturesOf(device));
    this.limits = new GPUSupportedLimits(adapterLimitsOf(device));
    this.info = new GPUAdapterInfo(device.info);
    this.#choice = choice;
  }

  async requestDevice(descriptor?: GPUDeviceDescriptor): Promise<GPUDevice> {
    const { label, requiredFeatures, requiredLimits, defaultQueue } = deviceDescriptor(
      descriptor,
      'the descriptor',
    );
    const missing = requiredFeatures.find((feature) => !this.features.has(feature));
    if (missing !== undefined)
      throw new TypeError(`The adapter lacks the feature ${quote(missing)}. Check adapter.features first.`);
    const limits = deviceLimitsOf(this.limits as unknown as Limits, requiredLimits);
    if (this.#isConsumed)
      throw operationError('requestDevice(): this adapter has made its device. Request another.');
    this.#isConsumed = true;
    const features = new Set([...(this.features.has(CORE) ? [CORE] : []), ...requiredFeatures]);
    const host = await Host.open(this.#choice);
    return new GPUDevice({ host, info: this.info, features, limits, label, queueLabel: defaultQueue.label });
  }
}

export class GPU {
  readonly wgslLanguageFeatures = new WGSLLanguageFeatures([
    'packed_4x8_integer_dot_product',
    'pointer_composite_access',
    'readonly_and_readwrite_storage_textures',
    'subgroup_id',
    'subgroup_uniformity',
    'swizzle_assignment',
    'texture_and_sampler_let',
    'texture_formats_tier1',
    'uniform_buffer_standard_layout',
    'unrestricted_pointer_parameters',
  ]);
  readonly #options: [string, string][];

  constructor(options: readonly string[]) {
    this.#options = parseOptions(options);
  }

  async requestAdapter(given?: GPURequestAdapterOptions): Promise<GPUAdapter | null> {
    const options = adapterOptions(given, 'the options');
    if (options.featureLevel !== 'core' && options.featureLevel !== 'compatibility') return null;
    try {
      const choice = await choose(this.#options, options);
      if (choice === null) return null;
      (await Host.open(choice)).lift();
      return new GPUAdapter(choice);
    } catch (error) {
      const isNamed = this.#options.some(([name]) => name === 'rhi.device');
      const code = error instanceof RenderpipeError && error.code;
      if (code !== 'RP_NO_DRIVER' && (code !== 'RP_NO_DEVICE' || isNamed)) throw error;
      // Null cannot say why, or what to install.
      console.warn(`renderpipe: ${(error as Error).message}`);
      return null;
    }
  }

  getPreferredCanvasFormat(): GPUTextureFormat {
    return 'bgra8unorm';
  }
}
