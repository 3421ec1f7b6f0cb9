// An environment image on the device.
import { device, type SamplerHandle, type TextureHandle, TextureUsage } from '../../core.js';
import type { EnvironmentImage, EnvironmentTexels } from './api.js';

/** The caller releases each of the three. */
export interface EnvironmentTextures {
  readonly atlas: TextureHandle;
  readonly sampler: SamplerHandle;
  readonly background: TextureHandle;
}

function upload(label: string, { width, height, texels }: EnvironmentTexels): TextureHandle {
  return device.createTexture({
    label,
    size: [width, height],
    format: 'rgb9e5ufloat',
    usage: TextureUsage.TEXTURE_BINDING,
    contents: texels,
  });
}

export function createEnvironmentTextures(image: EnvironmentImage): EnvironmentTextures {
  const background = upload('environment background', image.background);
  try {
    return {
      atlas: upload('environment atlas', image.atlas),
      sampler: device.createSampler({ label: 'environment', magFilter: 'linear', minFilter: 'linear' }),
      background,
    };
  } catch (error) {
    // The heap had room for one upload only.
    device.release(background);
    throw error;
  }
}
