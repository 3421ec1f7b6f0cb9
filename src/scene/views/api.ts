// The public face of views and lights. Everything here belongs to the game thread.
import type { Fields } from '../../core.js';
import type { Vector3 } from '../../model/index.js';
import type { Component } from '../components/api.js';
import type { Instance } from '../instance-api.js';
import type { ParameterValues, Texture } from '../materials/api.js';
import type { Pass, PassDefinition } from '../passes/api.js';
import type { Light, Picture, SceneOptions } from '../picture-api.js';

/** The options of `scene.addView` and `view.set`. Those of a scene that were never given follow the scene's, but for `layers`. */
export interface ViewOptions extends SceneOptions {
  /**
   * Shows it over the scene's own picture: x and y from the top left, width and height, in pixels. This also sets its
   * size. Default: null, for nowhere.
   */
  readonly viewport?: readonly [number, number, number, number] | null;
  /** Shows it in a window or canvas. Default: null, for none. */
  readonly surface?: number | null;
  /** A view that is not enabled is not drawn or shown, and its texture stays as it is. Default: true. */
  readonly enabled?: boolean;
}

/** What `pick` found. */
export interface Hit {
  /** The very object that `scene.add` or `group.at` gives. Null for the mesh of a component. */
  readonly instance: Instance | null;
  /** The index of the node whose mesh it is, among its model's nodes. Null for the mesh of a component. */
  readonly node: number | null;
  /** What `addComponent`, `addCable`, `addGroom` or `addEmitter` returned. Null for the mesh of an instance. */
  readonly component: Component | null;
  /** In the world. */
  readonly point: Vector3;
}

/** What a scene can do with its own picture, and a view with its. */
export interface Viewing {
  /**
   * Adds a pass to each frame.
   *
   * @example
   * scene.addPass(bloom, { intensity: 0.4 });
   */
  addPass<Parameters extends Fields>(
    definition: PassDefinition<Parameters>,
    values?: Partial<ParameterValues<NoInfer<Parameters>>>,
  ): Pass<Parameters>;
  /** The picture of the latest `render`. Later frames need not wait for it. */
  readPixels(): Promise<Picture>;
  /**
   * What that picture shows at a pixel, counted from the top left. Null where it shows the background, outside it,
   * and for an instance or component that has been removed since.
   *
   * @example
   * const hit = await scene.pick(x, y);
   * hit?.instance?.set({ tint: [1, 0, 0] });
   */
  pick(x: number, y: number): Promise<Hit | null>;
  /**
   * Where the present camera shows a point of the world: in pixels from the top left, which may lie outside the picture,
   * and with its distance in front of the camera. Null for a point that is not in front of it.
   */
  project(point: Vector3): { readonly x: number; readonly y: number; readonly distance: number } | null;
}

/**
 * A further camera on a scene, which `scene.render` draws together with the scene's own.
 *
 * @example
 * const map = scene.addView({
 *   viewport: [16, 16, 200, 200],
 *   camera: { eye: [0, 50, 0], target: [0, 0, 0], halfHeight: 20 },
 * });
 */
export interface View extends Viewing {
  /** Its picture, for a material or a pass. Views are drawn in the order that they were added, before the scene's own. */
  readonly texture: Texture;
  /** Changes the options given, and keeps the others. */
  set(options: ViewOptions): void;
  /** Takes it out of the scene, with its passes. Calling it twice is harmless. */
  remove(): void;
}

/** What a light of a scene has besides the keys of a `Light`. */
export interface LightPlacement {
  /**
   * The instance, or the node of one, that its position and direction are relative to. It is hidden and removed with
   * that instance. Default: null, for the world.
   */
  readonly parent?: Instance | { readonly instance: Instance; readonly node?: number | string } | null;
  /** Default: true. */
  readonly visible?: boolean;
}

/**
 * A light that can be changed on its own, which `scene.addLight` returns.
 *
 * @example
 * const torch = scene.addLight({ kind: 'point', position: [0, 0, 0], intensity: 20, parent: { instance, node: 'Hand' } });
 * torch.set({ intensity: 15 + 5 * Math.random() });
 */
export interface SceneLight {
  /** Changes the options given, and keeps the others. Its kind cannot change. */
  set(options: Partial<Light> & LightPlacement): void;
  /** Takes it out of the scene. Calling it twice is harmless. */
  remove(): void;
}
