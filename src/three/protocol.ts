// What the page tells the render thread. A frame has two parts:
//
// - *Steps*, an array that crosses by structured clone: create, edit or release an object, clear, draw.
// - A *stream* of doubles, for what changes in most frames: transforms and the playheads of clips. It is a sequence of
//   entries, each a header and then its numbers. An `Entry.draw` ends the entries that come before each draw.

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

export type Rectangle = [x: number, y: number, width: number, height: number];

/** The renderer's state at one call of `render` or `clear`. */
export interface View {
  width: number;
  height: number;
  pixelRatio: number;
  viewport: Rectangle;
  scissor: Rectangle;
  scissorTest: boolean;
  clearColor: Rectangle;
  clippingPlanes: Rectangle[];
  shadowMap: { enabled: boolean; type: number; autoUpdate: boolean; needsUpdate: boolean };
  properties: Record<string, Primitive>;
}

export const VIEW_PROPERTIES = [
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

export type Buffers = [color: boolean, depth: boolean, stencil: boolean];

/** One call of `render` or `clear`. */
export type Pass =
  { op: 'draw'; view: View; scene: number; camera: number } | { op: 'clear'; view: View; buffers: Buffers };

export type Step =
  | Pass
  | { op: 'create'; id: number; kind: string; args: unknown[]; pageId?: number; hook?: string }
  | { op: 'edit'; id: number; edit: Edit }
  | { op: 'children'; id: number; children: number[] }
  | { op: 'write'; id: number; ranges: [start: number, numbers: NumberArray][] }
  | { op: 'image'; id: number; image: unknown }
  | { op: 'upload'; id: number; source: number; flipY: boolean; mipmaps: unknown }
  | { op: 'release'; id: number };

/** The id under which the render thread keeps three.js's global settings. */
export const GLOBALS = 0;

/** The kind of an entry below 32 is a mask of these: the components of position, rotation and scale that follow. */
export const Trs = { x: 1, y: 2, z: 4, quaternion: 8, scale: 16 } as const;
/** The other kinds of entry: a local matrix, a world matrix, a `Playhead`, and the mark before a draw. */
export const Entry = { matrix: 32, world: 33, playhead: 34, draw: 35 } as const;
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

/** The counts that the render thread writes back for each frame, as indices into a Float64Array. */
export const Report = {
  frame: 0,
  calls: 1,
  triangles: 2,
  points: 3,
  lines: 4,
  geometries: 5,
  textures: 6,
  mirrored: 7,
  length: 8,
} as const;

/** What the page must know of the renderer on the other side. */
export interface Traits {
  coordinateSystem: number;
  reversedDepth: boolean;
  maxAnisotropy: number;
  /** The numbers, flags and names among its capabilities. */
  capabilities: Record<string, Primitive>;
  hasAreaLightTables: boolean;
  /** The renderer's state as the worker file's `create` left it. */
  settings: Pick<View, 'clearColor' | 'shadowMap' | 'properties'>;
  /** The names that have hooks. */
  materialHooks: string[];
  objectHooks: string[];
}

/** The bridge reads and writes the properties of three.js objects by name. */
// biome-ignore lint/suspicious/noExplicitAny: reflection over classes that are not ours
export type Reflected = Record<string | number, any>;
