// The render thread's copy of the page's objects.
import * as three from 'three';
import {
  bufferClasses,
  geometryClasses,
  globals,
  materialClasses,
  objectClasses,
  textureClasses,
  valueClasses,
} from '../classes.js';
import {
  type Edit,
  ENTRY_KINDS,
  Entry,
  GLOBALS,
  MATRIX_LENGTH,
  Part,
  type Pass,
  type Patch,
  Playhead,
  type Reflected,
  type Step,
} from '../protocol.js';
import { buildClip, Clips } from './clips.js';
import type { AnyRenderer, RendererHooks } from './hooks.js';

/** A buffer that is written but never drawn gathers ranges. Past this many they become one. */
const MAX_RANGES = 256;
/** Takes the entries for what has been released, which a frame that is drawn again may name. */
const nobody = new three.Object3D();

function closeBitmaps(image: Reflected | null | undefined): void {
  if (image instanceof ImageBitmap) image.close();
  else if (Array.isArray(image)) image.forEach(closeBitmaps);
  else if (image?.image) closeBitmaps(image.image);
}

function place(object: three.Object3D, kind: number, stream: Float64Array, at: number): number {
  const isInParts = kind < Entry.matrix;
  object.matrixAutoUpdate = isInParts;
  object.matrixWorldAutoUpdate = kind !== Entry.world;
  object.matrixWorldNeedsUpdate = true;
  if (!isInParts) {
    (kind === Entry.world ? object.matrixWorld : object.matrix).fromArray(stream, at);
    return at + MATRIX_LENGTH;
  }
  if (kind & Part.x) object.position.x = stream[at++];
  if (kind & Part.y) object.position.y = stream[at++];
  if (kind & Part.z) object.position.z = stream[at++];
  if (kind & Part.quaternion) object.quaternion.set(stream[at++], stream[at++], stream[at++], stream[at++]);
  if (kind & Part.scale) object.scale.set(stream[at++], stream[at++], stream[at++]);
  return at;
}

