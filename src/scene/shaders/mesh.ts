// Writes the shaders that draw meshes, around a material's code. A software rasterizer pays for both sides of a
// branch, so what a material does not use is left out of its shader instead.
import { ALPHA_CUTOFF_WORD } from '../materials/define.js';
import type { Program } from '../materials/program.js';
import { Group } from '../render/layouts.js';
import { cachedShapeWgsl, deformWgsl, morphSurfaceWgsl, morphUvPairWgsl } from '../skeletal/shaders.js';
import { type Body, linkModule, type Source, wordsIn } from './link.js';
import { materialLibrary } from './material.js';
import { storedWord } from './parameters.js';

import { PLAIN_SHADING, shadingLibrary } from './shading.js';
import { pairsOf, readUvsWgsl, type UvSet, uvAttributesWgsl, uvSetsIn } from './uv-sets.js';
import { FLAT, locateVaryings, type VaryingsWgsl } from './varyings.js';

/** `depth` is for the shadow map, `encoded` writes sRGB for the base colour view, and `pick` says what is where. */
export type Shading = 'depth' | 'pick' | 'encoded' | 'unlit' | 'lit';

/** Where the vertex shader gets a skinned or morphed shape: from a cache of vertices, or by deforming them itself. */
export const DEFORMS = ['none', 'cache', 'shader'] as const;
export type Deform = (typeof DEFORMS)[number];

export interface MeshVariant {
  readonly shading: Shading;
  readonly isMasked: boolean;
  readonly deform: Deform;
  /** The bits of `LightFeature`. */
  readonly lighting: number;
  /** Whether the environment is an image. */
  readonly hasImage: boolean;
}

const when = (condition: boolean, code: string): string => (condition ? code : '');

const bodiesOf = (name: string, rest: string, sources: readonly Source[]): Body[] =>
  sources.map((source, index) => ({ ...source, signature: `fn ${name}Body${index}${rest}` }));

const callsOf = (name: string, args: string, sources: readonly Source[]): string =>
  sources.map((_, index) => `${name}Body${index}(${args});`).join('\n  ');

/** What the fragment stage of a variant runs of the material, and so what the vertex stage must hand it. */
function planOf(program: Program, { shading, isMasked }: MeshVariant) {
  const isShaded = shading === 'lit' || shading === 'unlit';
  const isSeen = isShaded || shading === 'encoded';
  const passesLight = shading === 'depth' && program.lobes.includes('transmission');
  const whole = program.surface[isShaded ? shading : passesLight ? 'lit' : 'color'];
  const hasSurface = isSeen || isMasked || passesLight || wordsIn([...whole, ...program.wgsl]).has('discard');
  const surface = hasSurface ? whole : [];
  const shade = shading === 'lit' ? program.shade : [];
  const declarations = surface.length + shade.length > 0 ? program.wgsl : [];
  const words = wordsIn([...surface, ...shade, ...declarations]);
  const names = (...some: string[]): boolean => some.some((word) => words.has(word));
  const tangent = names('tangent', 'mappedNormal');
  const meshScale = names('meshScale');
  const normal = shading === 'lit' || tangent || meshScale || names('normal');
  const varyings = {
    color: hasSurface,
    uvs: names('uv0', 'uv1'),
    position: isShaded || shading === 'pick' || normal || names('position', 'toViewer'),
    normal,
    tangent,
    meshPosition: names('meshPosition'),
    meshScale,
    tint: isSeen || names('tint'),
    row: shading === 'pick',
    record: program.overrides.fields.some(({ name }) => words.has(name)),
  };
  return {
    hasSurface,
    passesLight,
    surface,
    shade,
    declarations,
    words,
    varyings,
    uvSets: uvSetsIn(program, words),
  };
}

type Plan = ReturnType<typeof planOf>;

