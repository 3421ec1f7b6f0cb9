// Culls a scene's rows against frusta, in ranges that the workers share with the render thread.
import { defineLoop, type Output, parallelFor, setting, t } from '../../core.js';
import type { Extent } from '../affine.js';
import { addressOf, kernels } from '../kernels/kernels.js';
import { CullResult, Frustum } from '../kernels/layouts.js';
import { SharedArray } from '../shared-array.js';
import type { Rows } from '../skeletal/rows.js';
import type { Frame } from './frame.js';

const ROWS_IN_GROUP = 4;
/** The render thread waits for a cull, and can do this many steps in the time that it takes to wake a worker. */
const FEWEST_SHARED_STEPS = 4;

/** The numbers are addresses. */
const jobFields = { isView: t.bool, frustum: t.u32, passed: t.u32, results: t.u32 };
const cullArgs = { jobs: t.array(t.struct(jobFields)), bounds: t.u32, groups: t.u32, step: t.u32 };

/** Each index is `step` groups of rows for one frustum, and has a result of its own. */
function cullSteps(
  { jobs, bounds, groups, step }: Output<typeof cullArgs>,
  begin: number,
  end: number,
): void {
  const { cullView, cullCasters } = kernels().run;
  for (let index = begin; index < end; index++) {
    const { isView, frustum, passed, results } = jobs[index % jobs.length];
    const range = Math.floor(index / jobs.length);
    const last = Math.min((range + 1) * step, groups);
    const result = results + range * CullResult.length * 4;
    (isView ? cullView : cullCasters)(frustum, bounds, range * step, last, passed, result);
  }
}

const cullRange = defineLoop({ name: 'CullRange', args: cullArgs, run: cullSteps });

export const boundsAddressOf = (rows: Rows): number => (rows.bounds ? addressOf(rows.bounds) : 0);

/** Runs cullers that have been aimed, side by side. */
export function cull(cullers: readonly Culler[], rows: Rows, rowCount: number): void {
  // Between frames, a component may have a row that was never placed.
  const groups = Math.ceil(Math.min(rowCount, rows.capacity) / ROWS_IN_GROUP);
  // A row takes about as long as skinning a vertex.
  const step = Math.ceil(setting('scene.skinTaskVertices') / ROWS_IN_GROUP);
  const ranges = Math.ceil(groups / step);
  const jobs = cullers.map((culler) => culler.prepare(rowCount, groups, ranges));
  const args = { jobs, bounds: boundsAddressOf(rows), groups, step };
  if (groups * jobs.length > FEWEST_SHARED_STEPS * step) parallelFor(cullRange, ranges * jobs.length, args);
  else cullSteps(args, 0, ranges * jobs.length);
}

export class Culler {
  /** A byte for each row: its flags if it passed, and otherwise 0. */
  readonly passed = new SharedArray();
  readonly frustum = new SharedArray();
  private readonly results = new SharedArray();
  private readonly isView: boolean;
  private ranges = 0;

  constructor(kind: 'view' | 'casters') {
    this.isView = kind === 'view';
  }

  /** Sets the frustum's space, from the rows of an affine rotation. Returns the word address of its other fields. */
  aim(eye: Float64Array, rotation: Float64Array, { layers, margin }: Frame): number {
    const { words, floats, doubles } = kernels();
    const at = this.frustum.reserve(Frustum.length).byteOffset / 4;
    doubles.set(eye, (at + Frustum.eye) / 2);
    words[at + Frustum.layers] = layers;
    floats[at + Frustum.margin] = margin;
    for (let i = 0; i < 9; i++) {
      floats[at + Frustum.rotation + i] = rotation[i + Math.floor(i / 3)];
      floats[at + Frustum.absolute + i] = Math.abs(floats[at + Frustum.rotation + i]);
    }
    return at;
  }

  prepare(rowCount: number, groups: number, ranges: number): Output<typeof jobFields> {
    const allGroups = Math.ceil(rowCount / ROWS_IN_GROUP);
    this.ranges = ranges;
    return {
      isView: this.isView,
      frustum: this.frustum.address,
      passed: this.passed.reserve(allGroups).fill(0, groups, allGroups).byteOffset,
      results: this.results.reserve(ranges * CullResult.length).byteOffset,
    };
  }

  /** Sets `seen` to the box around the rows that passed, and `whole` to that around all, in the frustum's space. */
  measure(seen: Extent, whole?: Extent): void {
    const first = this.results.address / 4;
    seen.clear();
    whole?.clear();
    for (let at = first; at < first + this.ranges * CullResult.length; at += CullResult.length) {
      addCorners(seen, at + CullResult.seenMin, at + CullResult.seenMax);
      if (whole) addCorners(whole, at + CullResult.wholeMin, at + CullResult.wholeMax);
    }
  }

  free(): void {
    for (const array of [this.passed, this.frustum, this.results]) array.free();
  }
}

/** A range in which nothing passed has its corners the wrong way round, and adds nothing. */
function addCorners({ min, max }: Extent, low: number, high: number): void {
  const { floats } = kernels();
  for (let axis = 0; axis < 3; axis++) {
    min[axis] = Math.min(min[axis], floats[low + axis]);
    max[axis] = Math.max(max[axis], floats[high + axis]);
  }
}
