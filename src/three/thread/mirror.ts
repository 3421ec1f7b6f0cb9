// The render thread's copy of the page's objects, by id. It applies the steps and the stream of protocol.ts.
import * as three from 'three';
import { globals } from '../classes.js';
import {
  type Edit,
  ENTRY_KINDS,
  Entry,
  Fixed,
  MATRIX_LENGTH,
  type Patch,
  Playhead,
  type Reflected,
  type Step,
  Trs,
} from '../protocol.js';
import { readEdit } from '../streamed-edits.js';
import { buildClip, Clips } from './clips.js';
import { construct, followShaderPatch } from './counterparts.js';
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

/** The steps that change the mirror, and draw nothing. */
export type Change = Extract<
  Step,
  {
    op:
      | 'create'
      | 'adopt'
      | 'glObject'
      | 'edit'
      | 'place'
      | 'children'
      | 'write'
      | 'image'
      | 'upload'
      | 'release';
  }
>;

export class Mirror {
  readonly clips = new Clips();
  /** While steps are played for a second time. An edit must then keep the objects that it made the first time. */
  isReplaying = false;
  readonly #objects = new Map<number, Reflected>();
  /** The ids of what others own, which is not freed with its id. */
  readonly #borrowed = new Set<number>();
  readonly #hooks: RendererHooks;
  readonly #renderer: AnyRenderer & Reflected;
  /** The names of hooks that have yet to run, by id. */
  readonly #awaitingHook = new Map<number, string>();
  /** The keys of streamed edits. */
  readonly #names: string[] = [];
  readonly #onError: (error: unknown) => void;

  constructor(hooks: RendererHooks, renderer: AnyRenderer & Reflected, onError: (error: unknown) => void) {
    this.#onError = onError;
    this.#hooks = hooks;
    this.#renderer = renderer;
    if (!globals.areThePages) this.borrow(Fixed.globals, globals);
    this.borrow(Fixed.renderer, renderer);
    if (renderer.isWebGLRenderer) this.borrow(Fixed.context, renderer.getContext());
  }

  get size(): number {
    return this.#objects.size - this.#borrowed.size;
  }

  get<Type = Reflected>(id: number): Type {
    return this.#objects.get(id) as Type;
  }

  borrow(id: number, object: Reflected): void {
    this.#objects.set(id, object);
    this.#borrowed.add(id);
  }

  addKey(name: string): void {
    this.#names.push(name);
  }

  apply(step: Change): void {
    const object = this.get(step.id);
    switch (step.op) {
      case 'create': {
        const made = this.#create(step.kind, step.args);
        this.#objects.set(step.id, made);
        if (made.isObject3D || made.isMaterial) made.pageId = step.pageId;
        if (step.hook !== undefined) this.#awaitingHook.set(step.id, step.hook);
        break;
      }
      case 'adopt':
        this.borrow(
          step.id,
          step.path.reduce<Reflected>((holder, key) => holder?.[key], this.get(step.from)),
        );
        break;
      case 'glObject':
        this.borrow(step.id, this.#glObjectOf(this.get(step.of), step.key));
        break;
      case 'edit':
        // In a frame that is played again, it may have been released since.
        if (object === undefined) break;
        this.#edit(object, step.edit);
        if (object.isMaterial) this.#runMaterialHook(step.id);
        if (object.shaderPatch) followShaderPatch(object);
        else if (object.isBatchedMesh) object.fit();
        else if (object instanceof three.Skeleton) this.#fitSkeleton(object);
        break;
      case 'place':
        object?.matrixWorld.fromArray(step.matrixWorld);
        for (const child of object?.children ?? []) child.updateMatrixWorld(true);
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
        object.source.dataReady = step.isReady;
        if (step.isDue && object.image !== null) object.version++;
        break;
      case 'release':
        this.#release(step.id);
    }
  }

  #create(kind: string, args: unknown[]): Reflected {
    if (kind === 'AnimationClip') return buildClip(...(args as Parameters<typeof buildClip>));
    if (kind !== 'AnimationAction') return construct(kind, args);
    const [mixerRoot, root, clip, blendMode] = args as [number, number, number, three.AnimationBlendMode];
    return this.clips.start(this.get(mixerRoot), this.get(root), this.get(clip), blendMode);
  }

