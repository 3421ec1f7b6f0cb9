// The link of an Object3D, and the walk over the scene graph. The walk is what each object costs the page in each
// frame. Plain meshes and nodes therefore take a fast path, of comparisons written out by hand, and fall back on their
// snapshots only when something but the transform has changed (benchmarks: three-meshes, three-foxes).
import { BatchedMesh, Camera, Object3D, SkinnedMesh } from 'three';
import type { CallbackName, Reflected } from '../../protocol.js';
import { BatchInstances } from './batch.js';
import { adaptCamera } from './camera.js';
import { isEmpty } from './empty-function.js';
import type { GeometryLink } from './geometry.js';
import { LazyMatrices } from './lazy-matrices.js';
import { Link, type LinkTable } from './link.js';
import type { MaterialLink } from './material.js';
import type { ThreadedMixer } from './mixer.js';
import { COMMON, classPropertiesOf, DRAWN, kindOfObject } from './object-properties.js';
import { ObjectTransform } from './object-transform.js';
import { releaseShadowMap } from './shadow-map.js';
import { Snapshot } from './snapshot.js';
import type { WalkContext } from './walk-context.js';

const base = Object3D.prototype;
const CALLBACKS = ['onBeforeRender', 'onAfterRender', 'onBeforeShadow', 'onAfterShadow'] as const;
/** Undefined for one that the application has already replaced, so that no object passes for having none. */
const [onBeforeRender, onAfterRender, onBeforeShadow, onAfterShadow] = CALLBACKS.map((name) =>
  isEmpty(base[name]) ? base[name] : undefined,
);
const KNOWN_UPDATES = [base, SkinnedMesh.prototype, Camera.prototype].map((known) => known.updateMatrixWorld);
/** Null, or undefined in releases that have no pivots. */
const noPivot = (new Object3D() as Reflected).pivot;
const NO_CHILDREN: ObjectLink[] = [];
const NO_MIXERS: ThreadedMixer[] = [];
/**
 * Which check an object passes through: none; that of a mesh, line, points or sprite; that of any other node; or the
 * latter for one of the former that is hidden.
 */
const FastPath = { none: 0, drawn: 1, node: 2, hidden: 3 } as const;

