// What the device is opened with: all that it offers of the features that the back end, or a shader, can use.
import { type Link, readExtension, type Struct } from './api/codecs.js';
import * as VK from './api/generated/constants.js';
import type { SpirvCapability } from './api/generated/spirv.js';
import {
  VkPhysicalDeviceDynamicRenderingFeatures,
  VkPhysicalDeviceFeatures2,
  VkPhysicalDevicePortabilitySubsetFeaturesKHR,
  VkPhysicalDeviceProperties2,
  VkPhysicalDeviceShaderDemoteToHelperInvocationFeatures,
  VkPhysicalDeviceShaderIntegerDotProductFeatures,
  VkPhysicalDeviceSubgroupProperties,
  VkPhysicalDeviceVulkan11Features,
  VkPhysicalDeviceVulkan12Features,
} from './api/generated/structs.js';
import type { InstanceApi } from './api/library.js';
import type { Pointer } from './api/scratch.js';
import type { PhysicalDevice } from './physical-devices.js';

export type Capability = keyof typeof SpirvCapability;

/** The capabilities that every device with Vulkan 1.2 has. */
const CORE_CAPABILITIES: readonly Capability[] = [
  'Matrix',
  'Shader',
  'InputAttachment',
  'Sampled1D',
  'Image1D',
  'SampledBuffer',
  'ImageBuffer',
  'ImageQuery',
  'DerivativeControl',
  'StorageImageExtendedFormats',
  'DeviceGroup',
  'ShaderNonUniform',
];

/** Each feature to enable, with the SPIR-V capabilities that it allows (Vulkan's appendix "Vulkan Environment for SPIR-V"). */
const FEATURES = {
  // It bounds vertex fetches, and the buffer accesses of users' own SPIR-V.
  robustBufferAccess: [],
  fullDrawIndexUint32: [],
  independentBlend: [],
  dualSrcBlend: [],
  drawIndirectFirstInstance: [],
  depthBiasClamp: [],
  samplerAnisotropy: [],
  vertexPipelineStoresAndAtomics: [],
  fragmentStoresAndAtomics: [],
  timelineSemaphore: [],
  uniformBufferStandardLayout: [],
  textureCompressionBC: [],
  textureCompressionETC2: [],
  textureCompressionASTC_LDR: [],

  sampleRateShading: ['SampleRateShading', 'InterpolationFunction'],
  // A fragment shader needs it to read the primitive's index.
  geometryShader: ['Geometry'],
  imageCubeArray: ['ImageCubeArray', 'SampledCubeArray'],
  shaderClipDistance: ['ClipDistance'],
  shaderCullDistance: ['CullDistance'],
  shaderDrawParameters: ['DrawParameters'],
  shaderImageGatherExtended: ['ImageGatherExtended'],
  shaderResourceMinLod: ['MinLod'],
  shaderStorageImageReadWithoutFormat: ['StorageImageReadWithoutFormat'],
  shaderStorageImageWriteWithoutFormat: ['StorageImageWriteWithoutFormat'],
  shaderFloat16: ['Float16'],
  shaderFloat64: ['Float64'],
  shaderInt8: ['Int8'],
  shaderInt16: ['Int16'],
  shaderInt64: ['Int64'],
  shaderBufferInt64Atomics: ['Int64Atomics'],
  shaderSharedInt64Atomics: [],
  shaderSubgroupExtendedTypes: [],
  storageBuffer8BitAccess: ['StorageBuffer8BitAccess'],
  uniformAndStorageBuffer8BitAccess: ['UniformAndStorageBuffer8BitAccess'],
  storageBuffer16BitAccess: ['StorageBuffer16BitAccess'],
  uniformAndStorageBuffer16BitAccess: ['UniformAndStorageBuffer16BitAccess'],
  storageInputOutput16: ['StorageInputOutput16'],
  variablePointersStorageBuffer: ['VariablePointersStorageBuffer'],
  variablePointers: ['VariablePointers'],
  vulkanMemoryModel: ['VulkanMemoryModel'],
  vulkanMemoryModelDeviceScope: ['VulkanMemoryModelDeviceScope'],
  shaderDemoteToHelperInvocation: ['DemoteToHelperInvocation'],
  shaderIntegerDotProduct: [
    'DotProduct',
    'DotProductInputAll',
    'DotProductInput4x8Bit',
    'DotProductInput4x8BitPacked',
  ],

  // The portability subset. These are plain Vulkan elsewhere, but MoltenVK may refuse any that is not asked for.
  constantAlphaColorBlendFactors: [],
  events: [],
  imageViewFormatReinterpretation: [],
  imageViewFormatSwizzle: [],
  imageView2DOn3DImage: [],
  multisampleArrayImage: [],
  mutableComparisonSamplers: [],
  pointPolygons: [],
  samplerMipLodBias: [],
  separateStencilMaskRef: [],
  shaderSampleRateInterpolationFunctions: [],
  tessellationIsolines: [],
  tessellationPointMode: [],
  triangleFans: [],
  vertexAttributeAccessBeyondStride: [],
} satisfies Record<string, Capability[]>;

