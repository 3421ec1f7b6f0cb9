// The public face of passes. `PassFrame` and the functions of a `PassSpec` belong to the render thread.
import type {
  BufferHandle,
  ColorTarget,
  Fields,
  Output,
  SamplerHandle,
  TextureFormat,
  TextureHandle,
  Type,
} from '../../core.js';
import type { GraphBuilder, GraphTexture } from '../../render-graph/index.js';
import type { ParameterValues } from '../materials/api.js';

/**
 * Where in a view's frame a pass runs:
 * - `beforeScene`: before anything is drawn, to fill a texture or buffer.
 * - `afterOpaque`: between the opaque and the blended meshes, on their own multisampled attachments.
 * - `beforeToneMapping`: on the scene's linear light, which has no background yet.
 * - `afterToneMapping`: on the picture, in sRGB.
 * - `overlay`: on the picture, over the viewports of other views.
 */
export type PassPoint = 'beforeScene' | 'afterOpaque' | 'beforeToneMapping' | 'afterToneMapping' | 'overlay';

/** One draw that runs a fragment shader for each pixel of a texture. */
export interface FullScreenDraw {
  /** For errors and traces. Default: the name of the pass. */
  readonly label?: string;
  /** The body of a WGSL function that has `in.uv` and `in.pixel`, and returns a `vec4f`. */
  readonly fragment: string;
  /** Functions and constants for it. */
  readonly wgsl?: string;
  /**
   * A number, a boolean, or an array for a vector or matrix, is `parameters.name` in the shader. A texture is
   * `sampleName(uv)`, and null is a white one.
   */
  readonly parameters?: Readonly<Record<string, number | boolean | ArrayLike<number> | GraphTexture | null>>;
  /** Default: the frame's `color`. */
  readonly target?: GraphTexture;
  /** The format of a target that you imported. */
  readonly format?: TextureFormat;
  /** `over` takes premultiplied colours. Default: `replace`. */
  readonly blend?: 'replace' | 'add' | 'over' | NonNullable<ColorTarget['blend']>;
}

/** What a pass builds on. It is valid only during the call of `build`, and the records of the passes added there. */
export interface PassFrame {
  /** Declares this pass's part of the render graph. */
  readonly builder: GraphBuilder;
  /** The view's width in pixels. */
  readonly width: number;
  /** The view's height in pixels. */
  readonly height: number;
  /** The scene's time. */
  readonly time: number;
  /** Where the camera is, in doubles. */
  readonly eye: Float64Array;
  /** From positions in the world, less the eye, to clip space. Column-major. */
  readonly clipFromRelative: Float32Array;
  /** A uniform buffer that holds the `View` of `viewWgsl`. */
  readonly view: BufferHandle;
  /** What has been drawn so far, with premultiplied alpha. Draw on it to change the picture. */
  readonly color: GraphTexture;
  /** The format of `color`. */
  readonly colorFormat: TextureFormat;
  /** The samples for each pixel of `color` and `depth`. It is 1 everywhere but at `afterOpaque`. */
  readonly samples: 1 | 4;
  /** `depth32float`, and reversed: 1 is nearest, and 0 is where nothing opaque was drawn. */
  readonly depth: GraphTexture;
  /** The scene's linear light, with premultiplied alpha. It exists from `beforeToneMapping` on. */
  readonly light: GraphTexture;
  /** A copy of `color`, with one sample, since a shader cannot read what it draws on. */
  copyColor(): GraphTexture;
  /** A texture of this frame to draw on and to sample. By default it has the view's size, and is `rgba16float`. */
  createTexture(options?: {
    readonly label?: string;
    readonly width?: number;
    readonly height?: number;
    readonly format?: TextureFormat;
  }): GraphTexture;
  /** The sampler that a texture parameter came with. Any other texture gets one that is linear and clamps. */
  samplerOf(texture: GraphTexture): SamplerHandle;
  /** Adds a draw over a whole texture. Its pipeline is made once, and kept. */
  drawFullScreen(draw: FullScreenDraw): void;
}

/** A pass's parameters as `build` gets them. A texture has been imported into the graph. */
export type PassValues<Parameters extends Fields> = {
  readonly [Name in keyof Parameters]: Parameters[Name] extends Type<never, TextureHandle>
    ? GraphTexture | null
    : Output<Parameters>[Name];
};

/** What `definePass` takes. Give it either `fragment` or `build`. */
export interface PassSpec<Parameters extends Fields, State> {
  /** Threads find it by this, so it must be unique. */
  readonly name: string;
  /** Where it runs. Passes at one point run in the order that they were added. */
  readonly at: PassPoint;
  /** With `fragment`, those that a material can have. With `build`, any types of a command's arguments. */
  readonly parameters?: Parameters;
  /** A number, vector or texture with no default starts as zero, or as none. Any other parameter needs a value. */
  readonly defaults?: Partial<ParameterValues<NoInfer<Parameters>>>;
  /** The body of a WGSL function that returns each pixel's new colour. `sampleColor(in.uv)` is the old one. */
  readonly fragment?: string;
  /** Functions and constants for `fragment`. */
  readonly wgsl?: string;
  /** Makes what `build` keeps between frames, such as pipelines. It runs once for each view that has the pass. */
  init?(): State;
  /** Adds passes to the render graph, for each frame. */
  build?(frame: PassFrame, parameters: PassValues<Parameters>, state: State): void;
  /** Releases what `init` made. */
  release?(state: State): void;
}

/** A kind of pass, from `definePass`. It belongs to no scene or runtime. */
export interface PassDefinition<Parameters extends Fields = Fields> {
  /** As declared. */
  readonly name: string;
  /** As declared. */
  readonly at: PassPoint;
  /** As declared. */
  readonly parameters: Parameters;
}

/**
 * A definition with values for its parameters, in one view.
 *
 * @example
 * const glow = scene.addPass(bloom, { intensity: 0.4 });
 * glow.set({ threshold: 2 });
 */
export interface Pass<Parameters extends Fields = Fields> {
  /** A pass that is not enabled costs nothing. At first true. */
  enabled: boolean;
  /** Changes the parameters given, and keeps the others. They are copied. */
  set(values: Partial<ParameterValues<Parameters>>): void;
  /** Takes it out of its view. Calling it twice is harmless. */
  remove(): void;
}
