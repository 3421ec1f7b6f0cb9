// A canvas on the page, drawn by the RHI thread. The page transfers it to that thread once, and has no part in
// presenting after that.
import { requireGameThread } from '../../base/context.js';
import { RenderpipeError } from '../../base/errors.js';
import { KnownKeys } from '../../base/keys.js';
import { defineCommand } from '../../commands/define/command.js';
import { enqueue, enqueueOnRhiThread } from '../../commands/routing/enqueue.js';
import { currentDriver } from '../../rhi/driver/index.js';
import { device } from '../../rhi/index.js';
import { onClose } from '../../runtime/on-close.js';
import { t } from '../../schema/types.js';
import type { WebGpuDriver } from './driver.js';

/** For `mountCanvas`. */
export interface CanvasOptions {
  /** The most pixels to draw for each CSS pixel, across. Default: as many as the display has. */
  readonly maxPixelRatio?: number;
}

/** A canvas on the page that the RHI thread presents to. */
export interface MountedCanvas {
  /** The canvas, for styles and input events. It cannot be drawn to from the page. */
  readonly element: HTMLCanvasElement;
  /** For `scene.render({ surface })` and `immediate.present`. */
  readonly surface: number;
  /** The size to draw at, in pixels and at least 1. It follows the layout and the pixel ratio: read it each frame. */
  readonly width: number;
  /** As `width`. */
  readonly height: number;
  /** Takes the canvas off the page. Closing the runtime does so too, and calling it again is harmless. */
  unmount(): void;
}

const canvasKeys = new KnownKeys<CanvasOptions>({ maxPixelRatio: true });

const handOver = { surface: t.f64, canvas: t.transferred<OffscreenCanvas>() };

/** Only for commands on the RHI thread, which has the device. */
const gpu = () => (currentDriver() as WebGpuDriver).gpu;

const adoptCanvas = defineCommand({
  name: 'WebGPU adopt canvas',
  args: handOver,
  run({ surface, canvas }) {
    gpu().addCanvas(surface, canvas);
  },
});

const forwardCanvas = defineCommand({
  name: 'WebGPU mount canvas',
  importPath: 'renderpipe/webgpu',
  args: handOver,
  run: (args) => enqueueOnRhiThread(adoptCanvas, args),
});

const dropCanvas = defineCommand({
  name: 'WebGPU drop canvas',
  args: { surface: t.f64 },
  run: ({ surface }) => gpu().removeCanvas(surface),
});

const forwardUnmount = defineCommand({
  name: 'WebGPU unmount canvas',
  importPath: 'renderpipe/webgpu',
  args: { surface: t.f64 },
  run: (args) => enqueueOnRhiThread(dropCanvas, args),
});

/** Counts for the whole page, so that a surface kept from a closed runtime never names a canvas of the next one. */
let lastSurface = 0;

/**
 * Adds a canvas that fills `parent`, which needs a size of its own. It is a new canvas each time, because a canvas can
 * be given to a worker only once, and frameworks mount the same element again.
 *
 * @example
 * const canvas = mountCanvas(document.querySelector('#view'), { maxPixelRatio: 2 });
 * // In a command that needs the immediate list, and was given canvas.surface:
 * immediate.present(texture, surface);
 */
export function mountCanvas(parent: Element, options: CanvasOptions = {}): MountedCanvas {
  requireGameThread('mountCanvas()');
  canvasKeys.check(options, 'mountCanvas()');
  const { maxPixelRatio = Infinity } = options;
  const refuse = (problem: string) => new RenderpipeError('RP_BAD_ARGUMENT', `mountCanvas() ${problem}.`);
  if (typeof parent?.append !== 'function' || parent.localName === 'canvas')
    throw refuse('needs the element of a page to put its canvas in, such as a <div>');
  if (!(maxPixelRatio > 0)) throw refuse(`needs a maxPixelRatio above 0, not ${maxPixelRatio}`);
  if (device.info.backend !== 'webgpu') throw refuse('needs a runtime that was started with webgpu()');

  const element = parent.ownerDocument.createElement('canvas');
  const surface = ++lastSurface;
  enqueue(forwardCanvas, { surface, canvas: element.transferControlToOffscreen() });
  // Containment keeps the picture's size from feeding back into the layout that decides it.
  Object.assign(element.style, { display: 'block', width: '100%', height: '100%', contain: 'size' });
  parent.append(element);

  let box: { width: number; height: number } = { width: element.clientWidth, height: element.clientHeight };
  const observer = new ResizeObserver((entries) => {
    box = entries[entries.length - 1].contentRect;
  });
  observer.observe(element);
  let isMounted = true;
  const remove = () => {
    isMounted = false;
    observer.disconnect();
    element.remove();
  };
  const stopListening = onClose(remove);

  const largest = device.limits.maxTextureDimension2D;
  const inPixels = (length: number) => {
    const ratio = Math.min(devicePixelRatio, maxPixelRatio, largest / Math.max(box.width, box.height));
    return Math.max(1, Math.round(length * ratio));
  };
  return {
    element,
    surface,
    get width() {
      return inPixels(box.width);
    },
    get height() {
      return inPixels(box.height);
    },
    unmount() {
      if (!isMounted) return;
      stopListening();
      remove();
      enqueue(forwardUnmount, { surface });
    },
  };
}
