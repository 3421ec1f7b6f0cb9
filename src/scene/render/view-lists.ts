// What one camera draws of a scene. It is found again only when the camera, the sun or a row has changed.
import { setting } from '../../core.js';
import { AFFINE } from '../affine.js';
import type { Rows } from '../skeletal/rows.js';
import type { Batches } from './batches.js';
import { boundsOf, cull } from './culler.js';
import { fillLists, type ListJob, PassList } from './draw-lists.js';
import type { Frame } from './frame.js';
import { ShadowFit } from './shadows.js';
import { Visibility } from './visibility.js';

/** All that culling and the instance streams depend on. */
function inputsOf(rows: Rows, batches: Batches, frame: Frame): unknown[] {
  const { camera, sunDirection: sun } = frame;
  const inputs: unknown[] = [
    rows.revision,
    batches.revision,
    frame.width,
    frame.height,
    frame.floor,
    frame.fogFar,
    frame.layers,
    frame.margin,
  ];
  inputs.push(sun[0], sun[1], sun[2], camera.slope, camera.halfHeight, camera.near, camera.far);
  inputs.push(frame.view === 'lit' && frame.hasShadows, setting('scene.shadowSize'));
  inputs.push(setting('scene.culling'), setting('scene.instancing'));
  for (let i = 0; i < 3; i++) inputs.push(camera.eye[i]);
  for (let i = 0; i < AFFINE; i++) inputs.push(camera.viewFromWorld[i]);
  return inputs;
}

export class ViewLists {
  readonly visibility = new Visibility();
  readonly shadows = new ShadowFit();
  readonly opaque = new PassList('opaque');
  readonly blended = new PassList('blended');
  readonly casters = new PassList('shadow');
  readonly lists: readonly PassList[] = [this.opaque, this.blended, this.casters];
  /** Whether the latest update changed the lists, which must then be gathered again. */
  isChanged = false;
  private inputs: readonly unknown[] = [];

  /** Each step is taken for all the views at once, so the pool shares views as well as ranges of rows. */
  static update(views: readonly { lists: ViewLists; frame: Frame }[], rows: Rows, batches: Batches): void {
    const stale = views.filter(({ lists, frame }) => lists.takeInputs(inputsOf(rows, batches, frame)));
    if (stale.length === 0) return;
    const cameras = stale.map(({ lists, frame }) => lists.visibility.aim(frame));
    cull(cameras, rows, batches.rowsEnd);
    for (const { lists } of stale) lists.visibility.measure();
    const shaded = stale.filter(({ lists, frame }) => lists.shadows.aim(frame, lists.visibility));
    const suns = shaded.map(({ lists }) => lists.shadows.culler);
    cull(suns, rows, batches.rowsEnd);
    for (const { lists, frame } of shaded) lists.shadows.fit(frame);
    const jobs = stale.flatMap(({ lists }) => lists.prepare(batches));
    fillLists(batches, boundsOf(rows), jobs);
  }

  /** Has the next update find everything again. */
  invalidate(): void {
    this.inputs = [];
  }

  /** It can be used again. */
  release(): void {
    this.invalidate();
    for (const list of this.lists) list.release();
    this.visibility.culler.free();
    this.shadows.culler.free();
  }

  private takeInputs(inputs: readonly unknown[]): boolean {
    this.isChanged = inputs.some((value, index) => value !== this.inputs[index]);
    this.inputs = inputs;
    return this.isChanged;
  }

  private prepare(batches: Batches): ListJob[] {
    const { visibility, shadows, opaque, blended, casters } = this;
    casters.clear();
    return [
      opaque.prepare(batches, visibility.culler),
      blended.prepare(batches, visibility.culler),
      shadows.size > 1 ? casters.prepare(batches, shadows.culler) : undefined,
    ].filter((job) => job !== undefined);
  }
}
