// WGSL for metallic-roughness lighting. The environment is a formula and not a cube map: it needs no
// asset and no prefiltering, and on a software rasterizer arithmetic costs far less than sampling.

export const fogWgsl = /* wgsl */ `
// Fog is transparency: the last pass puts the background behind it.
fn fogTransmittance(position: vec3f) -> f32 {
  return 1.0 - smoothstep(0.0, 1.0, length(position) * frame.fogAndLights.x + frame.fogAndLights.y);
}
`;

export const lightingWgsl = /* wgsl */ `
const PI = 3.14159265;

struct Brdf { normal: vec3f, toViewer: vec3f, diffuse: vec3f, reflectance: vec3f, roughness: f32 }

fn fifthPower(x: f32) -> f32 {
  let square = x * x;
  return square * square * x;
}

// The GGX normal distribution (Walter et al. 2007), times pi.
fn distributionGgx(NoH: f32, alpha: f32) -> f32 {
  let root = alpha / (1.0 - NoH * NoH * (1.0 - alpha * alpha));
  return root * root;
}

// The linear approximation of Smith's height-correlated visibility (Hammon 2017).
fn visibilitySmithGgx(NoV: f32, NoL: f32, alpha: f32) -> f32 {
  return 0.5 / mix(2.0 * NoL * NoV, NoL + NoV, alpha);
}

// Lambert and GGX, mixed by Schlick's Fresnel term.
fn reflectLight(brdf: Brdf, toLight: vec3f) -> vec3f {
  let halfway = normalize(toLight + brdf.toViewer + 1e-7);
  let NoL = saturate(dot(brdf.normal, toLight));
  let NoV = max(abs(dot(brdf.normal, brdf.toViewer)), 1e-3);
  let NoH = saturate(dot(brdf.normal, halfway));
  let alpha = brdf.roughness * brdf.roughness;
  let specular = distributionGgx(NoH, alpha) * visibilitySmithGgx(NoV, NoL, alpha);
  let fresnel = mix(brdf.reflectance, vec3f(1.0), fifthPower(1.0 - saturate(dot(toLight, halfway))));
  return mix(brdf.diffuse, vec3f(specular), fresnel) * (NoL / PI);
}

// Four round lamps: key, fill, rim and overhead. A size is 1 - cos(angular radius).
const LAMP_DIRECTIONS = mat4x3f(
  vec3f(-0.4, 0.75, 0.527), vec3f(0.86, 0.27, 0.433), vec3f(0.3, 0.42, -0.857), vec3f(-0.9, 0.25, -0.357));
const LAMP_COLORS = mat4x3f(
  vec3f(5.0, 4.8, 4.5), vec3f(3.4, 3.6, 4.0), vec3f(4.5, 4.5, 4.7), vec3f(2.6, 2.6, 2.6));
const LAMP_SIZES = vec4f(0.05, 0.045, 0.04, 0.03);

// The mean light around a direction. A spread of 0 is a mirror's, and 1 is a diffuse surface's.
fn surroundings(direction: vec3f, spread: f32) -> vec3f {
  let softness = 0.015 + 1.3 * sqrt(spread);
  let above = mix(frame.horizon.rgb, frame.sky.rgb, mix(saturate(direction.y * 1.6), 0.75, spread));
  let below = frame.ground.rgb * mix(1.0 + 0.6 * direction.y, 0.7, spread);
  let dome = mix(below, above, smoothstep(-softness, softness, direction.y));
  // A lamp grows dimmer as it is spread wider, so that the light it gives stays the same.
  let widths = LAMP_SIZES + 0.5 * spread;
  let brightness = LAMP_SIZES / widths;
  let edges = 1.0 - 0.88 * brightness;
  let inside = saturate(0.5 + (1.0 - (1.0 - direction * LAMP_DIRECTIONS) / widths) / (2.0 * edges));
  return dome + LAMP_COLORS * (inside * inside * (3.0 - 2.0 * inside) * brightness * frame.ground.w);
}

fn reflectSurroundings(brdf: Brdf) -> vec3f {
  let alpha = brdf.roughness * brdf.roughness;
  let NoV = saturate(dot(brdf.normal, brdf.toViewer));
  let grazing = max(vec3f(1.0 - brdf.roughness), brdf.reflectance);
  let fresnel = mix(brdf.reflectance, grazing, fifthPower(1.0 - NoV));
  let mirrored = normalize(mix(reflect(-brdf.toViewer, brdf.normal), brdf.normal, alpha * alpha * 0.9));
  return surroundings(mirrored, alpha * brdf.roughness) * fresnel
    + surroundings(brdf.normal, 1.0) * brdf.diffuse * (1.0 - fresnel);
}
`;
