import type { Camera, Material, Object3D, Scene, WebGLRendererParameters } from 'three';
import { KnownKeys, RenderpipeError, serve } from '../../core.js';
import { serveStage } from '../served.js';
import { Stage } from './stage.js';

/** Three.js's `WebGLRenderer` or `WebGPURenderer`. */
export interface AnyRenderer {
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

/** What runs on the render thread. The objects that hooks get are the mirror's. */
export interface RendererHooks<Renderer extends AnyRenderer = AnyRenderer> {
  /** Makes the real renderer, from the page's options and the canvas. */
  create(parameters: Parameters): Renderer | Promise<Renderer>;
  /** Draws in place of `renderer.render(scene, camera)`: the place for post-processing. */
  render?(renderer: Renderer, scene: Scene, camera: Camera): void;
  /** Called before the first frame, and when the size or pixel ratio has changed. */
  resize?(width: number, height: number, pixelRatio: number): void;
  /** By the material's name: called once for its mirror, which it may change, or replace by returning another. */
  materials?: Record<string, NamedHooks<Renderer>['material']>;
  /** By the object's name: called once for its mirror, before that is first drawn. */
  objects?: Record<string, NamedHooks<Renderer>['object']>;
}

const hookKeys = new KnownKeys<RendererHooks>({
  create: true,
  render: true,
  resize: true,
  materials: true,
  objects: true,
});

/** Call it in the worker file. */
export function serveRenderer<Renderer extends AnyRenderer>(hooks: RendererHooks<Renderer>): void {
  hookKeys.check(hooks ?? {}, 'serveRenderer()');
  if (typeof hooks?.create !== 'function') {
    throw new RenderpipeError(
      'RP_BAD_ARGUMENT',
      'serveRenderer() needs to know how to make the renderer. Pass { create: (parameters) => new WebGLRenderer(parameters) }.',
    );
  }
  serveStage(() => new Stage(hooks));
  serve();
}
