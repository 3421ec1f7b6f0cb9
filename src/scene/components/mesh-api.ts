// The public face of the meshes that a component draws.
import type { BufferHandle } from '../../core.js';
import type { Topology } from '../../model/index.js';
import type { Material } from '../instance-api.js';

/** An axis-aligned box, in plain or typed arrays. */
export interface Box {
  /** The corner with the lowest coordinates. */
  readonly min: ArrayLike<number>;
  /** The corner with the highest coordinates. */
  readonly max: ArrayLike<number>;
}

/** Where and how a component's mesh is drawn. Properties that are left out keep their value. */
export interface ComponentMeshState {
  /** A box in the world around all its vertices, for culling and shadows. A visible mesh must have one. */
  readonly bounds?: Box;
  /** Added to each side of `bounds`. Default: 0. */
  readonly margin?: number;
  /** From its vertices to the world: 16 numbers, by columns. Default: the identity. */
  readonly matrix?: ArrayLike<number>;
  /** Replaces the translation of `matrix`. */
  readonly position?: ArrayLike<number>;
  /** Linear RGB, which multiplies the base colour. Default: white. */
  readonly tint?: ArrayLike<number>;
  /** The layers that it is on. Default: `[0]`. */
  readonly layers?: readonly number[] | undefined;
  /** Default: true. */
  readonly visible?: boolean;
  /** Default: true. */
  readonly castsShadows?: boolean;
  /** Default: white and matt. */
  readonly material?: Material | undefined;
  /** How many indices are drawn, from the first. Default: all. */
  readonly indexCount?: number;
}

/** The options of `host.addMesh`. */
export interface ComponentMeshOptions extends ComponentMeshState {
  /** How many vertices it has room for. They start as zeros. */
  readonly vertexCount: number;
  /** Their number is also the most that it can ever have. Default: all vertices in turn. */
  readonly indices?: ArrayLike<number>;
  /** How indices are grouped. Default: `triangle-list`. */
  readonly topology?: Topology;
  /** Whether a normal follows each position. Without them triangles are shaded flat. Default: false. */
  readonly normals?: boolean;
  /** 2 numbers for each vertex, or true if the proxy writes them. */
  readonly uvs?: ArrayLike<number> | boolean;
  /** Linear RGB or RGBA for each vertex, or true if the proxy writes them, as RGBA. */
  readonly colors?: ArrayLike<number> | boolean;
}

/** A mesh's buffers, as an argument of type `componentMesh` delivers them. Shaders can bind both as storage. */
export interface MeshBuffers {
  /** For each vertex its position, and then its normal if it has one, as 32-bit floats. */
  readonly vertices: BufferHandle;
  /** For each vertex its UV and then its colour, as far as it has them. After those come the 32-bit indices. */
  readonly attributes: BufferHandle;
  /** How many vertices it has room for. */
  readonly vertexCount: number;
  /** How many indices it has room for. */
  readonly indexCapacity: number;
  /** The floats of one vertex in `vertices`. */
  readonly vertexStride: number;
  /** The floats of one vertex in `attributes`. */
  readonly attributeStride: number;
}

/** A mesh that a component draws. The game thread places it, and the proxy or a compute shader fills it. */
export interface ComponentMesh extends MeshBuffers {
  /** Changes the properties given, and keeps the others. */
  set(state: ComponentMeshState): void;
  /** Replaces the indices, by at most `indexCapacity`, and draws all of those. */
  setIndices(indices: ArrayLike<number>): void;
  /** Takes it out of the scene before its component goes. Calling it twice is harmless. */
  remove(): void;
}
