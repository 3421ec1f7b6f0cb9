import type { Pointer } from '../api/scratch.js';
import type { Gpu, ObjectKind, VulkanObject } from '../gpu.js';
import type { Allocation } from '../memory/allocator.js';

/** The Vulkan objects made for one resource, to be destroyed together when it goes or its creation fails half way. */
export class ResourceObjects {
  readonly gpu: Gpu;
  /** The memory of a texture whose first contents the CPU may write. */
  writable: Allocation | undefined;
  private readonly objects: VulkanObject[] = [];
  private readonly cleanups: (() => void)[] = [];

  constructor(gpu: Gpu) {
    this.gpu = gpu;
  }

  own(kind: ObjectKind, handle: Pointer): Pointer {
    this.objects.push(this.gpu.own(kind, handle));
    return handle;
  }

  /** Runs after the objects are destroyed. */
  onDestroy(cleanup: () => void): void {
    this.cleanups.push(cleanup);
  }

  destroy(): void {
    this.gpu.destroyAll(this.objects);
    for (const cleanup of this.cleanups) cleanup();
  }
}
