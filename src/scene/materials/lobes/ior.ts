// KHR_materials_ior.
import { t } from '../../../core.js';
import { defineLobe } from './lobe.js';

export const ior = defineLobe({
  name: 'ior',
  parameters: { ior: t.f32 },
  defaults: { ior: 1.5 },
  surface: () => /* wgsl */ `
  // glTF writes an infinite index as 0.
  surface.ior = select(max(parameters.ior, 1.0), 1e4, parameters.ior == 0.0);
  surface.reflectance = vec3f(reflectanceOf(surface.ior));`,

  members: { ior: ['f32', '1.5'] },
  wgsl: /* wgsl */ `
// What a boundary reflects head on, from the ratio of the indices of refraction on its two sides.
fn reflectanceOf(ratio: f32) -> f32 {
  let amplitude = (ratio - 1.0) / (ratio + 1.0);
  return amplitude * amplitude;
}
`,
});
