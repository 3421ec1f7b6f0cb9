// The demo's ropes and particles, which give the Cable and ParticleData pipes work.
import type { Anchor, Instance, Scene } from '../../scene/index.js';
import { GLOBE, POLE_TOPS } from './park.js';
import { linear } from './shape.js';
import type { Joint } from './skeleton.js';

const FESTIVE = [0xff4d5a, 0xffc531, 0xffffff, 0x8a5cf0, 0xff7fb0, 0x12c9b5].map(linear);
const SPARKS = [0xffe9a0, 0xffb347].map(linear);

const SPARKLING_RUNNERS = 6;

function hangGarlands(scene: Scene): void {
  POLE_TOPS.forEach((start, pole) => {
    const end = POLE_TOPS[(pole + 1) % POLE_TOPS.length];
    const span = Math.hypot(end[0] - start[0], end[2] - start[2]);
    [1.015, 1.06].forEach((slack, rope) => {
      scene.addCable({ start, end, length: slack * span, radius: 0.028, segments: 16, color: FESTIVE[rope] });
    });
  });
}

function joinHands(scene: Scene, ring: readonly Instance[]): void {
  const hand = (instance: Instance, node: Joint): Anchor => ({ instance, node, offset: [0, -0.2, 0] });
  ring.forEach((instance, index) => {
    const [start, end] = [
      hand(instance, 'leftForearm'),
      hand(ring[(index + 1) % ring.length], 'rightForearm'),
    ];
    scene.addCable({
      start,
      end,
      length: 1.45,
      radius: 0.022,
      segments: 12,
      color: FESTIVE[index % FESTIVE.length],
    });
  });
}

/** Garlands, confetti, ribbons between the hands of the front row, and sparks from a few runners. */
export function decorate(scene: Scene, frontRow: readonly Instance[], runners: readonly Instance[]): void {
  hangGarlands(scene);
  joinHands(scene, frontRow);
  scene.addEmitter({
    source: [0, GLOBE.height, 0],
    count: 2200,
    lifetime: 5.5,
    velocity: [0, 2.5, 0],
    spread: 10,
    gravity: [0, -1.7, 0],
    drag: 0.9,
    size: 0.085,
    colors: FESTIVE,
  });

  for (const surfaceOf of runners.slice(0, SPARKLING_RUNNERS)) {
    const drift = { spread: 0.3, gravity: [0, 0.4, 0], lifetime: 0.7 } as const;
    scene.addEmitter({
      source: { surfaceOf },
      ...drift,
      count: 160,
      size: 0.04,
      colors: SPARKS,
      glows: true,
    });
  }
}
