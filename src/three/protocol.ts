// What the page and the render thread tell each other. A frame has two parts:
//
// - *Steps*, in order: create, edit or release an object, call a method, draw.
// - A *stream* of doubles, for what changes in most frames: transforms, the playheads of clips and edits of
//   numbers. It is a sequence of entries, each a header and then its numbers. A `move` step applies a run of them.

export type Primitive = string | number | boolean | bigint | null | undefined;
export type NumberArray = Float32Array | Float64Array | Int32Array | Uint32Array | Uint16Array | Uint8Array;

/** A change inside an object or array. With `make`, the old value is replaced by a new one of that class first. */
export interface Edit {
  make?: string;
  length?: number;
  drop?: string[];
  set: [key: string | number, patch: Patch][];
}
/** A colour, vector or matrix. With `make`, it is a new one of that class. */
export interface Value {
  make?: string;
  items: number[];
}
/** A property's new value: itself, a change inside it, another mirrored object by id, a typed array or a `Value`. */
export type Patch = Primitive | Edit | { id: number } | { numbers: NumberArray } | Value;

/** A keyframe track of a clip. */
export interface Track {
  kind: string;
  name: string;
  times: ArrayLike<number>;
  values: ArrayLike<unknown>;
  interpolation: number;
}

/** The ids of what the render thread has from the start. */
export const Fixed = { globals: 0, renderer: 1, context: 2, last: 2 } as const;

export const RENDERER_SETTINGS = [
  'autoClear',
  'autoClearColor',
  'autoClearDepth',
  'autoClearStencil',
  'localClippingEnabled',
  'outputColorSpace',
  'sortObjects',
  'toneMapping',
  'toneMappingExposure',
  'transmissionResolutionScale',
] as const;

export type CallbackName = 'onBeforeRender' | 'onAfterRender' | 'onBeforeShadow' | 'onAfterShadow';

/** What one call of an object's callback did on the page, to be done where the real renderer makes that call. */
export interface Callback {
  name: CallbackName;
  object: number;
  /** The camera, or the light of a shadow. */
  viewer: number;
  /** The index of the geometry's group, or -1. */
  group: number;
  steps: Step[];
}

export interface Draw {
  op: 'draw';
  scene: number;
  camera: number;
  /** The render target, or null for the canvas. */
  target: number | null;
  callbacks: Callback[];
  /** From the application's own sort functions: the object and the group of each item, in the order of drawing. */
  order?: number[];
  isDropped?: boolean;
}

export interface Call {
  op: 'call';
  id: number;
  /** The keys that lead from the object to its method. */
  path: string[];
  args: Patch[];
  /** The id under which the result is kept. */
  keepAs?: number;
  /** The number of the page's request, which the result settles. */
  request?: number;
  isDropped?: boolean;
}

export type Step =
  | Draw
  | Call
  | { op: 'target'; id: number | null; face: number; level: number }
  | { op: 'resize'; width: number; height: number; pixelRatio: number }
  | { op: 'blank'; isDropped?: boolean }
  | { op: 'capture'; request: number; encoding: ImageEncodeOptions | undefined }
  | { op: 'move'; start: number; end: number }
  | { op: 'create'; id: number; kind: string; args: unknown[]; pageId?: number; hook?: string }
  | { op: 'adopt'; id: number; from: number; path: string[] }
  | { op: 'glObject'; id: number; of: number; key: string }
  | { op: 'edit'; id: number; edit: Edit }
  | { op: 'key'; name: string }
  | { op: 'place'; id: number; matrixWorld: number[] }
  | { op: 'children'; id: number; children: number[] }
  | { op: 'write'; id: number; ranges: [start: number, numbers: NumberArray][] }
  | { op: 'image'; id: number; image: unknown }
  | {
      op: 'upload';
      id: number;
      source: number;
      flipY: boolean;
      mipmaps: unknown;
      isReady: boolean;
      isDue: boolean;
    }
  | { op: 'release'; id: number };

export interface Frame {
  steps: Step[];
  stream: Float64Array;
  /** Whether the render thread may draw it again by itself, to keep clips moving. */
  mayRepeat: boolean;
}

/** The kind of an entry below 32 is a mask of these: the components of position, rotation and scale that follow. */
export const Trs = { x: 1, y: 2, z: 4, quaternion: 8, scale: 16 } as const;
/** The other kinds of entry: a local matrix, a world matrix, a `Playhead`, and an edit (streamed-edits.ts). */
export const Entry = { matrix: 32, world: 33, playhead: 34, edit: 35 } as const;
export const ENTRY_KINDS = 64;
export const headerOf = (id: number, kind: number): number => id * ENTRY_KINDS + kind;
export const MATRIX_LENGTH = 16;
/** The numbers of a playhead entry: the state of one AnimationAction. */
export const Playhead = {
  time: 0,
  weight: 1,
  speed: 2,
  loops: 3,
  start: 4,
  end: 5,
  loop: 6,
  repetitions: 7,
  clamps: 8,
  length: 9,
} as const;

/** A stream of at least this many bytes is sent without a copy, and its memory comes back with the answer. */
export const RECYCLED_BYTES = 16_384;

/** The counts that the render thread answers with. An array, because that is the cheapest message to read. */
export type Report = [
  frame: number,
  calls: number,
  triangles: number,
  points: number,
  lines: number,
  geometries: number,
  textures: number,
  programs: number,
  mirrored: number,
];

/** What the page must know of the renderer on the other side. */
export interface Traits {
  isWebGl: boolean;
  coordinateSystem: number;
  reversedDepth: boolean;
  maxAnisotropy: number;
  /** The numbers, flags and names among its capabilities. */
  capabilities: Record<string, Primitive>;
  /** Those of a WebGPU device. */
  features: string[];
  /** Its settings that the page has no counterpart of. */
  otherSettings: string[];
  /** The renderer's state as the worker file's `create` left it. */
  clearColor: [r: number, g: number, b: number, a: number];
  shadowMap: { enabled: boolean; type: number; autoUpdate: boolean };
  settings: Record<string, Primitive>;
  /** The names that have hooks. */
  materialHooks: string[];
  objectHooks: string[];
}

/** A canvas outlives its renderer and may get another, so each message names one by its number. */
export type ToThread =
  | [
      renderer: number,
      kind: 'open',
      parameters: object,
      canvas: OffscreenCanvas | undefined,
      countsFrames: boolean,
    ]
  | [renderer: number, kind: 'frames', frames: Frame[]]
  | [renderer: number, kind: 'close'];

export type Reply =
  | [kind: 'opened', traits: Traits]
  | [kind: 'failed' | 'error', error: unknown]
  | [kind: 'drawn', report: Report, spare: ArrayBuffer | undefined]
  | [kind: 'resolved' | 'rejected', request: number, value: unknown]
  | [kind: 'event', type: string]
  | [kind: 'closed'];
export type ToPage = [renderer: number, reply: Reply];

/** A port, a worker, or a worker's own scope. */
export interface Endpoint {
  postMessage(message: ToThread | ToPage, transfers: Transferable[]): void;
  onmessage: ((event: MessageEvent) => void) | null;
  onmessageerror: ((event: MessageEvent) => void) | null;
}

/** The first messages, on the worker itself: it gives its URL, and is given a port or null. The key marks them as ours. */
export interface Greeting {
  'renderpipe/three'?: string | MessagePort | null;
  renderpipe?: unknown;
}

/** The bridge reads and writes the properties of three.js objects by name. */
// biome-ignore lint/suspicious/noExplicitAny: reflection over classes that are not ours
export type Reflected = Record<string | number, any>;
