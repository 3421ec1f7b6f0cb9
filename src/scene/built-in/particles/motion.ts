// How an emitter's particles fly: the numbers that its shader reads, and a box around them all.
import type { EmitterOptions } from '../api.js';
import { checkNotNegative, checkPositive, checkVector } from '../checks.js';
import { EmitterData as at } from './shaders.js';
import type { Source } from './source.js';

/** Lives are counted modulo this, which a float represents exactly. */
const LIVES = 2 ** 20;

const emptyBox = () => ({
  min: new Float64Array(3).fill(Infinity),
  max: new Float64Array(3).fill(-Infinity),
});

export class ParticleMotion {
  readonly data = new Float32Array(at.length);
  /** Around all particles, in the world. */
  readonly bounds = emptyBox();
  private readonly lifetime: number;
  /** How far a particle can get from its birthplace. */
  private readonly reach = emptyBox();
  /** Where the source has been in this lifetime, and in the one before. */
  private recent = emptyBox();
  private earlier = emptyBox();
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
    this.data.set([...checkVector('velocity', velocity), checkNotNegative('spread', spread)], at.velocity);
    this.data.set([...checkVector('gravity', gravity), checkNotNegative('drag', drag)], at.gravity);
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

  /** Moves to `time`, with the source as it is now. Particles are simulated relative to `origin`. */
  advance(time: number, source: Source, origin: readonly number[]): void {
    const lives = Math.round(time * 1e6) / 1e6 / this.lifetime;
    const life = Math.floor(lives);
    this.data[at.timing] = ((life % LIVES) + LIVES) % LIVES;
    this.data[at.timing + 1] = lives - life;
    if (life !== this.life) {
      [this.recent, this.earlier] = [emptyBox(), this.recent];
      this.life = life;
    }
    const { recent, earlier, reach, bounds } = this;
    for (let axis = 0; axis < 3; axis++) {
      for (let column = 0; column < 4; column++)
        this.data[at.source + axis * 4 + column] =
          source.matrix[column * 4 + axis] - (column === 3 ? origin[axis] : 0);
      recent.min[axis] = Math.min(recent.min[axis], source.bounds.min[axis]);
      recent.max[axis] = Math.max(recent.max[axis], source.bounds.max[axis]);
      bounds.min[axis] = Math.min(recent.min[axis], earlier.min[axis]) + reach.min[axis];
      bounds.max[axis] = Math.max(recent.max[axis], earlier.max[axis]) + reach.max[axis];
    }
  }
}
