import { type DescriptionOf, nativeOf, textureFormats } from '../../../rhi/driver/index.js';
import * as VK from '../api/generated/constants.js';
import { VkPipelineRenderingCreateInfo } from '../api/generated/structs.js';
import { NULL, type Pointer } from '../api/scratch.js';
import * as enums from '../enums.js';
import { attachmentFormats, attributeFormats } from '../formats.js';
import { Native, objectOf, storeHandle } from '../shared-words.js';
import type { EntryPoint } from './reflect.js';
import type { ResourceObjects } from './resource-objects.js';
import { checkBindingCounts, checkLocations } from './shader-checks.js';
import type { Shaders } from './shaders.js';

type RenderPipeline = DescriptionOf<'renderPipeline'>;
type DepthStencil = NonNullable<RenderPipeline['depthStencil']>;

const DYNAMIC_STATES = [
  VK.VK_DYNAMIC_STATE_VIEWPORT,
  VK.VK_DYNAMIC_STATE_SCISSOR,
  VK.VK_DYNAMIC_STATE_BLEND_CONSTANTS,
  VK.VK_DYNAMIC_STATE_STENCIL_REFERENCE,
];

function createLayout(objects: ResourceObjects, pipeline: number, groups: readonly number[]): Pointer {
  const { vk, device, properties } = objects.gpu;
  checkBindingCounts(pipeline, groups, properties);
  const layout = objects.own(
    'pipelineLayout',
    vk.vkCreatePipelineLayout(device, { pSetLayouts: groups.map(objectOf) }),
  );
  storeHandle(nativeOf(pipeline) + Native.layout, layout);
  return layout;
}

export function createComputePipeline(
  objects: ResourceObjects,
  shaders: Shaders,
  pipeline: number,
  { layout, compute }: DescriptionOf<'computePipeline'>,
): Pointer {
  const { vk, device } = objects.gpu;
  const info = {
    stage: shaders.stage(objects, pipeline, layout, 'compute', compute).info,
    layout: createLayout(objects, pipeline, layout),
  };
  return objects.own('pipeline', vk.vkCreateComputePipelines(device, NULL, [info]));
}

export function createRenderPipeline(
  objects: ResourceObjects,
  shaders: Shaders,
  pipeline: number,
  description: RenderPipeline,
): Pointer {
  const { vk, device, properties } = objects.gpu;
  const { layout, vertex, fragment, targets, primitive, depthStencil, multisample } = description;
  const vertexStage = shaders.stage(objects, pipeline, layout, 'vertex', vertex);
  const isConsumed = (location: number) =>
    Boolean(targets[location]) || (location === 0 && multisample.alphaToCoverageEnabled);
  const fragmentStage =
    fragment && shaders.stage(objects, pipeline, layout, 'fragment', fragment, isConsumed);
  checkLocations(pipeline, description, vertexStage.entry, fragmentStage?.entry);
  const handle = vk.vkCreateGraphicsPipelines(device, NULL, [
    {
      pNext: VkPipelineRenderingCreateInfo.link(attachmentFormats(targets, depthStencil, properties)),
      pStages: fragmentStage ? [vertexStage.info, fragmentStage.info] : [vertexStage.info],
      pVertexInputState: vertexInput(vertex.buffers, vertexStage.entry),
      pInputAssemblyState: {
        topology: enums.topologies[primitive.topology],
        primitiveRestartEnable: primitive.topology.endsWith('strip'),
      },
      pViewportState: { viewportCount: 1, scissorCount: 1 },
      pRasterizationState: {
        cullMode: enums.cullModes[primitive.cullMode],
        frontFace: enums.frontFaces[primitive.frontFace],
        depthBiasEnable: Boolean(depthStencil?.depthBias || depthStencil?.depthBiasSlopeScale),
        depthBiasConstantFactor: depthStencil?.depthBias,
        depthBiasSlopeFactor: depthStencil?.depthBiasSlopeScale,
        depthBiasClamp: properties.features.includes('depthBiasClamp') ? depthStencil?.depthBiasClamp : 0,
        lineWidth: 1,
      },
      pMultisampleState: {
        rasterizationSamples: multisample.count,
        pSampleMask: [multisample.mask],
        alphaToCoverageEnable: multisample.alphaToCoverageEnabled,
      },
      pDepthStencilState: depthStencil ? depthStencilState(depthStencil) : {},
      pColorBlendState: { pAttachments: targets.map((target) => (target ? blendState(target) : {})) },
      pDynamicState: { pDynamicStates: DYNAMIC_STATES },
      layout: createLayout(objects, pipeline, layout),
    },
  ]);
  return objects.own('pipeline', handle);
}

function vertexInput(buffers: RenderPipeline['vertex']['buffers'], { inputs }: EntryPoint) {
  return {
    pVertexBindingDescriptions: buffers.flatMap((buffer, binding) =>
      buffer ? { binding, stride: buffer.arrayStride, inputRate: enums.inputRates[buffer.stepMode] } : [],
    ),
    pVertexAttributeDescriptions: buffers.flatMap((buffer, binding) =>
      (buffer?.attributes ?? [])
        .filter(({ shaderLocation }) => inputs.has(shaderLocation))
        .map(({ shaderLocation, offset, format }) => ({
          location: shaderLocation,
          binding,
          offset,
          format: attributeFormats[format],
        })),
    ),
  };
}

function depthStencilState(state: DepthStencil) {
  const face = ({ compare, failOp, depthFailOp, passOp }: DepthStencil['stencilFront']) => ({
    compareOp: enums.comparisons[compare],
    failOp: enums.stencilOperations[failOp],
    depthFailOp: enums.stencilOperations[depthFailOp],
    passOp: enums.stencilOperations[passOp],
    compareMask: state.stencilReadMask,
    writeMask: state.stencilWriteMask,
  });
  return {
    depthTestEnable: state.depthWriteEnabled || state.depthCompare !== 'always',
    depthWriteEnable: state.depthWriteEnabled,
    depthCompareOp: enums.comparisons[state.depthCompare],
    stencilTestEnable: textureFormats[state.format].stencil,
    front: face(state.stencilFront),
    back: face(state.stencilBack),
  };
}

function blendState({ blend, writeMask }: NonNullable<RenderPipeline['targets'][number]>) {
  if (!blend) return { colorWriteMask: writeMask };
  return {
    colorWriteMask: writeMask,
    blendEnable: true,
    colorBlendOp: enums.blendOperations[blend.color.operation],
    srcColorBlendFactor: enums.blendFactors[blend.color.srcFactor],
    dstColorBlendFactor: enums.blendFactors[blend.color.dstFactor],
    alphaBlendOp: enums.blendOperations[blend.alpha.operation],
    srcAlphaBlendFactor: enums.blendFactors[blend.alpha.srcFactor],
    dstAlphaBlendFactor: enums.blendFactors[blend.alpha.dstFactor],
  };
}
