// A Vulkan device's limits, by WebGPU's names.
import type { DeviceLimits } from '../../rhi/driver/index.js';
import type { DeviceProperties } from './gpu.js';

/** The largest that every device can allocate. */
const MAX_BUFFER_BYTES = 2 ** 30 - 2 ** 16;

/** The RHI keeps a texel's coordinates in 16 bits. */
const MAX_TEXTURE_SIDE = 2 ** 15;
const WIDEST_TEXEL_BYTES = 16;

export function limitsOf({ limits }: DeviceProperties): DeviceLimits {
  return {
    maxTextureDimension1D: Math.min(limits.maxImageDimension1D, MAX_TEXTURE_SIDE),
    maxTextureDimension3D: Math.min(limits.maxImageDimension3D, MAX_TEXTURE_SIDE),
    maxTextureDimension2D: Math.min(
      limits.maxImageDimension2D,
      limits.maxFramebufferWidth,
      limits.maxFramebufferHeight,
    ),
    maxTextureArrayLayers: limits.maxImageArrayLayers,
    maxBufferSize: MAX_BUFFER_BYTES,
    maxUniformBufferBindingSize: Math.min(limits.maxUniformBufferRange, MAX_BUFFER_BYTES),
    maxStorageBufferBindingSize: Math.min(limits.maxStorageBufferRange, MAX_BUFFER_BYTES),
    minUniformBufferOffsetAlignment: limits.minUniformBufferOffsetAlignment,
    minStorageBufferOffsetAlignment: limits.minStorageBufferOffsetAlignment,
    maxComputeWorkgroupsPerDimension: Math.min(...limits.maxComputeWorkGroupCount),
    maxSampledTexturesPerShaderStage: limits.maxPerStageDescriptorSampledImages,
    maxSamplersPerShaderStage: limits.maxPerStageDescriptorSamplers,
    maxStorageBuffersPerShaderStage: limits.maxPerStageDescriptorStorageBuffers,
    maxStorageTexturesPerShaderStage: limits.maxPerStageDescriptorStorageImages,
    maxUniformBuffersPerShaderStage: limits.maxPerStageDescriptorUniformBuffers,
    maxInterStageShaderVariables:
      Math.min(limits.maxVertexOutputComponents, limits.maxFragmentInputComponents) / 4,
    maxComputeWorkgroupStorageSize: limits.maxComputeSharedMemorySize,
    maxComputeInvocationsPerWorkgroup: limits.maxComputeWorkGroupInvocations,
    maxComputeWorkgroupSizeX: limits.maxComputeWorkGroupSize[0],
    maxComputeWorkgroupSizeY: limits.maxComputeWorkGroupSize[1],
    maxComputeWorkgroupSizeZ: limits.maxComputeWorkGroupSize[2],
    maxColorAttachments: limits.maxColorAttachments,
    // Vulkan has no such limit, so this is what the widest attachments take.
    maxColorAttachmentBytesPerSample: limits.maxColorAttachments * WIDEST_TEXEL_BYTES,
  };
}