function varyingsOf(program: Program, { varyings: has, uvSets }: Plan): VaryingsWgsl {
  const members = [
    when(has.color, 'color: vec4f'),
    when(has.uvs, 'uvs: vec4f'),
    ...pairsOf(uvSets).map((pair) => `${pair}: vec4f`),
    when(has.position, 'position: vec3f'),
    when(has.normal, 'normal: vec3f'),
    when(has.tangent, 'tangent: vec4f'),
    when(has.meshPosition, 'meshPosition: vec3f'),
    when(has.meshScale, 'meshScale: f32'),
    when(has.tint, `${FLAT} tint: vec3f`),
    when(has.row, `${FLAT} row: u32`),
    when(has.record, `${FLAT} record: u32`),
    ...program.varyings.map(
      ({ type }, index) => `${when(type === 'i32' || type === 'u32', FLAT)} own${index}: ${type}`,
    ),
  ];
  return locateVaryings(members.filter(Boolean));
}

const attributesWgsl = (isDeformed: boolean, uvPairs: readonly string[]): string => /* wgsl */ `
struct Attributes {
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
  @location(10) row: u32,
  ${when(isDeformed, '@location(11) deformer: vec2u, @builtin(vertex_index) index: u32,')}
  ${uvAttributesWgsl(uvPairs)}
}
`;

const normalWgsl = /* wgsl */ `
  // Brought to a size near 1 first, or the products below could leave the range of a float.
  let sizes = abs(given.row0.xyz) + abs(given.row1.xyz) + abs(given.row2.xyz);
  let rows = mat3x3f(given.row0.xyz, given.row1.xyz, given.row2.xyz) * (1.0 / max(dot(sizes, vec3f(1.0)), 1e-30));
  let cofactors = mat3x3f(cross(rows[1], rows[2]), cross(rows[2], rows[0]), cross(rows[0], rows[1]));
  let handedness = select(1.0, -1.0, dot(rows[0], cofactors[0]) < 0.0);
  var normal = unit(shape.normal * cofactors) * handedness;`;

/** How far apart the transform moves two planes that lie one unit apart along the normal. */
const meshScaleWgsl = /* wgsl */ `
  let across = select(vec3f(0.57735), unit(shape.normal), dot(shape.normal, shape.normal) > 1e-12) * cofactors;
  out.meshScale = abs(dot(rows[0], cofactors[0])) / max(length(across), 1e-20) * dot(sizes, vec3f(1.0)) / frame.eye.w;`;

/** Only the move goes back into render space, so a vertex that stays is as exact as it was. */
const runVertexWgsl = ({ vertex, varyings }: Program, uvSets: readonly UvSet[]): string => /* wgsl */ `
  let scale = 1.0 / frame.eye.w;
  let before = frame.eye.xyz + position * scale;
  vertex.position = before;
  vertex.normal = normal;
  vertex.uv0 = uvs.xy;
  vertex.uv1 = uvs.zw;
  ${uvSets.map(({ name, pair, lanes }) => `vertex.${name} = ${pair}.${lanes};`).join('\n  ')}
  vertex.color = color;
  vertex.meshPosition = given.position;
  vertex.origin = frame.eye.xyz + vec3f(given.row0.w, given.row1.w, given.row2.w) * scale;
  vertex.worldFromMesh = transpose(mat3x3f(given.row0.xyz, given.row1.xyz, given.row2.xyz)) * scale;
  loadParameters(record);
  ${callsOf('vertex', '', vertex)}
  position += (vertex.position - before) * frame.eye.w;
  normal = unit(vertex.normal);
  uvs = vec4f(vertex.uv0, vertex.uv1);
  ${uvSets.map(({ name, pair, lanes: [u, v] }) => `${pair}.${u} = vertex.${name}.x; ${pair}.${v} = vertex.${name}.y;`).join('\n  ')}
  color = vertex.color;
  ${varyings.map(({ name }, index) => `out.own${index} = vertex.${name};`).join('\n  ')}`;

const morphPaintWgsl = /* wgsl */ `
  let paint = morphPaint(Paint(uvs, color), given.deformer.x, given.deformer.y, given.index);
  uvs = paint.uvs;
  color = paint.color;`;

