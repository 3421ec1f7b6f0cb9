// KHR_materials_volume: the body below a surface, which bends and absorbs what the two kinds of transmission let in.
import { t } from '../../../core.js';
import { mapParameters } from '../maps.js';
import { defineLobe } from './lobe.js';

export const volume = defineLobe({
  name: 'thickness',
  parameters: {
    thickness: t.f32,
    attenuationColor: t.vec3,
    attenuationDistance: t.f32,
    ...mapParameters('thicknessMap'),
  },
  defaults: { attenuationColor: [1, 1, 1] },
  surface: (maps) => /* wgsl */ `
  surface.thickness = max(parameters.thickness, 0.0) * ${maps.sample('thicknessMap')}.g * in.meshScale;
  surface.attenuationColor = parameters.attenuationColor;
  surface.attenuationDistance = parameters.attenuationDistance;`,

  members: {
    thickness: ['f32', '0.0'],
    attenuationColor: ['vec3f', 'vec3f(1.0)'],
    attenuationDistance: ['f32', '0.0'],
  },
  wgsl: /* wgsl */ `
// The share of light that crosses the volume, by the law of Beer and Lambert.
fn volumeTransmittance() -> vec3f {
  let distances = select(0.0, surface.thickness / surface.attenuationDistance, surface.attenuationDistance > 0.0);
  // The power of 1 to infinity would be no number.
  return pow(clamp(surface.attenuationColor, vec3f(1e-20), vec3f(1.0)), vec3f(min(distances, 1e20)));
}
`,
});
