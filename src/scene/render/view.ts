// What one camera draws of a scene. It is found again only when the camera, the sun or a row has changed.
import { setting } from '../../core.js';
import { AFFINE } from '../affine.js';
import { addressOf } from '../kernels/kernels.js';
import type { Rows } from '../skeletal/rows.js';
import type { Batches } from './batches.js';
import { fillLists, PassList } from './draw-lists.js';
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
  ];
  inputs.push(sun[0], sun[1], sun[2], camera.slope, camera.halfHeight, camera.near, camera.far);
  inputs.push(frame.view === 'lit' && frame.hasShadows, setting('scene.shadowSize'));
  inputs.push(setting('scene.culling'), setting('scene.instancing'));
  for (let i = 0; i < 3; i++) inputs.push(camera.eye[i]);
  for (let i = 0; i < AFFINE; i++) inputs.push(camera.viewFromWorld[i]);
  return inputs;
}

export class View {
  readonly visibility = new Visibility();
  readonly shadows = new ShadowFit();
  readonly opaque = new PassList('opaque');
  readonly blended = new PassList('blended');
  readonly casters = new PassList('shadow');
  readonly lists: readonly PassList[] = [this.opaque, this.blended, this.casters];
  private inputs: readonly unknown[] = [];

  /** Returns whether the lists have changed, and so must be gathered again. */
  update(rows: Rows, batches: Batches, frame: Frame): boolean {
    const inputs = inputsOf(rows, batches, frame);
    if (inputs.every((value, index) => value === this.inputs[index])) return false;
    const { visibility, shadows, opaque, blended, casters } = this;
    const bounds = rows.bounds ? addressOf(rows.bounds) : 0;
    const rowCount = batches.rowsEnd;
    visibility.find(bounds, rowCount, frame);
    shadows.fit(bounds, rowCount, frame, visibility);
    casters.clear();
    const jobs = [
      opaque.prepare(batches, visibility.culler),
      blended.prepare(batches, visibility.culler),
      shadows.size > 1 ? casters.prepare(batches, shadows.culler) : undefined,
    ];
    fillLists(
      batches,
      bounds,
      jobs.filter((job) => job !== undefined),
    );
    this.inputs = inputs;
    return true;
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
}
