// The scene that `renderpipe render` draws when it is given no model: a race around a park, which gives
// every pipe some work.

import type { Bounds, Camera, ClipName, Model, Scene, SceneOptions } from '../../scene/index.js';
import { addCharacterModels, addRunners, addSpectators } from './crowd.js';
import { decorate } from './decorations.js';
import { createMonument, createPark } from './park.js';
import { createRunners } from './runner.js';

export interface Demo {
  /** One of the runners, all of whom have the same clips. */
  readonly runner: Model;
  readonly camera: Camera;
  /** What an orthographic camera takes in. */
  readonly track: Bounds;
  readonly look: SceneOptions;
  /** Fills the scene, whose time must be 0. Returns the function that moves the runners to a time. */
  populate(scene: Scene, runnerCount: number, clip: ClipName | null): (time: number) => void;
}

export const DEFAULT_RUNNERS = 120;

const LOOK: SceneOptions = {
  background: { top: [0.56, 0.78, 1], bottom: [1, 1, 0.9] },
  fog: { near: 26, far: 75 },
  lights: [
    {
      kind: 'directional',
      direction: [-0.12, -0.6, -0.8],
      color: [1, 0.9, 0.76],
      intensity: 3.5,
      shadows: true,
    },
  ],
  environment: {
    sky: [0.42, 0.58, 0.9],
    horizon: [0.85, 0.8, 0.74],
    ground: [0.25, 0.3, 0.22],
    lamps: 0,
    intensity: 0.8,
  },
};

const CAMERA: Camera = { eye: [12.4, 3.1, 12.2], target: [-1.6, 1.55, 3], fov: 42 };

export function createDemo(): Demo {
  const runners = createRunners();
  return {
    runner: runners[0].model,
    camera: CAMERA,
    track: { min: [-12, 0, -12], max: [12, 4, 12] },
    look: LOOK,
    populate(scene, runnerCount, clip) {
      // Its far trees would spread the shadow maps thin, and make those of the runners coarse.
      scene.add(scene.addModel(createPark()), { castsShadows: false });
      scene.add(scene.addModel(createMonument())).play('Spin', { time: 11.3 });
      const addCharacter = addCharacterModels(scene, runners);
      const [frontRow] = addSpectators(addCharacter);
      const race = addRunners(addCharacter, runnerCount, clip);
      decorate(scene, frontRow, race.runners);
      return race.moveTo;
    },
  };
}
