// KHR_materials_iridescence: the colours of a thin film, after Belcour and Barla 2017, "A Practical Extension to
// Microfacet Theory for the Modeling of Varying Iridescence". As the extension has it, Fresnel terms are Schlick's.
import { t } from '../../../core.js';
import { mapParameters } from '../maps.js';
import { defineLobe } from './lobe.js';

const terms = /* wgsl */ `
  terms.dielectric = mix(terms.dielectric, filmOnDielectric, surface.iridescence);
  terms.metal = mix(terms.metal, filmOnMetal, surface.iridescence);`;

export const iridescence = defineLobe({
  name: 'iridescence',
  parameters: {
    iridescence: t.f32,
    iridescenceIor: t.f32,
    iridescenceThicknessMin: t.f32,
    iridescenceThicknessMax: t.f32,
    ...mapParameters('iridescenceMap', 'iridescenceThicknessMap'),
  },
  defaults: { iridescenceIor: 1.3, iridescenceThicknessMin: 100, iridescenceThicknessMax: 400 },
  surface: (maps) => /* wgsl */ `
  surface.iridescence = saturate(parameters.iridescence * ${maps.sample('iridescenceMap')}.r);
  surface.iridescenceIor = parameters.iridescenceIor;
  surface.iridescenceThickness = mix(
    parameters.iridescenceThicknessMin, parameters.iridescenceThicknessMax, ${maps.sample('iridescenceThicknessMap')}.g);`,

  members: {
    iridescence: ['f32', '0.0'],
    iridescenceIor: ['f32', '1.3'],
    iridescenceThickness: ['f32', '400.0'],
  },
  wgsl: /* wgsl */ `
var<private> filmOnDielectric: vec3f;
var<private> filmOnMetal: vec3f;

const RGB_FROM_XYZ = mat3x3f(
  vec3f(3.2404542, -0.969266, 0.0556434), vec3f(-1.5371385, 1.8760108, -0.2040259), vec3f(-0.4985314, 0.041556, 1.0572252));

// The paper's Gaussians for the eye's X, Y and Z over wave number, in 1 / micrometre. X has a second, which is the last.
const EYE_CENTERS = vec4f(1.681, 1.7953, 2.2084, 2.2399);
const EYE_VARIANCES = vec4f(4.3278e-3, 9.3046e-3, 6.6121e-3, 4.5282e-3);
const EYE_AREAS = vec4f(0.84659, 1.00022, 1.00112, 0.15387);

// The colour of two waves whose paths differ by that many micrometres, and whose phases by a shift besides.
fn interference(pathDifference: f32, shift: vec3f) -> vec3f {
  let phase = 2.0 * PI * pathDifference;
  let seen = EYE_AREAS * cos(EYE_CENTERS * phase + shift.xyzx) * exp(-phase * phase * EYE_VARIANCES);
  return RGB_FROM_XYZ * vec3f(seen.x + seen.w, seen.yz);
}

// What the film reflects, on a base that would reflect that much head on in air.
fn fresnelThinFilm(NoV: f32, baseReflectance: vec3f) -> vec3f {
  let film = max(surface.iridescenceIor, 1.0);
  let cosInside = sqrt(max(1.0 - (1.0 - NoV * NoV) / (film * film), 0.0));
  let outer = mix(reflectanceOf(film), 1.0, fifthPower(1.0 - NoV));
  let amplitude = sqrt(clamp(baseReflectance, vec3f(0.0), vec3f(0.9999)));
  let base = (1.0 + amplitude) / (1.0 - amplitude);
  let innerAmplitude = (base - film) / (base + film);
  let inner = fresnelSchlick(innerAmplitude * innerAmplitude, cosInside);
  // Light turns over where it meets a denser medium: at the film, and at the base unless that is the thinner.
  let shift = select(vec3f(PI), vec3f(2.0 * PI), base < vec3f(film));
  let pathDifference = 2e-3 * film * surface.iridescenceThickness * cosInside;

  // Airy's sum over the bounces in the film: its mean, and its first two harmonics.
  let roundTrip = clamp(outer * inner, vec3f(1e-5), vec3f(0.9999));
  let entering = 1.0 - outer;
  let returning = entering * entering * inner / (1.0 - roundTrip);
  let decay = sqrt(roundTrip);
  let harmonics = interference(pathDifference, shift) + decay * interference(2.0 * pathDifference, 2.0 * shift);
  // The colours that sRGB cannot show would otherwise make light.
  return saturate(outer + returning + 2.0 * (returning - entering) * decay * harmonics);
}
`,
  prepare: /* wgsl */ `
  let cosOnFilm = saturate(dot(surface.normal, in.toViewer));
  surface.iridescence = select(0.0, surface.iridescence, surface.iridescenceThickness > 0.0);
  filmOnDielectric = fresnelThinFilm(cosOnFilm, surface.reflectance);
  filmOnMetal = fresnelThinFilm(cosOnFilm, surface.baseColor);`,
  environment: { terms },
  light: { terms },
});
