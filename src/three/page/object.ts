// The link of an Object3D, and the walk over the scene graph. The walk is what each object costs the page in each
// frame. Plain meshes and nodes therefore take a fast path, of comparisons written out by hand, and fall back on their
// snapshots only when something but the transform has changed (benchmarks: three-meshes, three-foxes).
import { Camera, Object3D, SkinnedMesh } from 'three';
import type { Reflected } from '../protocol.js';
import { adaptCamera } from './camera.js';
import { Link, type LinkTable } from './link.js';
import type { ThreadedMixer } from './mixer.js';
import { COMMON, classPropertiesOf, DRAWN, kindOfObject } from './object-properties.js';
import { ObjectTransform } from './object-transform.js';
import type { GeometryLink } from './resources.js';
import { Snapshot } from './snapshot.js';
import type { WalkContext } from './walk-context.js';

const base = Object3D.prototype;
const CALLBACKS = ['onBeforeRender', 'onAfterRender', 'onBeforeShadow', 'onAfterShadow'] as const;
const { onBeforeRender, onAfterRender, onBeforeShadow, onAfterShadow } = base;
const KNOWN_UPDATES = [base, SkinnedMesh.prototype, Camera.prototype].map((known) => known.updateMatrixWorld);
const NO_CHILDREN: ObjectLink[] = [];
const NO_MIXERS: ThreadedMixer[] = [];
/** Which check an object passes through: none, that of a mesh, line, points or sprite, or that of any other node. */
const FastPath = { none: 0, drawn: 1, node: 2 } as const;

export class ObjectLink extends Link {
  /** The link among whose children this one was last found. */
  parent: ObjectLink | undefined;
  children = NO_CHILDREN;
  mixers = NO_MIXERS;
  readonly #transform: ObjectTransform;
  #fastPath: number = FastPath.none;
  /** The values that were last sent, for the fast path. */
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
  /** Of the properties that only its class has, such as a light's colour. */
  readonly #classSnapshot: Snapshot | undefined;
  /** Of the properties that every object has, or every drawn one. */
  readonly #commonSnapshot: Snapshot;
  readonly #isDrawn: boolean;
  /** Whether its class overrides updateMatrixWorld. That then runs on the page, and the world matrix is sent. */
  readonly #updatesOwnMatrix: boolean;
  /** True for scenes, cameras, lights and LODs, which a plain renderer updates before it draws. */
  readonly #needsPreparing: boolean;
  readonly #context: WalkContext;

