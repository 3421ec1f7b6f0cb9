// What one camera draws of a scene. It is found again only when the camera, a light with shadows or a row has changed.
import { setting } from '../../core.js';
import { AFFINE } from '../affine.js';
import { ContactFit } from '../lights/contact-fit.js';
import { LampShadows } from '../lights/lamp-shadows.js';
import { LightRecord } from '../lights/records.js';
import { SunShadows } from '../lights/sun-shadows.js';
import type { Rows } from '../skeletal/rows.js';
import type { Batches } from './batches.js';
import { boundsAddressOf, type Culler, cull } from './culler.js';
import { fillLists, type ListJob, PassList } from './draw-lists.js';
import type { Frame } from './frame.js';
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
  inputs.push(frame.lampCount);
  for (let at = 0; at < frame.lampCount * LightRecord.length; at += LightRecord.length) {
    // Its colour may flicker without a cull.
    for (let i = 0; i < LightRecord.color; i++) inputs.push(frame.lights[at + i]);
    inputs.push(frame.lights[at + LightRecord.range], frame.lights[at + LightRecord.outer]);
  }
  return inputs;
}

export class ViewLists {
  readonly visibility = new Visibility();
  readonly sun = new SunShadows();
  readonly lamps = new LampShadows();
  readonly contact = new ContactFit();
  /** Apart from `lists`, since it is gathered only when its map is drawn. */
  readonly contactCasters = new PassList('shadow');
  readonly opaque = new PassList('opaque');
  readonly blended = new PassList('blended');
  /** Whether the latest update changed the lists, which must then be gathered again. */
  isChanged = false;
  private inputs: readonly unknown[] = [];

  /** Those that this frame draws. */
  get lists(): PassList[] {
    const lists = [this.opaque, this.blended];
    for (const { casters } of this.sun.maps) lists.push(casters);
    for (const { casters } of this.lamps.faces) lists.push(casters);
    return lists;
  }

  /** Each step is taken for all the views at once, so the pool shares views as well as ranges of rows. */
  static update(views: readonly { lists: ViewLists; frame: Frame }[], rows: Rows, batches: Batches): void {
    const stale: (typeof views)[number][] = [];
    const [cameras, casters, cascades, jobs]: [Culler[], Culler[], Culler[], ListJob[]] = [[], [], [], []];
    for (const view of views) {
      if (!view.lists.takeInputs(inputsOf(rows, batches, view.frame))) continue;
      stale.push(view);
      cameras.push(view.lists.visibility.aim(view.frame));
    }
    if (stale.length === 0) return;
    cull(cameras, rows, batches.rowsEnd);
    for (const { lists, frame } of stale) {
      lists.visibility.measure();
      lists.sun.aim(frame, lists.visibility, casters);
      lists.lamps.aim(frame, lists.visibility, casters);
      if (lists.contact.aim(frame, lists.visibility)) casters.push(lists.contact.culler);
    }
    if (casters.length > 0) cull(casters, rows, batches.rowsEnd);
    const boxes = { address: boundsAddressOf(rows), count: Math.min(batches.rowsEnd, rows.capacity) };
    for (const { lists, frame } of stale) {
      lists.sun.aimCascades(frame, boxes, cascades);
      lists.lamps.fit();
      if (casters.includes(lists.contact.culler)) lists.contact.fit(frame);
    }
    if (cascades.length > 0) cull(cascades, rows, batches.rowsEnd);
    for (const { lists } of stale) {
      lists.sun.fitCascades();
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
    for (const list of [this.opaque, this.blended]) list.release();
    this.visibility.culler.free();
    for (const { culler, casters } of [...this.sun.made, ...this.lamps.made]) {
      culler.free();
      casters.release();
    }
    this.contact.culler.free();
    this.contactCasters.release();
  }

  private takeInputs(inputs: readonly unknown[]): boolean {
    this.isChanged = inputs.some((value, index) => value !== this.inputs[index]);
    this.inputs = inputs;
    return this.isChanged;
  }

  private addJobs(batches: Batches, jobs: ListJob[]): void {
    const { visibility, opaque, blended } = this;
    const wanted = [
      opaque.prepare(batches, visibility.culler),
      blended.prepare(batches, visibility.culler),
      this.contact.map && this.contactCasters.prepare(batches, this.contact.culler),
    ];
    for (const { casters, culler } of this.sun.maps) wanted.push(casters.prepare(batches, culler));
    for (const { casters, culler } of this.lamps.faces) wanted.push(casters.prepare(batches, culler));
    for (const job of wanted) if (job) jobs.push(job);
  }
}