export class Mirror {
  readonly clips = new Clips();
  /** Counts the changes to anything but a camera. */
  changes = 0;
  readonly #things = new Map<number, Reflected>();
  readonly #hooks: RendererHooks;
  readonly #renderer: AnyRenderer;
  /** The names of hooks that have yet to run, by id. */
  readonly #awaitingHook = new Map<number, string>();
  readonly #noGeometry = new three.BufferGeometry();
  readonly #noMaterial = new three.MeshBasicMaterial({ visible: false });
  readonly #classes: Reflected = {
    ...{ Array, Object, Skeleton: three.Skeleton, TextureSource: three.TextureSource },
    ...{ InterleavedBufferAttribute: three.InterleavedBufferAttribute },
    ...{ ...objectClasses, ...materialClasses, ...textureClasses },
    ...{ ...geometryClasses, ...bufferClasses, ...valueClasses },
  };

  constructor(hooks: RendererHooks, renderer: AnyRenderer) {
    this.#hooks = hooks;
    this.#renderer = renderer;
  }

  get size(): number {
    return this.#things.size;
  }

  get<Thing = Reflected>(id: number): Thing {
    return this.#things.get(id) as Thing;
  }

  apply(step: Exclude<Step, Pass>): void {
    const thing = step.id === GLOBALS ? globals : this.get(step.id);
    if (!thing?.isCamera) this.changes++;
    switch (step.op) {
      case 'create':
        this.#things.set(step.id, this.#create(step.kind, step.args));
        if (step.kind in objectClasses || step.kind in materialClasses)
          this.get(step.id).pageId = step.pageId;
        if (step.hook !== undefined) this.#awaitingHook.set(step.id, step.hook);
        break;
      case 'edit':
        this.#edit(thing, step.edit);
        if (thing.isMaterial) this.#runMaterialHook(step.id);
        else if (thing instanceof three.Skeleton) this.#fitSkeleton(thing);
        break;
      case 'children':
        this.#setChildren(thing, step.children);
        break;
      case 'write':
        for (const [start, numbers] of step.ranges) {
          thing.array.set(numbers, start);
          thing.addUpdateRange(start, numbers.length);
        }
        if (thing.updateRanges.length > MAX_RANGES)
          thing.updateRanges = [{ start: 0, count: thing.array.length }];
        thing.needsUpdate = true;
        break;
      case 'image':
        closeBitmaps(thing.data);
        thing.data = step.image;
        thing.needsUpdate = true;
        break;
      case 'upload':
        closeBitmaps(thing.mipmaps);
        // A renderer files what it has uploaded under the source.
        if (thing.version > 0 && thing.source !== this.get(step.source)) thing.dispose();
        Object.assign(thing, { source: this.get(step.source), flipY: step.flipY, mipmaps: step.mipmaps });
        if (thing.image !== null) thing.version++;
        break;
      case 'release':
        this.#release(step.id);
    }
  }

  #create(kind: string, args: unknown[]): Reflected {
    if (kind === 'AnimationClip') return buildClip(...(args as Parameters<typeof buildClip>));
    if (kind === 'AnimationAction') {
      const [mixerRoot, root, clip, blendMode] = args as [number, number, number, three.AnimationBlendMode];
      return this.clips.start(this.get(mixerRoot), this.get(root), this.get(clip), blendMode);
    }
    // Left to themselves, these would each make a geometry and a material.
    if (/^(.*Mesh|Line|LineLoop|LineSegments|Points)$/.test(kind))
      args = [this.#noGeometry, this.#noMaterial, 0];
    return new this.#classes[kind](...args);
  }

  #edit(target: Reflected, { length, drop, set }: Edit): Reflected {
    if (length !== undefined) target.length = length;
    for (const key of drop ?? []) delete target[key];
    for (const [key, patch] of set) {
      // The renderer counts a material's versions too.
      if (key === 'version' && target.isMaterial) target.needsUpdate = true;
      else if (key !== '__proto__') target[key] = this.#resolve(target[key], patch);
    }
    return target;
  }

  #resolve(old: Reflected, patch: Patch): unknown {
    if (typeof patch !== 'object' || patch === null) return patch;
    if ('id' in patch) return this.get(patch.id);
    if ('numbers' in patch) return patch.numbers;
    if ('items' in patch) return (patch.make ? new this.#classes[patch.make]() : old)?.fromArray(patch.items);
    // A material that a hook put in another's place may lack the property.
    if (patch.make === undefined) return old && this.#edit(old, patch);
    return this.#edit(new this.#classes[patch.make](), patch);
  }

  #fitSkeleton(skeleton: Reflected): void {
    if (skeleton.boneMatrices.length >= skeleton.bones.length * MATRIX_LENGTH) return;
    skeleton.dispose();
    skeleton.boneMatrices = new Float32Array(skeleton.bones.length * MATRIX_LENGTH);
  }

  /** Children that a hook added have no page id, and stay. */
  #setChildren(parent: Reflected, ids: number[]): void {
    const added = parent.children.filter((child: Reflected) => child.pageId === undefined);
    for (const child of parent.children) if (child.pageId !== undefined) child.parent = null;
    parent.children = [];
    for (const id of ids) {
      const child = this.get(id);
      child.parent?.remove(child);
      child.parent = parent;
      child.matrixWorldNeedsUpdate = true;
      parent.children.push(child);
    }
    parent.children.push(...added);
  }

  #runMaterialHook(id: number): void {
    const name = this.#awaitingHook.get(id);
    if (name === undefined) return;
    this.#awaitingHook.delete(id);
    const material = this.get(id);
    const replacement = this.#hooks.materials?.[name](material as three.Material, this.#renderer);
    if (!(replacement instanceof Object && replacement.isMaterial)) return;
    this.#things.set(
      id,
      Object.assign(replacement, { pageId: material.pageId, userData: material.userData }),
    );
  }

  /** Called when a pass's changes are all in, so that a hook sees its object whole. */
  runObjectHooks(attempt: (action: () => void) => void): void {
    for (const [id, name] of this.#awaitingHook) {
      this.#awaitingHook.delete(id);
      attempt(() => this.#hooks.objects?.[name](this.get(id), this.#renderer));
    }
  }

  /** Reads up to the next draw, and returns where to go on. */
  readStream(stream: Float64Array, at: number): number {
    while (at < stream.length) {
      const header = stream[at++];
      const kind = header % ENTRY_KINDS;
      if (kind === Entry.draw) break;
      const thing = this.get((header - kind) / ENTRY_KINDS) ?? nobody;
      if (kind === Entry.playhead) {
        if (thing !== nobody) this.clips.setPlayhead(thing as three.AnimationAction, stream, at);
        at += Playhead.length;
      } else at = place(thing as three.Object3D, kind, stream, at);
      if (!thing.isCamera) this.changes++;
    }
    return at;
  }

  #release(id: number): void {
    const thing = this.#things.get(id);
    if (thing === undefined) return;
    this.#things.delete(id);
    this.#awaitingHook.delete(id);
    if (thing instanceof three.AnimationAction) this.clips.stop(thing);
    else if (thing.isTextureSource) closeBitmaps(thing.data);
    else thing.dispose?.();
  }

  releaseAll(): void {
    for (const id of this.#things.keys()) this.#release(id);
  }
}
