// KHR_materials_dispersion: a volume that bends blue light more than red.
import { t } from '../../../core.js';
import { defineLobe } from './lobe.js';

export const dispersion = defineLobe({
  name: 'dispersion',
  parameters: { dispersion: t.f32 },
  surface: () => /* wgsl */ `
  surface.dispersion = max(parameters.dispersion, 0.0);`,

  members: { dispersion: ['f32', '0.0'] },
  needs: 'transmission',
  wgsl: /* wgsl */ `
// The indices for red and blue are (ior - 1) / V apart, where Abbe's number V is 20 / dispersion.
fn disperse(in: Fragment, green: vec4f) -> vec4f {
  let spread = 0.5 * (surface.ior - 1.0) * surface.dispersion / 20.0;
  let red = lightBehind(in, max(surface.ior - spread, 1.0));
  let blue = lightBehind(in, surface.ior + spread);
  return vec4f(red.r, green.g, blue.b, max(green.a, max(red.a, blue.a)));
}
`,
  finish: 'behind = disperse(in, behind);',
});
