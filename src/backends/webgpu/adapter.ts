// Finds the adapter, and opens a device with all that it can do.
import { loadApi, NO_ADAPTER } from '#webgpu-api';
import { quote, RenderpipeError } from '../../base/errors.js';
import { type DeviceInfo, type DeviceLimits, featureNames } from '../../rhi/driver/index.js';

/** Shaders may enable the last one, but no blend factor reads their second colour, so the RHI does not list it. */
const WANTED_FEATURES: readonly GPUFeatureName[] = [...featureNames, 'dual-source-blending'];

export interface FoundAdapter {
  /** Dawn shuts down when this is collected, so keep it for as long as the device. */
  readonly api: GPU;
  readonly adapter: GPUAdapter;
  readonly info: DeviceInfo;
}

/** `choice` is the `rhi.device` setting. WebGPU lists no adapters, so the only index is 0. */
export async function findAdapter(choice: string): Promise<FoundAdapter> {
  const wanted = choice === '0' ? '' : choice;
  const noMatch = (detail: string, cause?: unknown) =>
    new RenderpipeError('RP_NO_DEVICE', `no WebGPU adapter matches ${quote(choice)}. ${detail}`, { cause });
  const api = await loadApi(wanted);
  let adapter: GPUAdapter | null;
  try {
    adapter = await api.requestAdapter({ powerPreference: 'high-performance' });
  } catch (cause) {
    throw wanted === '' ? cause : noMatch((cause as Error).message, cause);
  }
  if (adapter === null) throw new RenderpipeError('RP_NO_DEVICE', NO_ADAPTER);
  const { vendor, architecture, device, description, isFallbackAdapter } = adapter.info;
  // Dawn names the device, and browsers only its maker and family.
  const name = device.replace(/-+/g, ' ').trim() || `${vendor} ${architecture}`.trim() || 'WebGPU adapter';
  if (!`${name} ${vendor} ${description}`.toLowerCase().includes(wanted.toLowerCase()))
    throw noMatch(`The one on offer is ${quote(name)}.`);
  const isSoftware = isFallbackAdapter || /swiftshader|llvmpipe|software/i.test(name);
  const timestampPeriod = adapter.features.has('timestamp-query') ? 1 : 0;
  return {
    api,
    adapter,
    info: { backend: 'webgpu', name, type: isSoftware ? 'software' : 'other', timestampPeriod },
  };
}

export function openDevice(adapter: GPUAdapter): Promise<GPUDevice> {
  const requiredLimits: Record<string, number> = {};
  // The limits are getters of a prototype, which Object.entries does not see.
  for (const name in adapter.limits) {
    const value = adapter.limits[name as keyof GPUSupportedLimits];
    if (typeof value === 'number') requiredLimits[name] = value;
  }
  const requiredFeatures = WANTED_FEATURES.filter((feature) => adapter.features.has(feature));
  return adapter.requestDevice({ label: 'renderpipe', requiredFeatures, requiredLimits });
}

export function limitsOf({ limits }: GPUDevice): DeviceLimits {
  return {
    maxTextureDimension1D: limits.maxTextureDimension1D,
    maxTextureDimension2D: limits.maxTextureDimension2D,
    maxTextureDimension3D: limits.maxTextureDimension3D,
    maxTextureArrayLayers: limits.maxTextureArrayLayers,
    maxBufferSize: limits.maxBufferSize,
    maxUniformBufferBindingSize: limits.maxUniformBufferBindingSize,
    maxStorageBufferBindingSize: limits.maxStorageBufferBindingSize,
    minUniformBufferOffsetAlignment: limits.minUniformBufferOffsetAlignment,
    minStorageBufferOffsetAlignment: limits.minStorageBufferOffsetAlignment,
    maxComputeWorkgroupsPerDimension: limits.maxComputeWorkgroupsPerDimension,
    maxSampledTexturesPerShaderStage: limits.maxSampledTexturesPerShaderStage,
    maxSamplersPerShaderStage: limits.maxSamplersPerShaderStage,
    maxStorageBuffersPerShaderStage: limits.maxStorageBuffersPerShaderStage,
    maxStorageTexturesPerShaderStage: limits.maxStorageTexturesPerShaderStage,
    maxUniformBuffersPerShaderStage: limits.maxUniformBuffersPerShaderStage,
    maxInterStageShaderVariables: limits.maxInterStageShaderVariables,
    maxComputeWorkgroupStorageSize: limits.maxComputeWorkgroupStorageSize,
    maxComputeInvocationsPerWorkgroup: limits.maxComputeInvocationsPerWorkgroup,
    maxComputeWorkgroupSizeX: limits.maxComputeWorkgroupSizeX,
    maxComputeWorkgroupSizeY: limits.maxComputeWorkgroupSizeY,
    maxComputeWorkgroupSizeZ: limits.maxComputeWorkgroupSizeZ,
    maxColorAttachments: limits.maxColorAttachments,
    maxColorAttachmentBytesPerSample: limits.maxColorAttachmentBytesPerSample,
  };
}
