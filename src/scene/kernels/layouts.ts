// The records that the kernels and the TypeScript around them share. A field's number is its offset in 32-bit words,
// and `length` is the record's size. scripts/build-kernels.js gives the kernels the same names, in bytes.

/**
 * An affine transform: three columns of four floats, and a translation of three doubles, which keeps what is far from
 * the origin steady. The sign bit of `mirrors` is set when it turns a mesh inside out. In a scratch, `isAltered`
 * marks a node that no clip moves, and that an instance's settings have moved.
 */
export const Transform = {
  x: 0,
  y: 4,
  z: 8,
  translation: 12,
  mirrors: 18,
  isAltered: 19,
  length: 20,
} as const;

/** A node's own translation in doubles, quaternion and scale. A *pose* is one for each node, then the morph weights. */
export const LocalPose = { translation: 0, rotation: 8, scale: 12, length: 16 } as const;

/**
 * A joint's matrix for skinning: three columns, with the translation in their fourth places. A *deformation* is one for
 * each joint, and then the morph weights.
 */
export const JointMatrix = { x: 0, y: 4, z: 8, length: 12 } as const;

/** A box in the world: a centre in doubles, and a half extent. */
export const WorldBox = { center: 0, extent: 8, length: 12 } as const;

/** The start of the memory in which one thread poses one rig. The rig says what follows. */
export const Scratch = {
  identity: 0,
  /** The instance's transform. */
  root: 20,
  /** The transform and box of the part that was placed last. */
  world: 40,
  box: 60,
  spare: 72,
  /** The clip whose constant tracks the pose holds, or UNKNOWN_CLIP. */
  heldClip: 92,
  /** Whether any node has that mark, so that the next pose must start from the rig's image. */
  isAltered: 93,
  length: 96,
} as const;

/** Where an instance is. The position is three doubles. */
export const InstancePlace = { position: 0, rotation: 6, scale: 10, tint: 13, length: 16 } as const;

/** What an instance plays, in doubles up to `clip`. A clip stands at `origin + speed * scene time`. */
export const InstancePlay = {
  origin: 0,
  speed: 2,
  /** The same for the clip that is fading out. */
  oldOrigin: 4,
  oldSpeed: 6,
  fadeStart: 8,
  fadeLength: 10,
  clip: 12,
  oldClip: 13,
  /** The byte offset of its `Extras` among the scene's, or 0. */
  extras: 14,
  /** The flags of its rows, and bits of `Loops`. It is `live` only while it is shown. */
  flags: 15,
  length: 16,
} as const;

/**
 * The start of an instance's *extras*: what it has beyond its two records. Its arrays follow in the order of these
 * fields, which are byte offsets from here. A *node set* has a bit for each node.
 */
export const Extras = {
  layers: 0,
  nodes: 1,
  morphs: 2,
  sockets: 3,
  socketsEnd: 4,
  /** A node set, or 0 for that of the rig. */
  hidden: 5,
  /** The byte offset among the scene's extras of the `Transform` that it hangs from, or 0. */
  parent: 6,
  length: 8,
} as const;

/** A weight that goes from one value to another in `seconds`, from the scene's time `start` on. All are doubles. */
export const Fade = { from: 0, to: 2, start: 4, seconds: 6, length: 8 } as const;

/** Its `LayerClip`s follow it. `clipsEnd`, `mask` (a node set, or 0) and `next` are byte offsets from here. */
export const Layer = {
  weight: 0,
  clipsEnd: 8,
  mask: 9,
  next: 10,
  isAdditive: 11,
  /** A clip, NONE for the rest pose, or OWN_START. The time is a float. */
  referenceClip: 12,
  referenceTime: 13,
  length: 14,
} as const;

/** `weight` is a `Fade`, and the rest is as in `InstancePlay`. */
export const LayerClip = { weight: 0, origin: 8, speed: 10, clip: 12, loops: 13, length: 14 } as const;

/** A `LocalPose` with a `SettingMode` for each of its three fields. `local` and `transform` are the node's in the scratch. */
export const NodeSetting = { pose: 0, modes: 16, local: 19, transform: 20, isStill: 21, length: 22 } as const;