  /** The page has been told that it exists, so it is made if need be. */
  #glObjectOf(owner: Reflected, key: string): Reflected {
    const renderer = this.#renderer;
    if (renderer.properties.get(owner)[key] === undefined)
      renderer[owner.isTexture ? 'initTexture' : 'initRenderTarget'](owner);
    return renderer.properties.get(owner)[key] ?? null;
  }

  #edit(target: Reflected, { length, drop, set }: Edit): Reflected {
    if (length !== undefined) target.length = length;
    for (const key of drop ?? []) delete target[key];
    for (const [key, patch] of set) {
      // The renderer raises these versions too, so the page's number cannot be copied over them.
      if (key === 'version' && (target.isMaterial || target.isTexture)) target.needsUpdate = patch !== 0;
      else if (key !== '__proto__') {
        const old = target[key];
        const value = this.resolve(old, patch);
        // What was edited in place may be in a property that cannot be set.
        if (value !== old || typeof value !== 'object') target[key] = value;
      }
    }
    return target;
  }

  /** The value that a patch makes of an old one. */
  resolve(old: Reflected | undefined, patch: Patch): unknown {
    if (typeof patch !== 'object' || patch === null) return patch;
    if ('id' in patch) return this.get(patch.id) ?? null;
    if ('numbers' in patch) {
      // An array in ShaderLib's uniforms is shared by their clones.
      if (old?.constructor !== patch.numbers.constructor || old.length !== patch.numbers.length)
        return patch.numbers;
      old.set(patch.numbers);
      return old;
    }
    const isKept = patch.make === undefined || (this.isReplaying && old instanceof Object);
    // A material that a hook put in another's place may lack the property.
    const value = isKept ? old : construct(patch.make as string);
    return value && ('items' in patch ? value.fromArray(patch.items) : this.#edit(value, patch));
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
  runObjectHooks(): void {
    for (const [id, name] of this.#awaitingHook) {
      this.#awaitingHook.delete(id);
      try {
        this.#hooks.objects?.[name](this.get(id), this.#renderer);
      } catch (error) {
        this.#onError(error);
      }
    }
  }

  /** Applies a run of the stream's entries, and adds the objects that they moved to `moved`. */
  move(stream: Float64Array, at: number, end: number, moved?: Set<three.Object3D>): void {
    while (at < end) {
      const header = stream[at++];
      const kind = header % ENTRY_KINDS;
      const object = this.get((header - kind) / ENTRY_KINDS) ?? placeholder;
      if (kind === Entry.playhead) {
        if (object !== placeholder) this.clips.setPlayhead(object as three.AnimationAction, stream, at);
        at += Playhead.length;
      } else if (kind === Entry.edit) {
        const cursor = { at };
        const edit = readEdit(stream, cursor, this.#names);
        at = cursor.at;
        this.#tryEdit((header - kind) / ENTRY_KINDS, edit);
      } else {
        at = readTransform(object as three.Object3D, kind, stream, at);
        moved?.add(object as three.Object3D);
      }
    }
  }

  /** One that fails must not stop the entries after it. */
  #tryEdit(id: number, edit: Edit): void {
    try {
      this.apply({ op: 'edit', id, edit });
    } catch (error) {
      this.#onError(error);
    }
  }

  #release(id: number): void {
    const object = this.#objects.get(id);
    this.#objects.delete(id);
    this.#awaitingHook.delete(id);
    if (this.#borrowed.delete(id) || object === undefined) return;
    if (object instanceof three.AnimationAction) this.clips.stop(object);
    else if ('dataReady' in object) closeBitmaps(object.data);
    else if (object.dispose) object.dispose();
    else object.dispatchEvent?.({ type: 'dispose' });
  }

  releaseAll(): void {
    for (const id of this.#objects.keys()) this.#release(id);
  }
}