  constructor(links: LinkTable, context: WalkContext, object: Reflected) {
    const kind = kindOfObject(object);
    super(links, object, kind ?? 'Object3D', [], links.traits.objectHooks);
    this.#context = context;
    this.#transform = new ObjectTransform(context, this.id, object);
    const classProperties = classPropertiesOf(kind ?? 'Object3D', this.hasHook);
    this.#isDrawn =
      kind !== undefined && Boolean(object.isMesh || object.isLine || object.isPoints || object.isSprite);
    this.#updatesOwnMatrix = !KNOWN_UPDATES.includes(object.updateMatrixWorld);
    this.#commonSnapshot = new Snapshot(this.#isDrawn ? DRAWN : COMMON);
    this.#classSnapshot = classProperties && new Snapshot(classProperties);
    this.#needsPreparing = Boolean(object.isScene || object.isCamera || object.isLight || object.isLOD);
    this.mixers = context.mixers.get(object) ?? NO_MIXERS;
    if (kind === undefined) this.warn('this kind of object');
    if (object.isRectAreaLight && !links.traits.hasAreaLightTables)
      this.warn('the table of area lights', 'Call RectAreaLightUniformsLib.init() in the worker file.');
    if (object.isScene || object.isLight || object.isInstancedMesh) this.releaseOnDispose();
    if (!this.#updatesOwnMatrix) this.#transform.makeMatricesLazy();
  }

  get hasFastPath(): boolean {
    return this.#fastPath !== FastPath.none;
  }

  get isSentAsTrs(): boolean {
    return this.#transform.isSentAsTrs;
  }

  /** Called for a reference, such as a light's target. It is scanned after the walk, unless the walk reaches it. */
  override visit(): void {
    if (this.seenAt !== this.links.walkNumber) this.links.referenced.push(this);
  }

  /** For an object outside the scene. No renderer would update its matrices, so its world matrix is sent as it is. */
  scan(): void {
    this.seenAt = this.links.walkNumber;
    if (this.object.isCamera) adaptCamera(this.object, this.links.traits);
    this.#transform.sendWorld();
    this.#sendCommon();
    if (this.#classSnapshot) this.#classSnapshot.sendChanges(this);
    if (this.mixers.length > 0 && this.parent === undefined)
      this.warn('its mixer', 'Add the object to the scene.');
  }

  /**
   * Sends the changes of this subtree. With `isFrozen`, the world matrices are already final, and are sent as they
   * are.
   */
  walk(isShown: boolean, isFrozen: boolean): void {
    this.seenAt = this.links.walkNumber;
    // An updateMatrixWorld of its own may read any other object's matrices. Those of new objects are right only once
    // the walk has reached them.
    if (this.#updatesOwnMatrix && !isFrozen)
      this.#context.afterWalk.push(() => this.#walkNow(isShown, false));
    else this.#walkNow(isShown, isFrozen);
  }

  #walkNow(isShown: boolean, isFrozen: boolean): void {
    const { object } = this;
    if (!isFrozen && (this.#updatesOwnMatrix || object.isCamera)) object.updateMatrixWorld(true);
    isShown &&= object.visible !== false;
    if (this.#needsPreparing) this.#prepare(isShown);
    if (this.#isDrawn) this.#prepareToDraw(isShown);
    if (isFrozen || this.#updatesOwnMatrix || !object.matrixWorldAutoUpdate) this.#transform.sendWorld();
    else this.#transform.sendLocal();
    this.#sendCommon();
    this.#walkChildren(object.children, isShown, isFrozen);
  }

  #walkChildren(objects: Reflected[], isShown: boolean, isFrozen: boolean): void {
    if (this.#classSnapshot !== undefined) this.#sendClassProperties(isShown);
    if (objects.length !== this.children.length) this.#sendChildren(objects);
    const { walkNumber } = this.links;
    for (let i = 0; i < objects.length; i++) {
      const object = objects[i];
      let child = this.children[i];
      if (child.object !== object || child.parent !== this) child = this.#sendChildren(objects)[i];
      const fastPath = isFrozen ? FastPath.none : child.#fastPath;
      let below: Reflected[] | undefined;
      if (fastPath === FastPath.drawn) below = child.#checkDrawn(object, walkNumber);
      else if (fastPath === FastPath.node) below = child.#checkNode(object);
      if (below === undefined) {
        child.walk(isShown, isFrozen);
        continue;
      }
      child.seenAt = walkNumber;
      if (child.#transform.isSentAsTrs) child.#transform.sendTrs();
      else child.#transform.sendLocal();
      const isLeaf = below.length === 0 && child.children === NO_CHILDREN;
      if (!isLeaf || child.#classSnapshot !== undefined || child.mixers !== NO_MIXERS)
        child.#walkChildren(below, isShown && child.#visible !== false, false);
    }
    if (this.mixers !== NO_MIXERS) this.#sendClips();
  }

  // The fast path's two checks return the object's children if nothing but its transform can have changed. They share
  // no code, because V8 reads a property several times slower at a site that has seen more than four classes.
  #checkNode(object: Reflected): Reflected[] | undefined {
    const isSame =
      object.name === this.#name &&
      object.matrixAutoUpdate === this.#transform.isSentAsTrs &&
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

  #checkDrawn(object: Reflected, walkNumber: number): Reflected[] | undefined {
    const geometry = this.#geometry as GeometryLink;
    const material = this.#material as Link;
    const isSame =
      object.name === this.#name &&
      object.matrixAutoUpdate === this.#transform.isSentAsTrs &&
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
    if (geometry.boundedAt !== walkNumber && !geometry.visitIfBounded()) return undefined;
    if (material.seenAt !== walkNumber) {
      if (material.isReleased) return undefined;
      material.visit();
    }
    return object.children;
  }

  #prepare(isShown: boolean): void {
    const { object, links } = this;
    const { camera } = this.#context;
    if (object.isCamera) adaptCamera(object, links.traits);
    if (object.isScene) this.#warnOfCallbacks();
    if (object.isLOD && isShown && object.autoUpdate && object.layers.test(camera?.layers)) {
      object.update(camera);
      if (object.transition) this.warn('its transition', 'Levels switch at once.');
    }
    if (object.isLight && object.castShadow && object.shadow) {
      adaptCamera(object.shadow.camera, links.traits);
      // A CameraHelper on the page reads the shadow camera's matrices.
      if (object.target) object.shadow.updateMatrices(object);
    }
  }

  #prepareToDraw(isShown: boolean): void {
    const { object, links } = this;
    // Computed here, so that the page can still ask for a new one by setting it to null.
    if (isShown && object.geometry.boundingSphere === null) {
      object.geometry.computeBoundingSphere();
      // A hidden mesh with the same geometry may have had it compared already, without the sphere.
      links.existing(object.geometry)?.forgetVisit();
    }
    // The callback of LineSegments2 only reads the viewport's size, so it can run on the page.
    const isWideLine = object.isLineSegments2 && !Object.hasOwn(object, 'onBeforeRender');
    if (isWideLine) object.onBeforeRender(this.#context.viewportSource);
    this.#warnOfCallbacks(isWideLine ? 'onBeforeRender' : undefined);
  }

  #warnOfCallbacks(except?: string): void {
    if (this.hasHook) return;
    for (const name of CALLBACKS) if (this.object[name] !== base[name] && name !== except) this.warn(name);
  }

  #sendCommon(): void {
    const { object, links } = this;
    this.#commonSnapshot.sendChanges(this);
    this.#fastPath = FastPath.none;
    // The fast path cannot see a change inside a pivot, so an object with one never takes it.
    if (this.#needsPreparing || this.#transform.isSentAsWorld || object.pivot !== null) return;
    this.#name = object.name;
    this.#visible = object.visible;
    this.#castShadow = object.castShadow;
    this.#receiveShadow = object.receiveShadow;
    this.#frustumCulled = object.frustumCulled;
    this.#layers = object.layers.mask;
    this.#renderOrder = object.renderOrder;
    if (!this.#isDrawn) {
      this.#fastPath = FastPath.node;
      return;
    }
    if (object.customDepthMaterial || object.customDistanceMaterial || object.morphTargetInfluences) return;
    this.#count = object.count;
    this.#geometry = links.existing(object.geometry) as GeometryLink | undefined;
    // An array of materials has no link.
    this.#material = links.existing(object.material);
    if (this.#geometry !== undefined && this.#material !== undefined) this.#fastPath = FastPath.drawn;
  }

  #sendClassProperties(isShown: boolean): void {
    const { object } = this;
    const snapshot = this.#classSnapshot as Snapshot;
    if (this.#isDrawn && isShown && object.boundingSphere === null) {
      // A skinned mesh's bounds depend on bones that the walk may not have reached.
      this.#context.afterWalk.push(() => {
        this.#transform.updateIfStale();
        object.computeBoundingSphere();
        snapshot.sendChanges(this);
      });
      return;
    }
    snapshot.sendChanges(this);
    if (!this.#needsPreparing || !object.shadow?.needsUpdate) return;
    object.shadow.needsUpdate = false;
    this.links.outbox.add({
      op: 'edit',
      id: this.id,
      edit: { set: [['shadow', { set: [['needsUpdate', true]] }]] },
    });
  }

  #sendClips(): void {
    if (this.#transform.isSentAsWorld) this.warn('its mixer', 'Leave matrixWorldAutoUpdate on.');
    for (const mixer of this.mixers) mixer.scan(this);
  }

  /** Sends the object's children after they have changed, and returns their links. */
  #sendChildren(objects: Reflected[]): ObjectLink[] {
    const { links } = this;
    this.#context.onHierarchyChange();
    const former = this.children.filter((child) => child.parent === this);
    for (const child of former) child.parent = undefined;
    const children = objects.map((object, i) => {
      const child = this.children[i];
      return child?.object === object && !child.isReleased ? child : (links.linkOf(object) as ObjectLink);
    });
    for (const child of children) child.parent = this;
    for (const child of former) if (child.parent === undefined) this.#context.orphans.push(child);
    links.outbox.add({ op: 'children', id: this.id, children: children.map(({ id }) => id) });
    this.children = children.length > 0 ? children : NO_CHILDREN;
    return children;
  }

  /** For a frame that is not sent. New objects have no link to compute their matrices on use, so that is done now. */
  updateUnlinkedMatrices(): void {
    const objects: Object3D[] = this.object.children;
    for (let i = 0; i < objects.length; i++) {
      const known = this.children[i];
      const isKnown = known?.object === objects[i] && !known.isReleased;
      const child = isKnown ? known : (this.links.existing(objects[i]) as ObjectLink | undefined);
      if (child === undefined || child.#transform.isSentAsWorld) objects[i].updateMatrixWorld(true);
      else if (objects[i].children.length > 0) child.updateUnlinkedMatrices();
    }
  }

  override release(): void {
    if (this.isReleased) return;
    const { object, links } = this;
    this.#transform.release();
    for (const mixer of this.mixers) mixer.releaseLinks();
    super.release();
    this.parent = undefined;
    for (const child of this.children) if (child.parent === this) child.release();
    this.children = NO_CHILDREN;
    for (const owned of [object.skeleton, object.instanceMatrix, object.instanceColor]) links.release(owned);
  }
}
