import type { AnimationMixer, Object3D } from 'three';
import { Fixed, type Patch, RENDERER_SETTINGS, type Reflected, type Traits } from '../../protocol.js';
import { Outbox, type Packet } from '../frames/outbox.js';
import { adaptCamera } from './camera.js';
import { createLink } from './create-link.js';
import { GlobalsLink } from './globals.js';
import { clock } from './lazy-matrices.js';
import { type Host, LinkTable } from './link.js';
import { ThreadedMixer } from './mixer.js';
import type { ObjectLink } from './object.js';
import { PlainLink } from './plain.js';
import { SceneTable } from './scene-table.js';
import { type PropertySet, Snapshot } from './snapshot.js';
import { WalkContext } from './walk-context.js';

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

function drain(objects: Set<Reflected>): Reflected[] {
  if (objects.size === 0) return [];
  const all = [...objects];
  objects.clear();
  return all;
}

/** Keeps the mirror up to date, by walking scenes and the arguments of calls for what has changed. */
export class Tracker {
  readonly outbox = new Outbox();
  readonly links: LinkTable;
  hasMixers = false;
  readonly #context = new WalkContext(this.outbox);
  readonly #globals: GlobalsLink;
  #settings: PlainLink | undefined;
  /** By the root of each scene. */
  readonly #tables = new WeakMap<ObjectLink, SceneTable<ObjectLink>>();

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
    link?.setMixers(mixers);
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
    // The bounds that are computed on the way need matrices.
    if (showsAll) clock.renders++;
    links.beginWalk();
    context.noteView(scene, camera);
    context.scene = scene;
    context.camera = camera;
    context.showsAll = showsAll;
    try {
      const table = this.#tableOf(links.linkOf(scene) as ObjectLink);
      context.table = table;
      // The counterpart of a subtree may have no parent to inherit a transform from, so it is sent world matrices.
      const isSubtree = scene.parent !== null;
      if (isSubtree && scene.matrixWorldAutoUpdate) scene.updateMatrixWorld(true);
      table.walk(isSubtree || !scene.matrixWorldAutoUpdate, clock.renders);
      links.linkOf(camera)?.visit();
      this.#scanReferenced();
      if (links.hasNewShaders) this.#globals.search();
      links.hasNewShaders = false;
      this.#globals.scan();
      return { withCallbacks: drain(context.withCallbacks), shadowLights: drain(context.shadowLights) };
    } finally {
      links.referenced.length = 0;
      context.scene = context.table = context.camera = undefined;
      context.showsAll = false;
    }
  }

  #tableOf(root: ObjectLink): SceneTable<ObjectLink> {
    if (!this.#tables.has(root)) this.#tables.set(root, new SceneTable(root, this.#context));
    return this.#tables.get(root) as SceneTable<ObjectLink>;
  }

  /** Sends the changes of one object, without a walk of its scene. */
  rescan(object: Reflected): void {
    this.links.beginWalk();
    (this.links.linkOf(object) as ObjectLink).rescan();
    this.#scanReferenced();
  }

  /** Sends the changes of what the values refer to, and returns the patches that make them. */
  describe(values: unknown[]): Patch[] {
    this.links.beginWalk();
    const patches = Snapshot.patchesOf(values, this.#settings as PlainLink);
    this.#scanReferenced();
    return patches;
  }

  #scanReferenced(): void {
    const { links } = this;
    for (const link of links.referenced) if (link.seenAt !== links.walkNumber) link.scan();
    links.referenced.length = 0;
  }

  /** Releases the objects that have left the scene, and empties the outbox. */
  endFrame(): Packet {
    this.links.frameNumber++;
    for (const orphan of this.#context.orphans.splice(0))
      if (orphan.parent === undefined && orphan.table === undefined) orphan.releaseUnused();
    return this.outbox.take();
  }

  close(): void {
    this.links.host = this.#settings = undefined;
    this.#context.isClosed = true;
  }
}
