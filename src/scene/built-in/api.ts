// The public face of ropes, hair and particles. Everything here belongs to the game thread.
import type { Anchor, Component, Instance, Material, SurfaceOptions, Vector3 } from '../components/index.js';

/** The options that cables, grooms and emitters share. */
export interface Appearance {
  /** In place of its own. Its colour then defaults to white, and multiplies the material's. */
  readonly material?: Material;
  /** The layers that it is on. Default: `[0]`, or for a groom those of its instance. */
  readonly layers?: readonly number[];
}

/** What a cable's ends are tied to. An end that is null, or whose instance has been removed, hangs free. */
export interface CableEnds {
  /** The anchor of the first end. */
  readonly start?: Anchor | null;
  /** The anchor of the last end. */
  readonly end?: Anchor | null;
}

/** The options of `scene.addCable`. */
export interface CableOptions extends CableEnds, Appearance {
  /** The anchor of the first end. */
  readonly start: Anchor;
  /** The length at rest. The rope stretches when its ends are further apart. */
  readonly length: number;
  /** Default: a hundredth of the length. */
  readonly radius?: number;
  /** From 1 to 1,024. Default: 24. */
  readonly segments?: number;
  /** Linear. Default: that of hemp. */
  readonly color?: Vector3;
  /** Default: 9.81 down. */
  readonly gravity?: Vector3;
}

/** A rope that swings as the scene's time advances. */
export interface Cable extends Component {
  /** Ties or frees the ends given. */
  attach(ends: CableEnds): void;
  /** x, y and z of each joint between segments, ends included, as last drawn. */
  points(): Float64Array;
}

/** The options of `scene.addGroom`. Lengths are in the units of the mesh, so the strands grow and shrink with it. */
export interface GroomOptions extends SurfaceOptions, Appearance {
  /** The length of the longest strands. */
  readonly length: number;
  /** How many there are, from 1 to 100,000. Default: 500. */
  readonly strands?: number;
  /** A strand's width at its root. Default: a twelfth of the length. */
  readonly width?: number;
  /** Linear. Default: brown. */
  readonly color?: Vector3;
  /** How far the tips hang, as a share of the length. Default: 0.4. */
  readonly droop?: number;
  /** How far the tips swing, as a share of the length. Default: 0.25. */
  readonly sway?: number;
}

/** Hair or fur that follows the skin and morphs of a mesh. */
export interface Groom extends Component {
  /** The level of detail last drawn: 0, 1 or 2. Each has half the strands of the one before. */
  readonly level: number;
}

/** The options of `scene.addEmitter`. Directions and lengths are in world space. */
export interface EmitterOptions extends Appearance {
  /** Where particles are born: at a point, or all over a mesh as it is posed. A mesh takes its emitter with it when removed. */
  readonly source: Anchor | ({ readonly surfaceOf: Instance } & SurfaceOptions);
  /** How many are alive at any time, from 1 to 1,000,000. Default: 200. */
  readonly count?: number;
  /** How long each lives, in seconds. Default: 2. */
  readonly lifetime?: number;
  /** The velocity at birth. Default: none. */
  readonly velocity?: Vector3;
  /** The most speed that is added at birth, in a random direction. Default: 1. */
  readonly spread?: number;
  /** Default: 9.81 down. */
  readonly gravity?: Vector3;
  /** The rate at which air slows them, for each second. Default: 0. */
  readonly drag?: number;
  /** The side of each tumbling square. Default: 0.05. */
  readonly size?: number;
  /** Linear; the particles take them in turn. Default: white. */
  readonly colors?: readonly Vector3[];
  /** Ignores the lights and casts no shadow. Default: false. */
  readonly glows?: boolean;
}

/** A source of particles, which a compute pass moves. */
export interface Emitter extends Component {
  /** A hidden emitter is not simulated. */
  visible: boolean;
  /** Resolves when its pipe has taken all that was sent for it so far. */
  settled(): Promise<void>;
}
