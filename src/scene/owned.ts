import { device, type ResourceHandle } from '../core.js';

/** RHI resources that are released together. */
export class Owned {
  private readonly resources: ResourceHandle[] = [];

  keep<Resource extends ResourceHandle>(resource: Resource): Resource {
    this.resources.push(resource);
    return resource;
  }

  release(): void {
    for (const resource of this.resources.splice(0)) device.release(resource);
  }
}
