// The environment images that a scene's views have, on the device.
import { device } from '../../core.js';
import type { EnvironmentImage } from '../environment/api.js';
import { createEnvironmentTextures, type EnvironmentTextures } from '../environment/texture.js';

export class UploadedEnvironments {
  private readonly uploaded = new Map<EnvironmentImage, EnvironmentTextures>();

  get size(): number {
    return this.uploaded.size;
  }

  /** Uploads it if that has not been done, or has failed. */
  texturesOf(image: EnvironmentImage): EnvironmentTextures {
    const known = this.uploaded.get(image);
    if (known && !Object.values(known).some((handle) => device.hasFailed(handle))) return known;
    this.release(image);
    const textures = createEnvironmentTextures(image);
    this.uploaded.set(image, textures);
    return textures;
  }

  keepOnly(images: readonly (EnvironmentImage | undefined)[]): void {
    for (const image of this.uploaded.keys()) if (!images.includes(image)) this.release(image);
  }

  private release(image: EnvironmentImage): void {
    for (const handle of Object.values(this.uploaded.get(image) ?? {})) device.release(handle);
    this.uploaded.delete(image);
  }
}
