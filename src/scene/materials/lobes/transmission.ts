// KHR_materials_transmission: glass. It shows the *backdrop*, a picture of the scene without any glass, which
// render/base-passes.ts draws first. Rough glass reads that picture's smaller levels.
import { t } from '../../../core.js';
import { FrameBinding } from '../../shaders/structs.js';
import { mapParameters } from '../maps.js';
import { defineLobe } from './lobe.js';

export const transmission = defineLobe({
  name: 'transmission',
  parameters: { transmission: t.f32, ...mapParameters('transmissionMap') },
  surface: (maps) => /* wgsl */ `
  surface.transmission = saturate(parameters.transmission * ${maps.sample('transmissionMap')}.r);`,

  members: { transmission: ['f32', '0.0'] },
  wgsl: /* wgsl */ `
@group(0) @binding(${FrameBinding.backdrop}) var backdrop: texture_2d<f32>;
@group(0) @binding(${FrameBinding.backdropSampler}) var backdropSampler: sampler;

// Premultiplied. Its alpha is under 1 only on a transparent background.
var<private> behind: vec4f;

// Facets scatter by how much they refract: not at all with the index of air, and fully from that of glass on.
fn scatteringOf(ior: f32) -> f32 {
  return saturate(2.0 * (ior - 1.0));
}

// What is seen where the refracted ray leaves the volume.
fn lightBehind(in: Fragment, ior: f32) -> vec4f {
  let exit = renderPosition + refract(-in.toViewer, surface.normal, 1.0 / ior) * (surface.thickness * frame.eye.w);
  let clip = frame.clipFromRender * vec4f(exit, 1.0);
  let uv = clip.xy / max(clip.w, 1e-9) * vec2f(0.5, -0.5) + 0.5;
  // In pixels. Each tenth of roughness doubles it, up to the whole picture, so the look does not depend on the size.
  let size = vec2f(textureDimensions(backdrop));
  let blur = sqrt(size.x * size.y) * (exp2(10.0 * surface.roughness * scatteringOf(ior)) - 1.0) / 1023.0;
  // Four taps of a finer level are as wide as one of that level, and hide the grid of its texels.
  let level = max(log2(max(blur, 1e-3)) - 0.5, 0.0);
  let reach = 0.3 * blur / size;
  return 0.25 * (
    textureSampleLevel(backdrop, backdropSampler, uv + reach, level)
    + textureSampleLevel(backdrop, backdropSampler, uv - reach, level)
    + textureSampleLevel(backdrop, backdropSampler, uv + vec2f(reach.x, -reach.y), level)
    + textureSampleLevel(backdrop, backdropSampler, uv - vec2f(reach.x, -reach.y), level));
}

// Seen through a thin wall, a light behind it makes the highlight that its mirror image would.
fn transmitLight(toViewer: vec3f, toLight: vec3f) -> f32 {
  let alpha = max(alphaOf(surface.roughness) * scatteringOf(surface.ior), alphaOf(0.0));
  return reflectGgx(surface.normal, toViewer, reflect(toLight, surface.normal), alpha);
}

// The backdrop has its fog already. This much more of it makes up for the glass's own, until that is nearly whole.
fn fogUndone() -> f32 {
  let left = fogTransmittance(renderPosition);
  return (1.0 - left) / max(left, 0.25);
}

// One alpha cannot tint what a transparent picture is later laid over. So some of a tint is drawn as it looks on white.
fn showBehind(shaded: Shaded, emitted: vec3f) -> vec3f {
  let open = shaded.through * (1.0 - behind.a);
  let clear = saturate(0.5 * (smallest(open) + dot(open, vec3f(1.0 / 3.0))));
  let light = shaded.light + (shaded.through * behind.rgb + max(open - clear, vec3f(0.0))) / frame.exposure;
  // Nor can a pixel be brighter than its alpha allows, so highlights are opaque.
  let unfogged = behind * (smallest(shaded.through) * fogUndone());
  coverage = clamp(largest(light + emitted) * frame.exposure, 1.0 - clear, 1.0) + unfogged.a;
  return light + unfogged.rgb / frame.exposure;
}
`,
  prepare: 'behind = lightBehind(in, surface.ior);',
  environment: {
    terms: /* wgsl */ `
  terms.diffuse *= 1.0 - surface.transmission;
  terms.through = surface.baseColor * volumeTransmittance() * surface.transmission;`,
  },
  light: {
    terms: /* wgsl */ `
  let transmitted = surface.baseColor * volumeTransmittance() * transmitLight(in.toViewer, toLight);
  terms.diffuse = mix(terms.diffuse, transmitted, surface.transmission);`,
  },
  finish: 'shaded.light = showBehind(shaded, emitted);',
});
