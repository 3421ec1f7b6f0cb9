// The WGSL that looks up an environment image. A direction is in the image's own space, and may have any length. A
// result must be multiplied by the image's `scale`.
import {
  ATLAS_HEIGHT,
  ATLAS_WIDTH,
  FIRST_ALPHA,
  FIRST_GGX,
  FIRST_SHEEN,
  GGX_TILES_PER_OCTAVE,
  LAST_GGX,
  LAST_SHEEN,
  MIRROR_ROWS,
  SHEEN_TILES_PER_OCTAVE,
} from './atlas.js';

const float = (value: number): string => (Number.isInteger(value) ? `${value}.0` : `${value}`);

const uvWgsl = /* wgsl */ `
// Longitude and colatitude, from 0 to 1. The built-in atan2 is undefined straight up, where many normals point, so
// both angles come from a polynomial (Abramowitz and Stegun 4.4.47), which is within 0.00001 radians.
fn imageUv(direction: vec3f) -> vec2f {
  let x = direction.xy;
  let y = vec2f(direction.z, length(direction.xz));
  let ratio = min(abs(x), abs(y)) / max(max(abs(x), abs(y)), vec2f(1e-30));
  let s = ratio * ratio;
  var angle = ratio * (0.999866 + s * (-0.3302995 + s * (0.180141 + s * (-0.085133 + s * 0.0208351))));
  angle = select(angle, 1.5707963 - angle, abs(y) > abs(x));
  angle = select(angle, 3.1415927 - angle, x < vec2f(0.0));
  return vec2f(0.5 + select(angle.x, -angle.x, y.x < 0.0) * 0.15915494, angle.y * 0.31830989);
}`;

const tileWgsl = /* wgsl */ `
// Sums find the tile, since a software rasterizer indexes a table one pixel at a time.
fn imageTile(uv: vec2f, tile: f32) -> vec3f {
  let shelf = min(floor(0.25 * tile + 0.5), 3.0);
  let rows = ${float(MIRROR_ROWS)} / f32(1u << u32(shelf));
  let column = tile - max(4.0 * shelf - 2.0, 0.0);
  let corner = vec2f(column * (2.0 * rows + 2.0), 2.0 * (${float(MIRROR_ROWS)} - rows + shelf));
  let texel = corner + 1.0 + uv * vec2f(2.0 * rows, rows);
  return textureSampleLevel(imageAtlas, imageSampler, texel * vec2f(${1 / ATLAS_WIDTH}, ${1 / ATLAS_HEIGHT}), 0.0).rgb;
}`;

const blendWgsl = /* wgsl */ `
fn imageBetweenTiles(direction: vec3f, tile: f32) -> vec3f {
  let uv = imageUv(direction);
  let lower = floor(tile);
  return mix(imageTile(uv, lower), imageTile(uv, lower + 1.0), tile - lower);
}`;

const radianceWgsl = /* wgsl */ `
// The mean light under a GGX lobe, weighted by NoL, with N = V = R (Karis 2013).
fn imageRadiance(direction: vec3f, roughness: f32) -> vec3f {
  let alpha = min(roughness * roughness, 1.0);
  let rough = ${float(LAST_GGX)} + ${float(GGX_TILES_PER_OCTAVE)} * log2(max(alpha, ${FIRST_ALPHA}));
  return imageBetweenTiles(direction, select(rough, alpha * ${float(FIRST_GGX / FIRST_ALPHA)}, alpha < ${FIRST_ALPHA}));
}`;

const irradianceWgsl = /* wgsl */ `
// The cosine-weighted mean light, which is irradiance over pi. GGX is uniform at alpha 1, so that tile holds it.
fn imageIrradiance(normal: vec3f) -> vec3f {
  return imageTile(imageUv(normal), ${float(LAST_GGX)});
}`;

const sheenWgsl = /* wgsl */ `
// As imageRadiance, under the Charlie lobe (Estevez and Kulla 2017).
fn imageSheen(direction: vec3f, roughness: f32) -> vec3f {
  let alpha = min(roughness * roughness, 1.0);
  let rough = ${float(LAST_SHEEN)} + ${float(SHEEN_TILES_PER_OCTAVE)} * log2(max(alpha, ${FIRST_ALPHA}));
  return imageBetweenTiles(direction, select(rough, ${float(FIRST_SHEEN)} + alpha * ${float(1 / FIRST_ALPHA)}, alpha < ${FIRST_ALPHA}));
}`;

const backgroundWgsl = /* wgsl */ `
fn imageBackground(direction: vec3f) -> vec3f {
  let size = vec2f(textureDimensions(imagePanorama));
  return textureSampleLevel(imagePanorama, imageSampler, (1.0 + imageUv(direction) * (size - 2.0)) / size, 0.0).rgb;
}`;

/** Pieces for a module's `library`, with the bindings of `environmentLayoutEntries(firstBinding)`. */
export const environmentWgsl = (group: number, firstBinding: number): string[] => [
  `@group(${group}) @binding(${firstBinding}) var imageAtlas: texture_2d<f32>;`,
  `@group(${group}) @binding(${firstBinding + 1}) var imageSampler: sampler;`,
  `@group(${group}) @binding(${firstBinding + 2}) var imagePanorama: texture_2d<f32>;`,
  uvWgsl,
  tileWgsl,
  blendWgsl,
  radianceWgsl,
  irradianceWgsl,
  sheenWgsl,
  backgroundWgsl,
];
