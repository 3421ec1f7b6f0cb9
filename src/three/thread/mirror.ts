// The render thread's copy of the page's objects, by id. It applies the steps and the stream of protocol.ts.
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
  type Pass,
  type Patch,
  Playhead,
  type Reflected,
  type Step,
  Trs,
} from '../protocol.js';
import { buildClip, Clips } from './clips.js';
import type { AnyRenderer, RendererHooks } from './hooks.js';

/** The update ranges of a buffer that is written but never drawn pile up. Past this many they are merged. */
const MAX_RANGES = 256;
/** Absorbs the stream's entries for released objects, which a frame that is drawn again may still name. */
const placeholder = new three.Object3D();

function closeBitmaps(image: Reflected | null | undefined): void {
  if (image instanceof ImageBitmap) image.close();
  else if (Array.isArray(image)) image.forEach(closeBitmaps);
  else if (image?.image) closeBitmaps(image.image);
}

/** Applies one entry of the stream to an object, and returns where the next entry starts. */
function readTransform(object: three.Object3D, kind: number, stream: Float64Array, at: number): number {
  const isSentAsTrs = kind < Entry.matrix;
  object.matrixAutoUpdate = isSentAsTrs;
  object.matrixWorldAutoUpdate = kind !== Entry.world;
  object.matrixWorldNeedsUpdate = true;
  if (!isSentAsTrs) {
    (kind === Entry.world ? object.matrixWorld : object.matrix).fromArray(stream, at);
    return at + MATRIX_LENGTH;
  }
  if (kind & Trs.x) object.position.x = stream[at++];
  if (kind & Trs.y) object.position.y = stream[at++];
  if (kind & Trs.z) object.position.z = stream[at++];
  if (kind & Trs.quaternion) object.quaternion.set(stream[at++], stream[at++], stream[at++], stream[at++]);
  if (kind & Trs.scale) object.scale.set(stream[at++], stream[at++], stream[at++]);
  return at;
}

export class Mirror {
  readonly clips = new Clips();
  /** Counts the changes to anything but a camera, to tell whether two draws saw the same scene. */
  changes = 0;
  readonly #objects = new Map<number, Reflected>();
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
    return this.#objects.size;
  }

  get<Type = Reflected>(id: number): Type {
    return this.#objects.get(id) as Type;
  }

  apply(step: Exclude<Step, Pass>): void {
    const object = step.id === GLOBALS ? globals : this.get(step.id);
    if (!object?.isCamera) this.changes++;
    switch (step.op) {
      case 'create':
        this.#objects.set(step.id, this.#create(step.kind, step.args));
        if (step.kind in objectClasses || step.kind in materialClasses)
          this.get(step.id).pageId = step.pageId;
        if (step.hook !== undefined) this.#awaitingHook.set(step.id, step.hook);
        break;
      case 'edit':
        this.#edit(object, step.edit);
        if (object.isMaterial) this.#runMaterialHook(step.id);
        else if (object instanceof three.Skeleton) this.#fitSkeleton(object);
        break;
      case 'children':
        this.#setChildren(object, step.children);
        break;
      case 'write':
        for (const [start, numbers] of step.ranges) {
          object.array.set(numbers, start);
          object.addUpdateRange(start, numbers.length);
        }
        if (object.updateRanges.length > MAX_RANGES)
          object.updateRanges = [{ start: 0, count: object.array.length }];
        object.needsUpdate = true;
        break;
      case 'image':
        closeBitmaps(object.data);
        object.data = step.image;
        object.needsUpdate = true;
        break;
      case 'upload':
        closeBitmaps(object.mipmaps);
        // three.js keys its uploaded textures by source, so the old source's must be freed.
        if (object.version > 0 && object.source !== this.get(step.source)) object.dispose();
        Object.assign(object, { source: this.get(step.source), flipY: step.flipY, mipmaps: step.mipmaps });
        if (object.image !== null) object.version++;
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
    // With no arguments, these constructors would each make a geometry and a material.
    if (/^(.*Mesh|Line|LineLoop|LineSegments|Points)$/.test(kind))
      args = [this.#noGeometry, this.#noMaterial, 0];
    return new this.#classes[kind](...args);
  }

  #edit(target: Reflected, { length, drop, set }: Edit): Reflected {
    if (length !== undefined) target.length = length;
    for (const key of drop ?? []) delete target[key];
    for (const [key, patch] of set) {
      // The renderer raises a material's version too, so the page's number cannot be copied over it.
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
    this.#objects.set(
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

  /** Applies the stream's entries from `at` up to the next draw, and returns where the following ones start. */
  readStream(stream: Float64Array, at: number): number {
    while (at < stream.length) {
      const header = stream[at++];
      const kind = header % ENTRY_KINDS;
      if (kind === Entry.draw) break;
      const object = this.get((header - kind) / ENTRY_KINDS) ?? placeholder;
      if (kind === Entry.playhead) {
        if (object !== placeholder) this.clips.setPlayhead(object as three.AnimationAction, stream, at);
        at += Playhead.length;
      } else at = readTransform(object as three.Object3D, kind, stream, at);
      if (!object.isCamera) this.changes++;
    }
    return at;
  }

  #release(id: number): void {
    const object = this.#objects.get(id);
    if (object === undefined) return;
    this.#objects.delete(id);
    this.#awaitingHook.delete(id);
    if (object instanceof three.AnimationAction) this.clips.stop(object);
    else if (object.isTextureSource) closeBitmaps(object.data);
    else object.dispose?.();
  }

  releaseAll(): void {
    for (const id of this.#objects.keys()) this.#release(id);
  }
}
