// Which of WebGPU's optional features a Vulkan device has.
import { type FeatureName, featureNames } from '../../rhi/driver/index.js';
import { VulkanError } from './api/bind.js';
import * as VK from './api/generated/constants.js';
import type { InstanceApi } from './api/library.js';
import { type Feature, shaderSupportOf } from './features.js';
import { exactFormats } from './formats.js';
import type { DeviceProperties } from './gpu.js';

type Format = keyof typeof exactFormats;

const FLOAT32: readonly Format[] = ['r32float', 'rg32float', 'rgba32float'];
const CORE_COLOR_ATTACHMENTS = 8;
const BLENDS = VK.VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT;
const SUBGROUP_STAGES = VK.VK_SHADER_STAGE_COMPUTE_BIT | VK.VK_SHADER_STAGE_FRAGMENT_BIT;
const SUBGROUP_CAPABILITIES = ['Vote', 'Arithmetic', 'Ballot', 'Shuffle', 'ShuffleRelative', 'Quad'];

export function webGpuFeaturesOf(
  api: InstanceApi,
  { physical, features, info, limits }: DeviceProperties,
): FeatureName[] {
  const has = (...names: Feature[]) => names.every((name) => features.includes(name));
  const can = (flags: number, ...formats: readonly Format[]) =>
    formats.every(
      (format) =>
        (api.vkGetPhysicalDeviceFormatProperties(physical, exactFormats[format]).optimalTilingFeatures &
          flags) ===
        flags,
    );
  const canBe3d = (format: Format) => {
    try {
      api.vkGetPhysicalDeviceImageFormatProperties(
        physical,
        exactFormats[format],
        VK.VK_IMAGE_TYPE_3D,
        VK.VK_IMAGE_TILING_OPTIMAL,
        VK.VK_IMAGE_USAGE_SAMPLED_BIT,
        0,
      );
      return true;
    } catch (error) {
      if (error instanceof VulkanError && error.result === VK.VK_ERROR_FORMAT_NOT_SUPPORTED) return false;
      throw error;
    }
  };
  const family = (prefix: string) =>
    (Object.keys(exactFormats) as Format[]).filter((format) => format.startsWith(prefix));
  const { capabilities, subgroupStages } = shaderSupportOf(api, physical, features);
  const offered: Record<FeatureName, boolean> = {
    'core-features-and-limits':
      limits.maxColorAttachments >= CORE_COLOR_ATTACHMENTS &&
      has(
        'imageCubeArray',
        'independentBlend',
        'sampleRateShading',
        'fragmentStoresAndAtomics',
        'depthBiasClamp',
      ),
    'depth32float-stencil8': can(
      VK.VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT | VK.VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT,
      'depth32float-stencil8',
    ),
    'texture-compression-bc': has('textureCompressionBC'),
    'texture-compression-bc-sliced-3d': has('textureCompressionBC') && family('bc').every(canBe3d),
    'texture-compression-etc2': has('textureCompressionETC2'),
    'texture-compression-astc': has('textureCompressionASTC_LDR'),
    'texture-compression-astc-sliced-3d': has('textureCompressionASTC_LDR') && family('astc').every(canBe3d),
    'timestamp-query': info.timestampPeriod > 0,
    'indirect-first-instance': has('drawIndirectFirstInstance'),
    'shader-f16': has(
      'shaderFloat16',
      'storageBuffer16BitAccess',
      'uniformAndStorageBuffer16BitAccess',
      'storageInputOutput16',
    ),
    'rg11b10ufloat-renderable': can(BLENDS, 'rg11b10ufloat'),
    // SPIR-V has no name for this format, so a shader writes it without one.
    'bgra8unorm-storage':
      can(VK.VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT, 'bgra8unorm') &&
      has('shaderStorageImageWriteWithoutFormat'),
    'float32-filterable': can(VK.VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT, ...FLOAT32),
    'float32-blendable': can(BLENDS, ...FLOAT32),
    'clip-distances': has('shaderClipDistance'),
    'primitive-index': has('geometryShader'),
    subgroups:
      (subgroupStages & SUBGROUP_STAGES) === SUBGROUP_STAGES &&
      SUBGROUP_CAPABILITIES.every((name) => capabilities.has(`GroupNonUniform${name}`)),
  };
  return featureNames.filter((name) => offered[name]);
}
