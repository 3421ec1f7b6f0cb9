// The entry point "renderpipe/gpu": the standard WebGPU API over the RHI, in Node.
//
//   adapter.ts, device.ts, queue.ts, resources/, encoders/   The API's objects. state.ts is what lies behind each.
//   idl/       Conversions of arguments.
//   runtime/   The threads that all devices share, and what waits for them.
//   canvas/    Canvases, images and animation frames.
import type { Window } from '../window/index.js';
import { GPU as Implementation } from './adapter.js';
import { Canvas } from './canvas/canvas.js';
import { browserGlobals, webGpuGlobals } from './globals.js';

export type * from '#webgpu-types';
export type { Canvas };

/**
 * Returns what a browser has as `navigator.gpu`. An option is `adapter=` with part of a GPU's name, or any of renderpipe's
 * settings, such as `workers=4`.
 *
 * @example
 * const adapter = await create([]).requestAdapter();
 * const device = await adapter.requestDevice();
 */
export function create(options: readonly string[] = []): GPU {
  return new Implementation(options) as unknown as GPU;
}

/**
 * WebGPU's classes and flags, such as `GPUBufferUsage`.
 *
 * @example
 * Object.assign(globalThis, globals);
 */
export const globals: object = webGpuGlobals;

/**
 * Sets up what engines expect of a browser: `globals` and `navigator.gpu`, and where the process has none of its own,
 * `self`, `requestAnimationFrame`, `createImageBitmap`, `ImageBitmap`, `ImageData` and `ProgressEvent`.
 *
 * @example
 * installGlobals();
 * const renderer = new WebGPURenderer({ canvas: createCanvas(640, 480) });
 */
export function installGlobals(gpu: GPU = create()): void {
  const missing = Object.entries(browserGlobals).filter(([name]) => !(name in globalThis));
  Object.assign(globalThis, globals, Object.fromEntries(missing));
  Object.defineProperty(navigator, 'gpu', {
    value: gpu,
    configurable: true,
    writable: true,
    enumerable: true,
  });
}

/**
 * Creates a canvas of a size in pixels, or one that shows its frames in a window from `renderpipe/window`.
 *
 * @example
 * const canvas = createCanvas(640, 480);
 * const context = canvas.getContext('webgpu');
 */
export function createCanvas(width: number, height: number): Canvas;
export function createCanvas(window: Window): Canvas;
export function createCanvas(first: number | Window, height?: number): Canvas {
  if (typeof first !== 'object') return new Canvas(first, height as number);
  if (typeof first?.poll === 'function') return new Canvas(first.width, first.height, first);
  throw new TypeError('createCanvas() takes a width and a height, or a window from openWindow().');
}
