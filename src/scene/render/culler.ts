// Culls a scene's rows against one frustum, in ranges that the workers share with the render thread.
import { defineLoop, parallelFor, setting, t } from '../../core.js';
import type { Extent } from '../affine.js';
import { DEFAULT_LAYERS } from '../kernels/constants.js';
import { kernels } from '../kernels/kernels.js';
import { CullResult, Frustum } from '../kernels/layouts.js';
import { SharedArray } from '../shared-array.js';

const ROWS_IN_GROUP = 4;
/** The render thread waits for a cull, and can do this many steps in the time that it takes to wake a worker. */
const FEWEST_SHARED_STEPS = 4;

/** The numbers but for the last two are addresses. */
const cullArgs = {
  isView: t.bool,
  frustum: t.u32,
  bounds: t.u32,
  passed: t.u32,
  results: t.u32,
  groups: t.u32,
  step: t.u32,
};
type CullArgs = { readonly isView: boolean } & Readonly<
  Record<Exclude<keyof typeof cullArgs, 'isView'>, number>
>;

/** Each index is `step` groups of rows, and has a result of its own. */
function cullSteps(
  { isView, frustum, bounds, passed, results, groups, step }: CullArgs,
  begin: number,
  end: number,
): void {
  const { cullView, cullCasters } = kernels().run;
  for (let index = begin; index < end; index++) {
    const last = Math.min((index + 1) * step, groups);
    (isView ? cullView : cullCasters)(
      frustum,
      bounds,
      index * step,
      last,
      passed,
      results + index * CullResult.length * 4,
    );
  }
}

const cullRange = defineLoop({ name: 'CullRange', args: cullArgs, run: cullSteps });

export class Culler {
  /** A byte for each row: its flags if it passed, and otherwise 0. */
  readonly passed = new SharedArray();
  readonly frustum = new SharedArray();
  private readonly results = new SharedArray();
  private readonly isView: boolean;

  constructor(kind: 'view' | 'casters') {
    this.isView = kind === 'view';
  }

  /** Sets the frustum's space, from the rows of an affine rotation. Returns the word address of its other fields. */
  aim(eye: Float64Array, rotation: Float64Array): number {
    const { words, floats, doubles } = kernels();
    const at = this.frustum.reserve(Frustum.length).byteOffset / 4;
    doubles.set(eye, (at + Frustum.eye) / 2);
    words[at + Frustum.layers] = DEFAULT_LAYERS;
    floats[at + Frustum.margin] = 0;
    for (let i = 0; i < 9; i++) {
      floats[at + Frustum.rotation + i] = rotation[i + Math.floor(i / 3)];
      floats[at + Frustum.absolute + i] = Math.abs(floats[at + Frustum.rotation + i]);
    }
    return at;
  }

  /** Sets `seen` to the box around the rows that passed, and `whole` to that around all, in the frustum's space. */
  cull(bounds: number, rowCount: number, seen: Extent, whole?: Extent): void {
    const groups = Math.ceil(rowCount / ROWS_IN_GROUP);
    // A row takes about as long as skinning a vertex.
    const step = Math.ceil(setting('scene.skinTaskVertices') / ROWS_IN_GROUP);
    const count = Math.ceil(groups / step);
    const passed = this.passed.reserve(groups).byteOffset;
    const results = this.results.reserve(count * CullResult.length).byteOffset;
    const args = {
      isView: this.isView,
      frustum: this.frustum.address,
      bounds,
      passed,
      results,
      groups,
      step,
    };
    if (count > FEWEST_SHARED_STEPS) parallelFor(cullRange, count, args);
    else cullSteps(args, 0, count);

    seen.clear();
    whole?.clear();
    for (let at = results / 4; at < results / 4 + count * CullResult.length; at += CullResult.length) {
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
