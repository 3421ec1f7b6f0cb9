// The terms of the microfacet model that all lobes build on.

export const vectorsWgsl = /* wgsl */ `
fn largest(v: vec3f) -> f32 {
  return max(v.x, max(v.y, v.z));
}

fn smallest(v: vec3f) -> f32 {
  return min(v.x, min(v.y, v.z));
}

// Zero stays zero.
fn unit(v: vec3f) -> vec3f {
  return v * inverseSqrt(max(dot(v, v), 1e-36));
}

fn perpendicularTo(v: vec3f) -> vec3f {
  return unit(select(vec3f(0.0, v.z, -v.y), vec3f(-v.z, 0.0, v.x), abs(v.x) > abs(v.y)));
}
`;

export const brdfWgsl = /* wgsl */ `
const PI = 3.14159265;

fn fifthPower(x: f32) -> f32 {
  let square = x * x;
  return square * square * x;
}

// For a punctual light. Below this roughness its highlight is smaller than a pixel.
fn alphaOf(roughness: f32) -> f32 {
  return max(roughness * roughness, 0.07 * 0.07);
}

// Schlick 1994.
fn fresnelSchlick(reflectance: vec3f, cosine: f32) -> vec3f {
  return mix(reflectance, vec3f(1.0), fifthPower(1.0 - cosine));
}

// The GGX normal distribution (Walter et al. 2007), times pi.
fn distributionGgx(NoH: f32, alpha: f32) -> f32 {
  let root = alpha / (1.0 - NoH * NoH * (1.0 - alpha * alpha));
  return root * root;
}

// Smith's height-correlated visibility (Heitz 2014).
fn visibilitySmithGgx(NoV: f32, NoL: f32, alpha: f32) -> f32 {
  let square = alpha * alpha;
  return 0.5 / (NoL * sqrt(mix(NoV * NoV, 1.0, square)) + NoV * sqrt(mix(NoL * NoL, 1.0, square)));
}

// What facets that are perfect mirrors send to the viewer of a light, with the cosine of its incidence.
fn reflectGgx(normal: vec3f, toViewer: vec3f, toLight: vec3f, alpha: f32) -> f32 {
  let NoL = saturate(dot(normal, toLight));
  let NoV = max(abs(dot(normal, toViewer)), 1e-3);
  let NoH = saturate(dot(normal, unit(toViewer + toLight)));
  return distributionGgx(NoH, alpha) * visibilitySmithGgx(NoV, NoL, alpha) * (NoL / PI);
}

// The integrals of the split sum (Karis 2013): what GGX reflects of even light in one bounce, if its facets reflect all,
// and if they reflect nothing head on. These are least-squares fits, which cost a software rasterizer less than a table.
fn albedoGgx(NoV: f32, roughness: f32) -> vec2f {
  let x = NoV;
  let y = roughness * roughness;
  let whole = (1.0147 + x * (71.474 * x - 1.3142) + y * (91.231 - 25.795 * x + y * (11.88 - 68.479 * x)))
    / (1.0 + x * (71.569 * x - 1.3473) + y * (103.06 - 50.104 * x + y * (9.7941 + 118.89 * x)));
  let grazing = (0.90857 + x * (1.2076 * x - 2.1074) + y * (0.13257 - 0.092148 * x - 0.054051 * y))
    / (1.0 + x * (14.139 * x + 0.099477) + y * (9.6357 - 15.254 * x + 36.763 * y));
  return saturate(vec2f(whole, min(grazing, whole)));
}

// The share of even light that a surface reflects. Light that bounces between facets is added back, so that a rough
// white metal stays white (Fdez-Aguera 2019, with that paper's Fresnel term for rough surfaces).
fn fresnelEnvironment(reflectance: vec3f, NoV: f32, roughness: f32, albedo: vec2f) -> vec3f {
  let fresnel = mix(reflectance, max(reflectance, vec3f(1.0 - roughness)), fifthPower(1.0 - NoV));
  let once = mix(vec3f(albedo.y), vec3f(albedo.x), fresnel);
  let meanFresnel = mix(reflectance, vec3f(1.0), 1.0 / 21.0);
  return once / (1.0 - meanFresnel * (1.0 - albedo.x));
}
`;