export function vertexWgsl(program: Program, variant: MeshVariant): string {
  const { shading, deform } = variant;
  const plan = planOf(program, variant);
  const has = plan.varyings;
  const hasBody = program.vertex.length > 0;
  const declarations = hasBody ? program.wgsl : [];
  const words = wordsIn([...program.vertex, ...declarations]);
  const bodyUvSets = uvSetsIn(program, words);
  const uvPairs = pairsOf([...plan.uvSets, ...bodyUvSets]);
  const varyings = varyingsOf(program, plan);
  const needsRecord = program.overrides.words > 0 && (has.record || hasBody);
  const deformed =
    'deform(Shape(given.position, given.normal, given.tangent), given.deformer.x, given.deformer.y, given.index)';
  const main = /* wgsl */ `
${attributesWgsl(deform !== 'none', uvPairs)}
${varyings.declarations}

@vertex fn vertexMain(given: Attributes) -> ${varyings.type} {
  let shape = ${deform === 'none' ? 'given' : deformed};
  let record = ${needsRecord ? 'overrideRecord(given.row)' : '0u'};
  var uvs = vec4f(given.uv0, given.uv1);
  ${readUvsWgsl(uvPairs, deform === 'shader')}
  var color = given.color;
  ${when(deform === 'shader' && (has.color || hasBody), morphPaintWgsl)}
  var position = vec4f(shape.position, 1.0) * mat3x4f(given.row0, given.row1, given.row2);
  var out: Varyings;
  ${when(has.normal || hasBody, normalWgsl)}
  ${when(hasBody, runVertexWgsl(program, bodyUvSets))}
  out.clip = frame.${shading === 'depth' ? 'shadowFromRender' : 'clipFromRender'} * vec4f(position, 1.0);
  ${when(has.color, 'out.color = color;')}
  ${when(has.uvs, 'out.uvs = uvs;')}
  ${pairsOf(plan.uvSets)
    .map((pair) => `out.${pair} = ${pair};`)
    .join('\n  ')}
  ${when(has.position, 'out.position = position;')}
  ${when(has.normal, 'out.normal = normal;')}
  ${when(has.tangent, 'out.tangent = vec4f(unit(shape.tangent.xyz * rows), shape.tangent.w * handedness);')}
  ${when(has.meshPosition, 'out.meshPosition = given.position;')}
  ${when(has.meshScale, meshScaleWgsl)}
  ${when(has.tint, 'out.tint = given.tint;')}
  ${when(has.row, 'out.row = given.row;')}
  ${when(has.record, 'out.record = record;')}
  return ${varyings.result};
}
`;
  const library = [
    ...materialLibrary(program, 'vertex', words),
    // The material's functions may use these, though no vertex calls them.
    ...(hasBody ? shadingLibrary(PLAIN_SHADING) : []),
    when(deform === 'cache', cachedShapeWgsl(Group.deform)),
    when(deform === 'shader', deformWgsl(Group.deform) + morphSurfaceWgsl),
    morphUvPairWgsl,
  ];
  return linkModule({ main, library, declarations, bodies: bodiesOf('vertex', '()', program.vertex) });
}

const placeWgsl = /* wgsl */ `
  renderPosition = given.position;
  in.position = frame.eye.xyz + given.position / frame.eye.w;
  in.toViewer = unit(frame.viewer.xyz - given.position * frame.viewer.w);`;

const faceWgsl = /* wgsl */ `
  renderAcross = dpdx(given.position) * given.clip.w;
  renderDown = dpdy(given.position) * given.clip.w;
  let face = cross(renderAcross, renderDown);
  let hasNormal = dot(given.normal, given.normal) > 1e-12;
  in.normal = unit(select(face * sign(dot(face, in.toViewer)), given.normal * select(-1.0, 1.0, isFront), hasNormal));`;

