import { device, type ResourceHandle } from '../core.js';

/** Whether the device is known by now to have refused it. 0 stands for none. */
export const isRefused = (resource: number): boolean =>
  resource !== 0 && device.hasFailed(resource as ResourceHandle);

/** RHI resources that are released together. */
export class Owned {
  private readonly resources: ResourceHandle[] = [];

  keep<Resource extends ResourceHandle>(resource: Resource): Resource {
    this.resources.push(resource);
    return resource;
  }

  /** Leaves a resource to a new owner. */
  handOver(resource: ResourceHandle): void {
    this.resources.splice(this.resources.indexOf(resource), 1);
  }

  release(): void {
    for (const resource of this.resources.splice(0)) device.release(resource);
  }
}
