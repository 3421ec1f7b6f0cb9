import type { Studio, StudioOptions } from './api.js';

/**
 * Starts a studio, which turns glTF models into encoded pictures. It works in a process of its own, so it needs no worker
 * file and no runtime, and leaves the caller's thread free. It rejects when there is no device to draw on.
 *
 * @example
 * const studio = await createStudio({ limits: { triangles: 5e6, textureSize: 8192 } });
 * const { data, warnings } = await studio.render(upload, { size: 512, orbit: [35, 15], format: 'webp' });
 * await studio.close();
 */
export async function createStudio(options: StudioOptions = {}): Promise<Studio> {
  // Every thread of a one-file program imports this module, and few programs need the rest.
  const { openStudio } = await import('./client/studio.js');
  return openStudio(options);
}
