// What one camera draws of a scene. It is found again only when the camera, the sun or a row has changed.
import { setting } from '../../core.js';
import { AFFINE } from '../affine.js';
import { ContactFit } from '../lights/contact-fit.js';
import type { Rows } from '../skeletal/rows.js';
import type { Batches } from './batches.js';
import { boundsAddressOf, type Culler, cull } from './culler.js';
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
    frame.floorShadow,
    frame.fogFar,
    frame.layers,
    frame.margin,
  ];
  inputs.push(sun[0], sun[1], sun[2], camera.slope, camera.halfHeight, camera.near, camera.far);
  inputs.push(frame.view, frame.hasShadows, setting('scene.shadowSize'));
  inputs.push(setting('scene.culling'), setting('scene.instancing'));
  for (let i = 0; i < 3; i++) inputs.push(camera.eye[i]);
  for (let i = 0; i < AFFINE; i++) inputs.push(camera.viewFromWorld[i]);
  return inputs;
}

export class ViewLists {
  readonly visibility = new Visibility();
  readonly shadows = new ShadowFit();
  readonly contact = new ContactFit();
  /** Apart from `lists`, since it is gathered only when its map is drawn. */
  readonly contactCasters = new PassList('shadow');
  readonly opaque = new PassList('opaque');
  readonly blended = new PassList('blended');
  readonly casters = new PassList('shadow');
  readonly lists: readonly PassList[] = [this.opaque, this.blended, this.casters];
  /** Whether the latest update changed the lists, which must then be gathered again. */
  isChanged = false;
  private inputs: readonly unknown[] = [];

  /** Each step is taken for all the views at once, so the pool shares views as well as ranges of rows. */
  static update(views: readonly { lists: ViewLists; frame: Frame }[], rows: Rows, batches: Batches): void {
    const stale: (typeof views)[number][] = [];
    const [cameras, suns, jobs]: [Culler[], Culler[], ListJob[]] = [[], [], []];
    for (const view of views) {
      if (!view.lists.takeInputs(inputsOf(rows, batches, view.frame))) continue;
      stale.push(view);
      cameras.push(view.lists.visibility.aim(view.frame));
    }
    if (stale.length === 0) return;
    cull(cameras, rows, batches.rowsEnd);
    for (const { lists, frame } of stale) {
      lists.visibility.measure();
      if (lists.shadows.aim(frame, lists.visibility)) suns.push(lists.shadows.culler);
      if (lists.contact.aim(frame, lists.visibility)) suns.push(lists.contact.culler);
    }
    if (suns.length > 0) cull(suns, rows, batches.rowsEnd);
    for (const { lists, frame } of stale) {
      if (suns.includes(lists.shadows.culler)) lists.shadows.fit(frame);
      if (suns.includes(lists.contact.culler)) lists.contact.fit(frame);
      lists.addJobs(batches, jobs);
    }
    fillLists(batches, boundsAddressOf(rows), jobs);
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
    this.contact.culler.free();
    this.contactCasters.release();
  }

  private takeInputs(inputs: readonly unknown[]): boolean {
    this.isChanged = inputs.some((value, index) => value !== this.inputs[index]);
    this.inputs = inputs;
    return this.isChanged;
  }

  private addJobs(batches: Batches, jobs: ListJob[]): void {
    const { visibility, shadows, opaque, blended, casters } = this;
    casters.clear();
    const wanted = [
      opaque.prepare(batches, visibility.culler),
      blended.prepare(batches, visibility.culler),
      shadows.size !== 1 && casters.prepare(batches, shadows.culler),
      this.contact.map && this.contactCasters.prepare(batches, this.contact.culler),
    ];
    for (const job of wanted) if (job) jobs.push(job);
  }
}
