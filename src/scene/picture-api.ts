// The public options that decide what a picture looks like, and the picture itself.
import type { Vector3 } from '../model/index.js';
import type { EnvironmentImage } from './environment/api.js';

/** The options of `createScene` and `scene.set`. */
export interface SceneOptions {
  /** The picture's width in pixels. Default: 1280. */
  readonly width?: number;
  /** The picture's height in pixels. Default: 720. */
  readonly height?: number;
  /** Samples for each pixel. Default: 4. */
  readonly samples?: 1 | 4;
  /** `base-color` is factor x texture x vertex colour, with no light or tone mapping. Default: `lit`. */
  readonly view?: 'lit' | 'base-color';
  /** Default: a soft grey gradient. */
  readonly background?: Background;
  /** Default: at (0, 0, 5), looking at the origin. */
  readonly camera?: Camera;
  /** Added to the lights that models carry. Default: the studio's sun, which casts shadows; with an environment image, none. */
  readonly lights?: readonly Light[];
  /** Default: a neutral studio. */
  readonly environment?: Environment;
  /** Multiplies all light before the tone mapping. Default: 1. */
  readonly exposure?: number;
  /** Default: `neutral`. */
  readonly toneMapping?: ToneMapping;
  /** False draws no shadows, on the floor or elsewhere, and saves their cost. Default: true. */
  readonly shadows?: boolean;
  /** The height of an invisible floor that shows only the shadows that fall on it. Default: null, for none. */
  readonly floor?: number | null;
  /**
   * `soft` is a contact shadow, which is dark where things touch the floor and needs no light. `hard` is the sun's
   * shadow. Default: `soft`.
   */
  readonly floorShadow?: 'soft' | 'hard';
  /** Between these distances from the eye, the lit view fades into the background. Default: null, for none. */
  readonly fog?: { readonly near: number; readonly far: number } | null;
  /** Only what is in one of these layers is drawn, or casts a shadow. Default: `[0]`. */
  readonly layers?: readonly number[];
}

/**
 * How light that is too bright for a picture is fitted into it. `neutral` is Khronos PBR Neutral, which keeps a product's
 * colours. `aces` and `agx` look like film, and `none` clips.
 */
export type ToneMapping = 'neutral' | 'aces' | 'agx' | 'none';

/**
 * What shows behind the scene: nothing, its environment, a colour or a vertical gradient. Colours are sRGB from 0 to 1, and are not
 * tone mapped.
 */
export type Background =
  'transparent' | 'environment' | Vector3 | { readonly top: Vector3; readonly bottom: Vector3 };

/** A perspective camera, or with `halfHeight` an orthographic one. */
export interface Camera {
  /** Where the camera is. */
  readonly eye: Vector3;
  /** The point that it looks at. */
  readonly target: Vector3;
  /** Default: +Y, or -Z when looking straight up or down. */
  readonly up?: Vector3;
  /** The vertical field of view, in degrees. Default: 45. */
  readonly fov?: number;
  /** Makes the camera orthographic: half the height of what it sees. */
  readonly halfHeight?: number;
  /** The distance to the near plane. By default nothing in front of the eye is cut off. */
  readonly near?: number;
  /** The distance to the far plane. By default nothing is too far. */
  readonly far?: number;
}

/**
 * A directional, point or spot light. `color` is linear, and white by default. `intensity` is in glTF's units: lux for
 * a directional light, and candela for the others. `range` is where it has faded out. One directional light and eight
 * others may have `shadows`, which is false by default.
 */
export type Light = { readonly color?: Vector3; readonly intensity: number; readonly shadows?: boolean } & (
  | {
      readonly kind: 'directional';
      /** The way the light travels. */
      readonly direction: Vector3;
    }
  | { readonly kind: 'point'; readonly position: Vector3; readonly range?: number }
  | {
      readonly kind: 'spot';
      readonly position: Vector3;
      readonly direction: Vector3;
      readonly range?: number;
      /** The radians from the axis at which it starts to fade. Default: 0. */
      readonly innerConeAngle?: number;
      /** The radians from the axis at which it has faded out. Default: a quarter of pi. */
      readonly outerConeAngle?: number;
    }
);

/** The light that comes from all around, and that metal reflects: an image, or a studio. Colours are linear. */
export interface Environment {
  /** From `loadEnvironment`. It replaces the studio, with its sun, and so leaves no use for the next four. */
  readonly image?: EnvironmentImage;
  /** The colour from above. */
  readonly sky?: Vector3;
  /** The colour from the sides. */
  readonly horizon?: Vector3;
  /** The colour from below. */
  readonly ground?: Vector3;
  /** The brightness of the studio's soft lamps; 0 for outdoors. Default: 1. */
  readonly lamps?: number;
  /** Scales all of the above. Default: 1. */
  readonly intensity?: number;
  /** Turns it about +Y, in degrees, counter-clockwise as seen from above. The studio's sun turns too. Default: 0. */
  readonly rotation?: number;
}

/** What `scene.readPixels` resolves to. */
export interface Picture {
  /** In pixels. */
  readonly width: number;
  /** In pixels. */
  readonly height: number;
  /** 8-bit sRGB RGBA, not premultiplied, in rows from the top. */
  readonly pixels: Uint8Array;
}
