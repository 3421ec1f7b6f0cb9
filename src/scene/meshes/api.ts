// The public face of meshes that are made from arrays. Everything here belongs to the game thread.
import type { Topology } from '../../model/index.js';
import type { Material, SceneModel } from '../instance-api.js';
import type { ParameterValues } from '../materials/api.js';
import type { StandardParameters } from '../materials/standard.js';

/** The arrays of a mesh, plain or typed. They are copied. Null stands for none. */
export interface MeshArrays {
  /** x, y and z of each vertex. */
  readonly positions: ArrayLike<number>;
  /** The vertices of each triangle, counter-clockwise from its front, or of each line or point. Default: all in turn. */
  readonly indices?: ArrayLike<number> | null;
  /**
   * 3 numbers for each vertex, or `smooth` to have them computed from the triangles, now and after each update.
   * Without them triangles are shaded flat, and lines and points are unlit.
   */
  readonly normals?: ArrayLike<number> | 'smooth' | null;
  /** 2 numbers for each vertex, or a list of up to eight such sets. */
  readonly uvs?: ArrayLike<number> | readonly ArrayLike<number>[] | null;
  /** Linear RGB or RGBA for each vertex, which multiplies the base colour. */
  readonly colors?: ArrayLike<number> | null;
}

/** The options of `scene.addMesh`. */
export interface MeshOptions extends MeshArrays {
  /** For errors and graphics debuggers. Default: `mesh`. */
  readonly name?: string;
  /** How indices are grouped. Default: `triangle-list`. */
  readonly topology?: Topology;
  /** Default: one of its own, white and matt, which is `materials[0]`. */
  readonly material?: Material;
}

/**
 * A model of one node and one primitive, whose arrays can be replaced.
 *
 * @example
 * const sail = scene.addMesh({ positions, indices, normals: 'smooth' });
 * scene.add(sail);
 * sail.update({ positions: billowed });
 */
export interface SceneMesh extends SceneModel<ParameterValues<StandardParameters>> {
  /** Replaces the arrays given, for all its instances, and keeps the others. Those must fit the new positions. */
  update(arrays: Partial<MeshArrays>): void;
}
