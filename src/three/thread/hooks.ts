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
 * The code that runs on the render thread. Besides `create`, it is for `WebGPURenderer`'s nodes, which are functions and
 * cannot be copied from the page. The objects that a hook gets are the render thread's counterparts.
 *
 * @example
 * serveRenderer({
 *   create: (parameters) => new WebGPURenderer(parameters),
 *   materials: {
 *     // Runs for each material whose name is "gradient".
 *     gradient: () => new MeshBasicNodeMaterial({ colorNode: vec3(uv(), 1) }),
 *   },
 * });
 */
export interface RendererHooks<Renderer extends AnyRenderer = AnyRenderer> {
  /** Makes the real renderer, from the page's options and the canvas. */
  create(parameters: Parameters): Renderer | Promise<Renderer>;
  /** Draws in place of `renderer.render(scene, camera)`: the place for post-processing with nodes. */
  render?(renderer: Renderer, scene: Scene, camera: Camera): void;
  /** By material name. Each runs once for a material's copy, which it may change, or replace by returning another. */
  materials?: Record<string, NamedHooks<Renderer>['material']>;
  /** By object name. Each runs once for an object's copy, before that is first drawn. */
  objects?: Record<string, NamedHooks<Renderer>['object']>;
}
