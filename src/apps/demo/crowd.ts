import type { Vector3 } from '../../model/model.js';
import type { ClipName, Instance, InstanceOptions, Scene, Transform } from '../../scene/api.js';
import { RUNNING_SPEED } from './motion.js';
import { STEPS, TRACK } from './park.js';
import type { Runner } from './runner.js';
import { scatter } from './scatter.js';

const SPECTATORS_ON_STEPS = [16, 12, 7];
/** The runners of a lane keep their order, and each lane has its own pace. */
const PACES = [1.1, 0.92, 1.04, 0.96, 1.08, 1];

/** At `angle` around the origin, turned by `turn` from facing away from it. */
function onCircle(radius: number, angle: number, height: number, turn: number): Transform {
  const position: Vector3 = [radius * Math.sin(angle), height, radius * Math.cos(angle)];
  return { position, rotation: [0, Math.sin((angle + turn) / 2), 0, Math.cos((angle + turn) / 2)] };
}

/** Adds one of the outfits to the scene, picked by a number from 0 up to 1. */
export type Dress = (pick: number, options: InstanceOptions) => Instance;

export function wardrobe(scene: Scene, runners: readonly Runner[]): Dress {
  const outfits = runners.map(({ model, hair }) => ({ added: scene.addModel(model), hair }));
  return (pick, options) => {
    const { added, hair } = outfits[Math.floor(pick * outfits.length)];
    const instance = scene.add(added, options);
    if (hair) scene.addGroom(instance, hair);
    return instance;
  };
}

/** Returns those on each step, in a ring. */
export function addSpectators(dress: Dress): Instance[][] {
  return STEPS.map(({ radius, height }, step) => {
    const count = SPECTATORS_ON_STEPS[step];
    return Array.from({ length: count }, (_, place) => {
      const who = 1000 * (step + 1) + place;
      const angle = (2 * Math.PI * (place + 0.5 * scatter(who, 0))) / count;
      const placed = onCircle(radius - 0.5, angle, height, scatter(who, 2) - 0.5);
      const spectator = dress(scatter(who, 1), { ...placed, scale: 0.85 + 0.2 * scatter(who, 3) });
      spectator.play('Cheer', { time: 2 * scatter(who, 4), speed: 0.85 + 0.3 * scatter(who, 5) });
      return spectator;
    });
  });
}

export interface Race {
  readonly runners: readonly Instance[];
  moveTo(time: number): void;
}

export function addRunners(dress: Dress, count: number, clip: ClipName | null): Race {
  const perLane = Math.ceil(count / TRACK.lanes);
  const runners = Array.from({ length: count }, (_, who) => {
    const lane = who % TRACK.lanes;
    const middle = TRACK.inner + (lane + 0.5) * TRACK.laneWidth;
    const scale = 0.92 + 0.16 * scatter(who, 0);
    const instance = dress(scatter(who, 1), { scale });
    instance.play(clip, { time: scatter(who, 2), speed: PACES[lane] / scale });
    return {
      instance,
      radius: middle + 0.3 * (scatter(who, 3) - 0.5),
      start: (2 * Math.PI * (Math.floor(who / TRACK.lanes) + 0.6 * scatter(who, 4))) / perLane + lane,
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
