// The public face of the studio.
import type { Settings } from '../core.js';
import type { ModelInfo, ModelLimits, ToneMapping, Vector3 } from '../scene/index.js';

/** A glTF, GLB or zip file: its path, its `file:` URL, or its contents. */
export type ModelSource = string | URL | Uint8Array | ArrayBuffer | Blob;

/** What a picture is encoded as. `gif` and `mp4` are meant for animations, and `webp` can be one. */
export type OutputFormat = 'png' | 'jpeg' | 'webp' | 'gif' | 'mp4';

/** A named place for the camera. `side` is `right`, and `three-quarter` is the default. */
export type Angle = 'three-quarter' | 'front' | 'back' | 'left' | 'right' | 'side' | 'top' | 'bottom';

/** An axis of a model. */
export type Axis = 'x' | 'y' | 'z' | '-x' | '-y' | '-z';

/** A width and a height, in pixels. */
export interface PictureSize {
  readonly width: number;
  readonly height: number;
}

/** What is drawn, how it is seen, and how it is encoded. Names of choices may have any letter case. */
export interface PictureOptions {
  /** In pixels: one number for a square, or a width and a height. Default: 512. */
  readonly size?: number | readonly [number, number] | PictureSize;
  /** Default: `png`. */
  readonly format?: OutputFormat | 'jpg';
  /** Of JPEG, WebP and MP4, from 1 to 100. Default: 90. */
  readonly quality?: number;
  /** Samples for each pixel. Default: 4. */
  readonly samples?: 1 | 4;
  /** Draws this many times as wide and as high, from 1 to 4, and scales down. It calms fine highlights. Default: 1. */
  readonly supersample?: number;
  /** `transparent`, `environment`, a CSS colour, or sRGB from 0 to 1. Default: a soft grey gradient. */
  readonly background?: string | Vector3;
  /** `base-color` is factor x texture x vertex colour, with no light or tone mapping. Default: `lit`. */
  readonly view?: 'lit' | 'base-color';

  /** Where the camera stands, in degrees: to the right of the model's front, and above the horizon. */
  readonly orbit?: readonly [azimuth: number, elevation: number] | Angle;
  /** The share of the picture's width or height that stays free on each side, from 0 to 0.45. Default: 0.06. */
  readonly margin?: number;
  /** The model's axis that points up in the picture. Default: `y`, as glTF has it. */
  readonly up?: Axis;
  /** Keeps parallel lines parallel. */
  readonly orthographic?: boolean;
  /**
   * Makes the camera orthographic at a fixed scale: half the height of what it sees, in the model's units. By default
   * `orthographic` frames the model.
   */
  readonly halfHeight?: number;
  /** The vertical field of view, in degrees. Default: 35. */
  readonly fov?: number;
  /** Places the camera, in place of `orbit`. */
  readonly eye?: Vector3;
  /** The point in the middle of the picture. */
  readonly target?: Vector3;
  /** One of the model's own cameras, by name or index. */
  readonly camera?: string | number;

  /** One of the model's material variants, by name or index. */
  readonly variant?: string | number;
  /** A clip, by name or index, or `none`. Default: the first. */
  readonly animation?: string | number;
  /** The time of the first frame, in seconds. With it, the camera frames all that the clip reaches. Default: 0. */
  readonly time?: number;
  /** How many frames there are. More than one make an animation, unless `frame` picks one. Default: 1. */
  readonly frames?: number;
  /** Takes the camera once around the model, in this many frames. The model keeps still unless `animation` is given. */
  readonly turntable?: number;
  /** Frames for each second. Default: 30. */
  readonly fps?: number;
  /** Draws only this one of the frames, counted from 0. */
  readonly frame?: number;
  /** A grid of copies, each at its own point of the clip. Default: 1. */
  readonly copies?: number;

  /** The path of an `.hdr` or `.exr` panorama, in place of the studio's lamps and its sun. */
  readonly environment?: string;
  /** Turns the light about the vertical, in degrees, counter-clockwise as seen from above. */
  readonly environmentRotation?: number;
  /** Multiplies all light. Default: 1. */
  readonly exposure?: number;
  /** Default: `neutral`. */
  readonly toneMapping?: ToneMapping;
  /** The shadow under the model. `none` also drops the model's shadows on itself. Default: `soft`. */
  readonly shadow?: 'soft' | 'hard' | 'none';
}

/** What every call that reads a model takes. */
export interface CallOptions {
  /** What messages call the model. By default, its path. */
  readonly name?: string;
  /** A folder, besides its own, within which a model that is given by its path may read files. */
  readonly root?: string;
  /** The model to read from a zip that has several: its path in the zip, or its name. */
  readonly entry?: string;
  /** Rejects the call with the signal's reason, and frees what it held. */
  readonly signal?: AbortSignal;
  /** The most milliseconds that the studio may work on this call. Waiting for other calls does not count. */
  readonly timeout?: number;
}

/** The options of `studio.render`. */
export interface RenderOptions extends PictureOptions, CallOptions {
  /** Rejects with `RP_STRICT` where there would be a warning. */
  readonly strict?: boolean;
}

/** What `studio.render` resolves to. */
export interface Rendered {
  /** The encoded picture or animation. */
  readonly data: Buffer;
  /** What `data` is encoded as. */
  readonly format: OutputFormat;
  /** The format's media type, such as `image/png`. */
  readonly type: string;
  /** In pixels. */
  readonly width: number;
  /** In pixels. */
  readonly height: number;
  /** What the model asks for and did not get, each as a code, a colon and one sentence. */
  readonly warnings: readonly string[];
  /** The name of the device that drew it. */
  readonly device: string;
}

/** The options of `createStudio`. */
export interface StudioOptions {
  /** Lower limits than the loader's own. A call that is over one rejects before memory is taken for it. */
  readonly limits?: StudioLimits;
  /** The default `timeout` of a call, in milliseconds. It may be Infinity. Default: 120,000. */
  readonly timeout?: number;
  /** An index or a part of a name, or `all` to share the calls among the devices. Default: the best. */
  readonly device?: string | number;
  /** How many processes draw on each device. More of them load more models at once, where there are cores to spare. Default: 1. */
  readonly processes?: number;
  /** `webgpu` needs the package of that name. `null` checks everything, and draws nothing. Default: `vulkan`. */
  readonly backend?: 'vulkan' | 'webgpu' | 'null';
  /** The settings of the studio's runtime. */
  readonly settings?: Partial<Settings>;
}

/** Limits on what one call may ask for. */
export interface StudioLimits extends ModelLimits {
  /** The pixels that one frame is drawn with, supersampling included. */
  readonly pixels?: number;
}

/**
 * Draws models to pictures, in a process of its own. Any number of calls may be in flight, and each gets its own picture
 * or its own error.
 */
export interface Studio {
  /**
   * Draws a picture or an animation. Calls for one model that overlap, or follow soon after each other, load it once.
   *
   * @example
   * const { data } = await studio.render('chair.glb', { size: 512, orbit: [35, 15], format: 'webp' });
   */
  render(source: ModelSource, options?: RenderOptions): Promise<Rendered>;
  /** What `readModelInfo` says of a model, within the studio's limits and off the caller's thread. */
  info(source: ModelSource, options?: CallOptions): Promise<ModelInfo>;
  /** Waits for the calls in flight, and then frees everything. It may be called again. */
  close(): Promise<void>;
}
