// The link of an Object3D. scene-table.ts says when each of its parts is called.
import { BatchedMesh, Camera, Object3D, SkinnedMesh } from 'three';
import type { CallbackName, Reflected } from '../../protocol.js';
import { BatchInstances } from './batch.js';
import { adaptCamera } from './camera.js';
import { isEmpty } from './empty-function.js';
import type { GeometryLink } from './geometry.js';
import { LazyMatrices } from './lazy-matrices.js';
import { computeAnglesOnUse } from './lazy-rotation.js';
import { Link, type LinkTable } from './link.js';
import type { MaterialLink } from './material.js';
import type { ThreadedMixer } from './mixer.js';
import { COMMON, classPropertiesOf, DRAWN, isDrawable, kindOfObject } from './object-properties.js';
import { ObjectTransform } from './object-transform.js';
import { CALLBACKS, isSameList, type Rows } from './rows.js';
import type { SceneTable } from './scene-table.js';
import { aimShadow, releaseShadowMap } from './shadow-map.js';
import { Snapshot } from './snapshot.js';
import type { WalkContext } from './walk-context.js';

const KNOWN_UPDATES = [Object3D, SkinnedMesh, Camera].map(({ prototype }) => prototype.updateMatrixWorld);
const NONE: never[] = [];

/** Whether the page must call it. A BatchedMesh culls and sorts on the render thread, unless it has its own sort. */
export function hasCallback(object: Reflected, name: CallbackName): boolean {
  if (!object.isBatchedMesh || object[name] !== BatchedMesh.prototype[name]) return !isEmpty(object[name]);
  return name === 'onBeforeRender' && Boolean(object.customSort);
}

export class ObjectLink extends Link {
  /** The link among whose children this one was last found. */
  parent: ObjectLink | undefined;
  /** The table of the scene that it was last walked in. */
  table: SceneTable<ObjectLink> | undefined;
  row = 0;
  #rows: Rows<ObjectLink> | undefined;
  #children: ObjectLink[] = NONE;
  /** The children as they were last sent. Undefined once one of them has been taken away behind its back. */
  #sentChildren: Reflected[] | undefined = NONE;
  #mixers: ThreadedMixer[];
  /** Whether it and all above it were visible at its last update. */
  #isShown = false;
  /** Its own flag, as its descendants last heard of it. */
  #isVisible = true;
  #geometry: GeometryLink | undefined;
  #material: MaterialLink | undefined;
  readonly #transform: ObjectTransform;
  readonly #commonSnapshot = new Snapshot(COMMON);
  /** Only a mesh, line, points or sprite has it. */
  readonly #drawnSnapshot: Snapshot | undefined;
  /** Of the properties that only its class has, such as a light's colour. */
  readonly #classSnapshot: Snapshot | undefined;
  readonly #batch: BatchInstances | undefined;
  readonly #context: WalkContext;

  constructor(links: LinkTable, context: WalkContext, object: Reflected) {
    const kind = kindOfObject(object, links.traits.isWebGl);
    super(links, object, { kind: kind ?? 'Object3D', hooks: links.traits.objectHooks });
    this.#context = context;
    this.#transform = new ObjectTransform(context, this.id, object);
    const classProperties = classPropertiesOf(kind ?? 'Object3D', this.hasHook);
    this.#classSnapshot = classProperties && new Snapshot(classProperties);
    if (isDrawable(object)) this.#drawnSnapshot = new Snapshot(DRAWN);
    if (object.isBatchedMesh) this.#batch = new BatchInstances(this);
    if (object.isBone) computeAnglesOnUse(object);
    this.#mixers = context.mixers.get(object) ?? NONE;
    if (kind === undefined) this.warn('this kind of object');
    if (object.isLight) links.hasNewShaders = true;
    // Not a scene: React Three Fiber calls `dispose` on each property of that, and would take the listeners for one.
    if (object.isLight || object.isInstancedMesh) this.releaseOnDispose();
    if (!this.#updatesOwnMatrix) this.#transform.makeMatricesLazy();
  }

  /** Whether its class overrides updateMatrixWorld. That then runs on the page, and the world matrix is sent. */
  get #updatesOwnMatrix(): boolean {
    return !KNOWN_UPDATES.includes(this.object.updateMatrixWorld);
  }

  setMixers(mixers: ThreadedMixer[]): void {
    this.#mixers = mixers;
    this.#makeDue();
  }

