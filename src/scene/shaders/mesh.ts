// The shaders that draw meshes. A software rasterizer pays for both sides of a branch, so what a
// material does not use is left out of its shader instead.
import { cachedShapeWgsl, deformWgsl, morphSurfaceWgsl } from '../skeletal/shaders.js';
import { fogWgsl, lightingWgsl, shadowWgsl } from './lighting.js';
import { encodeWgsl, frameWgsl } from './screen.js';
import { MAPS, MaterialStruct } from './structs.js';

/** `depth` is for the shadow map, and `encoded` writes sRGB for the base colour view. */
export type Shading = 'depth' | 'encoded' | 'unlit' | 'lit';
/** Which of a material's maps are sampled. */
export type Maps = 'none' | 'base' | 'all';

/** Where the vertex shader gets a skinned or morphed shape: from a cache of vertices, or by deforming them itself. */
export const DEFORMS = ['none', 'cache', 'shader'] as const;
export type Deform = (typeof DEFORMS)[number];

export interface MeshVariant {
  readonly shading: Shading;
  readonly maps: Maps;
  readonly isMasked: boolean;
  readonly deform: Deform;
  /** Lit by more than the sun and the environment. */
  readonly hasLights: boolean;
}

const when = (condition: boolean, code: string) => (condition ? code : '');

function commonWgsl({ shading, maps, isMasked }: MeshVariant): string {
  return /* wgsl */ `
${frameWgsl}
${MaterialStruct.wgsl}
@group(1) @binding(0) var<uniform> material: Material;

struct Varyings {
  @builtin(position) clip: vec4f,
  ${when(shading !== 'depth' || isMasked, '@location(0) color: vec4f,')}
  ${when(maps !== 'none', '@location(1) uvs: vec4f,')}
  ${when(shading === 'lit' || shading === 'unlit', '@location(2) position: vec3f,')}
  ${when(shading === 'lit', '@location(3) normal: vec3f,')}
  ${when(shading === 'lit' && maps === 'all', '@location(4) tangent: vec4f,')}
}

// Zero stays zero.
fn unit(v: vec3f) -> vec3f {
  return v * inverseSqrt(max(dot(v, v), 1e-36));
}
`;
}

export function vertexWgsl(variant: MeshVariant): string {
  const { shading, maps, isMasked, deform } = variant;
  const isDeformed = deform !== 'none';
  const hasColor = shading !== 'depth' || isMasked;
  return /* wgsl */ `
${commonWgsl(variant)}
${when(deform === 'cache', cachedShapeWgsl(2))}
${when(deform === 'shader', deformWgsl(2) + morphSurfaceWgsl)}

struct Vertex {
  @location(0) position: vec3f,
  @location(1) normal: vec3f,
  @location(2) tangent: vec4f,
  @location(3) uv0: vec2f,
  @location(4) uv1: vec2f,
  @location(5) color: vec4f,
  @location(6) row0: vec4f,
  @location(7) row1: vec4f,
  @location(8) row2: vec4f,
  @location(9) tint: vec3f,
  ${when(isDeformed, '@location(10) deformer: vec2u, @builtin(vertex_index) index: u32,')}
}

@vertex fn vertexMain(vertex: Vertex) -> Varyings {
  ${
    isDeformed
      ? 'let shape = deform(Shape(vertex.position, vertex.normal, vertex.tangent), vertex.deformer.x, vertex.deformer.y, vertex.index);'
      : 'let shape = vertex;'
  }
  var uvs = vec4f(vertex.uv0, vertex.uv1);
  var color = vertex.color;
  ${when(
    deform === 'shader' && hasColor,
    `let paint = morphPaint(Paint(uvs, color), vertex.deformer.x, vertex.deformer.y, vertex.index);
  uvs = paint.uvs;
  color = paint.color;`,
  )}
  let position = vec4f(shape.position, 1.0) * mat3x4f(vertex.row0, vertex.row1, vertex.row2);
  var out: Varyings;
  out.clip = frame.${shading === 'depth' ? 'shadowFromRender' : 'clipFromRender'} * vec4f(position, 1.0);
  ${when(hasColor, 'out.color = material.baseColor * color * vec4f(vertex.tint, 1.0);')}
  ${when(maps !== 'none', 'out.uvs = uvs;')}
  ${when(shading === 'lit' || shading === 'unlit', 'out.position = position;')}
  ${when(
    shading === 'lit',
    `// Brought to a size near 1 first, or the products below could leave the range of a float.
  let sizes = abs(vertex.row0.xyz) + abs(vertex.row1.xyz) + abs(vertex.row2.xyz);
  let rows = mat3x3f(vertex.row0.xyz, vertex.row1.xyz, vertex.row2.xyz) * (1.0 / max(dot(sizes, vec3f(1.0)), 1e-30));
  let cofactors = mat3x3f(cross(rows[1], rows[2]), cross(rows[2], rows[0]), cross(rows[0], rows[1]));
  let handedness = select(1.0, -1.0, dot(rows[0], cofactors[0]) < 0.0);
  out.normal = unit(shape.normal * cofactors) * handedness;`,
  )}
  ${when(shading === 'lit' && maps === 'all', 'out.tangent = vec4f(unit(shape.tangent.xyz * rows), shape.tangent.w * handedness);')}
  return out;
}
`;
}

