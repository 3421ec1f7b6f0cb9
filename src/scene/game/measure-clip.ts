// Finds a box around all that a clip reaches, by branch and bound over time.
//
// Within an interval, a model stays inside the box of its two end poses, widened by its vertices' deviation (see
// vertex-deviation.ts). An interval whose box sticks out of the poses that have been measured is halved, until
// little sticks out. What is left is added, so the result encloses the whole clip however early the search stops.

import type { Bounds } from '../../model/index.js';
import { Extent } from '../affine.js';
import { ClipSample } from '../animation/clip-sample.js';
import { Placement } from '../animation/poser.js';
import { Channel, RigPart } from '../animation/rig.js';
import { VertexDeviations } from '../animation/vertex-deviation.js';
import { type Measurable, PoseMeasure } from './measure.js';
import type { NodeSet } from './node-sets.js';

/** Work is counted and not timed, so every machine finds the same box. A unit takes about a nanosecond. */
const Cost = {
  step: 6000,
  node: 600,
  box: 200,
  weight: 20,
  keyNumber: 25,
  deformedFloat: 6,
  vertexPass: 8,
} as const;
const BUDGET = 4e9;
/** Even the largest model gets this many steps. */
const MIN_STEPS = 24;
/** What may stick out, as a share of the model's size. It rises from `low` to `high` as the budget is spent. */
const TOLERANCE = { low: 1e-4, high: 0.06 };
/** The share of the budget that refining may take before the tolerance rises. It settles most simple clips. */
const GRACE = 5e-4;
/** Dividing a long clip at once saves reading all its keys at each level. */
const KEYS_PER_INTERVAL = 16;

/** How far a box reaches along +X, +Y, +Z, -X, -Y and -Z. */
type Reach = number[];

const noReach = (): Reach => [-Infinity, -Infinity, -Infinity, -Infinity, -Infinity, -Infinity];

interface Sample {
  readonly time: number;
  /** By its vertices, which is too slow to do for every sample. */
  measured?: Reach;
}

interface Interval {
  readonly start: Sample;
  readonly end: Sample;
  readonly split: number;
  /** Of the parts' boxes at the two ends, and of the whole interval. */
  readonly ends: Reach;
  readonly reach: Reach;
  /** The largest of any part, on each axis. */
  readonly deviation: number[];
}

class ClipSearch {
  private readonly model: Measurable;
  private readonly clip: number;
  private readonly ends: readonly ClipSample[];
  private readonly deviations: VertexDeviations;
  private readonly poses: PoseMeasure;
  private readonly placement = new Float64Array(Placement.length);
  private readonly extent = new Extent();
  private readonly intervalCost: number;
  /** Of the measured samples: all together, and the longest side of any one. */
  private readonly reached = noReach();
  private size = 0;
  private stepsCost = 0;
  private graceEnd = 0;

  constructor(model: Measurable, clip: number, hidden: NodeSet | undefined) {
    const { plainRig: rig, partDeformers } = model;
    this.model = model;
    this.clip = clip;
    this.ends = [0, 1].map(() => new ClipSample(rig, model.rig, clip));
    this.deviations = new VertexDeviations(rig, this.ends[0], this.ends[1]);
    this.poses = new PoseMeasure(model, hidden);
    let cost = Cost.step + Cost.node * (rig.parents.length + rig.jointNodes.length);
    for (let at = 0; at < partDeformers.length * RigPart.length; at += RigPart.length) {
      cost += Cost.box * rig.parts[at + RigPart.boxCount] + Cost.weight * rig.parts[at + RigPart.targetCount];
    }
    this.intervalCost = Math.min(cost, BUDGET / MIN_STEPS);
  }

  run(): Reach {
    let open = this.divideClip();
    this.graceEnd = this.spent + GRACE;
    while (this.spent < 1) {
      const ranked = open
        .map((interval) => ({ interval, excess: this.excessOf(reachOf(interval)) }))
        .filter(({ excess }) => excess > 0)
        .sort((a, b) => b.excess - a.excess);
      const worst = ranked[0]?.excess ?? 0;
      if (worst <= this.tolerance) break;
      open = [];
      for (const { interval } of ranked) {
        // The worst go first, because their poses may take in the others.
        const isDue =
          this.spent < 1 && this.excessOf(reachOf(interval)) >= Math.max(worst / 2, this.tolerance);
        if (isDue) this.refine(interval, open);
        else open.push(interval);
      }
      this.stepsCost += Cost.box * ranked.length;
    }
    for (const interval of open) this.include(reachOf(interval));
    return this.reached;
  }

  release(): void {
    for (const { poser } of this.ends) poser.release();
    this.poses.release();
  }

