// A canvas, with as much of the DOM's as engines and their camera controls use.
import type { Window, WindowEvent } from '../../window/index.js';
import { dictionary, double, optional, text, u32 } from '../idl/convert.js';
import { STATE } from '../state.js';
import { CanvasState, GPUCanvasContext } from './context.js';
import { ImageData, invalidState, sharpOf } from './images.js';

const blobOptions = dictionary({ type: optional(text, 'image/png'), quality: optional(double) });

const ENCODERS = new Map([
  ['image/jpeg', 'jpeg'],
  ['image/webp', 'webp'],
] as const);

/** What the DOM's pointer events have beyond a window's. */
function pointerFields({ offsetX: x, offsetY: y }: { offsetX: number; offsetY: number }) {
  return { clientX: x, clientY: y, pageX: x, pageY: y, pointerId: 1, pointerType: 'mouse', deltaMode: 0 };
}

/** A canvas from `createCanvas`. It can be given to an engine in place of an `HTMLCanvasElement`. */
export class Canvas extends EventTarget {
  /** Not for users. */
  readonly [STATE]: CanvasState;
  /** Engines write sizes here. It has no effect. */
  readonly style: Record<string, string> = {};
  readonly #window: Window | undefined;
  readonly #context: GPUCanvasContext;
  #width: number;
  #height: number;

  constructor(width: number, height: number, window?: Window) {
    super();
    this.#width = u32(width, 'the width');
    this.#height = u32(height, 'the height');
    this.#window = window;
    this[STATE] = new CanvasState(this, window);
    this.#context = new GPUCanvasContext(this, this[STATE]);
  }

  /** In pixels. Setting it clears the canvas. A window stretches the canvas to fit. */
  get width(): number {
    return this.#width;
  }

  set width(width: number) {
    this.#width = u32(width, 'the width');
    this[STATE].replaceBuffer();
  }

  /** Like `width`. */
  get height(): number {
    return this.#height;
  }

  set height(height: number) {
    this.#height = u32(height, 'the height');
    this[STATE].replaceBuffer();
  }

  /** The window's width in screen units, or else the canvas's own. */
  get clientWidth(): number {
    return this.#window === undefined ? this.#width : this.#window.width / this.#window.pixelRatio;
  }

  /** Like `clientWidth`. */
  get clientHeight(): number {
    return this.#window === undefined ? this.#height : this.#window.height / this.#window.pixelRatio;
  }

  /** Controls listen for keys and drags on the document, and here all events come to the canvas. */
  get ownerDocument(): this {
    return this;
  }

  /** Like `ownerDocument`. */
  getRootNode(): this {
    return this;
  }

  /** The canvas fills its window. */
  getBoundingClientRect(): Omit<DOMRect, 'toJSON'> {
    const { clientWidth: width, clientHeight: height } = this;
    return { x: 0, y: 0, left: 0, top: 0, right: width, bottom: height, width, height };
  }

  /** A window always reports a drag to its end, so this has nothing to do. */
  setPointerCapture(): void {}

  /** Like `setPointerCapture`. */
  releasePointerCapture(): void {}

  /** The only context is 'webgpu'. */
  getContext(type: 'webgpu'): globalThis.GPUCanvasContext;
  getContext(type: string): globalThis.GPUCanvasContext | null;
  getContext(type: string): unknown {
    return type === 'webgpu' ? this.#context : null;
  }

  /** Polls the window in place of `window.poll()`, and also dispatches each event on the canvas. */
  poll(): WindowEvent[] {
    const events = this.#window?.poll() ?? [];
    for (const { type, ...fields } of events) {
      const more = 'offsetX' in fields && pointerFields(fields);
      this.dispatchEvent(Object.assign(new Event(type, { cancelable: true }), fields, more));
    }
    return events;
  }

  /** The picture as of the submits so far: RGBA bytes with straight alpha, from the top row down. */
  async readPixels(): Promise<{ width: number; height: number; data: Uint8ClampedArray }> {
    const { buffer, configuration } = this[STATE];
    if (buffer === undefined) {
      const blank = new ImageData(this.#width, this.#height);
      if (configuration?.alphaMode === 'opaque')
        for (let at = 3; at < blank.data.length; at += 4) blank.data[at] = 255;
      return blank;
    }
    try {
      const { width, height, data } = await buffer.read();
      return new ImageData(new Uint8ClampedArray(data.buffer, data.byteOffset, data.length), width, height);
    } catch (thrown) {
      throw invalidState(buffer.state.owner.errorFor(thrown, 'readPixels()').message);
    }
  }

  /** The picture as PNG, or with a `type` as JPEG or WebP, whose `quality` goes from 0 to 1. */
  async convertToBlob(options?: { type?: string; quality?: number }): Promise<Blob> {
    const { type, quality } = blobOptions(options, 'the options');
    const format = ENCODERS.get(type.toLowerCase() as 'image/jpeg') ?? 'png';
    const isLossy = format !== 'png' && quality !== undefined && quality >= 0 && quality <= 1;
    const image = await sharpOf(await this.readPixels());
    const encoded = image.toFormat(
      format,
      isLossy ? { quality: Math.max(Math.round(quality * 100), 1) } : {},
    );
    return new Blob([new Uint8Array(await encoded.toBuffer())], { type: `image/${format}` });
  }
}
