// Everything about one view's picture but the scene's contents. The game thread sends it whole with each frame.

import { type TextureHandle, t } from '../../core.js';
import type { EnvironmentTextures } from '../environment/texture.js';
import type { ToneMapping } from '../picture-api.js';
import { TONE_MAPPINGS } from '../tone-mappings.js';
import type { PunctualLight } from './proxies.js';

export interface CameraFrame {
  /** The affine transform from the world to a space where the camera looks along -Z. */
  readonly viewFromWorld: Float64Array;
  readonly eye: Float64Array;
  /** Half the height of the view is `halfHeight + slope * depth`, and one of the two is 0. */
  readonly slope: number;
  readonly halfHeight: number;
  /** 0 and Infinity leave the planes to be fitted. */
  readonly near: number;
  readonly far: number;
}

export interface PlacedLight extends PunctualLight {
  readonly transform: Float64Array;
}

export interface Frame {
  readonly width: number;
  readonly height: number;
  readonly samples: number;
  readonly view: 'lit' | 'base-color';
  readonly camera: CameraFrame;
  /** The way to the sun. */
  readonly sunDirection: ArrayLike<number>;
  readonly sunColor: ArrayLike<number>;
  readonly hasShadows: boolean;
  /** A `LightRecord` for each of the others. */
  readonly lights: Float64Array;
  /** How many of those, from the first, cast shadows. */
  readonly lampCount: number;
  readonly sky: ArrayLike<number>;
  readonly horizon: ArrayLike<number>;
  /** The fourth number is the brightness of the studio's lamps. */
  readonly ground: ArrayLike<number>;
  /** Without them, the environment is the studio. */
  readonly environmentTextures?: EnvironmentTextures | undefined;
  readonly imageScale: number;
  /** In radians. */
  readonly environmentRotation: number;
  /** The brightness of the light at the camera, which only the default studio has. */
  readonly studioFill: number;
  readonly exposure: number;
  readonly toneMapping: ToneMapping;
  /** Whether the background is the environment, and not the colours below. */
  readonly showsEnvironment: boolean;
  readonly backgroundTop: ArrayLike<number>;
  readonly backgroundBottom: ArrayLike<number>;
  readonly floor?: number | undefined;
  readonly floorShadow: 'soft' | 'hard';
  /** Both are Infinity without fog. */
  readonly fogNear: number;
  readonly fogFar: number;
  /** A layer mask. */
  readonly layers: number;
  /** How far materials may move a vertex out of its row's box. */
  readonly margin: number;
  readonly time: number;
}

export const frameType = t.struct({
  width: t.u32,
  height: t.u32,
  samples: t.u32,
  view: t.enum('lit', 'base-color'),
  camera: t.struct({
    viewFromWorld: t.float64Array,
    eye: t.float64Array,
    slope: t.f64,
    halfHeight: t.f64,
    near: t.f64,
    far: t.f64,
  }),
  sunDirection: t.vec3,
  sunColor: t.vec3,
  hasShadows: t.bool,
  lights: t.float64Array,
  lampCount: t.u32,
  sky: t.vec3,
  horizon: t.vec3,
  ground: t.vec4,
  environmentTextures: t.optional(t.struct({ atlas: t.texture, sampler: t.sampler, background: t.texture })),
  imageScale: t.f32,
  environmentRotation: t.f64,
  studioFill: t.f32,
  exposure: t.f32,
  toneMapping: t.enum(...TONE_MAPPINGS),
  showsEnvironment: t.bool,
  backgroundTop: t.vec4,
  backgroundBottom: t.vec4,
  floor: t.optional(t.f64),
  floorShadow: t.enum('soft', 'hard'),
  fogNear: t.f64,
  fogFar: t.f64,
  layers: t.u32,
  margin: t.f64,
  time: t.f64,
});

/** One view to draw, and where its picture goes. */
export interface ViewRequest {
  readonly view: number;
  readonly frame: Frame;
  readonly surface?: number | undefined;
  /** An sRGB texture of the same size, for materials. */
  readonly texture?: TextureHandle | undefined;
  /** The x and y of its corner in the scene's own picture. */
  readonly corner?: ArrayLike<number> | undefined;
  /** It changes whenever a mesh may look different although its row and its batch are the same. */
  revision: number;
}

export const viewRequestType = t.struct({
  view: t.u32,
  frame: frameType,
  surface: t.optional(t.f64),
  texture: t.optional(t.texture),
  corner: t.optional(t.vec2),
  revision: t.f64,
});
