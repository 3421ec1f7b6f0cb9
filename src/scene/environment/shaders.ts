// The WGSL that looks up an environment image. A direction is in the image's own space, and may have any length. A
// result must be multiplied by the image's `scale`.
import { ATLAS_HEIGHT, ATLAS_WIDTH, FIRST_ROUGHNESS, LAST_TILE, SHELVES, TILES_PER_OCTAVE } from './atlas.js';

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

const placeWgsl = ({ first, top, rows }: (typeof SHELVES)[number]): string =>
  `vec3f(${float(first)}, ${float(top)}, ${float(rows)})`;

const shelfWgsl = SHELVES.slice(1).reduce(
  (above, shelf) => `select(${above}, ${placeWgsl(shelf)}, tile >= ${float(shelf.first)})`,
  placeWgsl(SHELVES[0]),
);

const tileWgsl = /* wgsl */ `
fn imageTile(uv: vec2f, tile: f32) -> vec3f {
  // Its first tile, its top and its rows. A software rasterizer would index a table one pixel at a time.
  let shelf = ${shelfWgsl};
  let corner = vec2f((tile - shelf.x) * (2.0 * shelf.z + 2.0), shelf.y);
  let texel = corner + 1.0 + uv * vec2f(2.0 * shelf.z, shelf.z);
  return textureSampleLevel(imageAtlas, imageSampler, texel * vec2f(${1 / ATLAS_WIDTH}, ${1 / ATLAS_HEIGHT}), 0.0).rgb;
}`;

const radianceWgsl = /* wgsl */ `
// The mean light under a GGX lobe, weighted by NoL, with N = V = R (Karis 2013). Below the first lobe's roughness it
// fades to the mirror, as in Khronos's Sample Renderer, so that glossy products look as they do there.
fn imageRadiance(direction: vec3f, roughness: f32) -> vec3f {
  let rough = ${float(LAST_TILE)} + ${float(TILES_PER_OCTAVE)} * log2(clamp(roughness, ${FIRST_ROUGHNESS}, 1.0));
  let tile = select(rough, max(roughness, 0.0) * ${float(1 / FIRST_ROUGHNESS)}, roughness < ${FIRST_ROUGHNESS});
  let lower = min(floor(tile), ${float(LAST_TILE - 1)});
  let uv = imageUv(direction);
  return mix(imageTile(uv, lower), imageTile(uv, lower + 1.0), tile - lower);
}`;

const irradianceWgsl = /* wgsl */ `
// The cosine-weighted mean light, which is irradiance over pi. GGX is uniform at roughness 1, so that tile holds it.
fn imageIrradiance(normal: vec3f) -> vec3f {
  return imageTile(imageUv(normal), ${float(LAST_TILE)});
}`;

const backgroundWgsl = /* wgsl */ `
fn imageBackground(direction: vec3f) -> vec3f {
  let size = vec2f(textureDimensions(imagePanorama));
  return textureSampleLevel(imagePanorama, imageSampler, (1.0 + imageUv(direction) * (size - 2.0)) / size, 0.0).rgb;
}`;

/** Pieces for a module's `library`. They bind the atlas, the sampler and the background, from `firstBinding` on. */
export const environmentWgsl = (group: number, firstBinding: number): string[] => [
  `@group(${group}) @binding(${firstBinding}) var imageAtlas: texture_2d<f32>;`,
  `@group(${group}) @binding(${firstBinding + 1}) var imageSampler: sampler;`,
  `@group(${group}) @binding(${firstBinding + 2}) var imagePanorama: texture_2d<f32>;`,
  uvWgsl,
  tileWgsl,
  radianceWgsl,
  irradianceWgsl,
  backgroundWgsl,
];