export type Feature = keyof typeof FEATURES;

const SUBGROUP_OPERATIONS: readonly [Capability, number][] = [
  ['GroupNonUniform', VK.VK_SUBGROUP_FEATURE_BASIC_BIT],
  ['GroupNonUniformVote', VK.VK_SUBGROUP_FEATURE_VOTE_BIT],
  ['GroupNonUniformArithmetic', VK.VK_SUBGROUP_FEATURE_ARITHMETIC_BIT],
  ['GroupNonUniformBallot', VK.VK_SUBGROUP_FEATURE_BALLOT_BIT],
  ['GroupNonUniformShuffle', VK.VK_SUBGROUP_FEATURE_SHUFFLE_BIT],
  ['GroupNonUniformShuffleRelative', VK.VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT],
  ['GroupNonUniformClustered', VK.VK_SUBGROUP_FEATURE_CLUSTERED_BIT],
  ['GroupNonUniformQuad', VK.VK_SUBGROUP_FEATURE_QUAD_BIT],
];

type FeatureStruct = Struct<{ pNext?: Link }, object>;

/** Each is enabled where it is offered, as the portability subset must be, and has its features in a struct of its own. */
const EXTENSIONS: readonly [string, FeatureStruct][] = [
  ['VK_KHR_portability_subset', VkPhysicalDevicePortabilitySubsetFeaturesKHR],
  ['VK_KHR_shader_integer_dot_product', VkPhysicalDeviceShaderIntegerDotProductFeatures],
  ['VK_EXT_shader_demote_to_helper_invocation', VkPhysicalDeviceShaderDemoteToHelperInvocationFeatures],
];

export interface FeatureChoice {
  readonly features: Feature[];
  /** The rest is for `vkCreateDevice`. */
  readonly extensions: string[];
  readonly pEnabledFeatures: object;
  readonly pNext: Link;
}

export function chooseFeatures(api: InstanceApi, { handle, extensions }: PhysicalDevice): FeatureChoice {
  const features: Feature[] = [];
  const choose = (offered: object) => {
    const chosen = Object.entries(offered).filter(([name, isOffered]) => isOffered && name in FEATURES);
    features.push(...chosen.map(([name]) => name as Feature));
    return Object.fromEntries(chosen);
  };
  const pEnabledFeatures = choose(api.vkGetPhysicalDeviceFeatures(handle));

  const present = EXTENSIONS.filter(([name]) => extensions.includes(name));
  const structs: FeatureStruct[] = [VkPhysicalDeviceVulkan11Features, VkPhysicalDeviceVulkan12Features];
  let pNext = VkPhysicalDeviceDynamicRenderingFeatures.link({ dynamicRendering: true });
  for (const struct of structs.concat(present.map(([, struct]) => struct))) {
    const offered = readExtension(VkPhysicalDeviceFeatures2, struct, (query) =>
      api.vkGetPhysicalDeviceFeatures2(handle, query),
    );
    pNext = struct.link({ ...choose(offered), pNext });
  }

  return { features, extensions: present.map(([name]) => name), pEnabledFeatures, pNext };
}

export interface ShaderSupport {
  readonly capabilities: ReadonlySet<string>;
  /** The stages in which subgroup operations work, as Vulkan's flags. */
  readonly subgroupStages: number;
}

export function shaderSupportOf(
  api: InstanceApi,
  physical: Pointer,
  features: readonly Feature[],
): ShaderSupport {
  const { supportedOperations, supportedStages } = readExtension(
    VkPhysicalDeviceProperties2,
    VkPhysicalDeviceSubgroupProperties,
    (query) => api.vkGetPhysicalDeviceProperties2(physical, query),
  );
  const capabilities = new Set([
    ...CORE_CAPABILITIES,
    ...features.flatMap((name) => FEATURES[name]),
    ...SUBGROUP_OPERATIONS.filter(([, bit]) => supportedOperations & bit).map(([name]) => name),
  ]);
  return { capabilities, subgroupStages: supportedStages };
}
