// The link of an Object3D, and the walk over the scene. The walk is the page's cost for each object in each frame, so
// common objects take a short cut: comparisons written by hand, with snapshots for the rest (bench/three.js).
import { Camera, Object3D, SkinnedMesh } from 'three';
import type { Reflected } from '../protocol.js';
import { Link } from './link.js';
import type { ThreadedMixer } from './mixer.js';
import { COMMON, DRAWN, kindOfObject, particularShape } from './object-shapes.js';
import { Placement } from './placement.js';
import type { GeometryLink } from './resources.js';
import { Snapshot } from './snapshot.js';
import type { Tracker } from './tracker.js';

const base = Object3D.prototype;
const CALLBACKS = ['onBeforeRender', 'onAfterRender', 'onBeforeShadow', 'onAfterShadow'] as const;
const { onBeforeRender, onAfterRender, onBeforeShadow, onAfterShadow } = base;
const KNOWN_UPDATES = [base, SkinnedMesh.prototype, Camera.prototype].map((known) => known.updateMatrixWorld);
const NO_CHILDREN: ObjectLink[] = [];
const NO_MIXERS: ThreadedMixer[] = [];
const ShortCut = { none: 0, drawn: 1, node: 2 } as const;

export class ObjectLink extends Link {
  /** The link among whose children this one was last found. */
  parent: ObjectLink | undefined;
  children = NO_CHILDREN;
  mixers = NO_MIXERS;
  readonly #placement: Placement;
  #shortCut: number = ShortCut.none;
  #name = '';
  #visible = true;
  #castShadow = false;
  #receiveShadow = false;
  #frustumCulled = true;
  #layers = 0;
  #renderOrder = 0;
  #count: number | undefined;
  #geometry: GeometryLink | undefined;
  #material: Link | undefined;
  readonly #particular: Snapshot | undefined;
  readonly #common: Snapshot;
  readonly #isDrawn: boolean;
  /** A subclass that places itself does so on the page, and the result is sent. */
  readonly #placesItself: boolean;
  /** Whether a renderer does something to it before it draws. */
  readonly #isPrepared: boolean;