/** Whether the page must call it. A BatchedMesh culls and sorts on the render thread, unless it has its own sort. */
export function hasCallback(object: Reflected, name: CallbackName): boolean {
  if (!object.isBatchedMesh || object[name] !== BatchedMesh.prototype[name]) return !isEmpty(object[name]);
  return name === 'onBeforeRender' && Boolean(object.customSort);
}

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
  #material: MaterialLink | undefined;
  /** Of the properties that only its class has, such as a light's colour. */
  readonly #classSnapshot: Snapshot | undefined;
  readonly #commonSnapshot = new Snapshot(COMMON);
  /** Only a mesh, line, points or sprite has it. */
  readonly #drawnSnapshot: Snapshot | undefined;
  readonly #batch: BatchInstances | undefined;
  /** Whether it has been rendered as a scene. */
  isRoot = false;
  /** Whether its class overrides updateMatrixWorld. That then runs on the page, and the world matrix is sent. */
  #updatesOwnMatrix: boolean;
  /** True for scenes, cameras, lights and LODs, which a plain renderer updates before it draws. */
  readonly #needsPreparing: boolean;
  readonly #context: WalkContext;

  constructor(links: LinkTable, context: WalkContext, object: Reflected) {
    const kind = kindOfObject(object, links.traits.isWebGl);
    super(links, object, { kind: kind ?? 'Object3D', hooks: links.traits.objectHooks });
    this.#context = context;
    this.#transform = new ObjectTransform(context, this.id, object);
    const classProperties = classPropertiesOf(kind ?? 'Object3D', this.hasHook);
    if (object.isMesh || object.isLine || object.isPoints || object.isSprite)
      this.#drawnSnapshot = new Snapshot(DRAWN);
    if (object.isBatchedMesh) this.#batch = new BatchInstances(this);
    this.#updatesOwnMatrix = !KNOWN_UPDATES.includes(object.updateMatrixWorld);
    this.#classSnapshot = classProperties && new Snapshot(classProperties);
    this.#needsPreparing = Boolean(object.isScene || object.isCamera || object.isLight || object.isLOD);
    this.mixers = context.mixers.get(object) ?? NO_MIXERS;
    if (kind === undefined) this.warn('this kind of object');
    if (object.isLight) links.hasNewShaders = true;
    // Not a scene: React Three Fiber calls `dispose` on each property of that, and would take the listeners for one.
    if (object.isLight || object.isInstancedMesh) this.releaseOnDispose();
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
    this.#sendProperties(false);
    if (this.#drawnSnapshot === undefined) this.#classSnapshot?.sendChanges(this);
    if (this.mixers.length > 0 && this.parent === undefined)
      this.warn('its mixer', 'Add the object to the scene.');
  }

  /** Sends what a callback of the object is likely to have changed: all of its own but its children and skeleton. */
  rescan(): void {
    this.seenAt = this.links.walkNumber;
    if (this.#transform.isSentAsWorld) this.#transform.sendWorld();
    else this.#transform.sendLocal();
    this.#sendProperties(true);
    if (!this.object.isSkinnedMesh) this.#classSnapshot?.sendChanges(this);
    this.#batch?.sendChanges();
  }

  /**
   * Sends the changes of this subtree. With `isFrozen`, the world matrices are already final, and are sent as they
   * are.
   */
  walk(isShown: boolean, isFrozen: boolean): void {
    this.seenAt = this.links.walkNumber;
    this.#updatesOwnMatrix = !KNOWN_UPDATES.includes(this.object.updateMatrixWorld);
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
    const isDrawn = this.#drawnSnapshot !== undefined && (isShown || this.hasHook || this.#context.showsAll);
    if (isDrawn) this.#computeBounds();
    if (isFrozen || this.#updatesOwnMatrix || !object.matrixWorldAutoUpdate) this.#transform.sendWorld();
    else this.#transform.sendLocal();
    this.#sendProperties(isDrawn);
    if (isDrawn && isShown && this.#hasAnyCallback()) {
      this.#context.withCallbacks.push(object);
      this.#fastPath = FastPath.none;
    }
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
      if (fastPath === FastPath.drawn) below = isShown ? child.#checkDrawn(object, walkNumber) : undefined;
      else if (fastPath === FastPath.node) below = child.#checkNode(object);
      else if (fastPath === FastPath.hidden && !(isShown && child.#visible) && !this.#context.showsAll)
        below = child.#checkNode(object);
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
      object.pivot === noPivot;
    return isSame ? object.children : undefined;
  }

  #checkDrawn(object: Reflected, walkNumber: number): Reflected[] | undefined {
    const geometry = this.#geometry as GeometryLink;
    const material = this.#material as MaterialLink;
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
      object.pivot === noPivot &&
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
    if (geometry.boundedAt !== walkNumber && !geometry.visitIfBounded(walkNumber)) return undefined;
    if (!material.isQuiet) {
      if (material.isReleased) return undefined;
      material.visit();
      if (material.hasCallback) return undefined;
    }
    return object.children;
  }

  #prepare(isShown: boolean): void {
    const { object, links } = this;
    const { camera } = this.#context;
    if (object.isCamera) adaptCamera(object, links.traits);
    if (object.isLOD && isShown && object.autoUpdate && object.layers.test(camera?.layers)) {
      object.update(camera);
      if (object.transition && !links.traits.isWebGl) this.warn('its transition', 'Levels switch at once.');
    }
    if (object.isLight && object.castShadow && object.shadow) {
      adaptCamera(object.shadow.camera, links.traits);
      // A CameraHelper on the page reads the shadow camera's matrices.
      if (object.target || object.isSunLight) object.shadow.updateMatrices(object, camera);
      if (isShown && object.layers.test(camera?.layers)) this.#context.shadowLights.push(object);
    }
  }

  /** Computed here, so that the page can still ask for a new one by setting it to null. */
  #computeBounds(): void {
    const { geometry } = this.object;
    if (geometry.boundingSphere !== null) return;
    geometry.computeBoundingSphere();
    this.links.existing(geometry)?.forgetVisit();
  }

  #hasAnyCallback(): boolean {
    const { object, links } = this;
    if (!this.hasHook && CALLBACKS.some((name) => hasCallback(object, name))) return true;
    const materials: Reflected[] = [object.material].flat();
    return materials.some((material) => material && (links.existing(material) as MaterialLink)?.hasCallback);
  }

  /** Also chooses the fast path for the next walk. */
  #sendProperties(isDrawn: boolean): void {
    const { object, links } = this;
    this.#commonSnapshot.sendChanges(this);
    this.#fastPath = FastPath.none;
    if (isDrawn) {
      this.#drawnSnapshot?.sendChanges(this);
      this.#geometry = links.existing(object.geometry) as GeometryLink | undefined;
      // An array of materials has no link.
      this.#material = object.material
        ? (links.existing(object.material) as MaterialLink | undefined)
        : undefined;
      const hasParts = this.#material === undefined || object.morphTargetInfluences || object.morphTexture;
      if (hasParts) this.#geometry?.visitParts();
      if (
        hasParts ||
        this.#geometry === undefined ||
        object.customDepthMaterial ||
        object.customDistanceMaterial
      )
        return;
    }
    // The fast path cannot see a change inside a pivot, so an object with one never takes it.
    if (this.#needsPreparing || this.#transform.isSentAsWorld || object.pivot) return;
    this.#name = object.name;
    this.#visible = object.visible;
    this.#castShadow = object.castShadow;
    this.#receiveShadow = object.receiveShadow;
    this.#frustumCulled = object.frustumCulled;
    this.#layers = object.layers.mask;
    this.#renderOrder = object.renderOrder;
    this.#count = object.count;
    if (this.#drawnSnapshot === undefined) this.#fastPath = FastPath.node;
    else if (!isDrawn) this.#fastPath = FastPath.hidden;
    else if (object.visible !== false) this.#fastPath = FastPath.drawn;
  }

  #sendClassProperties(isShown: boolean): void {
    const { object } = this;
    const snapshot = this.#classSnapshot as Snapshot;
    const isDrawable = this.#drawnSnapshot !== undefined;
    if (isDrawable && !isShown && !this.hasHook && !this.#context.showsAll) return;
    if (isDrawable && object.boundingSphere === null) {
      // A skinned mesh's bounds depend on bones that the walk may not have reached.
      this.#context.afterWalk.push(() => {
        LazyMatrices.of(object).update(false);
        object.computeBoundingSphere();
        snapshot.sendChanges(this);
      });
    } else snapshot.sendChanges(this);
    this.#batch?.sendChanges();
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
    for (const child of children) {
      child.parent = this;
      child.#transform.parent = this.object;
    }
    for (const child of former) if (child.parent === undefined) this.#context.orphans.push(child);
    links.outbox.add({ op: 'children', id: this.id, children: children.map(({ id }) => id) });
    this.children = children.length > 0 ? children : NO_CHILDREN;
    return children;
  }

  override release(): void {
    if (this.isReleased) return;
    const { object, links } = this;
    this.#transform.release();
    for (const mixer of this.mixers) mixer.releaseLinks();
    super.release();
    this.parent = undefined;
    releaseShadowMap(links, object);
    for (const child of this.children) if (child.parent === this) child.release();
    this.children = NO_CHILDREN;
    for (const owned of [object.skeleton, object.instanceMatrix, object.instanceColor]) links.release(owned);
  }
}
