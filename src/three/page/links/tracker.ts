import type { AnimationMixer, Object3D } from 'three';
import { Fixed, type Patch, RENDERER_SETTINGS, type Reflected, type Traits } from '../../protocol.js';
import { Outbox, type Packet } from '../frames/outbox.js';
import { adaptCamera } from './camera.js';
import { createLink } from './create-link.js';
import { GlobalsLink } from './globals.js';
import { clock } from './lazy-matrices.js';
import { type Host, LinkTable } from './link.js';
import { ThreadedMixer } from './mixer.js';
import { ObjectLink } from './object.js';
import { PlainLink } from './plain.js';
import { Prefetcher } from './prefetch.js';
import { type PropertySet, Snapshot } from './snapshot.js';
import { WalkContext } from './walk-context.js';

/**
 * Prefetching starts once the hierarchy has not changed for this many frames. A scene whose hierarchy keeps changing
 * would pay more for building prefetchers than they save.
 */
const FRAMES_BEFORE_PREFETCH = 8;

const SETTINGS: PropertySet = {
  keys: [...RENDERER_SETTINGS, 'clippingPlanes', 'shadowMap', 'debug', 'info'],
  nested: {
    shadowMap: { keys: ['enabled', 'type', 'autoUpdate'] },
    debug: { keys: ['checkShaderErrors'] },
    info: { keys: ['autoReset'] },
  },
};

/** What a walk met. */
export interface Found {
  withCallbacks: Reflected[];
  shadowLights: Reflected[];
}

/** Keeps the mirror up to date, by walking scenes and the arguments of calls for what has changed. */
export class Tracker {
  readonly outbox = new Outbox();
  readonly links: LinkTable;
  hasMixers = false;
  readonly #context = new WalkContext(this.outbox, () => this.#dropPrefetchers());
  readonly #globals: GlobalsLink;
  #settings: PlainLink | undefined;
  /** By the root of each scene. Dropped when any object's children change, so that no removed object stays alive. */
  #prefetchers: WeakMap<ObjectLink, Prefetcher> | undefined;
  #hierarchyChangedAt = 0;

  constructor(traits: Traits, host: Host) {
    this.links = new LinkTable({
      traits,
      outbox: this.outbox,
      createLink: (object) => createLink(this.links, this.#context, object),
      onRelease: (id) => this.#context.transforms.free(id),
    });
    this.links.host = host;
    this.#globals = new GlobalsLink(this.links);
    this.#settings = new PlainLink(this.links, host.renderer, { id: Fixed.renderer }, SETTINGS);
  }

  createMixer(root: Object3D): AnimationMixer {
    const mixer = new ThreadedMixer(root, this.links);
    const mixers = [...(this.#context.mixers.get(root) ?? []), mixer];
    this.#context.mixers.set(root, mixers);
    const link = this.links.existing(root) as ObjectLink | undefined;
    if (link !== undefined) link.mixers = mixers;
    this.hasMixers = true;
    return mixer;
  }

  /** Sends the renderer's properties, such as `toneMapping`. */
  sendSettings(): void {
    this.#settings?.scan();
  }

  /** Does to the page's objects what a plain render() would, and sends what has changed in the scene. */
  render(scene: Reflected, camera: Reflected): Found {
    clock.renders++;
    adaptCamera(camera, this.links.traits);
    if (camera.matrixWorldAutoUpdate) {
      this.#context.scene = scene;
      // Unlike updateWorldMatrix, updateMatrixWorld reaches the camera's children, such as an audio listener.
      if (camera.parent === null) camera.updateMatrixWorld();
      else if (this.#context.isUpdating(camera)) camera.updateWorldMatrix(true, false);
    }
    return this.walk(scene, camera);
  }

  /** With `showsAll`, hidden objects are sent whole too. */
  walk(scene: Reflected, camera: Reflected, showsAll = false): Found {
    const { links } = this;
    const context = this.#context;
    links.beginWalk();
    context.noteView(scene, camera);
    Object.assign(context, { scene, camera, showsAll, withCallbacks: [], shadowLights: [] });
    try {
      const root = links.linkOf(scene) as ObjectLink;
      root.isRoot = true;
      // The counterpart of a subtree may have no parent to inherit a transform from, so it is sent world matrices.
      const isSubtree = scene.parent !== null;
      if (isSubtree && scene.matrixWorldAutoUpdate) scene.updateMatrixWorld(true);
      if (scene.children.length > 0) this.#prefetch(root);
      root.walk(true, isSubtree || !scene.matrixWorldAutoUpdate);
      for (const action of context.afterWalk) action();
      links.linkOf(camera)?.visit();
      for (const link of links.referenced) if (link.seenAt !== links.walkNumber) link.scan();
      if (links.hasNewShaders) this.#globals.search();
      links.hasNewShaders = false;
      this.#globals.scan();
      return { withCallbacks: context.withCallbacks, shadowLights: context.shadowLights };
    } finally {
      context.afterWalk.length = links.referenced.length = 0;
      Object.assign(context, { scene: undefined, camera: undefined, withCallbacks: [], shadowLights: [] });
    }
  }

  /** Sends the changes of one object, without a walk of its scene. */
  rescan(object: Reflected): void {
    this.links.beginWalk();
    (this.links.linkOf(object) as ObjectLink).rescan();
    this.#scanLoose();
  }

  /** Sends the changes of what the values refer to, and returns the patches that make them. */
  describe(values: unknown[]): Patch[] {
    this.links.beginWalk();
    const patches = Snapshot.patchesOf(values, this.#settings as PlainLink);
    this.#scanLoose();
    return patches;
  }

  /** Of the objects that were referred to, those in a scene are left to its walks. */
  #scanLoose(): void {
    const { links } = this;
    for (const link of links.referenced) {
      const isInScene = link instanceof ObjectLink && (link.parent !== undefined || link.isRoot);
      if (link.seenAt !== links.walkNumber && !isInScene) link.scan();
    }
    links.referenced.length = 0;
  }

  /** Releases the objects that have left the scene, and empties the outbox. */
  endFrame(): Packet {
    this.links.frameNumber++;
    for (const orphan of this.#context.orphans.splice(0)) if (orphan.parent === undefined) orphan.release();
    return this.outbox.take();
  }

  close(): void {
    this.links.host = this.#settings = this.#prefetchers = undefined;
    this.#context.isClosed = true;
  }

  #dropPrefetchers(): void {
    this.#prefetchers = undefined;
    this.#hierarchyChangedAt = this.links.frameNumber;
  }

  #prefetch(root: ObjectLink): void {
    if (this.links.frameNumber - this.#hierarchyChangedAt < FRAMES_BEFORE_PREFETCH) return;
    this.#prefetchers ??= new WeakMap();
    if (!this.#prefetchers.has(root)) this.#prefetchers.set(root, new Prefetcher(root));
    this.#prefetchers.get(root)?.read();
  }
}