  /** The share of the budget. */
  private get spent(): number {
    return (this.stepsCost + Cost.keyNumber * this.deviations.channels.numbersRead) / BUDGET;
  }

  private get tolerance(): number {
    const late = Math.max(this.spent - this.graceEnd, 0);
    return this.size * (TOLERANCE.low + TOLERANCE.high * Math.sqrt(late));
  }

  private divideClip(): Interval[] {
    const { clipStarts, channels, durations } = this.model.plainRig;
    let keyCount = 0;
    for (let channel = clipStarts[this.clip]; channel < clipStarts[this.clip + 1]; channel++) {
      keyCount = Math.max(keyCount, channels[channel * Channel.length + Channel.keyCount]);
    }
    const count = Math.floor(Math.min(keyCount / KEYS_PER_INTERVAL, BUDGET / 4 / this.intervalCost)) || 1;
    const samples = Array.from({ length: count + 1 }, (_, i) => ({
      time: Math.fround((durations[this.clip] * i) / count),
    }));
    this.measure(samples[0]);
    return samples.slice(1).map((end, i) => this.intervalOf(samples[i], end));
  }

  /** Measures the ends if they are most of what sticks out, and otherwise halves the interval. */
  private refine(interval: Interval, open: Interval[]): void {
    const { start, end, split, ends, reach } = interval;
    const isWhole = !(start.time < split && split < end.time);
    if (isWhole || (!(start.measured && end.measured) && this.excessOf(ends) > this.excessOf(reach) / 2)) {
      this.measure(start);
      this.measure(end);
      // No time lies between neighbouring floats.
      if (!isWhole) open.push(interval);
      return;
    }
    const middle = { time: split };
    open.push(this.intervalOf(start, middle), this.intervalOf(middle, end));
  }

  private intervalOf(start: Sample, end: Sample): Interval {
    const { partDeformers } = this.model;
    const { deviations, placement } = this;
    this.ends[0].moveTo(start.time);
    this.ends[1].moveTo(end.time);
    deviations.measureNodes();
    const ends = noReach();
    const reach = noReach();
    const deviation = [0, 0, 0];
    for (let part = 0; part < partDeformers.length; part++) {
      if (!this.poses.counts(part)) continue;
      deviations.measurePart(part);
      for (const { poser } of this.ends) {
        poser.place(part, placement);
        for (let side = 0; side < 6; side++) {
          const axis = side % 3;
          const centre = placement[Placement.box + axis];
          const far = (side < 3 ? centre : -centre) + placement[Placement.box + 3 + axis];
          const margin = deviations.part[axis];
          // Comparisons pass over what is not a number, which is never drawn.
          if (far > ends[side]) ends[side] = far;
          if (far + margin > reach[side]) reach[side] = far + margin;
          if (margin > deviation[axis]) deviation[axis] = margin;
        }
      }
    }
    this.stepsCost += this.intervalCost;
    return { start, end, split: deviations.channels.split, ends, reach, deviation };
  }

  private measure(sample: Sample): void {
    if (sample.measured) return;
    const { extent, model } = this;
    const { min, max } = extent;
    extent.clear();
    this.poses.add(extent, this.clip, sample.time);
    sample.measured = [max[0], max[1], max[2], -min[0], -min[1], -min[2]];
    this.include(sample.measured);
    this.size = Math.max(this.size, max[0] - min[0], max[1] - min[1], max[2] - min[2]);
    const cost = Cost.deformedFloat * model.cacheLength + Cost.vertexPass * this.poses.countVertexPasses();
    this.stepsCost += Math.min(this.intervalCost / 2 + cost, BUDGET / MIN_STEPS);
  }

  private include(reach: Reach): void {
    for (let side = 0; side < 6; side++) this.reached[side] = Math.max(this.reached[side], reach[side]);
  }

  private excessOf(reach: Reach): number {
    let excess = 0;
    for (let side = 0; side < 6; side++) excess = Math.max(excess, reach[side] - this.reached[side]);
    return excess;
  }
}

/** Once both ends are measured, they give a smaller box than a skin's joints or a morph's reach do. */
function reachOf({ start, end, reach, deviation }: Interval): Reach {
  for (let side = 0; side < 6 && start.measured && end.measured; side++) {
    const measured = Math.max(start.measured[side], end.measured[side]);
    reach[side] = Math.min(reach[side], measured + deviation[side % 3]);
  }
  return reach;
}

export function measureClip(model: Measurable, clip: number, hidden?: NodeSet): Bounds | undefined {
  const search = new ClipSearch(model, clip, hidden);
  try {
    const [x, y, z, left, down, back] = search.run();
    // Unlike negation, this gives no -0.
    return x >= -left ? { min: [0 - left, 0 - down, 0 - back], max: [x, y, z] } : undefined;
  } finally {
    search.release();
  }
}
