import { AnimationClip, Skeleton } from 'three';
import { bufferClasses, geometryClasses, kindIn, textureClasses } from '../classes.js';
import type { Reflected, Traits, View } from '../protocol.js';
import type { Link } from './link.js';
import { ClipLink, type ThreadedMixer } from './mixer.js';
import { ObjectLink } from './object.js';
import { Outbox, type Packet } from './outbox.js';
import {
  BufferLink,
  GeometryLink,
  INTERLEAVED_ATTRIBUTE,
  MaterialLink,
  PlainLink,
  SkeletonLink,
} from './resources.js';
import { livesOnGpu, TextureLink } from './textures.js';

/** Knows what the render thread has, and writes down how the page's objects differ from that. */
export class Tracker {
  readonly traits: Traits;
  readonly outbox = new Outbox();
  readonly mixers = new WeakMap<object, ThreadedMixer[]>();
  /** Calls of render(), whether or not they were sent. */
  renders = 0;
  /** Walks so far. */
  pass = 0;
  /** The camera of the walk in progress. */
  camera: Reflected | undefined;
  /** Objects that something in this pass refers to. */
  readonly referred: ObjectLink[] = [];
  /** Objects that left their parent in this frame. Those that found no other are released at its end. */
  readonly orphans: ObjectLink[] = [];
  readonly #links = new WeakMap<object, Link>();
  readonly #warnings = new WeakMap<object, Set<string>>();
  readonly #onRelease: () => void;
  /** What the application drops without disposing of it is released too. */
  readonly #collected = new FinalizationRegistry<number>((id) => this.#sendRelease(id));
  #lastId = 0;
  #scene: Reflected | undefined;

  constructor(traits: Traits, onRelease: () => void) {
    this.traits = traits;
    this.#onRelease = onRelease;
  }

  register(object: object, link: Link): number {
    this.#links.set(object, link);
    this.#collected.register(object, ++this.#lastId, link);
    return this.#lastId;
  }

  unregister(link: Link): void {
    this.#links.delete(link.object);
    this.#collected.unregister(link);
    this.#sendRelease(link.id);
  }

  #sendRelease(id: number): void {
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
    if (object instanceof Skeleton) return new SkeletonLink(this, object);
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
    if (camera.matrixWorldAutoUpdate && (camera.parent === null || scene.matrixWorldAutoUpdate)) {
      camera.updateWorldMatrix(true, true);
    }
  }

  addDraw(scene: Reflected, camera: Reflected, view: View): void {
    this.pass++;
    this.#scene = scene;
    this.camera = camera;
    const root = this.linkOf(scene) as ObjectLink;
    // The mirror of a branch has no parent to take its place from.
    const isBranch = scene.parent !== null;
    if (isBranch && scene.matrixWorldAutoUpdate) scene.updateMatrixWorld(true);
    root.walk(true, isBranch || !scene.matrixWorldAutoUpdate);
    const eye = this.linkOf(camera) as ObjectLink;
    eye.visit();
    for (const link of this.referred) if (link.seenAt !== this.pass) link.scan();
    this.referred.length = 0;
    this.#scene = this.camera = undefined;
    const { outbox } = this;
    outbox.steps.push({ op: 'draw', view, scene: root.id, camera: eye.id, streamEnd: outbox.streamEnd });
  }

  endFrame(): Packet {
    for (const orphan of this.orphans.splice(0)) if (orphan.parent === undefined) orphan.release();
    return this.outbox.take();
  }
}
