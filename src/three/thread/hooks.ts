// The user's code on the render thread: what the worker file gives to `serveRenderer`.
import type { Camera, Material, Object3D, Scene, WebGLRendererParameters } from 'three';

/** Three.js's `WebGLRenderer` or `WebGPURenderer`. */
export interface AnyRenderer {
  /** The one method that the bridge's types need of it. */
  render(scene: Object3D, camera: Camera): unknown;
}

type Parameters = Omit<WebGLRendererParameters, 'canvas' | 'context' | 'powerPreference'> & {
  canvas: OffscreenCanvas;
};

/** Written as methods, so that a hook may declare the subclass that it expects. */
interface NamedHooks<Renderer> {
  // biome-ignore lint/suspicious/noConfusingVoidType: a hook need not return anything
  material(material: Material, renderer: Renderer): Material | void;
  object(object: Object3D, renderer: Renderer): void;
}

/**
 * The code that runs on the render thread, for what cannot be copied from the page: functions, and anything that needs
 * the GPU context. The objects that a hook gets are the render thread's copies.
 *
 * @example
 * serveRenderer({
 *   create: (parameters) => new WebGLRenderer(parameters),
 *   objects: {
 *     // Runs for each object whose name is "room".
 *     room(scene, renderer) {
 *       scene.environment = new PMREMGenerator(renderer).fromScene(new RoomEnvironment()).texture;
 *     },
 *   },
 * });
 */
export interface RendererHooks<Renderer extends AnyRenderer = AnyRenderer> {
  /** Makes the real renderer, from the page's options and the canvas. */
  create(parameters: Parameters): Renderer | Promise<Renderer>;
  /** Draws in place of `renderer.render(scene, camera)`: the place for post-processing. */
  render?(renderer: Renderer, scene: Scene, camera: Camera): void;
  /** Called before the first frame, and when the size or pixel ratio has changed. */
  resize?(width: number, height: number, pixelRatio: number): void;
  /** By material name. Each runs once for a material's copy, which it may change, or replace by returning another. */
  materials?: Record<string, NamedHooks<Renderer>['material']>;
  /** By object name. Each runs once for an object's copy, before that is first drawn. */
  objects?: Record<string, NamedHooks<Renderer>['object']>;
}
