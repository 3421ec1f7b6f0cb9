// The public face of what a component can follow: points, and the surfaces of instances.
import type { BufferHandle, Type } from '../../core.js';
import type { Vector3 } from '../../model/index.js';
import type { Instance } from '../instance-api.js';
import type { Box } from './mesh-api.js';

/** A point in the world, or one that follows a node of an instance: by default its first. */
export type Anchor =
  Vector3 | { readonly instance: Instance; readonly node?: number | string; readonly offset?: Vector3 };

/** What `host.anchor` returns. */
export interface FollowedAnchor {
  /** In the world, as `follow` last found it. */
  readonly position: Float64Array;
  /** Finds where it is at the scene's time. Once its instance is removed, this returns false and changes nothing. */
  follow(): boolean;
}

/** Picks triangles of a model. */
export interface SurfaceOptions {
  /** A node with a mesh. Default: the first. */
  readonly node?: number | string | undefined;
  /** Which primitive of that mesh. Default: 0. */
  readonly primitive?: number | undefined;
  /** Keeps the triangles whose middle, in the mesh's own coordinates and at rest, passes. Default: all. */
  readonly where?: ((position: Vector3) => boolean) | undefined;
}

/** Points that are spread evenly over a mesh of an instance. So is any number of them from the first. */
export interface FollowedSurface {
  /** From the points to the world, as `follow` last found it: 16 numbers, by columns. */
  readonly matrix: Float64Array;
  /** A box in the world around the mesh, as `follow` last found it. */
  readonly bounds: Box;
  /** The layers of its instance. */
  readonly layers: readonly number[];
  /** Poses it at the scene's time, and returns whether the mesh is shown. */
  follow(): boolean;
}

/** A surface whose points a proxy reads. Send it as an argument of type `posedSurface`, after `follow`. */
export interface CpuSurface extends FollowedSurface {
  /** Tells it from a `GpuSurface`. */
  readonly on: 'cpu';
}

/** A surface whose points a compute shader reads. */
export interface GpuSurface extends FollowedSurface {
  /** A storage buffer with a `vec4f` for each point. It is filled in each render in which `follow` returns true. */
  readonly points: BufferHandle;
}

/** A `CpuSurface` as a proxy receives it. */
export interface PosedSurface {
  /**
   * Skins and morphs it on this thread, and lends the result to `use`. For each point, `triangles` has the three
   * corners of its triangle, which are 9 numbers, and `weights` has those of the second and third corner.
   */
  read(use: (triangles: Float32Array, weights: Float32Array) => void): void;
}

/** The type of `posedSurface`. */
export type PosedSurfaceType = Type<CpuSurface, PosedSurface>;
