// Runs the onBeforeRender and similar callbacks of one render, on the page, in the real renderer's order. What each call
// does is recorded apart: its calls of the renderer, and its changes to the scene. The render thread plays that where
// the real renderer makes the same call.
import { MeshDepthMaterial } from 'three';
import { groupIndexOf } from '../draw-order.js';
import type { CallbackName, Draw, Reflected, Step } from '../protocol.js';
import { sendDrawList } from './links/batch.js';
import { isEmpty } from './links/empty-function.js';
import { clock, LazyMatrices, updateViewMatrices } from './links/lazy-matrices.js';
import type { Link } from './links/link.js';
import { hasCallback } from './links/object.js';
import type { Tracker } from './links/tracker.js';
import { partsOf, type RenderItem } from './render-list.js';

/**
 * Most callbacks change only their own object, and to walk the scene after each would take quadratic time. So the scene
 * is walked after a sample of a callback's calls, and after all of them once one was seen to change something else.
 */
class Reach {
  isWide = false;
  #frames = 0;
  #lastFrame = -1;

  isDue(frame: number): boolean {
    if (this.isWide) return true;
    if (frame === this.#lastFrame) return false;
    this.#lastFrame = frame;
    return ++this.#frames <= FIRST_SAMPLES || this.#frames % FRAMES_BETWEEN_SAMPLES === 0;
  }
}

const FIRST_SAMPLES = 8;
const FRAMES_BETWEEN_SAMPLES = 32;
/** In one render. After that, changes to other objects are found by the next render. */
const MOST_WALKS = 16;

/** By source, because each instance of a class often has a closure of its own. */
const reachBySource = new Map<string, Reach>();
const reachByFunction = new WeakMap<object, Reach>();

function reachOf(callback: object): Reach {
  let reach = reachByFunction.get(callback);
  if (reach === undefined) {
    const source = String(callback);
    reach = reachBySource.get(source) ?? new Reach();
    reachBySource.set(source, reach);
    reachByFunction.set(callback, reach);
  }
  return reach;
}

/** Stands for the real renderer's own, in a shadow's callbacks. */
let depthMaterial: MeshDepthMaterial | undefined;

interface Site {
  name: CallbackName;
  object: Reflected;
  viewer: Reflected;
  group: Reflected | null;
  /** The material that is drawn, if it is not the object's own. */
  otherMaterial: Reflected | undefined;
}

export class CallbackRunner {
  readonly #tracker: Tracker;
  readonly #renderer: Reflected;
  readonly #draw: Draw;
  readonly #scene: Reflected;
  readonly #camera: Reflected;
  #walks = 0;

  constructor(tracker: Tracker, renderer: Reflected, draw: Draw, scene: Reflected, camera: Reflected) {
    this.#tracker = tracker;
    this.#renderer = renderer;
    this.#draw = draw;
    this.#scene = scene;
    this.#camera = camera;
  }

  /** Each is called once for a light, however many faces or cascades its shadow has. */
  runForShadow(light: Reflected, objects: Reflected[]): void {
    for (const object of objects) {
      if (!object.castShadow || !object.layers.test(this.#camera.layers)) continue;
      const own = light.isPointLight ? object.customDistanceMaterial : object.customDepthMaterial;
      for (const [, group] of partsOf(object)) {
        for (const name of ['onBeforeShadow', 'onAfterShadow'] as const) {
          if (!this.#isToRun(object, name)) continue;
          depthMaterial ??= new MeshDepthMaterial();
          const args = [
            object,
            this.#camera,
            light.shadow.camera,
            object.geometry,
            own ?? depthMaterial,
            group,
          ];
          this.#record({ name, object, viewer: light, group, otherMaterial: undefined }, [object[name]], () =>
            object[name](this.#renderer, ...args),
          );
        }
      }
    }
  }

  run(items: RenderItem[]): void {
    const cameras: Reflected[] = this.#camera.isArrayCamera ? this.#camera.cameras : [this.#camera];
    for (const camera of cameras)
      for (const item of items) if (item.object.layers.test(camera.layers)) this.#runForItem(item, camera);
  }

  #runForItem({ object, geometry, material: own, group }: RenderItem, camera: Reflected): void {
    const [renderer, scene] = [this.#renderer, this.#scene];
    const override = scene.isScene && own.allowOverride !== false ? scene.overrideMaterial : null;
    const material = override ?? own;
    const site = { object, viewer: camera, group, otherMaterial: override ?? undefined };
    const ofObject = this.#isToRun(object, 'onBeforeRender');
    const ofMaterial = !isEmpty(material.onBeforeRender) && !this.#linkOf(material).hasHook;
    if (ofObject || ofMaterial) {
      const callbacks = [ofObject && object.onBeforeRender, ofMaterial && material.onBeforeRender].filter(
        Boolean,
      );
      this.#record({ ...site, name: 'onBeforeRender' }, callbacks, () => {
        LazyMatrices.of(object).keepView();
        if (ofObject) object.onBeforeRender(renderer, scene, camera, geometry, material, group);
        LazyMatrices.of(object).keepView();
        updateViewMatrices(object, camera.matrixWorldInverse);
        if (ofMaterial) material.onBeforeRender(renderer, scene, camera, geometry, object, group);
        if (ofObject && object.isBatchedMesh && object.customSort) sendDrawList(this.#linkOf(object));
      });
    }
    if (!this.#isToRun(object, 'onAfterRender')) return;
    this.#record({ ...site, name: 'onAfterRender' }, [object.onAfterRender], () =>
      object.onAfterRender(renderer, scene, camera, geometry, material, group),
    );
  }

  #linkOf(object: Reflected): Link {
    return this.#tracker.links.linkOf(object) as Link;
  }

  #isToRun(object: Reflected, name: CallbackName): boolean {
    return hasCallback(object, name) && !this.#linkOf(object).hasHook;
  }

  #record(site: Site, callbacks: object[], call: () => void): void {
    const { name, object, viewer, group } = site;
    const { id } = this.#linkOf(object);
    const steps: Step[] = [];
    const matrixWorld: number[] = object.matrixWorld.elements.slice();
    const { renders } = clock;
    try {
      this.#tracker.outbox.divert(steps, () => {
        call();
        this.#sendChanges(site, callbacks, clock.renders !== renders);
        const { elements } = object.matrixWorld;
        if (matrixWorld.some((element, i) => element !== elements[i]))
          this.#tracker.outbox.addInOrder({ op: 'place', id, matrixWorld: elements.slice() });
      });
    } finally {
      // Also if it threw, because no change is sent twice.
      if (steps.length > 0) {
        const at = groupIndexOf(object.geometry, group);
        this.#draw.callbacks.push({ name, object: id, viewer: this.#linkOf(viewer).id, group: at, steps });
      }
    }
  }

  #sendChanges({ object, otherMaterial }: Site, callbacks: object[], hasRendered: boolean): void {
    const tracker = this.#tracker;
    tracker.sendSettings();
    // What it hid for its own render, it has now shown again.
    if (hasRendered) {
      tracker.walk(this.#scene, this.#camera);
      return;
    }
    tracker.rescan(object);
    if (otherMaterial !== undefined) tracker.describe([otherMaterial]);
    if (this.#walks === MOST_WALKS) return;
    const due = callbacks.map(reachOf).filter((reach) => reach.isDue(tracker.links.frameNumber));
    if (due.length === 0) return;
    this.#walks++;
    const { updates } = tracker.outbox;
    tracker.walk(this.#scene, this.#camera);
    for (const reach of due) reach.isWide ||= tracker.outbox.updates !== updates;
  }
}