/** `target` is a byte offset in the scratch. */
export const MorphSetting = { target: 0, weight: 1, mode: 2, length: 4 } as const;

/** Where children hang: a transform in the scratch, and where among the scene's extras to write it, in the world. */
export const Socket = { transform: 0, out: 1, length: 2 } as const;

/** A rig's fields. Those that name a place are byte offsets in the scratch. */
export const RigInfo = {
  /** The distance from the pose to the first of two spare ones for blending. The second is `poseBytes` on. */
  toSparePose: 0,
  weights: 1,
  weightBytes: 2,
  deformation: 3,
  deformationBytes: 4,
  /** Where the deformation's own weights start within it. */
  deformedWeights: 5,
  scratchBytes: 6,
  poseBytes: 7,
  length: 8,
} as const;

/** The duration is a double. The others are byte offsets in the tracks: of those with one key, of the rest, and past them. */
export const Clip = { duration: 0, constants: 2, tracks: 3, end: 4, length: 6 } as const;

/** `target` is a byte offset in the scratch. `times` and `values` are byte offsets in the keys. */
export const Track = {
  path: 0,
  interpolation: 1,
  target: 2,
  width: 3,
  times: 4,
  values: 5,
  keyCount: 6,
  length: 7,
} as const;

/**
 * A key of a rotation that is not cubic: a unit quaternion on the same side as the next key's, the square of the angle
 * between the two, and that angle over its sine.
 */
export const RotationKey = { quaternion: 0, angleSquared: 4, stretch: 5, length: 6 } as const;

/** A node that some clip moves, as byte offsets in the scratch. */
export const MovingNode = { local: 0, parent: 1, transform: 2, length: 3 } as const;

/**
 * `joints` and `end` are byte offsets in the joints, and `matrices` in the deformation. `node` is the transform of a
 * node whose mesh it poses, and `anchor` that of the space which its vertices are skinned into.
 */
export const Skin = { joints: 0, end: 1, matrices: 2, node: 3, anchor: 4, length: 5 } as const;
export const Joint = { inverseBind: 0, node: 20, length: 22 } as const;

/** A box in a mesh's own space. `joint` is the byte offset in the deformation of the matrix that moves it. */
export const LocalBox = { center: 0, joint: 3, extent: 4, length: 8 } as const;

/** One primitive of one node. */
export const Part = {
  /** The scratch's transform that it moves with. */
  space: 0,
  /** Byte offsets in the shapes: of a transform to apply first, or NONE; of its boxes; and past them. */
  local: 1,
  boxes: 2,
  boxesEnd: 3,
  /** If it is skinned, the transform of its own node, which decides its winding. Otherwise 0. */
  skinnedNode: 4,
  /** Its morph weights in the scratch, and in the shapes a vector for each: how far the target moves a vertex. */
  weights: 5,
  targetCount: 6,
  reach: 7,
  /** Its place in the model's draw order. */
  order: 8,
  /** Its mesh in the skin source, and that mesh's stride and output. */
  deformer: 9,
  stride: 10,
  output: 11,
  color: 12,
  length: 16,
} as const;

/** A part's node, that node's transform in the scratch, and the part's `local` for when that node is altered. */
export const PartNode = { node: 0, transform: 1, local: 2, length: 3 } as const;

/** A deformed mesh. Its starts count words, in the arrays of the skin source. */
export const SourceMesh = {
  vertexCount: 0,
  /** Floats for each vertex: 3 for a position, 6 with a normal, 10 with a tangent. */
  stride: 1,
  /** Start in `shapes`, and among the deformed floats. */
  shape: 2,
  output: 3,
  /** Start of its skin's matrices in the deformation, or NONE. */
  joints: 4,
  /** Start in `influenceStarts`, which has one entry for each vertex and a last one. */
  influences: 5,
  /** Start and end in `runs`. */
  runs: 6,
  runsEnd: 7,
  /** Start of its morph weights in the deformation. */
  weights: 8,
  targetCount: 9,
  /** Start in `targets`, which has a SourceTarget for each. */
  targets: 10,
  length: 11,
} as const;

/** `normalJoints` is the number of joints, or 0 when no skinned mesh has normals. */
export const SourceInfo = { normalJoints: 0, length: 1 } as const;

