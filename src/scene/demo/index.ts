// The scene that `renderpipe render` draws when it is given no model: a race around a park.
import type { Camera, ClipName, Scene, SceneModel, SceneOptions, Transform } from '../api.js';
import type { Model, Vector3 } from '../model.js';
import { RUNNING_SPEED } from './motion.js';
import { createMonument, createPark, STEPS, TRACK } from './park.js';
import { createRunners } from './runner.js';
import { scatter } from './scatter.js';

export interface Demo {
  /** One of the runners, all of whom have the same clips. */
  readonly runner: Model;
  readonly camera: Camera;
  readonly look: SceneOptions;
  /** Fills the scene, whose time must be 0. Returns the function that moves the runners to a time. */
  populate(scene: Scene, runnerCount: number, clip: ClipName | null): (time: number) => void;
}

export const DEFAULT_RUNNERS = 120;

const SPECTATORS_ON_STEPS = [16, 12, 7];
/** The runners of a lane keep their order, and each lane has its own pace. */
const PACES = [1.1, 0.92, 1.04, 0.96, 1.08, 1];

const LOOK: SceneOptions = {
  background: { top: [0.5, 0.72, 0.95], bottom: [1, 0.93, 0.82] },
  fog: { near: 22, far: 70 },
  lights: [
    {
      kind: 'directional',
      direction: [0.62, -0.55, -0.56],
      color: [1, 0.9, 0.76],
      intensity: 3.2,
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

const CAMERA: Camera = { eye: [6.5, 3.6, 16.5], target: [1.2, 1.5, 4], fov: 40 };

/** At `angle` around the origin, turned by `turn` from facing away from it. */
function onCircle(radius: number, angle: number, height: number, turn: number): Transform {
  const position: Vector3 = [radius * Math.sin(angle), height, radius * Math.cos(angle)];
  return { position, rotation: [0, Math.sin((angle + turn) / 2), 0, Math.cos((angle + turn) / 2)] };
}

function addSpectators(scene: Scene, outfits: SceneModel[]): void {
  STEPS.forEach(({ radius, height }, step) => {
    const count = SPECTATORS_ON_STEPS[step];
    for (let place = 0; place < count; place++) {
      const who = 1000 * (step + 1) + place;
      const angle = (2 * Math.PI * (place + 0.5 * scatter(who, 0))) / count;
      const outfit = outfits[Math.floor(scatter(who, 1) * outfits.length)];
      const placed = onCircle(radius - 0.5, angle, height, scatter(who, 2) - 0.5);
      const spectator = scene.add(outfit, { ...placed, scale: 0.85 + 0.2 * scatter(who, 3) });
      spectator.play('Cheer', { time: 2 * scatter(who, 4), speed: 0.85 + 0.3 * scatter(who, 5) });
    }
  });
}

function addRunners(scene: Scene, outfits: SceneModel[], count: number, clip: ClipName | null) {
  const perLane = Math.ceil(count / TRACK.lanes);
  const runners = Array.from({ length: count }, (_, who) => {
    const lane = who % TRACK.lanes;
    const middle = TRACK.inner + (lane + 0.5) * TRACK.laneWidth;
    const scale = 0.92 + 0.16 * scatter(who, 0);
    const instance = scene.add(outfits[Math.floor(scatter(who, 1) * outfits.length)], { scale });
    instance.play(clip, { time: scatter(who, 2), speed: PACES[lane] / scale });
    return {
      instance,
      radius: middle + 0.3 * (scatter(who, 3) - 0.5),
      start: (2 * Math.PI * (Math.floor(who / TRACK.lanes) + 0.6 * scatter(who, 4))) / perLane + lane,
      radiansASecond: clip === null ? 0 : (RUNNING_SPEED * PACES[lane]) / middle,
    };
  });
  return (time: number) => {
    for (const { instance, radius, start, radiansASecond } of runners) {
      instance.set(onCircle(radius, start + radiansASecond * time, 0, Math.PI / 2));
    }
  };
}

export function createDemo(): Demo {
  const runners = createRunners();
  return {
    runner: runners[0],
    camera: CAMERA,
    look: LOOK,
    populate(scene, runnerCount, clip) {
      // A shadow map that had to cover the whole park would be too coarse for the runners.
      scene.add(scene.addModel(createPark()), { castsShadows: false });
      scene.add(scene.addModel(createMonument())).play('Spin', { time: 11.3 });
      const outfits = runners.map((runner) => scene.addModel(runner));
      addSpectators(scene, outfits);
      return addRunners(scene, outfits, runnerCount, clip);
    },
  };
}