function mapWgsl(name: (typeof MAPS)[number], index: number): string {
  return /* wgsl */ `
@group(1) @binding(${1 + index * 2}) var ${name}Texture: texture_2d<f32>;
@group(1) @binding(${2 + index * 2}) var ${name}Sampler: sampler;
fn ${name}Uv(uvs: vec4f) -> vec2f {
  let first = material.transforms[${index * 2}];
  let uv = vec3f(select(uvs.xy, uvs.zw, first.w > 0.5), 1.0);
  return vec2f(dot(first.xyz, uv), dot(material.transforms[${index * 2 + 1}].xyz, uv));
}
fn ${name}(uvs: vec4f) -> vec4f {
  return textureSample(${name}Texture, ${name}Sampler, ${name}Uv(uvs));
}`;
}

const detailWgsl = /* wgsl */ `
  let factors = metallicRoughnessMap(in.uvs);
  metalness *= factors.b;
  roughness = mix(roughness * factors.g, 1.0 - (1.0 - roughness) * factors.a, material.specular.w);
  specular *= factors.rgb;
  emissive *= emissiveMap(in.uvs).rgb;
  occlusion = mix(1.0, occlusionMap(in.uvs).r, material.surface.w);
  // A mesh without tangents takes them from how its texture coordinates change across the screen.
  let uv = normalMapUv(in.uvs);
  let uvAcross = dpdx(uv);
  let uvDown = dpdy(uv);
  let winding = sign(uvAcross.x * uvDown.y - uvAcross.y * uvDown.x) * side;
  let hasTangent = in.tangent.w != 0.0;
  let alongU = select((across * uvDown.y - down * uvAcross.y) * winding, in.tangent.xyz * side, hasTangent);
  let againstV = select((across * uvDown.x - down * uvAcross.x) * winding, cross(normal, in.tangent.xyz) * in.tangent.w, hasTangent);
  let bump = normalMap(in.uvs).xyz * 2.0 - 1.0;
  let tangent = unit(alongU - normal * dot(normal, alongU));
  normal = unit((tangent * bump.x + unit(againstV) * bump.y) * material.surface.z + normal * max(bump.z, 1e-3));
`;

const limitWgsl = /* wgsl */ `
// One very bright sample would swamp the others of its pixel, and undo the antialiasing.
fn limitBrightness(light: vec3f) -> vec3f {
  return light * min(1.0, 8.0 / max(max(light.r, light.g), max(light.b, 1.0)));
}
`;

/** glTF shows a point or line without normals as base colour plus emission. An unlit material emits nothing. */
function unlitWgsl({ maps }: MeshVariant): string {
  return /* wgsl */ `
${limitWgsl}

fn shade(in: Varyings, isFront: bool, color: vec3f) -> vec3f {
  return color + limitBrightness(material.emissive.rgb ${when(maps === 'all', '* emissiveMap(in.uvs).rgb')});
}
`;
}

