// The uniform blocks, declared once for the shaders and for the code that fills them.

const FLOATS = { vec4f: 4, mat4x4f: 16 } as const;

export interface Struct<Field extends string> {
  readonly name: string;
  readonly wgsl: string;
  readonly floats: number;
  /** Where each field starts, in floats. */
  readonly at: Record<Field, number>;
}

type FieldType = keyof typeof FLOATS | readonly [Struct<string> | keyof typeof FLOATS, count: number];

/** Every field is a whole number of vec4s, so no padding rule applies. */
export function struct<Field extends string>(name: string, fields: Record<Field, FieldType>): Struct<Field> {
  const at = {} as Record<Field, number>;
  let floats = 0;
  let inner = '';
  const members = (Object.entries(fields) as [Field, FieldType][]).map(([field, type]) => {
    const [item, count] = typeof type === 'string' ? [type, 0] : type;
    at[field] = floats;
    floats += (typeof item === 'string' ? FLOATS[item] : item.floats) * Math.max(count, 1);
    if (typeof item !== 'string') inner += item.wgsl;
    const itemName = typeof item === 'string' ? item : item.name;
    return `${field}: ${count ? `array<${itemName}, ${count}>` : itemName}`;
  });
  return { name, wgsl: `${inner}struct ${name} { ${members.join(', ')} }\n`, floats, at };
}

/** Besides the sun. */
export const MAX_LIGHTS = 16;

export const LightStruct = struct('Light', {
  /** w is 1. For a directional light it is 0, and xyz points at the light. */
  position: 'vec4f',
  /** w is 1 / range squared. */
  color: 'vec4f',
  /** A spot's falloff is dot(xyz, direction to the light) + w. */
  cone: 'vec4f',
});

/** Positions are in *render space*: relative to the eye, and in a unit that makes the scene about 1 deep. */
export const FrameStruct = struct('Frame', {
  clipFromRender: 'mat4x4f',
  shadowFromRender: 'mat4x4f',
  /** The eye in the world, as floats and what rounding to them lost. The first's w is 1 / the unit. */
  eye: 'vec4f',
  eyeRemainder: 'vec4f',
  /** The way to the viewer is xyz - position * w. */
  viewer: 'vec4f',
  /** xyz points at the sun; w is the width of a shadow texel. */
  sunDirection: 'vec4f',
  /** w is 1 / the shadow map's size. */
  sunColor: 'vec4f',
  sky: 'vec4f',
  horizon: 'vec4f',
  /** w is the brightness of the lamps. */
  ground: 'vec4f',
  /** Fog is distance * x + y. z is the number of lights. */
  fogAndLights: 'vec4f',
  /** Premultiplied sRGB, at the top and for each row further down. */
  background: 'vec4f',
  backgroundStep: 'vec4f',
  floorCorners: ['vec4f', 4],
  lights: [LightStruct, MAX_LIGHTS],
});

/** In the order of their bindings. */
export const MAPS = [
  'baseColorMap',
  'metallicRoughnessMap',
  'normalMap',
  'occlusionMap',
  'emissiveMap',
] as const;

export const MaterialStruct = struct('Material', {
  baseColor: 'vec4f',
  emissive: 'vec4f',
  /** Metalness, roughness, normal scale and occlusion strength. */
  surface: 'vec4f',
  /** The reflectance of a specular-glossiness material, whose w is 1. Otherwise zero. */
  specular: 'vec4f',
  /**
   * x is the alpha from which a fragment is opaque, and y from which it casts a shadow. A shader without a mask
   * draws opaque fragments with the alpha z, which is 0 when another pass has drawn them.
   */
  alpha: 'vec4f',
  /** For each map, the two rows of its UV transform. The first row's w is the UV set. */
  transforms: ['vec4f', MAPS.length * 2],
});
