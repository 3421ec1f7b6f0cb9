// How an emitter's particles fly: the numbers that its shader reads, and a box around them all.
import { Extent } from '../affine.js';
import type { EmitterOptions } from '../api.js';
import { checkAtLeast, checkPositive, checkVector } from '../game/checks.js';
import { EmitterStruct } from './shaders.js';

/** Lives are counted modulo this, which a float represents exactly. */
const LIVES = 2 ** 20;
const { at } = EmitterStruct;

export class ParticleMotion {
  readonly data = new Float32Array(EmitterStruct.floats);
  private readonly lifetime: number;
  /** How far a particle can get from its birthplace. */
  private readonly reach = new Extent();
  /** Where the source has been in this lifetime, and in the one before. */
  private recent = new Extent();
  private earlier = new Extent();
  private life = Number.NaN;

  constructor({
    lifetime = 2,
    velocity = [0, 0, 0],
    spread = 1,
    gravity = [0, -9.81, 0],
    drag = 0,
    size = 0.05,
  }: EmitterOptions) {
    this.lifetime = checkPositive('lifetime', lifetime);
    this.data.set([...checkVector('velocity', velocity), checkAtLeast('spread', spread, 0)], at.velocity);
    this.data.set([...checkVector('gravity', gravity), checkAtLeast('drag', drag, 0)], at.gravity);
    this.data.set([0, 0, lifetime, checkPositive('size', size)], at.timing);
    const hasDrag = drag * lifetime > 1e-4;
    const coasted = hasDrag ? -Math.expm1(-drag * lifetime) / drag : lifetime;
    const fallen = hasDrag ? (lifetime - coasted) / drag : lifetime ** 2 / 2;
    for (let axis = 0; axis < 3; axis++) {
      this.reach.min[axis] =
        Math.min(velocity[axis] - spread, 0) * coasted + Math.min(gravity[axis], 0) * fallen - size;
      this.reach.max[axis] =
        Math.max(velocity[axis] + spread, 0) * coasted + Math.max(gravity[axis], 0) * fallen + size;
    }
  }

  /** Moves to `time`, when the source lies in the box at `boxes[from]`, and overwrites that box with the particles'. */
  advance(time: number, boxes: Float64Array, from: number): void {
    const lives = Math.round(time * 1e6) / 1e6 / this.lifetime;
    const life = Math.floor(lives);
    this.data[at.timing] = ((life % LIVES) + LIVES) % LIVES;
    this.data[at.timing + 1] = lives - life;
    if (life !== this.life) {
      [this.recent, this.earlier] = [this.earlier, this.recent];
      this.recent.clear();
      this.life = life;
    }
    const { recent, earlier, reach } = this;
    recent.addBox(boxes, from);
    for (let axis = 0; axis < 3; axis++) {
      const low = Math.min(recent.min[axis], earlier.min[axis]) + reach.min[axis];
      const high = Math.max(recent.max[axis], earlier.max[axis]) + reach.max[axis];
      boxes[from + axis] = (low + high) / 2;
      boxes[from + 3 + axis] = (high - low) / 2;
    }
  }
}
