// What the page tells the render thread. A frame is a list of steps, which is cloned, and a stream of numbers for
// what changes in every frame. Each draw step says how much of the stream comes before it.

export type Primitive = string | number | boolean | bigint | null | undefined;
export type NumberArray = Float32Array | Float64Array | Int32Array | Uint32Array | Uint16Array | Uint8Array;

/** A change inside an object or array. With `make`, the old value is replaced by a new one of that class first. */
export interface Edit {
  make?: string;
  length?: number;
  drop?: string[];
  set: [key: string | number, patch: Patch][];
}
export type Patch = Primitive | Edit | { id: number } | { numbers: NumberArray };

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
  | { op: 'draw'; view: View; scene: number; camera: number; streamEnd: number }
  | { op: 'clear'; view: View; buffers: Buffers };

export type Step =
  | Pass
  | { op: 'create'; id: number; kind: string; args: unknown[]; pageId?: number; hook?: string }
  | { op: 'edit'; id: number; edit: Edit }
  | { op: 'children'; id: number; children: number[] }
  | { op: 'write'; id: number; ranges: [start: number, numbers: NumberArray][] }
  | { op: 'image'; id: number; image: unknown }
  | { op: 'upload'; id: number; source: number; flipY: boolean; mipmaps: unknown }
  | { op: 'release'; id: number };

/** An entry of the stream is an id, one of these, and that many numbers. */
export const Entry = { parts: 0, matrix: 1, world: 2, playhead: 3 } as const;
export const ENTRY_HEADER = 2;
export const Parts = { position: 0, quaternion: 3, scale: 7, length: 10 } as const;
export const MATRIX_LENGTH = 16;
export const Playhead = { time: 0, weight: 1, speed: 2, loops: 3, start: 4, end: 5, length: 6 } as const;

/** What the render thread says of a frame. */
export interface Answer {
  render: { frame: number; calls: number; triangles: number; points: number; lines: number };
  memory: { geometries: number; textures: number };
  mirrored: number;
  isGpuBehind: boolean;
}

/** What the page must know of the renderer on the other side. */
export interface Traits {
  coordinateSystem: number;
  reversedDepth: boolean;
  maxAnisotropy: number;
  clearAlpha: number;
  materialHooks: string[];
  objectHooks: string[];
}

/** The bridge reads and writes the properties of three.js objects by name. */
// biome-ignore lint/suspicious/noExplicitAny: reflection over classes that are not ours
export type Reflected = Record<string | number, any>;