/** Neighbouring vertices that have the same number of influences. */
export const VertexRun = { vertexCount: 0, influenceCount: 1, length: 2 } as const;

/** `joint` is the byte offset of its matrix among the skin's. */
export const Influence = { joint: 0, weight: 1, length: 2 } as const;

export const SourceTarget = {
  /** Six starts in `offsets`, or NONE: for positions, normals, tangents, the two UV sets and colours. */
  offsets: 0,
  /** Start in `movedVertices`, or NONE when every vertex has offsets. */
  vertices: 6,
  /** How many vertices have offsets. */
  count: 7,
  length: 8,
} as const;

/**
 * A *row* is one part of one instance. This is what the GPU keeps of it. The columns have the translation in their
 * fourth places, and `remainder` is what rounding that to floats lost. The last words say where its vertices are.
 */
export const GpuRow = {
  x: 0,
  y: 4,
  z: 8,
  remainder: 12,
  deformer: 15,
  tint: 16,
  pose: 19,
  length: 20,
} as const;

/** The boxes and flags of four rows, side by side. The centres are doubles. */
export const RowBounds = {
  centerX: 0,
  centerY: 8,
  centerZ: 16,
  extentX: 24,
  extentY: 28,
  extentZ: 32,
  flags: 36,
  length: 40,
} as const;

/** Neighbouring instances of one page to pose. An output address of 0 asks for nothing to be written there. */
export const PoseJob = {
  rig: 0,
  source: 1,
  /** The first instance's records, and the transforms of its lights. */
  places: 2,
  plays: 3,
  lights: 4,
  /** The first instance's index in the page, and the row of its first part. Each further part is `capacity` rows on. */
  entry: 5,
  row: 6,
  capacity: 7,
  count: 8,
  /** The floats of an instance's deformed vertices where they are cached, or else 0. */
  cacheLength: 9,
  /** Where to write the instances' rows and those rows' numbers, and their vertices or else their deformations. */
  gpuRows: 10,
  rowNumbers: 11,
  vertices: 12,
  deformations: 13,
  /** The `RigArray` of the parts to place. */
  parts: 14,
  /** An estimate of the work of one instance, and of all jobs before this one, in skinned vertices. The last is a double. */
  cost: 15,
  costBefore: 16,
  /** The scene's extras. */
  extras: 18,
  length: 20,
} as const;

/** A row that its component has placed. Its box is NaN when it is hidden. */
export const PlacedRow = { transform: 0, box: 20, tint: 32, row: 35, flags: 36, length: 38 } as const;

/** A view to cull against, in the space of `rotation` around the eye. All are floats but the eye and the masks. */
export const Frustum = {
  eye: 0,
  /** Three rows of three, and their absolute values. */
  rotation: 6,
  absolute: 15,
  /** For a camera. */
  slope: 24,
  halfHeight: 25,
  aspect: 26,
  near: 27,
  far: 28,
  /** -1 to keep what is out of view too. */
  keepsAll: 29,
  /** For a shadow map: the box that casters must shade. */
  min: 30,
  max: 33,
  /** A layer mask. Rows that share no layer with it count for nothing. */
  layers: 36,
  /** Added to the half extent of each row, on each of the world's axes. */
  margin: 37,
  length: 38,
} as const;

/** What culling one range of rows found: the corners of a box around all of them, and around those that passed. */
export const CullResult = { wholeMin: 0, wholeMax: 3, seenMin: 6, seenMax: 9, length: 12 } as const;

/** Rows that lie side by side and are drawn with the same state, which is called a *batch*. */
export const Segment = { row: 0, rowCount: 1, batch: 2, passes: 3, length: 4 } as const;

/** `key` is twice the batch, plus 1 when mirrored. */
export const Draw = { key: 0, firstInstance: 1, instanceCount: 2, length: 3 } as const;

/** The rows of one pass, in the order that they are drawn. They follow this header. */
export const DrawList = { rowCount: 0, drawCount: 1, length: 4 } as const;

/** A blended row, while it is sorted. */
export const SortItem = { depth: 0, row: 1, key: 2, merges: 3, length: 4 } as const;
