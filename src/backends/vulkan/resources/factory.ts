import { RenderpipeError } from '../../../base/errors.js';
import type { Address } from '../../../memory/views.js';
import { type Description, type DescriptionOf, describe, nativeOf } from '../../../rhi/driver/index.js';
import * as VK from '../api/generated/constants.js';
import { NULL, type Pointer } from '../api/scratch.js';
import { addressModes, comparisons, filters, mipmapModes, queryTypes } from '../enums.js';
import type { Gpu } from '../gpu.js';
import type { Allocator } from '../memory/allocator.js';
import { Native, objectOf, storeHandle } from '../shared-words.js';
import { createBuffer } from './buffers.js';
import { DescriptorSets } from './descriptor-sets.js';
import { writeLevels } from './linear-textures.js';
import { createComputePipeline, createRenderPipeline } from './pipelines.js';
import { ResourceObjects } from './resource-objects.js';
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
  renderBundle: VK.VK_OBJECT_TYPE_UNKNOWN,
};

/**
 * Builds and destroys the Vulkan objects of resources. Only the creator thread uses one, so it needs no shared memory.
 */
export class ResourceFactory {
  private readonly gpu: Gpu;
  private readonly allocator: Allocator;
  private readonly resources = new Map<number, ResourceObjects>();
  private readonly shaders: Shaders;
  private readonly descriptorSets = new Map<number, DescriptorSets>();
  private samplerCount = 0;

  constructor(gpu: Gpu, allocator: Allocator) {
    this.gpu = gpu;
    this.allocator = allocator;
    this.shaders = new Shaders(gpu);
  }

  create(resource: number, description: Description): void {
    const { vk, device, properties } = this.gpu;
    const objects = new ResourceObjects(this.gpu);
    try {
      const object = this.build(objects, resource, description);
      storeHandle(nativeOf(resource) + Native.object, object);
      if (properties.hasLabels && description.label && object !== NULL) {
        vk.vkSetDebugUtilsObjectNameEXT(device, {
          objectType: objectTypes[description.kind],
          objectHandle: object,
          pObjectName: description.label,
        });
      }
    } catch (error) {
      objects.destroy();
      throw error;
    }
    this.resources.set(resource, objects);
  }

  /** Returns whether the CPU could write all the levels of a new texture. */
  writeInPlace(texture: number, contents: Address): boolean {
    const memory = this.resources.get(texture)?.writable;
    if (memory) writeLevels(this.gpu, objectOf(texture), memory, describe(texture, 'texture'), contents);
    return memory !== undefined;
  }

  destroy(resource: number): void {
    this.resources.get(resource)?.destroy();
    this.resources.delete(resource);
    this.shaders.delete(resource);
    this.descriptorSets.delete(resource);
  }

  private build(objects: ResourceObjects, resource: number, description: Description): Pointer {
    switch (description.kind) {
      case 'buffer':
        return createBuffer(objects, this.allocator, description);
      case 'texture':
        return createTexture(objects, this.allocator, resource, description);
      case 'sampler':
        return this.createSampler(objects, description);
      case 'shader':
        return this.shaders.create(objects, resource, description);
      case 'bindGroupLayout': {
        const sets = new DescriptorSets(objects, description);
        this.descriptorSets.set(resource, sets);
        return sets.layout;
      }
      case 'bindGroup':
        return (this.descriptorSets.get(description.layout) as DescriptorSets).write(objects, description);
      case 'renderPipeline':
        return createRenderPipeline(objects, this.shaders, resource, description);
      case 'computePipeline':
        return createComputePipeline(objects, this.shaders, resource, description);
      // Its stream is translated wherever it is executed, so that it takes the pass's dynamic state.
      case 'renderBundle':
        return NULL;
      case 'querySet': {
        const info = { queryType: queryTypes[description.type], queryCount: description.count };
        return objects.own('queryPool', this.gpu.vk.vkCreateQueryPool(this.gpu.device, info));
      }
    }
  }

  private createSampler(objects: ResourceObjects, sampler: DescriptionOf<'sampler'>): Pointer {
    const { vk, device, properties } = this.gpu;
    if (this.samplerCount === properties.limits.maxSamplerAllocationCount) {
      throw new RenderpipeError(
        'RP_UNSUPPORTED',
        `the device allows only ${this.samplerCount} samplers. Share those that are alike.`,
      );
    }
    this.samplerCount++;
    objects.onDestroy(() => this.samplerCount--);
    const handle = vk.vkCreateSampler(device, {
      magFilter: filters[sampler.magFilter],
      minFilter: filters[sampler.minFilter],
      mipmapMode: mipmapModes[sampler.mipmapFilter],
      addressModeU: addressModes[sampler.addressModeU],
      addressModeV: addressModes[sampler.addressModeV],
      addressModeW: addressModes[sampler.addressModeW],
      anisotropyEnable: sampler.maxAnisotropy > 1 && properties.features.includes('samplerAnisotropy'),
      maxAnisotropy: Math.min(sampler.maxAnisotropy, properties.limits.maxSamplerAnisotropy),
      compareEnable: sampler.compare !== null,
      compareOp: comparisons[sampler.compare ?? 'never'],
      minLod: sampler.lodMinClamp,
      maxLod: sampler.lodMaxClamp,
    });
    return objects.own('sampler', handle);
  }
}