  /** Called for a reference, such as a light's target. It is scanned after the walk, unless it is in the scene. */
  override visit(): void {
    const isInScene = this.table !== undefined && (this.#context.table ?? this.table) === this.table;
    if (!isInScene && this.seenAt !== this.links.walkNumber) this.links.referenced.push(this);
  }

  /** For an object outside the scene. No renderer would update its matrices, so its world matrix is sent as it is. */
  scan(): void {
    this.seenAt = this.links.walkNumber;
    if (this.object.isCamera) adaptCamera(this.object, this.links.traits);
    this.#transform.sendWorld();
    this.#commonSnapshot.sendChanges(this);
    if (this.#drawnSnapshot === undefined) this.#classSnapshot?.sendChanges(this);
    if (this.#mixers.length > 0 && this.parent === undefined)
      this.warn('its mixer', 'Add the object to the scene.');
    this.#makeDue();
  }

  /** Sends what a callback of the object is likely to have changed: all of its own but its children and skeleton. */
  rescan(): void {
    this.seenAt = this.links.walkNumber;
    if (this.#transform.isSentAsWorld) this.#transform.sendWorld();
    else this.#transform.sendLocal();
    this.#commonSnapshot.sendChanges(this);
    this.#sendDrawn();
    if (!this.object.isSkinnedMesh) this.#classSnapshot?.sendChanges(this);
    this.#batch?.sendChanges();
    this.#makeDue();
  }

  join(table: SceneTable<ObjectLink>): void {
    if (this.table === table) return;
    // It is being rendered as a scene of its own, and its parent must take it back.
    if (table.root === this && this.parent !== undefined) this.parent.#forgetChildren();
    this.#leave();
    this.table = table;
    table.withoutRows.add(this);
    // Its children have yet to join.
    if (this.#children.length > 0) this.#sentChildren = undefined;
  }

  /** For a root. It may have been taken from a scene whose next walk has yet to find that out. */
  leaveFormerParent(): void {
    const { parent } = this;
    this.#transform.setParent(this.object.parent);
    if (parent === undefined || this.object.parent !== null) return;
    this.parent = undefined;
    parent.#forgetChildren();
    parent.#setChildren(parent.#children.filter((child) => child !== this && child.parent === parent));
  }

  #leave(): void {
    const { table } = this;
    if (table === undefined) return;
    this.#removeRow();
    table.withoutRows.delete(this);
    table.departures++;
    this.table = undefined;
    for (const child of this.#children) if (child.parent === this && child.table === table) child.#leave();
  }

  #removeRow(): void {
    this.#rows?.remove(this);
    this.#rows = undefined;
    this.#transform.follow(undefined);
    this.table?.withExtras.delete(this);
  }

  /** Has the next walk compare it in full. */
  #makeDue(): void {
    if (this.#rows === undefined) return;
    this.#removeRow();
    this.table?.withoutRows.add(this);
  }

  #forgetChildren(): void {
    this.#sentChildren = undefined;
    this.#makeDue();
  }

  addSubtreeTo(due: ObjectLink[]): void {
    this.forgetVisit();
    due.push(this);
    this.#addDescendantsTo(due);
  }

  #addDescendantsTo(due: ObjectLink[]): void {
    for (const child of this.#children)
      if (child.parent === this && child.table === this.table) child.addSubtreeTo(due);
  }

  /** Sends the object's children if they have changed. The new ones join its table, and are added to `due`. */
  sendChildren(due: ObjectLink[]): void {
    const { links } = this;
    const objects: Reflected[] = this.object.children;
    const sent = this.#sentChildren;
    if (sent?.length === objects.length && isSameList(objects, sent)) return;
    const table = this.table as SceneTable<ObjectLink>;
    const former = this.#children;
    const children = objects.map((object, i) =>
      former[i]?.object === object && !former[i].isReleased
        ? former[i]
        : (links.linkOf(object) as ObjectLink),
    );
    const kept = new Set(children);
    for (const child of former) {
      if (child.parent !== this || kept.has(child)) continue;
      child.parent = undefined;
      // It may be a scene of its own by now.
      if (child.table?.root !== child) child.#leave();
      this.#context.orphans.push(child);
    }
    for (const child of children) {
      if (child.parent === this && child.table === table) continue;
      if (child.parent !== undefined && child.parent !== this) child.parent.#forgetChildren();
      child.parent = this;
      child.#transform.setParent(this.object);
      child.join(table);
      child.addSubtreeTo(due);
    }
    this.#setChildren(children);
    this.#sentChildren = objects.slice();
  }

  #setChildren(children: ObjectLink[]): void {
    this.links.outbox.add({ op: 'children', id: this.id, children: children.map(({ id }) => id) });
    this.#children = children;
  }

  /** Compares the object in full, once in a walk. Adds the descendants that this affects to `due`. */
  update(due: ObjectLink[]): void {
    const { object, links } = this;
    const isShown = this.#findIfShown();
    if (this.seenAt === links.walkNumber && isShown === this.#isShown) return;
    this.seenAt = links.walkNumber;
    this.#isShown = isShown;
    const { isFrozen } = this.table as SceneTable<ObjectLink>;
    const updatesOwnMatrix = this.#updatesOwnMatrix;
    if (!isFrozen && (updatesOwnMatrix || object.isCamera)) object.updateMatrixWorld(true);
    const isPrepared = object.isCamera || object.isLight || object.isLOD;
    if (isPrepared) this.#prepare(due);
    if (updatesOwnMatrix || this.#isVisible !== (object.visible !== false)) this.#addDescendantsTo(due);
    this.#isVisible = object.visible !== false;

    // Nothing forces a root's world matrix to follow its local one, so the application may have written to it.
    const isFixedRoot = this.table?.root === this && !object.matrixAutoUpdate && !isFrozen;
    if (isFixedRoot && object.matrixWorldNeedsUpdate) object.updateWorldMatrix(false, false);
    if (isFixedRoot) object.matrixWorldNeedsUpdate = false;
    if (isFrozen || updatesOwnMatrix || isFixedRoot || !object.matrixWorldAutoUpdate)
      this.#transform.sendWorld();
    else this.#transform.sendLocal();
    this.#commonSnapshot.sendChanges(this);
    const isDrawn = this.#drawnSnapshot !== undefined && this.#sendsContents;
    const isPlain = !isDrawn || this.#sendDrawn();
    const hasCallbacks = isDrawn && this.#hasAnyCallback();
    if (hasCallbacks) this.#context.withCallbacks[isShown ? 'add' : 'delete'](object);
    this.#sendClassProperties();

    // A row cannot see a change inside a pivot.
    const needsLink =
      isPrepared || updatesOwnMatrix || object.pivot || object.isScene || isFixedRoot || this.hasHook;
    this.#place(!needsLink && isPlain && !hasCallbacks && this.#sentChildren !== undefined);
    if (this.#mixers.length > 0) this.table?.withExtras.add(this);
  }

  #findIfShown(): boolean {
    const root = this.table?.root;
    for (
      let link: ObjectLink | undefined = this;
      link !== undefined;
      link = link === root ? undefined : link.parent
    )
      if (link.object.visible === false) return false;
    return true;
  }

  /** A hidden mesh's geometry and materials are left unread, as a plain renderer leaves them. */
  get #sendsContents(): boolean {
    return this.#isShown || this.hasHook || this.#context.showsAll;
  }

  #place(hasRow: boolean): void {
    const table = this.table as SceneTable<ObjectLink>;
    if (!hasRow) {
      this.#makeDue();
      return;
    }
    this.#removeRow();
    table.withoutRows.delete(this);
    const isDrawn = this.#drawnSnapshot !== undefined && this.#isShown;
    const { trsOffset } = this.#transform;
    this.#rows = isDrawn ? table.drawn : table.nodes;
    this.#rows.add(this, this.#sentChildren as Reflected[], trsOffset);
    if (isDrawn) {
      const [geometry, material] = [this.#geometry as GeometryLink, this.#material as MaterialLink];
      this.#rows.setResources(this, geometry.object, geometry.record, material.object);
      this.#rows.setQuiet(this, material);
    }
    if (trsOffset >= 0) this.#transform.follow(table);
    if (trsOffset < 0 || this.#classSnapshot !== undefined) table.withExtras.add(this);
  }

  /** For a row that is as it was, but whose geometry is not. */
  visitGeometry(due: ObjectLink[]): void {
    const geometry = this.#geometry as GeometryLink;
    if (geometry.isReleased || geometry.object.boundingSphere === null) this.update(due);
    else {
      geometry.visit();
      this.visitMaterial(due);
    }
  }

  /** For a row that is as it was, but whose material may not be. */
  visitMaterial(due: ObjectLink[]): void {
    const material = this.#material as MaterialLink;
    if (!material.isReleased) material.visit();
    if (material.isReleased || material.hasCallback) this.update(due);
    else this.#rows?.setQuiet(this, material);
  }

  /** Sends what its row leaves out. Clips come last in a walk, since they find their bones by name. */
  sendExtras(): void {
    const transform = this.#transform;
    if (this.seenAt !== this.links.walkNumber) {
      if (transform.isSentAsWorld) transform.sendWorld();
      else if (transform.trsOffset < 0) transform.sendLocal();
      this.#sendClassProperties();
    }
    if (this.#mixers.length > 0 && this.#transform.isSentAsWorld)
      this.warn('its mixer', 'Leave matrixWorldAutoUpdate on.');
    for (const mixer of this.#mixers) mixer.scan(this);
  }

  /** Does what a plain renderer does to cameras, lights and LODs before it draws. */
  #prepare(due: ObjectLink[]): void {
    const { object, links } = this;
    const { camera } = this.#context;
    const isSeen = this.#isShown && object.layers.test(camera?.layers);
    if (object.isCamera) adaptCamera(object, links.traits);
    if (object.isLOD && isSeen && object.autoUpdate) {
      object.update(camera);
      for (const level of this.#children)
        if (level.#isVisible !== (level.object.visible !== false)) due.push(level);
      if (object.transition && !links.traits.isWebGl) this.warn('its transition', 'Levels switch at once.');
    }
    if (object.isLight && object.castShadow && object.shadow) {
      adaptCamera(object.shadow.camera, links.traits);
      if (object.isSunLight) object.shadow.updateMatrices(object, camera);
      else if (object.target) aimShadow(object);
      this.#context.shadowLights[isSeen ? 'add' : 'delete'](object);
    }
  }

  #hasAnyCallback(): boolean {
    const { object, links } = this;
    if (!this.hasHook && CALLBACKS.some((name) => hasCallback(object, name))) return true;
    if (this.#material !== undefined) return this.#material.hasCallback;
    const materials: Reflected[] = [object.material].flat();
    return materials.some((material) => material && (links.existing(material) as MaterialLink)?.hasCallback);
  }

  /** Sends the geometry and the materials. Returns whether a row could stand for them. */
  #sendDrawn(): boolean {
    const { object, links } = this;
    const { geometry, material } = object;
    // Computed here, so that the page can still ask for a new one by setting it to null.
    if (geometry.boundingSphere === null) {
      geometry.computeBoundingSphere();
      links.existing(geometry)?.forgetVisit();
    }
    this.#drawnSnapshot?.sendChanges(this);
    this.#geometry = links.existing(geometry) as GeometryLink | undefined;
    // An array of materials has no link.
    this.#material = material ? (links.existing(material) as MaterialLink | undefined) : undefined;
    const hasParts = this.#material === undefined || object.morphTargetInfluences || object.morphTexture;
    if (hasParts) this.#geometry?.visitParts();
    return (
      !hasParts &&
      this.#geometry !== undefined &&
      !object.customDepthMaterial &&
      !object.customDistanceMaterial
    );
  }

  #sendClassProperties(): void {
    const { object } = this;
    const isDrawable = this.#drawnSnapshot !== undefined;
    if (this.#classSnapshot !== undefined && (!isDrawable || this.#sendsContents)) {
      if (isDrawable && object.boundingSphere === null) {
        // That of a skinned mesh depends on its bindMatrixInverse, which follows its world matrix.
        LazyMatrices.of(object).update(false);
        object.computeBoundingSphere();
      }
      this.#classSnapshot.sendChanges(this);
      this.#batch?.sendChanges();
    }
  }

  /** For one that has left its scene. It is kept if its counterpart has what could not be made again on its return. */
  releaseUnused(): void {
    const { shadow, instanceMatrix, instanceColor } = this.object;
    const hasFrozenShadow =
      shadow?.map && !(shadow.autoUpdate && this.links.host?.renderer.shadowMap.autoUpdate);
    const hasDroppedArray = instanceMatrix?.array === null || instanceColor?.array === null;
    if (hasFrozenShadow || hasDroppedArray) this.parent = undefined;
    else this.release();
  }

  override release(): void {
    if (this.isReleased) return;
    const { object, links } = this;
    this.#leave();
    this.#transform.release();
    for (const mixer of this.#mixers) mixer.releaseLinks();
    super.release();
    if (this.parent !== undefined) this.parent.#forgetChildren();
    this.parent = undefined;
    releaseShadowMap(links, object);
    for (const child of this.#children) if (child.parent === this) child.releaseUnused();
    this.#children = NONE;
    for (const owned of [object.skeleton, object.instanceMatrix, object.instanceColor]) links.release(owned);
  }
}
