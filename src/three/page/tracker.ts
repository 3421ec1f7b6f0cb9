import type { AnimationMixer, Object3D } from 'three';
import { GLOBALS, type Reflected, type Traits, type View } from '../protocol.js';
import { adaptCamera } from './camera.js';
import { createLink } from './create-link.js';
import { Globals } from './globals.js';
import { LinkTable } from './link.js';
import { ThreadedMixer } from './mixer.js';
import type { ObjectLink } from './object.js';
import { Outbox, type Packet } from './outbox.js';
import { Prefetcher } from './prefetch.js';
import { WalkContext } from './walk-context.js';

/**
 * Prefetching starts once the hierarchy has not changed for this many walks. A scene whose hierarchy keeps changing
 * would pay more for building prefetchers than they save.
 */
const WALKS_BEFORE_PREFETCH = 8;

/** Turns the page's calls of render() into the steps of a frame, by walking the scene for what has changed. */
export class Tracker {
  readonly outbox = new Outbox();
  readonly links: LinkTable;
  readonly #context = new WalkContext(this.outbox, () => this.#dropPrefetchers());
  readonly #globals = new Globals();
  /** By the root of each scene. Dropped when any object's children change, so that no removed object stays alive. */
  #prefetchers: WeakMap<ObjectLink, Prefetcher> | undefined;
  #hierarchyChangedAt = 0;

  /** `onRelease` is called when an object is disposed of or collected, which may be outside any frame. */
  constructor(traits: Traits, onRelease: () => void) {
    this.links = new LinkTable({
      traits,
      outbox: this.outbox,
      createLink: (object) => createLink(this.links, this.#context, object),
      onRelease: (id) => {
        this.#context.transforms.free(id);
        onRelease();
      },
    });
  }

  createMixer(root: Object3D): AnimationMixer {
    const mixer = new ThreadedMixer(root, this.links);
    const mixers = [...(this.#context.mixers.get(root) ?? []), mixer];
    this.#context.mixers.set(root, mixers);
    const link = this.links.existing(root) as ObjectLink | undefined;
    if (link !== undefined) link.mixers = mixers;
    return mixer;
  }

  /** Does to the page's objects what a plain render() would. Every call needs it, also one whose frame is not sent. */
  beginRender(scene: Reflected, camera: Reflected, isSent: boolean): void {
    this.#context.renders++;
    if (!isSent && scene.matrixWorldAutoUpdate) {
      const link = this.links.existing(scene) as ObjectLink | undefined;
      if (link === undefined) scene.updateMatrixWorld();
      else link.updateUnlinkedMatrices();
    }
    adaptCamera(camera, this.links.traits);
    if (!camera.matrixWorldAutoUpdate) return;
    // Unlike updateWorldMatrix, updateMatrixWorld reaches the camera's children, such as an audio listener.
    if (camera.parent === null) camera.updateMatrixWorld();
    else if (scene.matrixWorldAutoUpdate) camera.updateWorldMatrix(true, false);
  }

  /** Walks the scene, and adds its changes and then the draw to the outbox. */
  addDraw(scene: Reflected, camera: Reflected, view: View): void {
    const { links } = this;
    const context = this.#context;
    links.walkNumber++;
    context.scene = scene;
    context.view = view;
    context.camera = camera;
    try {
      const root = links.linkOf(scene) as ObjectLink;
      // The copy of a subtree has no parent to inherit a transform from, so it is sent world matrices.
      const isSubtree = scene.parent !== null;
      if (isSubtree && scene.matrixWorldAutoUpdate) scene.updateMatrixWorld(true);
      this.#prefetch(root);
      root.walk(true, isSubtree || !scene.matrixWorldAutoUpdate);
      for (const action of context.afterWalk) action();
      const cameraLink = links.linkOf(camera) as ObjectLink;
      cameraLink.visit();
      for (const link of links.referenced) if (link.seenAt !== links.walkNumber) link.scan();
      if (links.hasNewLinks) this.#sendGlobals();
      this.outbox.addPass({ op: 'draw', view, scene: root.id, camera: cameraLink.id });
    } finally {
      context.afterWalk.length = links.referenced.length = 0;
      context.scene = context.camera = undefined;
    }
  }

  /** Releases the objects that have left the scene, and empties the outbox. */
  endFrame(): Packet {
    this.links.frameNumber++;
    for (const orphan of this.#context.orphans.splice(0)) if (orphan.parent === undefined) orphan.release();
    return this.outbox.take();
  }

  #dropPrefetchers(): void {
    this.#prefetchers = undefined;
    this.#hierarchyChangedAt = this.links.walkNumber;
  }

  #prefetch(root: ObjectLink): void {
    if (this.links.walkNumber - this.#hierarchyChangedAt < WALKS_BEFORE_PREFETCH) return;
    this.#prefetchers ??= new WeakMap();
    if (!this.#prefetchers.has(root)) this.#prefetchers.set(root, new Prefetcher(root));
    this.#prefetchers.get(root)?.read();
  }

  /** The global settings matter only when a shader is compiled, so they are compared only when there is a new object. */
  #sendGlobals(): void {
    this.links.hasNewLinks = false;
    const edit = this.#globals.compare();
    if (edit !== undefined) this.outbox.add({ op: 'edit', id: GLOBALS, edit });
  }
}
