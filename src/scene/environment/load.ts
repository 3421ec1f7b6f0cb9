import type { EnvironmentImage, LoadEnvironmentOptions, Panorama } from './api.js';

/**
 * Reads an equirectangular Radiance `.hdr` or OpenEXR `.exr` panorama, and filters it for lighting. It takes bytes or
 * pixels, or in Node a path or `file:` URL, or in a page a URL. It needs no runtime. In Node it never uses the network,
 * and keeps the result on disk for later runs.
 *
 * @example
 * const image = await loadEnvironment('garden.hdr');
 * const scene = createScene({ environment: { image }, background: 'environment' });
 */
export async function loadEnvironment(
  source: string | URL | Uint8Array | Panorama,
  options: LoadEnvironmentOptions = {},
): Promise<EnvironmentImage> {
  // Every thread imports the scene, and few need the decoders or the filter.
  const { readEnvironment } = await import('./read.js');
  return readEnvironment(source, options);
}
