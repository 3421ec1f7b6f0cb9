// The uniform blocks, declared once for the shaders and for the code that fills them.
import { MAX_LAMPS } from '../limits.js';

/** The size and the alignment of each type, in floats. */
const FLOATS = { f32: [1, 1], vec2f: [2, 2], vec3f: [3, 4], vec4f: [4, 4], mat4x4f: [16, 4] } as const;

export interface Struct<Field extends string> {
  readonly name: string;
  /** Without the structs that it contains. */
  readonly wgsl: string;
  readonly floats: number;
  /** Where each field starts, in floats. */
  readonly at: Record<Field, number>;
}

type Item = keyof typeof FLOATS | Struct<string>;

const roundUp = (floats: number, step: number): number => Math.ceil(floats / step) * step;

/** The items of an array must be whole vec4s. */
export function struct<Field extends string>(
  name: string,
  fields: Record<Field, Item | readonly [Item, count: number]>,
): Struct<Field> {
  const at = {} as Record<Field, number>;
  let floats = 0;
  const members = (Object.keys(fields) as Field[]).map((field) => {
    const [item, count] = [fields[field]].flat() as unknown as [Item, number?];
    const [size, alignment] = typeof item === 'string' ? FLOATS[item] : [item.floats, 4];
    at[field] = roundUp(floats, alignment);
    floats = at[field] + size * (count ?? 1);
    const itemName = typeof item === 'string' ? item : item.name;
    return `${field}: ${count ? `array<${itemName}, ${count}>` : itemName}`;
  });
  return { name, wgsl: `struct ${name} { ${members.join(', ')} }\n`, floats: roundUp(floats, 4), at };
}

/** What materials and passes know of the camera. *Relative* positions are in the world, less the eye. */
export const ViewStruct = struct('View', {
  clipFromRelative: 'mat4x4f',
  relativeFromClip: 'mat4x4f',
  eye: 'vec3f',
  time: 'f32',
  right: 'vec3f',
  up: 'vec3f',
  back: 'vec3f',
  size: 'vec2f',
});

/** As many lights as this, besides the sun, lie in the frame's uniforms. */
export const FEW_LIGHTS = 16;

export const LightStruct = struct('PackedLight', {
  /** w is 1, or for a lamp 2 more than its index. For a directional light it is 0, and xyz points at the light. */
  position: 'vec4f',
  /** w is 1 / range squared. */
  color: 'vec4f',
  /** A spot's falloff is dot(xyz, direction to the light) + w. */
  cone: 'vec4f',
});

/** A point or spot light that casts shadows. The axes are those of a spot's map. */
export const LampStruct = struct('Lamp', {
  /** w is half the width of its maps, at a distance of 1. */
  right: 'vec4f',
  /** w is its first tile. */
  up: 'vec4f',
  /** w is 1 when it has the six maps of a cube. */
  back: 'vec4f',
});

/** Positions are in *render space*: relative to the eye, and in a unit that makes the scene about 1 deep. */
export const FrameStruct = struct('Frame', {
  /** First, so that the same buffer can be bound as a `View`. */
  view: ViewStruct,
  clipFromRender: 'mat4x4f',
  /** To the clip space of a shadow map. With cascades, the shading finds only the turn to the sun's space here. */
  shadowFromRender: 'mat4x4f',
  /** The eye in the world, as floats and what rounding to them lost. The first's w is 1 / the unit. */
  eye: 'vec4f',
  eyeRemainder: 'vec4f',
  /** The way to the viewer is xyz - position * w. */
  viewer: 'vec4f',
  /** xyz points at the sun; w is the width of a shadow texel. */
  sunDirection: 'vec4f',
  sunColor: 'vec4f',
  sky: 'vec4f',
  horizon: 'vec4f',
  /** w is the brightness of the lamps. */
  ground: 'vec4f',
  /** The studio's light at the camera, in the environment's space. */
  fillDirection: 'vec3f',
  /** 1 where a matte surface is to show its own colour through Neutral. */
  matteLift: 'f32',
  fillColor: 'vec3f',
  imageScale: 'f32',
  /** The cosine and sine of the environment's rotation. */
  environmentTurn: 'vec2f',
  exposure: 'f32',
  /** 1 if the tone mapping is Khronos's Neutral, and otherwise 0. */
  isNeutral: 'f32',
  /** The camera's ray through the picture's corner, and what each pixel adds to it. */
  firstRay: 'vec3f',
  /** 1 where an unlit surface is to show its own colour through Neutral. */
  unlitLift: 'f32',
  rayAcross: 'vec3f',
  /** 1 while the casters of the floor's soft shadow are drawn. */
  isContactMap: 'f32',
  rayDown: 'vec3f',
  /** Exposed light is cut off at this, in each channel. */
  channelLimit: 'f32',
  /** Fog is distance * x + y. z counts the lights that every fragment takes. w is 1 when the picture is to stay premultiplied. */
  fogAndLights: 'vec4f',
  /** Premultiplied sRGB, at the top and for each row further down. */
  background: 'vec4f',
  backgroundStep: 'vec4f',
  /** The same as exposed light, in a frame with glass. */
  backgroundLight: 'vec4f',
  backgroundLightStep: 'vec4f',
  /** While one pixel is drawn for a pick, its corner in the whole picture. */
  pickedPixel: 'vec2f',
  floorCorners: ['vec4f', 4],
  /** The picture's size, how far the casters count as framed by it from 0 to 1, and 1 / the soft shadow's range. */
  floorFrame: 'vec4f',
  /** 1 / the shadow atlas's width and height, and the size of the sun's maps in it. */
  shadowAtlas: 'vec3f',
  /** For each cascade, from the sun's space to its own coordinates and depth. A scale's w is the width of a texel. */
  cascadeScales: 'mat4x4f',
  cascadeOffsets: 'mat4x4f',
  /** 1 / the depth at which each ends, and 0 for the last. */
  cascadeEnds: 'vec4f',
  /** The size of the lamps' maps, how many lie in a row, and the atlas's row at which they begin. */
  lampTiles: 'vec3f',
  lamps: [LampStruct, MAX_LAMPS],
  /** A fragment's slice is log2(dot(xyz, position) + 1) * w + the next's w, whose xyz counts the clusters. */
  clusterDepth: 'vec4f',
  clusterGrid: 'vec4f',
  lights: [LightStruct, FEW_LIGHTS],
});

/** In group 0 of every pass that draws meshes. The shadow map, its sampler and all from the lights on are there only in the lit view. */
export const FrameBinding = {
  frame: 0,
  shadowMap: 1,
  shadowSampler: 2,
  rowSlots: 3,
  view: 4,
  lights: 5,
  clusters: 6,
  /** The first of three. */
  environment: 10,
  backdrop: 13,
  backdropSampler: 14,
} as const;

export const frameWgsl = /* wgsl */ `
${LightStruct.wgsl}${LampStruct.wgsl}${FrameStruct.wgsl}
@group(0) @binding(${FrameBinding.frame}) var<uniform> frame: Frame;
`;