function runSurfaceWgsl(
  program: Program,
  { varyings: has, surface, words, uvSets }: Plan,
  shading: Shading,
): string {
  return /* wgsl */ `
  var in: Fragment;
  in.pixel = given.clip.xy ${when(shading === 'pick', '+ frame.pickedPixel')};
  in.isFront = isFront;
  // With multisampling, a colour is taken at the pixel's middle even if that lies outside its triangle.
  in.color = max(given.color, vec4f(0.0));
  ${when(has.uvs, 'in.uv0 = given.uvs.xy;\n  in.uv1 = given.uvs.zw;')}
  ${uvSets.map(({ name, pair, lanes }) => `in.${name} = given.${pair}.${lanes};`).join('\n  ')}
  ${when(has.position, placeWgsl)}
  ${when(has.normal, faceWgsl)}
  ${when(has.tangent, 'in.tangent = given.tangent;')}
  ${when(has.tint, 'in.tint = given.tint;')}
  ${when(has.meshScale, 'in.meshScale = given.meshScale;')}
  ${when(has.meshPosition, 'in.meshPosition = given.meshPosition;')}
  ${program.varyings.map(({ name }, index) => `in.${name} = given.own${index};`).join('\n  ')}
  loadParameters(${has.record ? 'given.record' : '0u'});
  surface = initialSurface(in);
  ${callsOf('surface', 'in', surface)}
  ${when(words.has('normal'), 'surface.normal = unit(surface.normal);')}
  ${when(has.tint, 'surface.baseColor *= given.tint;')}`;
}

/**
 * A shadow map has no shades, so glass casts no shadow where it lets most light through. The floor's soft shadow is
 * blurred, and there every other sample stays.
 */
const passLightWgsl = /* wgsl */ `
  let isKept = frame.isContactMap != 0.0 && (u32(given.clip.x) + u32(given.clip.y)) % 2u == 0u;
  if (!isKept && surface.transmission * (1.0 - surface.metallic) * largest(surface.baseColor) > 0.5) { discard; }`;

/** The lane of `alphaRule` that has a pass's cutoff. */
const CUTOFF_LANES: Partial<Record<Shading, string>> = { depth: 'y', pick: 'w' };

/** A shadow needs no fragment shader unless the material has holes. */
export function fragmentWgsl(program: Program, variant: MeshVariant): string | undefined {
  const { shading, isMasked, lighting, hasImage } = variant;
  const plan = planOf(program, variant);
  if (shading === 'depth' && !plan.hasSurface) return undefined;
  const light = {
    lit: `expose(${plan.shade.length > 0 ? 'shadeBody0' : 'standardShading'}(in))`,
    unlit: 'exposeUnlit(surface.baseColor, surface.emissive)',
    encoded: 'encodeSrgb(surface.baseColor)',
  }[shading as string];
  const cutoff = `alphaRule.${CUTOFF_LANES[shading] ?? 'x'}`;
  const alpha = isMasked
    ? '1.0'
    : 'select(alphaRule.z, max(surface.alpha, 0.0), max(surface.alpha, 0.0) < alphaRule.x)';
  const fog = when(shading !== 'encoded', '* fogTransmittance(given.position)');
  const varyings = varyingsOf(program, plan);
  const result = shading === 'depth' ? '' : `-> @location(0) ${shading === 'pick' ? 'vec4u' : 'vec4f'}`;
  const main = /* wgsl */ `
${varyings.declarations}

@fragment fn fragmentMain(${varyings.parameter}, @builtin(front_facing) isFront: bool) ${result} {
  ${varyings.receive}
  ${when(plan.hasSurface, runSurfaceWgsl(program, plan, shading))}
  ${light ? `let light = ${light};` : ''}
  // Last, because derivatives need the neighbouring pixels.
  ${when(isMasked, `if (surface.alpha < select(${cutoff}, bitcast<f32>(${storedWord(ALPHA_CUTOFF_WORD)}), ${cutoff} < 0.0)) { discard; }`)}
  ${when(plan.passesLight, passLightWgsl)}
  ${light ? `return vec4f(light, coverage) * (${alpha} ${fog});` : ''}
  ${when(shading === 'pick', 'return vec4u(given.row + 1u, bitcast<vec3u>(given.position / frame.eye.w));')}
}
`;
  return linkModule({
    main,
    library: [
      ...materialLibrary(program, 'fragment', plan.words),
      ...shadingLibrary(shading === 'lit' ? { lobes: program.lobes, lighting, hasImage } : PLAIN_SHADING),
    ],
    declarations: plan.declarations,
    bodies: [
      ...bodiesOf('surface', '(in: Fragment)', plan.surface),
      ...bodiesOf('shade', '(in: Fragment) -> vec3f', plan.shade),
    ],
  });
}
