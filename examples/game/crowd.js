// Thousands of dancers, who circle the tower in rings. They are one group, which a few arrays move.
import { RINGS } from './look.js';
import { randomFrom, rgb, TAU } from './shapes.js';

const ROBES = [0x4a5fc0, 0xe0483c, 0xf2e6d8, 0xf090b0, 0x7a54b8, 0xf0b040, 0x39458c, 0xb83060].map(rgb);
/** How far dancers keep from someone in their way, and within what distance of the player they cast shadows. */
const ELBOW_ROOM = 2.6;
const SHADOW_RANGE = 18;

export class Crowd {
  constructor(scene, model, count) {
    const random = randomFrom(1);
    // Rings come in threes, which leaves lanes between them, and room for the poles.
    const lanes = [9.5, 14.3, 19, 25, 30.3, 35.7, 41, RINGS[1] + 3];
    const radii = lanes.flatMap((lane) => [lane - 1, lane, lane + 1]);
    const total = radii.reduce((sum, radius) => sum + radius);
    this.dancers = Array.from({ length: count }, (_, index) => {
      // They are spaced evenly along all the rings, laid end to end.
      let [ring, along] = [0, (index / count) * total];
      while (along >= radii[ring]) along -= radii[ring++];
      const lane = Math.floor(ring / 3);
      return {
        radius: radii[ring] + 0.4 * (random() - 0.5),
        angle: (along * TAU + 0.7 * random()) / radii[ring],
        way: lane % 2 ? 1 : -1,
        aside: 0,
        castsShadow: false,
      };
    });
    this.positions = new Float32Array(3 * count);
    this.rotations = new Float32Array(4 * count);
    this.group = scene.addMany(model, {
      count,
      scales: this.dancers.flatMap(() => Array(3).fill(0.85 + 0.22 * random())),
      tints: this.dancers.flatMap(() => ROBES[Math.floor(random() * ROBES.length)]),
      castsShadows: false,
    });
    // The dance travels around each ring as a wave.
    this.group.play('Dance', { times: this.dancers.map(({ angle }) => 2 * angle + 0.3 * random()) });
  }

  /** `others` are the positions to make way for, the player's first. */
  update(seconds, others) {
    const { positions, rotations } = this;
    const obstacles = others.map(([x, , z]) => ({ x, z, radius: Math.hypot(x, z) }));
    const [player] = obstacles;
    const ease = 1 - Math.exp(-6 * seconds);
    const crossed = { inwards: [], outwards: [] };
    for (const [index, dancer] of this.dancers.entries()) {
      dancer.angle += (dancer.way * 0.55 * seconds) / dancer.radius;
      const sin = Math.sin(dancer.angle);
      const cos = Math.cos(dancer.angle);
      const distanceTo = ({ x, z }) => Math.hypot(sin * dancer.radius - x, cos * dancer.radius - z);

      let aside = 0;
      for (const obstacle of obstacles) {
        const across = dancer.radius - obstacle.radius;
        if (Math.abs(across) < ELBOW_ROOM)
          aside += Math.sign(across) * Math.max(ELBOW_ROOM - distanceTo(obstacle), 0);
      }
      dancer.aside += (aside - dancer.aside) * ease;

      const heading = dancer.angle + (dancer.way * TAU) / 4;
      positions[3 * index] = sin * (dancer.radius + dancer.aside);
      positions[3 * index + 2] = cos * (dancer.radius + dancer.aside);
      rotations[4 * index + 1] = Math.sin(heading / 2);
      rotations[4 * index + 3] = Math.cos(heading / 2);

      const isNear = distanceTo(player) < SHADOW_RANGE;
      if (isNear !== dancer.castsShadow) crossed[isNear ? 'inwards' : 'outwards'].push(index);
      dancer.castsShadow = isNear;
    }
    this.group.set({ positions, rotations });
    this.group.set({ indices: crossed.inwards, castsShadows: true });
    this.group.set({ indices: crossed.outwards, castsShadows: false });
  }
}
