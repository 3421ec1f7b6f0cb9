// The link of an Object3D, and the walk over the scene. `walk` is the page's cost for each object in each frame, so
// it compares what is common by hand and leaves the rest to snapshots (bench/three.js).
import { AttachedBindMode, Camera, Object3D, Quaternion, SkinnedMesh, Vector3 } from 'three';
import { Entry, MATRIX_LENGTH, Parts, type Reflected } from '../protocol.js';
import { computeOnUse, disown, type MatrixOwner } from './lazy-matrix.js';
import { Link } from './link.js';
import type { ThreadedMixer } from './mixer.js';
import { COMMON, DRAWN, kindOfObject, particularShape } from './object-shapes.js';
import { Snapshot } from './snapshot.js';
import type { Tracker } from './tracker.js';

const base = Object3D.prototype;
const CALLBACKS = ['onBeforeRender', 'onAfterRender', 'onBeforeShadow', 'onAfterShadow'] as const;
const { onBeforeRender, onAfterRender, onBeforeShadow, onAfterShadow } = base;
const KNOWN_UPDATES = [base, SkinnedMesh.prototype, Camera.prototype].map((known) => known.updateMatrixWorld);
const UNSENT = -1;
const NO_CHILDREN: ObjectLink[] = [];

export class ObjectLink extends Link implements MatrixOwner {
  mixers: ThreadedMixer[] | undefined;
  children = NO_CHILDREN;
  /** The link among whose children this one was last found. */
  parent: ObjectLink | undefined;
  readonly #isDrawn: boolean;
  /** A subclass that places itself does so on the page, and the result is sent. */
  readonly #placesItself: boolean;
  readonly #composesItself: boolean;
  /** Whether it needs more than the comparisons of `walk`. */
  readonly #isSpecial: boolean;
  readonly #common: Snapshot;
  readonly #particular: Snapshot | undefined;
  readonly #pose: number[] = Array.from({ length: MATRIX_LENGTH }, () => Number.NaN);
  #poseEntry: number = UNSENT;
  #settledAt = 0;
  /** The pose was sent in parts, and the object's own matrix has not been composed from them. */
  #owesMatrix = false;
  #flags = UNSENT;
  #layers = 0;
  #renderOrder = 0;
  #name = '';
  #count: number | undefined;
  #geometry: Link | undefined;
  #material: Link | undefined;

