// The features and limits of adapters and devices.
import { quote } from '../base/errors.js';
import type { Device, DeviceProfile, FeatureName } from '../core.js';
import { operationError } from './errors.js';

/** WebGPU's defaults, for those limits that the RHI can be restricted to. */
const ADJUSTABLE = {
  maxTextureDimension1D: 8192,
  maxTextureDimension2D: 8192,
  maxTextureDimension3D: 2048,
  maxTextureArrayLayers: 256,
  maxSampledTexturesPerShaderStage: 16,
  maxSamplersPerShaderStage: 16,
  maxStorageBuffersPerShaderStage: 8,
  maxStorageTexturesPerShaderStage: 4,
  maxUniformBuffersPerShaderStage: 12,
  maxUniformBufferBindingSize: 65_536,
  maxStorageBufferBindingSize: 2 ** 27,
  minUniformBufferOffsetAlignment: 256,
  minStorageBufferOffsetAlignment: 256,
  maxBufferSize: 2 ** 28,
  maxInterStageShaderVariables: 16,
  maxColorAttachments: 8,
  maxColorAttachmentBytesPerSample: 32,
  maxComputeWorkgroupStorageSize: 16_384,
  maxComputeInvocationsPerWorkgroup: 256,
  maxComputeWorkgroupSizeX: 256,
  maxComputeWorkgroupSizeY: 256,
  maxComputeWorkgroupSizeZ: 64,
  maxComputeWorkgroupsPerDimension: 65_535,
};

const ADJUSTABLE_NAMES = Object.keys(ADJUSTABLE) as (keyof typeof ADJUSTABLE)[];

/** A device has these as its adapter does. */
const FIXED_NAMES = [
  'maxBindGroups',
  'maxBindGroupsPlusVertexBuffers',
  'maxBindingsPerBindGroup',
  'maxDynamicUniformBuffersPerPipelineLayout',
  'maxDynamicStorageBuffersPerPipelineLayout',
  'maxVertexBuffers',
  'maxVertexAttributes',
  'maxVertexBufferArrayStride',
  'maxImmediateSize',
];

/** Limits for one stage, which outside compatibility mode are those for every stage. */
const SAME_AS = {
  maxStorageBuffersInVertexStage: 'maxStorageBuffersPerShaderStage',
  maxStorageBuffersInFragmentStage: 'maxStorageBuffersPerShaderStage',
  maxStorageTexturesInVertexStage: 'maxStorageTexturesPerShaderStage',
  maxStorageTexturesInFragmentStage: 'maxStorageTexturesPerShaderStage',
} as const;

export type Limits = Readonly<
  Omit<Device['limits'], 'maxQueries'> &
    Record<keyof typeof SAME_AS | 'maxBindGroupsPlusVertexBuffers' | 'maxImmediateSize', number>
>;

/** WebGPU allows no adapter a smaller alignment. */
const LEAST_ALIGNMENT = 32;

const isAlignment = (name: string): boolean => name.startsWith('min');
const better = (name: string, a: number, b: number): number =>
  (isAlignment(name) ? Math.min : Math.max)(a, b);
const worse = (name: string, a: number, b: number): number => (isAlignment(name) ? Math.max : Math.min)(a, b);

/** Programs copy the limits by listing the object's keys, or those of its prototype, where a browser has them. */
export class GPUSupportedLimits {
  readonly #limits: Limits;

  static {
    for (const name of [...ADJUSTABLE_NAMES, ...Object.keys(SAME_AS), ...FIXED_NAMES])
      Object.defineProperty(GPUSupportedLimits.prototype, name, {
        get(this: GPUSupportedLimits) {
          return this.#limits[name as keyof Limits];
        },
        configurable: true,
      });
  }

  constructor(limits: Limits) {
    this.#limits = limits;
    for (const [name, value] of Object.entries(limits))
      Object.defineProperty(this, name, { value, enumerable: true });
  }
}

export class GPUSupportedFeatures extends Set<string> {}
export class WGSLLanguageFeatures extends Set<string> {}

function withStages(limits: Record<string, number>): Limits {
  for (const [name, source] of Object.entries(SAME_AS)) limits[name] = limits[source];
  return limits as unknown as Limits;
}

export function adapterLimitsOf({ limits: { maxQueries: _, ...limits } }: Device): Limits {
  const all: Record<string, number> = { ...limits, maxBindGroupsPlusVertexBuffers: 24, maxImmediateSize: 0 };
  for (const name of ADJUSTABLE_NAMES.filter(isAlignment)) all[name] = Math.max(all[name], LEAST_ALIGNMENT);
  return withStages(all);
}

export function adapterFeaturesOf({ features, info }: Device): string[] {
  // WebGPU's timestamps are nanoseconds, and the RHI's are the device's ticks.
  return [...features].filter((feature) => feature !== 'timestamp-query' || info.timestampPeriod === 1);
}

export function deviceLimitsOf(adapter: Limits, required: Record<string, number | undefined>): Limits {
  const limits: Record<string, number> = { ...adapter };
  for (const name of ADJUSTABLE_NAMES) limits[name] = worse(name, ADJUSTABLE[name], adapter[name]);
  for (const [name, value] of Object.entries(required)) {
    if (value === undefined) continue;
    if (!Object.hasOwn(adapter, name))
      throw operationError(`requestDevice(): there is no limit ${quote(name)}.`);
    const best = adapter[name as keyof Limits];
    if (better(name, value, best) !== best)
      throw operationError(`requestDevice(): ${name} cannot be ${value}. The adapter's is ${best}.`);
    if (isAlignment(name) && !(Number.isInteger(Math.log2(value)) && value < 2 ** 32))
      throw operationError(`requestDevice(): ${name} cannot be ${value}. Use a power of two.`);
    const target = SAME_AS[name as keyof typeof SAME_AS] ?? name;
    limits[target] = better(name, value, limits[target]);
  }
  return withStages(limits);
}

export function profileOf(features: ReadonlySet<string>, limits: Limits): DeviceProfile {
  return {
    features: [...features] as FeatureName[],
    limits: Object.fromEntries(ADJUSTABLE_NAMES.map((name) => [name, limits[name]])),
  };
}