  constructor(tracker: Tracker, object: Reflected) {
    const kind = kindOfObject(object);
    super(tracker, object, kind ?? 'Object3D', [], tracker.traits.objectHooks);
    this.#placement = new Placement(tracker, this.id, object);
    const particular = particularShape(kind ?? 'Object3D', this.hasHook);
    this.#isDrawn =
      kind !== undefined && Boolean(object.isMesh || object.isLine || object.isPoints || object.isSprite);
    this.#placesItself = !KNOWN_UPDATES.includes(object.updateMatrixWorld);
    this.#common = new Snapshot(this.#isDrawn ? DRAWN : COMMON);
    this.#particular = particular && new Snapshot(particular);
    this.#isPrepared = Boolean(object.isScene || object.isCamera || object.isLight || object.isLOD);
    this.mixers = tracker.mixers.get(object) ?? NO_MIXERS;
    if (kind === undefined) this.warn('this kind of object');
    if (object.isRectAreaLight && !tracker.traits.hasAreaLightTables)
      this.warn('the table of area lights', 'Call RectAreaLightUniformsLib.init() in the worker file.');
    if (object.isScene || object.isLight || object.isInstancedMesh) this.releaseOnDispose();
    if (!this.#placesItself) this.#placement.takeOverMatrices();
  }

  get hasShortCut(): boolean {
    return this.#shortCut !== ShortCut.none;
  }

  get isPlacedInParts(): boolean {
    return this.#placement.isInParts;
  }

  /** A reference to an object is followed after the walk, which will most likely have met it by then. */
  override visit(): void {
    if (this.seenAt !== this.tracker.pass) this.tracker.referred.push(this);
  }

  /** For an object outside the scene, such as a light's target. No renderer would update its matrices. */
  scan(): void {
    this.seenAt = this.tracker.pass;
    if (this.object.isCamera) this.tracker.adaptCamera(this.object);
    this.#placement.sendWorld();
    this.#sendCommon();
    if (this.#particular) this.sendChanges(this.#particular);
    if (this.mixers.length > 0 && this.parent === undefined)
      this.warn('its mixer', 'Add the object to the scene.');
  }

  /** With `isFrozen`, the application updates the scene's matrices itself. */
  walk(isShown: boolean, isFrozen: boolean): void {
    this.seenAt = this.tracker.pass;
    // It may read any other object's matrices, and those of new ones are right only once the walk has met them.
    if (this.#placesItself && !isFrozen) this.tracker.afterWalk.push(() => this.#walkNow(isShown, false));
    else this.#walkNow(isShown, isFrozen);
  }

  #walkNow(isShown: boolean, isFrozen: boolean): void {
    const { object } = this;
    if (!isFrozen && (this.#placesItself || object.isCamera)) object.updateMatrixWorld(true);
    isShown &&= object.visible !== false;
    if (this.#isPrepared) this.#prepare(isShown);
    if (this.#isDrawn) this.#prepareToDraw(isShown);
    if (isFrozen || this.#placesItself || !object.matrixWorldAutoUpdate) this.#placement.sendWorld();
    else this.#placement.sendLocal();
    this.#sendCommon();
    this.#walkOn(object.children, isShown, isFrozen);
  }

  #walkOn(objects: Reflected[], isShown: boolean, isFrozen: boolean): void {
    if (this.#particular !== undefined) this.#sendParticular(isShown);
    if (objects.length !== this.children.length) this.#adopt(objects);
    const { pass } = this.tracker;
    for (let i = 0; i < objects.length; i++) {
      const object = objects[i];
      let child = this.children[i];
      if (child.object !== object || child.parent !== this) child = this.#adopt(objects)[i];
      const shortCut = isFrozen ? ShortCut.none : child.#shortCut;
      let below: Reflected[] | undefined;
      if (shortCut === ShortCut.drawn) below = child.#checkDrawn(object, pass);
      else if (shortCut === ShortCut.node) below = child.#checkNode(object);
      if (below === undefined) {
        child.walk(isShown, isFrozen);
        continue;
      }
      child.seenAt = pass;
      if (child.#placement.isInParts) child.#placement.sendParts();
      else child.#placement.sendLocal();
      const isLeaf = below.length === 0 && child.children === NO_CHILDREN;
      if (!isLeaf || child.#particular !== undefined || child.mixers !== NO_MIXERS)
        child.#walkOn(below, isShown && child.#visible !== false, false);
    }
    if (this.mixers !== NO_MIXERS) this.#sendClips();
  }

  // The two checks return the object's children if only its transform may have changed. They share no code, because
  // a property's read is several times slower once it has met more than four classes.
  #checkNode(object: Reflected): Reflected[] | undefined {
    const isSame =
      object.name === this.#name &&
      object.matrixAutoUpdate === this.#placement.isInParts &&
      object.matrixWorldAutoUpdate === true &&
      object.layers.mask === this.#layers &&
      object.visible === this.#visible &&
      object.castShadow === this.#castShadow &&
      object.receiveShadow === this.#receiveShadow &&
      object.frustumCulled === this.#frustumCulled &&
      object.renderOrder === this.#renderOrder &&
      object.pivot === null;
    return isSame ? object.children : undefined;
  }

  #checkDrawn(object: Reflected, pass: number): Reflected[] | undefined {
    const geometry = this.#geometry as GeometryLink;
    const material = this.#material as Link;
    const isSame =
      object.name === this.#name &&
      object.matrixAutoUpdate === this.#placement.isInParts &&
      object.matrixWorldAutoUpdate === true &&
      object.layers.mask === this.#layers &&
      object.visible === this.#visible &&
      object.castShadow === this.#castShadow &&
      object.receiveShadow === this.#receiveShadow &&
      object.frustumCulled === this.#frustumCulled &&
      object.renderOrder === this.#renderOrder &&
      object.pivot === null &&
      object.customDepthMaterial === undefined &&
      object.customDistanceMaterial === undefined &&
      object.morphTargetInfluences === undefined &&
      object.count === this.#count &&
      object.onBeforeRender === onBeforeRender &&
      object.onAfterRender === onAfterRender &&
      object.onBeforeShadow === onBeforeShadow &&
      object.onAfterShadow === onAfterShadow &&
      object.geometry === geometry.object &&
      object.material === material.object;
    if (!isSame) return undefined;
    if (geometry.boundedAt !== pass && !geometry.visitIfBounded()) return undefined;
    if (material.seenAt !== pass) {
      if (material.isReleased) return undefined;
      material.visit();
    }
    return object.children;
  }

  #prepare(isShown: boolean): void {
    const { object, tracker } = this;
    if (object.isCamera) tracker.adaptCamera(object);
    if (object.isScene) this.#warnOfCallbacks();
    if (object.isLOD && isShown && object.autoUpdate && object.layers.test(tracker.camera?.layers)) {
      object.update(tracker.camera);
      if (object.transition) this.warn('its transition', 'Levels switch at once.');
    }
    if (object.isLight && object.castShadow && object.shadow) {
      tracker.adaptCamera(object.shadow.camera);
      // For the helpers of shadow cameras.
      if (object.target) object.shadow.updateMatrices(object);
    }
  }

  #prepareToDraw(isShown: boolean): void {
    const { object, tracker } = this;
    // Computed here, so that the page can still ask for a new one by setting it to null.
    if (isShown && object.geometry.boundingSphere === null) {
      object.geometry.computeBoundingSphere();
      // A hidden mesh may have had it compared already.
      tracker.existing(object.geometry)?.forgetVisit();
    }
    // Wide lines only want the viewport's size, and the page knows that.
    const isWideLine = object.isLineSegments2 && !Object.hasOwn(object, 'onBeforeRender');
    if (isWideLine) object.onBeforeRender(tracker.viewportSource);
    this.#warnOfCallbacks(isWideLine ? 'onBeforeRender' : undefined);
  }

  #warnOfCallbacks(except?: string): void {
    if (this.hasHook) return;
    for (const name of CALLBACKS) if (this.object[name] !== base[name] && name !== except) this.warn(name);
  }

  #sendCommon(): void {
    const { object, tracker } = this;
    this.sendChanges(this.#common);
    this.#shortCut = ShortCut.none;
    // The checks take a pivot to be unchanged only while there is none.
    if (this.#isPrepared || this.#placement.isInWorld || object.pivot !== null) return;
    this.#name = object.name;
    this.#visible = object.visible;
    this.#castShadow = object.castShadow;
    this.#receiveShadow = object.receiveShadow;
    this.#frustumCulled = object.frustumCulled;
    this.#layers = object.layers.mask;
    this.#renderOrder = object.renderOrder;
    if (!this.#isDrawn) {
      this.#shortCut = ShortCut.node;
      return;
    }
    if (object.customDepthMaterial || object.customDistanceMaterial || object.morphTargetInfluences) return;
    this.#count = object.count;
    this.#geometry = tracker.existing(object.geometry) as GeometryLink | undefined;
    // An array of materials has no link.
    this.#material = tracker.existing(object.material);
    if (this.#geometry !== undefined && this.#material !== undefined) this.#shortCut = ShortCut.drawn;
  }

  #sendParticular(isShown: boolean): void {
    const { object } = this;
    const particular = this.#particular as Snapshot;
    if (this.#isDrawn && isShown && object.boundingSphere === null) {
      // A skinned mesh's bounds depend on bones that the walk may not have met.
      this.tracker.afterWalk.push(() => {
        this.#placement.settle();
        object.computeBoundingSphere();
        this.sendChanges(particular);
      });
      return;
    }
    this.sendChanges(particular);
    if (!this.#isPrepared || !object.shadow?.needsUpdate) return;
    object.shadow.needsUpdate = false;
    this.tracker.outbox.add({
      op: 'edit',
      id: this.id,
      edit: { set: [['shadow', { set: [['needsUpdate', true]] }]] },
    });
  }

  #sendClips(): void {
    if (this.#placement.isInWorld) this.warn('its mixer', 'Leave matrixWorldAutoUpdate on.');
    for (const mixer of this.mixers) mixer.scan(this);
  }

  #adopt(objects: Reflected[]): ObjectLink[] {
    const { tracker } = this;
    tracker.noteReshape();
    const former = this.children.filter((child) => child.parent === this);
    for (const child of former) child.parent = undefined;
    const children = objects.map((object, i) => {
      const child = this.children[i];
      return child?.object === object && !child.isReleased ? child : (tracker.linkOf(object) as ObjectLink);
    });
    for (const child of children) child.parent = this;
    for (const child of former) if (child.parent === undefined) tracker.orphans.push(child);
    tracker.outbox.add({ op: 'children', id: this.id, children: children.map(({ id }) => id) });
    this.children = children.length > 0 ? children : NO_CHILDREN;
    return children;
  }

  /** For a frame that is not sent: objects that are new have no link yet to compute their matrices. */
  placeNewcomers(): void {
    const objects: Object3D[] = this.object.children;
    for (let i = 0; i < objects.length; i++) {
      const known = this.children[i];
      const isKnown = known?.object === objects[i] && !known.isReleased;
      const child = isKnown ? known : (this.tracker.existing(objects[i]) as ObjectLink | undefined);
      if (child === undefined || child.#placement.isInWorld) objects[i].updateMatrixWorld(true);
      else if (objects[i].children.length > 0) child.placeNewcomers();
    }
  }

  override release(): void {
    if (this.isReleased) return;
    const { object, tracker } = this;
    this.#placement.release();
    for (const mixer of this.mixers) mixer.releaseLinks();
    super.release();
    this.parent = undefined;
    for (const child of this.children) if (child.parent === this) child.release();
    this.children = NO_CHILDREN;
    for (const owned of [object.skeleton, object.instanceMatrix, object.instanceColor])
      tracker.release(owned);
  }
}
