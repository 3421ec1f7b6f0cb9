import { AnimationClip, Skeleton, type Vector4 } from 'three';
import { bufferClasses, geometryClasses, kindIn, textureClasses } from '../classes.js';
import { GLOBALS, type Reflected, type Traits, type View } from '../protocol.js';
import { Globals } from './globals.js';
import type { Link } from './link.js';
import { ClipLink, type ThreadedMixer } from './mixer.js';
import { ObjectLink } from './object.js';
import { Outbox, type Packet } from './outbox.js';
import { Poses } from './poses.js';
import { ReadAhead } from './read-ahead.js';
import { BufferLink, GeometryLink, INTERLEAVED_ATTRIBUTE, MaterialLink, PlainLink } from './resources.js';
import { SkeletonLink } from './skeleton.js';
import { livesOnGpu, TextureLink } from './textures.js';

/** A scene whose shape keeps changing would pay more for listing its objects than reading ahead saves. */
const SETTLING_PASSES = 8;

/** Knows what the render thread has, and writes down how the page's objects differ from that. */
export class Tracker {
  readonly traits: Traits;
  readonly outbox = new Outbox();
  readonly poses = new Poses(this.outbox);
  readonly mixers = new WeakMap<object, ThreadedMixer[]>();
  /** Calls of render(), whether or not they were sent. */
  renders = 0;
  /** Frames sent so far. */
  frames = 0;
  /** Walks so far. */
  pass = 0;
  /** The camera of the walk in progress. */
  camera: Reflected | undefined;
  /** What a callback that asks only for the viewport gets in place of the renderer. */
  readonly viewportSource = {
    getViewport: (target: Vector4): Vector4 => target.fromArray((this.#view as View).viewport),
  };
  readonly afterWalk: (() => void)[] = [];
  /** Objects and skeletons that something in this pass refers to. */
  readonly referred: Link[] = [];
  /** Objects that left their parent in this frame. Those that found no other are released at its end. */
  readonly orphans: ObjectLink[] = [];
  readonly #links = new WeakMap<object, Link>();
  readonly #warnings = new WeakMap<object, Set<string>>();
  readonly #onRelease: () => void;
  /** What the application drops without disposing of it is released too. */
  readonly #collected = new FinalizationRegistry<number>((id) => this.#sendRelease(id));
  readonly #globals = new Globals();
  /** By scene. Forgotten when any object's children change, so that it keeps nothing removed alive. */
  #readAheads: WeakMap<ObjectLink, ReadAhead> | undefined;
  #reshapedAt = 0;
  #hasNewLinks = false;
  #lastId: number = GLOBALS;
  #view: View | undefined;
  #scene: Reflected | undefined;

  constructor(traits: Traits, onRelease: () => void) {
    this.traits = traits;
    this.#onRelease = onRelease;
  }

  register(object: object, link: Link): number {
    this.#links.set(object, link);
    this.#hasNewLinks = true;
    this.#collected.register(object, ++this.#lastId, link);
    return this.#lastId;
  }

  unregister(link: Link): void {
    this.#links.delete(link.object);
    this.#collected.unregister(link);
    this.#sendRelease(link.id);
  }

  #sendRelease(id: number): void {
    this.poses.free(id);
    this.outbox.add({ op: 'release', id });
    this.#onRelease();
  }

  existing(object: object): Link | undefined {
    return this.#links.get(object);
  }

  release(object: object | null | undefined): void {
    if (object) this.#links.get(object)?.release();
  }

  /** The link of something with an identity, made on first use. Other values have none. */
  linkOf(object: Reflected): Link | undefined {
    const known = this.#links.get(object);
    if (known !== undefined) return known;
    if (object.isObject3D) return new ObjectLink(this, object);
    if (object.isMaterial) return new MaterialLink(this, object);
    if (object.isBufferGeometry)
      return new GeometryLink(this, object, kindIn(geometryClasses, object) as string);
    if (object.isTexture && !livesOnGpu(object)) {
      return new TextureLink(this, object, kindIn(textureClasses, object) as string);
    }
    if (object.isInterleavedBufferAttribute) {
      return new PlainLink(this, object, 'InterleavedBufferAttribute', INTERLEAVED_ATTRIBUTE);
    }
    if (object instanceof Skeleton) return new SkeletonLink(this, object, 'Skeleton');
    if (object instanceof AnimationClip) return new ClipLink(this, object);
    const isStorage = object.isStorageBufferAttribute || object.isStorageInstancedBufferAttribute;
    if (!ArrayBuffer.isView(object.array) || isStorage) return undefined;
    const kind = kindIn(bufferClasses, object);
    return kind === undefined ? undefined : new BufferLink(this, object, kind);
  }

  warnOnce(object: object, message: string): void {
    const given = this.#warnings.get(object) ?? new Set();
    if (given.has(message)) return;
    this.#warnings.set(object, given.add(message));
    console.warn(`renderpipe/three: ${message}`);
  }

  /** Whether a plain renderer would have updated the object's matrices, for the walk in progress. */
  isUpdating(object: Reflected | null): boolean {
    while (object !== null && object !== this.#scene) object = object.parent;
    return object?.matrixWorldAutoUpdate === true;
  }

  /** A renderer gives each camera its own clip space. */
  adaptCamera(camera: Reflected): void {
    const { coordinateSystem, reversedDepth } = this.traits;
    if (camera.coordinateSystem === coordinateSystem && (camera.reversedDepth || !reversedDepth)) return;
    camera.coordinateSystem = coordinateSystem;
    camera._reversedDepth ||= reversedDepth;
    camera.updateProjectionMatrix?.();
  }

  /** What a call of render() does on the page, even when its frame is not sent. */
  beginRender(scene: Reflected, camera: Reflected, isSent: boolean): void {
    this.renders++;
    if (!isSent && scene.matrixWorldAutoUpdate) {
      const link = this.#links.get(scene) as ObjectLink | undefined;
      if (link === undefined) scene.updateMatrixWorld();
      else link.placeNewcomers();
    }
    this.adaptCamera(camera);
    if (!camera.matrixWorldAutoUpdate) return;
    // Unlike the other, this form reaches what a camera carries, such as an audio listener.
    if (camera.parent === null) camera.updateMatrixWorld();
    else if (scene.matrixWorldAutoUpdate) camera.updateWorldMatrix(true, false);
  }

  noteReshape(): void {
    this.#readAheads = undefined;
    this.#reshapedAt = this.pass;
  }

  #readAhead(root: ObjectLink): void {
    if (this.pass - this.#reshapedAt < SETTLING_PASSES) return;
    this.#readAheads ??= new WeakMap();
    if (!this.#readAheads.has(root)) this.#readAheads.set(root, new ReadAhead(root));
    this.#readAheads.get(root)?.read();
  }

  addDraw(scene: Reflected, camera: Reflected, view: View): void {
    this.pass++;
    this.#scene = scene;
    this.#view = view;
    this.camera = camera;
    try {
      const root = this.linkOf(scene) as ObjectLink;
      // The mirror of a branch has no parent to take its place from.
      const isBranch = scene.parent !== null;
      if (isBranch && scene.matrixWorldAutoUpdate) scene.updateMatrixWorld(true);
      this.#readAhead(root);
      root.walk(true, isBranch || !scene.matrixWorldAutoUpdate);
      for (const action of this.afterWalk) action();
      const eye = this.linkOf(camera) as ObjectLink;
      eye.visit();
      for (const link of this.referred) if (link.seenAt !== this.pass) link.scan();
      if (this.#hasNewLinks) this.#sendGlobals();
      this.outbox.addPass({ op: 'draw', view, scene: root.id, camera: eye.id });
    } finally {
      this.afterWalk.length = this.referred.length = 0;
      this.#scene = this.camera = undefined;
    }
  }

  /** They matter when a shader is compiled, which takes something new. */
  #sendGlobals(): void {
    this.#hasNewLinks = false;
    const edit = this.#globals.compare();
    if (edit !== undefined) this.outbox.add({ op: 'edit', id: GLOBALS, edit });
  }

  endFrame(): Packet {
    this.frames++;
    for (const orphan of this.orphans.splice(0)) if (orphan.parent === undefined) orphan.release();
    return this.outbox.take();
  }
}
