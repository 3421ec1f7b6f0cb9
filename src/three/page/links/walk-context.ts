import { Matrix4 } from 'three';
import type { Reflected } from '../../protocol.js';
import type { Outbox } from '../frames/outbox.js';
import type { ThreadedMixer } from './mixer.js';
import { SentTransforms } from './sent-transforms.js';

/** What the links of Object3Ds share while a scene is walked. The tracker fills it in. */
export class WalkContext {
  readonly outbox: Outbox;
  readonly transforms: SentTransforms;
  /** The mixers of `createMixer`, by their roots. */
  readonly mixers = new WeakMap<object, ThreadedMixer[]>();
  /** The scene, its table and the camera of the walk in progress. */
  table: { departures: number } | undefined;
  scene: Reflected | undefined;
  camera: Reflected | undefined;
  /** Whether hidden objects send their geometry and materials too, as `compile` needs. */
  showsAll = false;
  isClosed = false;
  /** The objects that the walk found shown: those with a callback, and the lights that cast shadows. */
  readonly withCallbacks = new Set<Reflected>();
  readonly shadowLights = new Set<Reflected>();
  /** The links that left their parent in this frame. Those that have found no other by its end are released. */
  readonly orphans: { readonly parent?: object; readonly table?: object; releaseUnused(): void }[] = [];
  /** The view matrix that each scene was last rendered with. */
  readonly #views = new WeakMap<object, Matrix4>();

  constructor(outbox: Outbox) {
    this.outbox = outbox;
    this.transforms = new SentTransforms(outbox);
  }

  /** Whether a plain renderer would update the object's matrices, in the call of render() that is being walked. */
  isUpdating(object: Reflected | null): boolean {
    if (this.scene === undefined) return false;
    while (object !== null && object !== this.scene) object = object.parent;
    return object?.matrixWorldAutoUpdate === true;
  }

  noteView(scene: object, camera: Reflected): void {
    if (!this.#views.has(scene)) this.#views.set(scene, new Matrix4());
    this.#views.get(scene)?.copy(camera.matrixWorldInverse);
  }

  viewOf(object: Reflected | null): Matrix4 | undefined {
    while (object !== null && !this.#views.has(object)) object = object.parent;
    return object === null ? undefined : this.#views.get(object);
  }
}
