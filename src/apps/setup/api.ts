import type { Model, Scene } from '../../scene/index.js';
import type { Staging } from '../../studio/staging.js';

/** A scene that has been filled from a plan. The demo has no `models`. */
export type BuiltScene = Omit<Staging, 'enter' | 'leave'>;

/** Models and options that have been checked against each other. */
export interface ScenePlan {
  /** The models that the options choose from. In the demo, a runner. */
  readonly subjects: readonly Model[];
  readonly warnings: readonly string[];
  readonly copies: number;
  /** Fills an empty scene. */
  build(scene: Scene): BuiltScene;
  /**
   * Takes over a scene that has as many copies of the same models, so that nothing is uploaded again. The demo cannot.
   * If it throws, `built` stays as it was.
   */
  takeOver?(built: BuiltScene): BuiltScene;
}