function litWgsl({ maps, hasLights }: MeshVariant): string {
  return /* wgsl */ `
${shadowWgsl}
${lightingWgsl}
${limitWgsl}

fn shade(in: Varyings, isFront: bool, color: vec3f) -> vec3f {
  let toViewer = unit(frame.viewer.xyz - in.position * frame.viewer.w);
  let across = dpdx(in.position) * in.clip.w;
  let down = dpdy(in.position) * in.clip.w;
  let face = cross(across, down);
  let side = select(-1.0, 1.0, isFront);
  let hasNormal = dot(in.normal, in.normal) > 1e-12;
  let plain = unit(select(face * sign(dot(face, toViewer)), in.normal * side, hasNormal));
  var normal = plain;
  var metalness = material.surface.x;
  var roughness = material.surface.y;
  var specular = material.specular.rgb;
  var emissive = material.emissive.rgb;
  var occlusion = 1.0;
  ${when(maps === 'all', detailWgsl)}
  let diffuse = color * (1.0 - metalness - max(specular.r, max(specular.g, specular.b)));
  let reflectance = mix(mix(vec3f(0.04), color, metalness), specular, material.specular.w);
  // Below this roughness a highlight is smaller than a pixel.
  let surface = Surface(normal, toViewer, diffuse, reflectance, clamp(roughness, 0.07, 1.0));
  // Looking the shadow up from just above the surface keeps it from shading itself.
  let sun = sunlight(shadowCoords(in.position + plain * (2.2 * frame.sunDirection.w)), vec2f(0.9, 0.35));
  let light = emissive + reflectSurroundings(surface) * occlusion
    + reflectLight(surface, frame.sunDirection.xyz) * frame.sunColor.rgb * sun
    ${when(hasLights, '+ reflectOtherLights(surface, in.position)')};
  return limitBrightness(light);
}
`;
}

export function fragmentWgsl(variant: MeshVariant): string {
  const { shading, maps, isMasked } = variant;
  const result = {
    depth: '',
    encoded: 'return vec4f(encode(light), 1.0) * alpha;',
    unlit: 'return vec4f(light, 1.0) * (alpha * fogTransmittance(in.position));',
    lit: 'return vec4f(light, 1.0) * (alpha * fogTransmittance(in.position));',
  }[shading];
  return /* wgsl */ `
${commonWgsl(variant)}
${MAPS.slice(0, { none: 0, base: 1, all: MAPS.length }[maps]).map(mapWgsl).join('')}
${shading === 'encoded' ? encodeWgsl : fogWgsl}
${when(shading === 'lit', litWgsl(variant))}
${when(shading === 'unlit', unlitWgsl(variant))}

@fragment fn fragmentMain(in: Varyings, @builtin(front_facing) isFront: bool) ${when(shading !== 'depth', '-> @location(0) vec4f')} {
  // With multisampling, a colour is taken at the pixel's middle even if that lies outside its triangle.
  let color = max(in.color, vec4f(0.0)) ${when(maps !== 'none', '* baseColorMap(in.uvs)')};
  let light = ${shading === 'lit' || shading === 'unlit' ? 'shade(in, isFront, color.rgb)' : 'color.rgb'};
  // Last, because derivatives need the neighbouring pixels.
  ${when(isMasked, `if (color.a < material.alpha.${shading === 'depth' ? 'y' : 'x'}) { discard; }`)}
  let alpha = ${isMasked ? '1.0' : 'select(material.alpha.z, color.a, color.a < material.alpha.x)'};
  ${result}
}
`;
}

/** Variants with the same name have the same shader. */
export function vertexName({ shading, maps, isMasked, deform }: MeshVariant): string {
  return `${shading} vertex, maps ${maps}${when(shading === 'depth' && isMasked, ', masked')}${when(deform !== 'none', `, deformed by ${deform}`)}`;
}

export function fragmentName({ shading, maps, isMasked, hasLights }: MeshVariant): string {
  return `${shading} fragment, maps ${maps}${when(isMasked, ', masked')}${when(shading === 'lit' && hasLights, ', lights')}`;
}

/** Without a mask, the shadow map needs no fragment shader. */
export function hasFragment({ shading, isMasked }: MeshVariant): boolean {
  return shading !== 'depth' || isMasked;
}

/** As few of a material's maps as a shading needs. */
export function mapsFor(shading: Shading, maps: Maps, isMasked: boolean): Maps {
  if (shading === 'depth' && !isMasked) return 'none';
  return maps === 'all' && (shading === 'depth' || shading === 'encoded') ? 'base' : maps;
}

export function meshShaders(): Record<string, string> {
  const shaders: Record<string, string> = {};
  for (const shading of ['depth', 'encoded', 'unlit', 'lit'] as const) {
    for (const maps of ['none', 'base', 'all'] as const) {
      for (let bits = 0; bits < 4 * DEFORMS.length; bits++) {
        const [isMasked, hasLights, deform] = [(bits & 1) !== 0, (bits & 2) !== 0, DEFORMS[bits >> 2]];
        const variant = { shading, maps: mapsFor(shading, maps, isMasked), isMasked, deform, hasLights };
        shaders[vertexName(variant)] = vertexWgsl(variant);
        if (hasFragment(variant)) shaders[fragmentName(variant)] = fragmentWgsl(variant);
      }
    }
  }
  return shaders;
}
