// What the page tells the render thread. A frame is a list of steps, which is cloned, and a stream of numbers for
// what changes in every frame. A mark in the stream ends the part that comes before each draw.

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
export type Patch = Primitive | Edit | { id: number } | { numbers: NumberArray } | Value;

export interface Track {
  kind: string;
  name: string;
  times: ArrayLike<number>;
  values: ArrayLike<unknown>;
  interpolation: number;
}

export type Rectangle = [x: number, y: number, width: number, height: number];

/** The renderer's state at one call. */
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

/** An entry of the stream is a header, made of an id and a kind, and then numbers. A kind below 32 is a set of parts. */
export const Part = { x: 1, y: 2, z: 4, quaternion: 8, scale: 16 } as const;
export const Entry = { matrix: 32, world: 33, playhead: 34, draw: 35 } as const;
export const ENTRY_KINDS = 64;
export const headerOf = (id: number, kind: number): number => id * ENTRY_KINDS + kind;
export const MATRIX_LENGTH = 16;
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

/** What the render thread says of a frame. */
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
  /** As the worker file left them. */
  settings: Pick<View, 'clearColor' | 'shadowMap' | 'properties'>;
  materialHooks: string[];
  objectHooks: string[];
}

/** The bridge reads and writes the properties of three.js objects by name. */
// biome-ignore lint/suspicious/noExplicitAny: reflection over classes that are not ours
export type Reflected = Record<string | number, any>;
