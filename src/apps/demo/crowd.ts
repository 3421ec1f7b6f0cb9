// Places the demo's characters: spectators on the steps, and runners on the track.
import type { ClipName, Instance, InstanceOptions, Scene, Transform, Vector3 } from '../../scene/index.js';
import { RUNNING_SPEED } from './motion.js';
import { STEPS, TRACK } from './park.js';
import { seededRandom } from './random.js';
import type { Runner } from './runner.js';

const SPECTATORS_ON_STEPS = [16, 12, 7];
/** The runners of a lane keep their order, and each lane has its own pace. */
const PACES = [1.1, 0.92, 1.04, 0.96, 1.08, 1];

/** A transform on a circle about the origin. With a `turn` of 0 it faces outward. Angles are in radians. */
function onCircle(radius: number, angle: number, height: number, turn: number): Transform {
  const position: Vector3 = [radius * Math.sin(angle), height, radius * Math.cos(angle)];
  return { position, rotation: [0, Math.sin((angle + turn) / 2), 0, Math.cos((angle + turn) / 2)] };
}

/** Adds a character to the scene. `pick`, from 0 up to 1, chooses its outfit. */
export type AddCharacter = (pick: number, options: InstanceOptions) => Instance;

export function addCharacterModels(scene: Scene, runners: readonly Runner[]): AddCharacter {
  const outfits = runners.map(({ model, hair }) => ({ added: scene.addModel(model), hair }));
  return (pick, options) => {
    const { added, hair } = outfits[Math.floor(pick * outfits.length)];
    const instance = scene.add(added, options);
    if (hair) scene.addGroom(instance, hair);
    return instance;
  };
}

/** Returns a ring of spectators for each step. */
export function addSpectators(addCharacter: AddCharacter): Instance[][] {
  return STEPS.map(({ radius, height }, step) => {
    const count = SPECTATORS_ON_STEPS[step];
    return Array.from({ length: count }, (_, index) => {
      const seed = 1000 * (step + 1) + index;
      const angle = (2 * Math.PI * (index + 0.5 * seededRandom(seed, 0))) / count;
      const placed = onCircle(radius - 0.5, angle, height, seededRandom(seed, 2) - 0.5);
      const spectator = addCharacter(seededRandom(seed, 1), {
        ...placed,
        scale: 0.85 + 0.2 * seededRandom(seed, 3),
      });
      spectator.play('Cheer', { time: 2 * seededRandom(seed, 4), speed: 0.85 + 0.3 * seededRandom(seed, 5) });
      return spectator;
    });
  });
}

export interface Race {
  readonly runners: readonly Instance[];
  moveTo(time: number): void;
}

export function addRunners(addCharacter: AddCharacter, count: number, clip: ClipName | null): Race {
  const perLane = Math.ceil(count / TRACK.lanes);
  const runners = Array.from({ length: count }, (_, runner) => {
    const lane = runner % TRACK.lanes;
    const middle = TRACK.inner + (lane + 0.5) * TRACK.laneWidth;
    const scale = 0.92 + 0.16 * seededRandom(runner, 0);
    const instance = addCharacter(seededRandom(runner, 1), { scale });
    instance.play(clip, { time: seededRandom(runner, 2), speed: PACES[lane] / scale });
    return {
      instance,
      radius: middle + 0.3 * (seededRandom(runner, 3) - 0.5),
      start:
        (2 * Math.PI * (Math.floor(runner / TRACK.lanes) + 0.6 * seededRandom(runner, 4))) / perLane + lane,
      radiansASecond: clip === null ? 0 : (RUNNING_SPEED * PACES[lane]) / middle,
    };
  });
  const moveTo = (time: number) => {
    for (const { instance, radius, start, radiansASecond } of runners) {
      instance.set(onCircle(radius, start + radiansASecond * time, 0, Math.PI / 2));
    }
  };
  moveTo(0);
  return { runners: runners.map(({ instance }) => instance), moveTo };
}
