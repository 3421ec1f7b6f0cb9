// KHR_materials_sheen: the glow of a cloth's fibres, after Conty Estevez and Kulla 2017, "Production Friendly
// Microfacet Sheen BRDF".
import { t } from '../../../core.js';
import { mapParameters } from '../maps.js';
import { defineLobe } from './lobe.js';

export const sheen = defineLobe({
  name: 'sheenColor',
  parameters: {
    sheenColor: t.vec3,
    sheenRoughness: t.f32,
    ...mapParameters('sheenColorMap', 'sheenRoughnessMap'),
  },
  srgbMaps: ['sheenColorMap'],
  surface: (maps) => /* wgsl */ `
  surface.sheenColor = saturate(parameters.sheenColor * ${maps.sample('sheenColorMap')}.rgb);
  surface.sheenRoughness = saturate(parameters.sheenRoughness * ${maps.sample('sheenRoughnessMap')}.a);`,

  members: { sheenColor: ['vec3f', 'vec3f(0.0)'], sheenRoughness: ['f32', '0.0'] },
  wgsl: /* wgsl */ `
fn distributionCharlie(NoH: f32, alpha: f32) -> f32 {
  return (2.0 + 1.0 / alpha) * pow(max(1.0 - NoH * NoH, 1e-7), 0.5 / alpha) / (2.0 * PI);
}

// The paper's fit to the logarithm of Smith's lambda, for cosines up to a half.
fn logLambdaCharlie(cosine: f32, alpha: f32) -> f32 {
  let smoothness = (1.0 - alpha) * (1.0 - alpha);
  let fit = mix(vec4f(21.5473, 3.82987, 0.19823, -1.9776), vec4f(25.3245, 3.32435, 0.16801, -1.27393), smoothness);
  return fit.x / (1.0 + fit.y * pow(max(cosine, 1e-6), fit.z)) + fit.w * cosine + mix(-4.32054, -4.85967, smoothness);
}

fn lambdaCharlie(cosine: f32, alpha: f32) -> f32 {
  let low = logLambdaCharlie(min(cosine, 1.0 - cosine), alpha);
  return exp(select(2.0 * logLambdaCharlie(0.5, alpha) - low, low, cosine < 0.5));
}

fn visibilityCharlie(NoV: f32, NoL: f32, alpha: f32) -> f32 {
  return 1.0 / max((1.0 + lambdaCharlie(NoV, alpha) + lambdaCharlie(NoL, alpha)) * 4.0 * NoV * NoL, 1.0);
}

fn reflectSheen(toViewer: vec3f, toLight: vec3f) -> f32 {
  let alpha = alphaOf(surface.sheenRoughness);
  let NoL = saturate(dot(surface.normal, toLight));
  let NoH = dot(surface.normal, unit(toViewer + toLight));
  return distributionCharlie(NoH, alpha) * visibilityCharlie(saturate(dot(surface.normal, toViewer)), NoL, alpha) * NoL;
}

// The share of light from a direction that white fibres reflect: a least-squares fit to the integral of the above.
fn sheenAlbedo(direction: vec3f) -> f32 {
  let x = saturate(dot(surface.normal, direction));
  let y = surface.sheenRoughness * surface.sheenRoughness;
  let above = 2.1445 + x * (10.655 * x - 11.82) + y * (236.21 - 264.49 * x + 360.77 * y);
  let below = 1.0 + x * (203.73 * x + 18.178) + y * (271.35 + 770.16 * x + 529.09 * y);
  return saturate(above / below);
}

// The fibres take their share from what lies under them.
fn underSheen(shaded: Shaded, albedo: f32, reflected: vec3f) -> Shaded {
  return cover(shaded, largest(surface.sheenColor) * albedo, surface.sheenColor * reflected);
}
`,
  environment: {
    layer: /* wgsl */ `
  let fibreAlbedo = sheenAlbedo(in.toViewer);
  // The lobe is a ring, and so flatter than a diffuse one. This mix of two has its first harmonic.
  let aim = unit(surface.normal + reflect(-in.toViewer, surface.normal));
  let onFibres = mix(environmentIrradiance(-aim), environmentIrradiance(aim), 0.8);
  shaded = underSheen(shaded, fibreAlbedo, onFibres * fibreAlbedo);`,
  },
  light: {
    layer: /* wgsl */ `
  let fibreAlbedo = max(sheenAlbedo(in.toViewer), sheenAlbedo(faceForward(toLight, -surface.normal, toLight)));
  shaded = underSheen(shaded, fibreAlbedo, vec3f(reflectSheen(in.toViewer, toLight)));`,
  },
});
