import { type Address, i32 } from '../../../memory/views.js';
import { type CreateSurface, Surface, type SurfaceOwner } from '../../../rhi/surface.js';
import type { Gpu, VulkanObject } from '../gpu.js';
import { storeHandle } from '../shared-words.js';

/** The Vulkan surfaces of the game thread's windows. */
export class Surfaces implements SurfaceOwner {
  private readonly gpu: Gpu;
  private readonly objects = new Map<Address, VulkanObject>();

  constructor(gpu: Gpu) {
    this.gpu = gpu;
  }

  renew(window: Address, create: CreateSurface): void {
    const { gpu } = this;
    this.destroy(window);
    if (!gpu.properties.canPresent) return;
    const created = new BigUint64Array(1);
    const result = create(gpu.properties.instance, created);
    if (result >= 0) this.objects.set(window, gpu.own('surface', created[0]));
    storeHandle(window + Surface.handle, created[0]);
    i32[window + Surface.result] = result;
  }

  destroy(window: Address): void {
    const object = this.objects.get(window);
    if (object) this.gpu.destroy(object);
    this.objects.delete(window);
  }
}
