// A chain of points under gravity, moved by Verlet integration in steps of one length.
import type { Vector3 } from '../../components/index.js';

const STEP_SECONDS = 1 / 120;
/** A longer jump of the clock is not worth simulating: the rope is hung afresh. */
const MOST_STEPS = 240;
const ITERATIONS = 6;
const SPEED_KEPT_A_STEP = 0.992;

/** Where an end is pinned, if it is. */
export interface Pin {
  readonly position: Float64Array;
  isPinned: boolean;
}

export class Rope {
  readonly points: Float64Array;
  private readonly previous: Float64Array;
  private readonly segments: number;
  private readonly length: number;
  private readonly gravity: Vector3;
  /** The clock, in whole steps. */
  private step = Number.NaN;
  /** The length, or the distance between the pinned ends where that is more. */
  private reach = 0;

  constructor(segments: number, length: number, gravity: Vector3) {
    this.points = new Float64Array((segments + 1) * 3);
    this.previous = new Float64Array(this.points.length);
    this.segments = segments;
    this.length = length;
    this.gravity = gravity;
  }

  /** Runs up to `time`, while each pinned end moves evenly from where it was to where it is pinned now. */
  advance(time: number, start: Pin, end: Pin): void {
    const target = Math.round(time / STEP_SECONDS);
    const steps = target - this.step;
    this.step = target;
    if (!(steps >= 0 && steps <= MOST_STEPS)) this.hang(start, end);
    else for (let left = steps; left > 0; left--) this.takeStep(start, end, left);
    this.moveEnd(0, start, 1);
    this.moveEnd(this.segments, end, 1);
  }

  /** Lays the rope out near its rest: straight down from one end, or in an arc between two. */
  private hang(start: Pin, end: Pin): void {
    const { points, segments, length, gravity } = this;
    const pull = Math.hypot(...gravity);
    const down = pull > 0 ? gravity.map((value) => value / pull) : [0, -1, 0];
    const below = (top: Float64Array) => top.map((value, axis) => value + down[axis] * length);
    const first = start.isPinned || !end.isPinned ? start.position : below(end.position);
    const last = end.isPinned ? end.position : below(first);
    const span = Math.hypot(last[0] - first[0], last[1] - first[1], last[2] - first[2]);
    // Right for a shallow parabola, and for a rope folded in two.
    const slack = Math.max(length - span, 0);
    const sag = Math.sqrt((3 * span * slack) / 8 + (slack * slack) / 4);
    for (let point = 0; point <= segments; point++) {
      const along = point / segments;
      for (let axis = 0; axis < 3; axis++) {
        points[point * 3 + axis] =
          first[axis] + (last[axis] - first[axis]) * along + down[axis] * sag * 4 * along * (1 - along);
      }
    }
    for (let i = 0; i < ITERATIONS; i++) this.keepLengths(start.isPinned, end.isPinned);
    this.previous.set(points);
  }

  private moveEnd(point: number, { isPinned, position }: Pin, stepsLeft: number): void {
    const { points } = this;
    for (let axis = 0; isPinned && axis < 3; axis++) {
      points[point * 3 + axis] += (position[axis] - points[point * 3 + axis]) / stepsLeft;
    }
  }

  private takeStep(start: Pin, end: Pin, stepsLeft: number): void {
    const { points, previous, gravity, segments } = this;
    for (let i = 0; i < points.length; i++) {
      const moved = points[i] - previous[i];
      previous[i] = points[i];
      const isPinned = (i < 3 && start.isPinned) || (i >= segments * 3 && end.isPinned);
      if (!isPinned) points[i] += moved * SPEED_KEPT_A_STEP + gravity[i % 3] * STEP_SECONDS ** 2;
    }
    this.moveEnd(0, start, stepsLeft);
    this.moveEnd(segments, end, stepsLeft);
    this.keepLengths(start.isPinned, end.isPinned);
  }

  private keepLengths(isStartPinned: boolean, isEndPinned: boolean): void {
    const { segments, points } = this;
    let span = 0;
    for (let axis = 0; axis < 3; axis++) span += (points[segments * 3 + axis] - points[axis]) ** 2;
    this.reach = isStartPinned && isEndPinned ? Math.max(this.length, Math.sqrt(span)) : this.length;
    for (let iteration = 0; iteration < ITERATIONS; iteration++) {
      for (let point = 0; point < segments; point++) {
        this.pull(point, point + 1, point === 0 && isStartPinned, point === segments - 1 && isEndPinned);
      }
    }
    // Neighbours alone would pass a pull along slowly, and the rope would stretch like rubber.
    for (let point = 1; point <= segments - Number(isEndPinned) && isStartPinned; point++)
      this.pull(0, point, true, false);
    for (let point = Number(isStartPinned); point < segments && isEndPinned; point++)
      this.pull(point, segments, false, true);
  }

  /** Brings two points within the length of rope between them. */
  private pull(first: number, second: number, isFirstFixed: boolean, isSecondFixed: boolean): void {
    const { points } = this;
    const a = first * 3;
    const b = second * 3;
    const distance = Math.sqrt(
      (points[b] - points[a]) ** 2 +
        (points[b + 1] - points[a + 1]) ** 2 +
        (points[b + 2] - points[a + 2]) ** 2,
    );
    const allowed = ((second - first) * this.reach) / this.segments;
    if (distance <= allowed || (isFirstFixed && isSecondFixed)) return;
    const excess = (1 - allowed / distance) / (isFirstFixed || isSecondFixed ? 1 : 2);
    for (let axis = 0; axis < 3; axis++) {
      const move = (points[b + axis] - points[a + axis]) * excess;
      if (!isFirstFixed) points[a + axis] += move;
      if (!isSecondFixed) points[b + axis] -= move;
    }
  }
}
