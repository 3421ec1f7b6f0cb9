import { definePipe } from '../../core.js';
import { PackFormat } from '../packs.js';
import type { SkinSource } from './source.js';

/** Creates and releases what skinning needs, and does the skinning itself when that is on the CPU. */
export const SkeletalMesh = definePipe('SkeletalMesh');

/** In the order of SOURCE_ARRAYS, which is how the shaders find them. */
export const skinSources = new PackFormat<SkinSource>({
  meshes: Int32Array,
  shapes: Float32Array,
  influenceStarts: Int32Array,
  influenceJoints: Int32Array,
  influenceWeights: Float32Array,
  targets: Int32Array,
  offsets: Float32Array,
  movedVertices: Int32Array,
});

/** The game thread's side of one way to deform the instances of a model. */
export interface Skinning {
  readonly isOnGpu: boolean;
  /** What the model's deformed meshes are drawn from. */
  readonly shape: 'own' | 'shader';
  /** Gives a proxy its vertices. The result is the *target* that its deformations are sent to. */
  attach(proxy: number): number;
  detach(target: number): void;
  release(): void;
}
