import { RenderpipeError } from '../../../base/errors.js';
import { type Description, type DescriptionOf, nativeOf } from '../../../rhi/driver/index.js';
import * as VK from '../api/generated/constants.js';
import { NULL, type Pointer } from '../api/scratch.js';
import { addressModes, comparisons, filters, mipmapModes } from '../enums.js';
import type { Gpu } from '../gpu.js';
import type { Allocator } from '../memory/allocator.js';
import { Native, storeHandle } from '../shared-words.js';
import { createBuffer } from './buffers.js';
import { DescriptorSets } from './descriptor-sets.js';
import { createComputePipeline, createRenderPipeline } from './pipelines.js';
import { Creation } from './resource-objects.js';
import { Shaders } from './shaders.js';
import { createTexture } from './textures.js';

const objectTypes: Record<Description['kind'], number> = {
  buffer: VK.VK_OBJECT_TYPE_BUFFER,
  texture: VK.VK_OBJECT_TYPE_IMAGE,
  sampler: VK.VK_OBJECT_TYPE_SAMPLER,
  shader: VK.VK_OBJECT_TYPE_SHADER_MODULE,
  bindGroupLayout: VK.VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT,
  bindGroup: VK.VK_OBJECT_TYPE_DESCRIPTOR_SET,
  renderPipeline: VK.VK_OBJECT_TYPE_PIPELINE,
  computePipeline: VK.VK_OBJECT_TYPE_PIPELINE,
  querySet: VK.VK_OBJECT_TYPE_QUERY_POOL,
};

/** Builds and destroys resources. Only the thread with that duty uses one, so its state is ordinary objects. */
export class Creator {
  private readonly gpu: Gpu;
  private readonly allocator: Allocator;
  private readonly creations = new Map<number, Creation>();
  private readonly shaders: Shaders;
  private readonly descriptorSets = new Map<number, DescriptorSets>();
  private samplerCount = 0;

  constructor(gpu: Gpu, allocator: Allocator) {
    this.gpu = gpu;
    this.allocator = allocator;
    this.shaders = new Shaders(gpu);
  }

  create(resource: number, description: Description): void {
    const { vk, device, facts } = this.gpu;
    const creation = new Creation(this.gpu);
    try {
      const object = this.build(creation, resource, description);
      storeHandle(nativeOf(resource) + Native.object, object);
      if (facts.hasLabels && description.label && object !== NULL) {
        vk.vkSetDebugUtilsObjectNameEXT(device, {
          objectType: objectTypes[description.kind],
          objectHandle: object,
          pObjectName: description.label,
        });
      }
    } catch (error) {
      creation.undo();
      throw error;
    }
    this.creations.set(resource, creation);
  }

  destroy(resource: number): void {
    this.creations.get(resource)?.undo();
    this.creations.delete(resource);
    this.shaders.delete(resource);
    this.descriptorSets.delete(resource);
  }

  private build(creation: Creation, resource: number, description: Description): Pointer {
    switch (description.kind) {
      case 'buffer':
        return createBuffer(creation, this.allocator, description);
      case 'texture':
        return createTexture(creation, this.allocator, resource, description);
      case 'sampler':
        return this.createSampler(creation, description);
      case 'shader':
        return this.shaders.create(creation, resource, description);
      case 'bindGroupLayout': {
        const sets = new DescriptorSets(creation, description);
        this.descriptorSets.set(resource, sets);
        return sets.layout;
      }
      case 'bindGroup':
        return (this.descriptorSets.get(description.layout) as DescriptorSets).write(creation, description);
      case 'renderPipeline':
        return createRenderPipeline(creation, this.shaders, resource, description);
      case 'computePipeline':
        return createComputePipeline(creation, this.shaders, resource, description);
      case 'querySet': {
        const info = { queryType: VK.VK_QUERY_TYPE_TIMESTAMP, queryCount: description.count };
        return creation.own('queryPool', this.gpu.vk.vkCreateQueryPool(this.gpu.device, info));
      }
    }
  }

  private createSampler(creation: Creation, sampler: DescriptionOf<'sampler'>): Pointer {
    const { vk, device, facts } = this.gpu;
    if (this.samplerCount === facts.limits.maxSamplerAllocationCount) {
      throw new RenderpipeError(
        'RP_UNSUPPORTED',
        `the device allows only ${this.samplerCount} samplers. Share those that are alike.`,
      );
    }
    this.samplerCount++;
    creation.onUndo(() => this.samplerCount--);
    const handle = vk.vkCreateSampler(device, {
      magFilter: filters[sampler.magFilter],
      minFilter: filters[sampler.minFilter],
      mipmapMode: mipmapModes[sampler.mipmapFilter],
      addressModeU: addressModes[sampler.addressModeU],
      addressModeV: addressModes[sampler.addressModeV],
      addressModeW: addressModes[sampler.addressModeW],
      anisotropyEnable: sampler.maxAnisotropy > 1 && facts.features.includes('samplerAnisotropy'),
      maxAnisotropy: Math.min(sampler.maxAnisotropy, facts.limits.maxSamplerAnisotropy),
      compareEnable: sampler.compare !== null,
      compareOp: comparisons[sampler.compare ?? 'never'],
      minLod: sampler.lodMinClamp,
      maxLod: sampler.lodMaxClamp,
    });
    return creation.own('sampler', handle);
  }
}
