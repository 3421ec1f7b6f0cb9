import type { DeviceInfo } from '../core.js';

/** By words that drivers put into their devices' names. */
const VENDORS = Object.entries({
  nvidia: /nvidia/i,
  amd: /amd|radeon/i,
  intel: /intel/i,
  apple: /apple/i,
  qualcomm: /adreno/i,
  arm: /mali/i,
  google: /swiftshader/i,
  mesa: /llvmpipe/i,
});

export class GPUAdapterInfo {
  readonly vendor: string;
  readonly architecture = '';
  readonly device: string;
  readonly description: string;
  /** The RHI does not know the sizes, so these are the bounds that WebGPU sets for any adapter. */
  readonly subgroupMinSize = 4;
  readonly subgroupMaxSize = 128;
  readonly isFallbackAdapter: boolean;

  constructor({ name, type }: DeviceInfo) {
    this.vendor = VENDORS.find(([, pattern]) => pattern.test(name))?.[0] ?? '';
    this.device = name;
    this.description = `${name}, through renderpipe on Vulkan`;
    this.isFallbackAdapter = type === 'software';
    // Not frozen: a program may add properties of its own, as on any of a browser's objects.
    for (const key of Object.keys(this)) Object.defineProperty(this, key, { writable: false });
  }
}