  constructor(tracker: Tracker, object: Reflected) {
    const kind = kindOfObject(object);
    super(tracker, object, kind ?? 'Object3D', [], tracker.traits.objectHooks);
    const particular = particularShape(kind ?? 'Object3D', this.hasHook);
    this.#isDrawn =
      kind !== undefined && Boolean(object.isMesh || object.isLine || object.isPoints || object.isSprite);
    this.#placesItself = !KNOWN_UPDATES.includes(object.updateMatrixWorld);
    this.#composesItself = object.updateMatrix !== base.updateMatrix;
    this.#common = new Snapshot(this.#isDrawn ? DRAWN : COMMON);
    this.#particular = particular && new Snapshot(particular);
    this.#isSpecial = particular !== undefined || this.#placesItself || object.isLOD === true;
    this.mixers = tracker.mixers.get(object);
    if (kind === undefined) this.warn('this kind of object');
    if (object.isScene || object.isLight || object.isInstancedMesh) this.releaseOnDispose();
    if (this.#placesItself) return;
    computeOnUse(object.matrixWorld, this);
    // Otherwise it may be another object's world matrix, as in the helpers of lights.
    if (object.matrixAutoUpdate) computeOnUse(object.matrix, this);
  }

  /** A reference to an object is followed after the walk, which will most likely have met it by then. */
  override visit(): void {
    if (this.seenAt !== this.tracker.pass) this.tracker.referred.push(this);
  }

  /** For an object outside the scene, such as a light's target. No renderer would update its matrices. */
  scan(): void {
    this.seenAt = this.tracker.pass;
    if (this.object.isCamera) this.tracker.adaptCamera(this.object);
    this.#sendMatrix(Entry.world, this.object.matrixWorld.elements);
    this.#sendCommon();
    if (this.#particular) this.sendChanges(this.#particular);
  }

  /** With `isFrozen`, the application updates the scene's matrices itself. */
  walk(isShown: boolean, isFrozen: boolean): void {
    const { object } = this;
    this.seenAt = this.tracker.pass;
    if (this.#isSpecial) this.#prepare(isShown, isFrozen);
    const { visible } = object;
    isShown &&= visible;

    if (isFrozen || this.#placesItself || !object.matrixWorldAutoUpdate) {
      this.#sendMatrix(Entry.world, object.matrixWorld.elements);
    } else if (object.matrixAutoUpdate && !object.pivot && !this.#composesItself) this.#sendParts();
    else this.#sendLocalMatrix();

    const flags =
      (visible ? 1 : 0) |
      (object.castShadow ? 2 : 0) |
      (object.receiveShadow ? 4 : 0) |
      (object.frustumCulled ? 8 : 0);
    const isSame =
      (!this.#isDrawn || this.#drawsTheSame(isShown)) &&
      flags === this.#flags &&
      object.layers.mask === this.#layers &&
      object.renderOrder === this.#renderOrder &&
      object.name === this.#name;
    if (!isSame) {
      this.#sendCommon();
      this.#flags = flags;
    }
    if (this.#particular !== undefined) this.#sendParticular(isShown);

    const { children } = object;
    if (children.length > 0 || this.children.length > 0) this.#walkChildren(children, isShown, isFrozen);
    if (this.mixers !== undefined) for (const mixer of this.mixers) mixer.scan(this);
  }

  /** What a renderer does to an object before it draws. */
  #prepare(isShown: boolean, isFrozen: boolean): void {
    const { object, tracker } = this;
    if (!isFrozen && (this.#placesItself || object.isCamera)) object.updateMatrixWorld(true);
    if (object.isCamera) tracker.adaptCamera(object);
    if (object.isScene) this.#warnOfCallbacks();
    if (object.isLOD && isShown && object.autoUpdate) {
      object.update(tracker.camera);
      if (object.transition) this.warn('its transition', 'Levels switch at once.');
    }
    if (object.isLight && object.castShadow && object.shadow) {
      tracker.adaptCamera(object.shadow.camera);
      // For the helpers of shadow cameras.
      if (object.target) object.shadow.updateMatrices(object);
    }
  }

  #drawsTheSame(isShown: boolean): boolean {
    const { object } = this;
    const { geometry } = object;
    // Computed here, so that the page can still ask for a new one by setting it to null.
    if (geometry.boundingSphere === null && isShown) geometry.computeBoundingSphere();
    if (
      object.onBeforeRender !== onBeforeRender ||
      object.onAfterRender !== onAfterRender ||
      object.onBeforeShadow !== onBeforeShadow ||
      object.onAfterShadow !== onAfterShadow
    ) {
      this.#warnOfCallbacks();
    }
    const geometryLink = this.#geometry;
    const materialLink = this.#material;
    if (geometryLink === undefined || geometryLink.object !== geometry || geometryLink.isReleased)
      return false;
    if (materialLink === undefined || materialLink.object !== object.material || materialLink.isReleased)
      return false;
    if (geometryLink.seenAt !== this.seenAt) geometryLink.visit();
    if (materialLink.seenAt !== this.seenAt) materialLink.visit();
    return object.count === this.#count && !this.#hasExtras();
  }

  #hasExtras(): boolean {
    const { object } = this;
    return Boolean(
      object.morphTargetInfluences || object.customDepthMaterial || object.customDistanceMaterial,
    );
  }

  #warnOfCallbacks(): void {
    if (this.hasHook) return;
    for (const name of CALLBACKS) if (this.object[name] !== base[name]) this.warn(name);
  }

  #sendCommon(): void {
    const { object, tracker } = this;
    this.sendChanges(this.#common);
    this.#flags = UNSENT;
    this.#layers = object.layers.mask;
    this.#renderOrder = object.renderOrder;
    this.#name = object.name;
    if (!this.#isDrawn) return;
    this.#count = object.count;
    this.#geometry = tracker.linkOf(object.geometry);
    // With no link here, as for an array of materials, the snapshot is compared in every pass.
    this.#material = object.material && !this.#hasExtras() ? tracker.linkOf(object.material) : undefined;
  }

  #sendParticular(isShown: boolean): void {
    const { object } = this;
    if (this.#isDrawn && isShown && object.boundingSphere === null) {
      this.settle();
      object.computeBoundingSphere();
    }
    this.sendChanges(this.#particular as Snapshot);
    if (!object.shadow?.needsUpdate) return;
    object.shadow.needsUpdate = false;
    this.tracker.outbox.add({
      op: 'edit',
      id: this.id,
      edit: { set: [['shadow', { set: [['needsUpdate', true]] }]] },
    });
  }

  #sendParts(): void {
    const { position, quaternion, scale } = this.object;
    const pose = this.#pose;
    const { x, y, z } = position;
    const { _x: qx, _y: qy, _z: qz, _w: qw } = quaternion;
    const { x: sx, y: sy, z: sz } = scale;
    // biome-ignore format: a row for each part
    if (
      pose[0] === x && pose[1] === y && pose[2] === z &&
      pose[3] === qx && pose[4] === qy && pose[5] === qz && pose[6] === qw &&
      pose[7] === sx && pose[8] === sy && pose[9] === sz &&
      this.#poseEntry === Entry.parts
    ) return;
    pose[0] = x;
    pose[1] = y;
    pose[2] = z;
    pose[3] = qx;
    pose[4] = qy;
    pose[5] = qz;
    pose[6] = qw;
    pose[7] = sx;
    pose[8] = sy;
    pose[9] = sz;
    this.#poseEntry = Entry.parts;
    this.#owesMatrix = true;
    this.tracker.outbox.write(this.id, Entry.parts, pose, Parts.length);
  }

  #sendLocalMatrix(): void {
    if (this.object.matrixAutoUpdate) this.object.updateMatrix();
    this.#sendMatrix(Entry.matrix, this.object.matrix.elements);
  }

  #sendMatrix(entry: number, elements: number[]): void {
    const pose = this.#pose;
    let same = 0;
    while (same < MATRIX_LENGTH && pose[same] === elements[same]) same++;
    if (same === MATRIX_LENGTH && this.#poseEntry === entry) return;
    for (let i = same; i < MATRIX_LENGTH; i++) pose[i] = elements[i];
    this.#poseEntry = entry;
    this.#owesMatrix = false;
    this.tracker.outbox.write(this.id, entry, pose, MATRIX_LENGTH);
  }

  #walkChildren(objects: Reflected[], isShown: boolean, isFrozen: boolean): void {
    if (objects.length !== this.children.length) this.#adopt(objects);
    for (let i = 0; i < objects.length; i++) {
      const child = this.children[i];
      if (child.object !== objects[i] || child.isReleased || child.parent !== this) this.#adopt(objects);
      this.children[i].walk(isShown, isFrozen);
    }
  }

  #adopt(objects: Reflected[]): void {
    const { tracker } = this;
    const former = this.children.filter((child) => child.parent === this);
    for (const child of former) child.parent = undefined;
    this.children = objects.map((object, i) => {
      const child = this.children[i];
      return child?.object === object && !child.isReleased ? child : (tracker.linkOf(object) as ObjectLink);
    });
    for (const child of this.children) child.parent = this;
    for (const child of former) if (child.parent === undefined) tracker.orphans.push(child);
    tracker.outbox.add({ op: 'children', id: this.id, children: this.children.map(({ id }) => id) });
  }

  /** For a frame that is not sent: objects that are new have no link yet to compute their matrices. */
  placeNewcomers(): void {
    const objects: Object3D[] = this.object.children;
    for (let i = 0; i < objects.length; i++) {
      const known = this.children[i];
      const child = known?.object === objects[i] ? known : (this.tracker.existing(objects[i]) as ObjectLink);
      if (child === undefined || child.#poseEntry === Entry.world) objects[i].updateMatrixWorld(true);
      else if (objects[i].children.length > 0) child.placeNewcomers();
    }
  }

  settle(): void {
    const { object, tracker } = this;
    if (this.#settledAt === tracker.renders || this.#poseEntry === Entry.world) return;
    if (this.#poseEntry === UNSENT && !tracker.isUpdating(object)) return;
    this.#settledAt = tracker.renders;
    if (object.matrixAutoUpdate) object.updateMatrix();
    else if (this.#owesMatrix) {
      // It was frozen where it was last drawn.
      const position = new Vector3().fromArray(this.#pose, Parts.position);
      const quaternion = new Quaternion().fromArray(this.#pose, Parts.quaternion);
      object.matrix.compose(position, quaternion, new Vector3().fromArray(this.#pose, Parts.scale));
    }
    this.#owesMatrix = false;
    if (!object.matrixWorldAutoUpdate) return;
    if (object.parent === null) object.matrixWorld.copy(object.matrix);
    else object.matrixWorld.multiplyMatrices(object.parent.matrixWorld, object.matrix);
    if (!object.isSkinnedMesh) return;
    object.bindMatrixInverse
      .copy(object.bindMode === AttachedBindMode ? object.matrixWorld : object.bindMatrix)
      .invert();
  }

  override release(): void {
    if (this.isReleased) return;
    const { object, tracker } = this;
    this.settle();
    disown(object.matrix, this);
    disown(object.matrixWorld, this);
    for (const mixer of this.mixers ?? []) mixer.releaseLinks();
    super.release();
    for (const child of this.children) if (child.parent === this) child.release();
    this.children = NO_CHILDREN;
    for (const owned of [object.skeleton, object.instanceMatrix, object.instanceColor])
      tracker.release(owned);
  }
}
