// The look of the game: two materials, and a pass for the sky. Every thread imports this, because of the pass.
import { t } from 'renderpipe';
import { defineMaterial, definePass } from 'renderpipe/scene';

/** Strings of lanterns hang along so many spokes from the tower, and around two rings. */
export const SPOKES = 12;
export const RINGS = [22, 44];

/** The way to the brightest part of the sky, which casts the shadows. */
export const TO_SUN = [-0.5, 0.38, -0.778];

const lightingWgsl = /* wgsl */ `
// Hundreds of hanging lanterns cannot each be a light. They hang in a pattern, so their light is a formula.
fn stringLight(position: vec3f) -> vec3f {
  let radius = length(position.xz);
  let turn = 6.2832 / ${SPOKES};
  let fromSpoke = (fract(atan2(position.x, position.z) / turn) - 0.5) * turn * radius;
  let fromRing = min(abs(radius - ${RINGS[0]}), abs(radius - ${RINGS[1]}));
  let pools = 1.0 / (1.0 + 0.4 * fromSpoke * fromSpoke) + 1.0 / (1.0 + 0.4 * fromRing * fromRing);
  return vec3f(0.85, 0.32, 0.08) * pools * saturate((${RINGS[1]} + 12.0 - radius) / 10.0);
}

// Light that wraps a little around a form keeps its facets readable. \`gloss\` adds highlights.
fn lit(in: Fragment, albedo: vec3f, gloss: f32) -> vec3f {
  let N = surface.normal;
  let mirrored = reflect(-in.toViewer, N);
  let sun = sunAt(in);
  var diffuse = mix(vec3f(0.05, 0.03, 0.08), vec3f(0.07, 0.09, 0.28), 0.5 + 0.5 * N.y);
  diffuse += stringLight(in.position) * (0.65 + 0.35 * N.y) + sun.color * saturate(dot(N, sun.direction));
  var specular = sun.color * 0.25 * pow(saturate(dot(mirrored, sun.direction)), 12.0);
  for (var i = 0u; i < lightCount(); i++) {
    let light = lightAt(in, i);
    diffuse += light.color * saturate(0.25 + 0.75 * dot(N, light.direction));
    specular += light.color * pow(saturate(dot(mirrored, light.direction)), 24.0);
  }
  return albedo * diffuse + specular * gloss;
}
`;

/** For all that `Shapes` makes. `flash` and `gloom` are set for one person at a time, with `setFor`. */
export const painted = defineMaterial({
  name: 'Painted',
  parameters: { flash: t.f32, gloom: t.f32 },
  wgsl: lightingWgsl,
  shade: /* wgsl */ `
    let albedo = in.color.rgb * mix(vec3f(1.0), in.tint, in.uv0.y);
    let facing = saturate(dot(in.normal, in.toViewer));
    let rim = (1.0 - facing) * (1.0 - facing);
    // Paper is brightest where the flame is seen straight through it.
    let glow = albedo * in.uv0.x * (0.35 + facing * facing);
    let color = lit(in, albedo, 0.0) + glow + vec3f(0.05, 0.022, 0.04) * rim;
    let cold = vec3f(0.03, 0.5, 0.72) * (0.45 + 0.4 * in.color.g + 1.2 * rim);
    return mix(color, cold, parameters.gloom) + vec3f(5.0, 3.4, 1.5) * parameters.flash * (0.6 + rim);`,
});

/** Rings of flagstones, still damp, with grass beyond them. */
export const paving = defineMaterial({
  name: 'Paving',
  wgsl: lightingWgsl,
  shade: /* wgsl */ `
    let radius = length(in.position.xz);
    let row = floor(radius / 0.8);
    let along = atan2(in.position.x, in.position.z) / 6.2832 * floor(row * 4.0 + 3.0) + row * 0.37;
    let chance = fract(vec3f(43.7, 71.3, 97.1) * sin(floor(along) * 12.99 + row * 7.23));
    let inside = (0.5 - abs(fract(vec2f(along, radius / 0.8)) - 0.5)) * vec2f(1.25, 0.8);
    // Detail fades before it is smaller than a pixel, and would shimmer.
    let pixel = length(fwidth(in.position.xz));
    let detail = saturate(1.0 - 2.5 * pixel);
    let joint = (1.0 - smoothstep(0.0, 0.03 + pixel, min(inside.x, inside.y))) * detail;
    let stone = vec3f(0.14, 0.13, 0.17) * (1.0 + (chance.x - 0.5) * 0.5 * detail) * (1.0 - 0.45 * joint);
    let grass = smoothstep(50.0, 51.0, radius);
    surface.normal = normalize(vec3f(chance.y - 0.5, 9.0 / max(detail, 0.01), chance.z - 0.5));
    return lit(in, mix(stone, vec3f(0.03, 0.09, 0.07), grass), 0.3 * (1.0 - joint) * (1.0 - grass));`,
});

/** The scene's fog makes far things transparent, so what is drawn behind them here is the fog's colour too. */
export const sky = definePass({
  name: 'Dusk',
  at: 'beforeToneMapping',
  wgsl: /* wgsl */ `
    const TO_SUN = vec3f(${TO_SUN});

    fn haze(ray: vec3f) -> vec3f {
      let sunward = pow(saturate(0.52 + 0.5 * dot(ray, TO_SUN)), 9.0);
      let low = mix(vec3f(0.2, 0.06, 0.17), vec3f(1.0, 0.3, 0.11), sunward);
      let middle = mix(vec3f(0.05, 0.03, 0.14), vec3f(0.17, 0.05, 0.19), sunward);
      let above = mix(mix(low, middle, smoothstep(0.08, 0.28, ray.y)), vec3f(0.008, 0.012, 0.06), smoothstep(0.14, 0.45, ray.y));
      return mix(vec3f(0.05, 0.022, 0.09) + 0.12 * low, above, smoothstep(0.02, 0.1, ray.y));
    }

    // How far a ray passes under a range of mountains. Each wave goes a whole number of times around the horizon.
    fn underRidge(ray: vec3f, height: f32, shift: f32) -> f32 {
      let waves = 1.0 - abs(sin(atan2(ray.x, ray.z) * vec3f(3.5, 8.0, 21.0) + shift));
      return height * (0.6 + dot(waves, vec3f(0.5, 0.22, 0.06))) - ray.y;
    }

    fn stars(ray: vec3f) -> f32 {
      let cell = floor(ray * 170.0);
      let chance = fract(437.58 * sin(dot(cell, vec3f(1.27, 3.11, 0.74))));
      let spot = saturate(1.0 - 2.8 * length(ray * 170.0 - cell - 0.5));
      return spot * saturate((chance - 0.9) * 14.0) * smoothstep(0.17, 0.35, ray.y);
    }`,
  fragment: /* wgsl */ `
    let near = view.relativeFromClip * vec4f(in.uv.x * 2.0 - 1.0, 1.0 - in.uv.y * 2.0, 1.0, 1.0);
    let ray = normalize(near.xyz / near.w);
    let fog = haze(ray);
    let depths = vec2f(underRidge(ray, 0.15, 1.0), underRidge(ray, 0.11, 3.1));
    let ridges = saturate(depths * view.size.y) * smoothstep(-0.02, 0.07, ray.y);
    var far = mix(fog + stars(ray), vec3f(0.07, 0.03, 0.12) + 0.12 * fog, ridges.x);
    far = mix(far, vec3f(0.028, 0.016, 0.07) + 0.04 * fog, ridges.y);
    let scene = sampleColor(in.uv);
    return vec4f(scene.rgb + far * (1.0 - scene.a), 1.0);`,
});
