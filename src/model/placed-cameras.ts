import type { Model } from './model.js';

/** A camera of a model, on a node of its scene. */
export interface PlacedCamera {
  /** An index into the model's `nodes`. */
  readonly node: number;
  /** An index into the model's `cameras`. */
  readonly camera: number;
  /** The camera's own name, or else its node's. */
  readonly name: string;
  readonly nodeName: string;
}

/** The cameras that a user can choose from, in the order in which they are numbered. */
export function placedCamerasOf({ nodes, cameras }: Pick<Model, 'nodes' | 'cameras'>): PlacedCamera[] {
  return nodes
    .flatMap(({ camera, name }, node) =>
      camera === undefined ? [] : [{ node, camera, name: cameras[camera].name || name, nodeName: name }],
    )
    .sort((a, b) => a.camera - b.camera);
}
