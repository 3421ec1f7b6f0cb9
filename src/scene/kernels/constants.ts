// Plain numbers that the kernels and the TypeScript around them share.

export const NONE = -1;
export const UNKNOWN_CLIP = -2;
/** As the reference of an additive layer: each clip's own start. */
export const OWN_START = -3;

export const Path = { translation: 0, rotation: 1, scale: 2, weights: 3 } as const;
export const Interpolation = { step: 0, linear: 1, cubic: 2 } as const;

/** What a node's setting does to the value that the clips give. */
export const SettingMode = { none: 0, replaces: 1, adds: 2 } as const;

/** The low byte of a row's flags. A row that is hidden or not in use has none. */
export const RowFlag = { live: 1, castsShadows: 2, mirrored: 4 } as const;

/** More bits of that byte, which an instance's record has and its rows do not. */
export const Loops = { clip: 64, oldClip: 128 } as const;

/** A row's layer mask lies above that byte. */
export const LAYER_SHIFT = 8;
export const LAYER_COUNT = 24;
/** The mask of layer 0 alone. */
export const DEFAULT_LAYERS = 1;

/** The passes that draw a segment. Each blended row that `drawsTwice` has draws of its own. */
export const PassBit = { opaque: 1, blended: 2, shadow: 4, drawsTwice: 8 } as const;

/** The arrays of a rig's pack, in order. */
export const RigArray = {
  info: 0,
  /** What the scratch starts as: the rest pose, and the transforms at rest. */
  image: 1,
  clips: 2,
  tracks: 3,
  keys: 4,
  movingNodes: 5,
  skins: 6,
  joints: 7,
  parts: 8,
  shapes: 9,
  /** The transform in the scratch of each node that carries a light. */
  lights: 10,
  /** Copies of the parts that a clip can move or deform. */
  animatedParts: 11,
  /** As `movingNodes`, for all the others. */
  stillNodes: 12,
  /** A `PartNode` for each part, in draw order. */
  partNodes: 13,
  /** The index of the node of each light, and of each morph weight. */
  lightNodes: 14,
  weightNodes: 15,
  /** The node set of those that are hidden at rest. Empty if none is. */
  hiddenNodes: 16,
} as const;

/** The arrays of a skin source's pack, in order. */
export const SourceArray = {
  info: 0,
  meshes: 1,
  shapes: 2,
  runs: 3,
  influenceStarts: 4,
  influences: 5,
  targets: 6,
  offsets: 7,
  movedVertices: 8,
} as const;
