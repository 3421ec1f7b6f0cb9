import type { Vector4 } from 'three';
import type { Reflected, View } from '../protocol.js';
import type { ThreadedMixer } from './mixer.js';
import type { Outbox } from './outbox.js';
import { SentTransforms } from './sent-transforms.js';

/** What the links of Object3Ds share while the scene is walked. The tracker fills it in. */
export class WalkContext {
  readonly outbox: Outbox;
  readonly transforms: SentTransforms;
  /** The mixers of `createMixer`, by their roots. */
  readonly mixers = new WeakMap<object, ThreadedMixer[]>();
  /** Counts the calls of render(), sent or not. Each makes the page's matrices stale. */
  renders = 0;
  /** The scene and the camera of the walk in progress. */
  scene: Reflected | undefined;
  camera: Reflected | undefined;
  view: View | undefined;
  /** Stands in for the renderer in a callback that asks it only for the viewport. */
  readonly viewportSource = {
    getViewport: (target: Vector4): Vector4 => target.fromArray((this.view as View).viewport),
  };
  /** Work that needs every object to have been reached. */
  readonly afterWalk: (() => void)[] = [];
  /** The links that left their parent in this frame. Those that have found no other by its end are released. */
  readonly orphans: { readonly parent: object | undefined; release(): void }[] = [];
  /** Called when any object's children have changed. */
  readonly onHierarchyChange: () => void;

  constructor(outbox: Outbox, onHierarchyChange: () => void) {
    this.outbox = outbox;
    this.transforms = new SentTransforms(outbox);
    this.onHierarchyChange = onHierarchyChange;
  }

  /** Whether a plain renderer would update the object's matrices, in the call of render() that is being walked. */
  isUpdating(object: Reflected | null): boolean {
    while (object !== null && object !== this.scene) object = object.parent;
    return object?.matrixWorldAutoUpdate === true;
  }
}
