// A canvas's WebGPU context. A frame lasts from the first `getCurrentTexture` to the end of that turn of the event loop.
import type { Window } from '../../window/index.js';
import { GPUDevice } from '../device.js';
import {
  type Converted,
  dictionary,
  instance,
  oneOf,
  optional,
  sequence,
  text,
  u32,
} from '../idl/convert.js';
import { GPUTextureUsage } from '../idl/enums.js';
import type { GPUTexture } from '../resources/texture.js';
import { STATE } from '../state.js';
import { notePresent } from './animation-frames.js';
import { DrawingBuffer } from './drawing-buffer.js';
import { invalidState } from './images.js';

const canvasConfiguration = dictionary({
  device: instance(GPUDevice),
  format: oneOf('bgra8unorm', 'rgba8unorm', 'rgba16float'),
  usage: optional(u32, GPUTextureUsage.RENDER_ATTACHMENT),
  viewFormats: optional(sequence(text), []),
  colorSpace: optional(oneOf('srgb'), 'srgb'),
  toneMapping: optional(dictionary({ mode: optional(oneOf('standard', 'extended'), 'standard') }), {}),
  alphaMode: optional(oneOf('opaque', 'premultiplied'), 'opaque'),
});

type Configuration = Converted<typeof canvasConfiguration>;

export interface Sized {
  readonly width: number;
  readonly height: number;
}

/** What a canvas and its context share. */
export class CanvasState {
  configuration: Configuration | undefined;
  buffer: DrawingBuffer | undefined;
  readonly #canvas: Sized;
  readonly #window: Window | undefined;
  #current: GPUTexture | undefined;

  constructor(canvas: Sized, window: Window | undefined) {
    this.#canvas = canvas;
    this.#window = window;
  }

  currentTexture(): GPUTexture {
    if (this.#current !== undefined) return this.#current;
    if (this.configuration === undefined)
      throw invalidState('The canvas is not configured. Call configure first.');
    const { device, format, usage, viewFormats, alphaMode } = this.configuration;
    const size: [number, number, number] = [this.#canvas.width, this.#canvas.height, 1];
    const shape = { label: 'Canvas', size, mipLevelCount: 1, sampleCount: 1, dimension: '2d' } as const;
    this.buffer ??= new DrawingBuffer(
      device[STATE],
      { ...shape, format, usage, viewFormats },
      alphaMode === 'opaque',
    );
    const { buffer } = this;
    const texture = buffer.lend();
    this.#current = texture;
    setImmediate(() => this.#current === texture && this.#endFrame(buffer));
    return texture;
  }

  /** Shows the frame, and has its texture expire. */
  #endFrame(buffer: DrawingBuffer): void {
    const window = this.#window;
    this.#current?.destroy();
    this.#current = undefined;
    const { owner, isHeld } = buffer.state;
    if (window === undefined || !isHeld) return;
    owner.attempt('presenting', () => {
      const surface = owner.host.core.surfaceOf(window);
      if (surface !== 0) notePresent(buffer.present(surface));
    });
  }

  /** After a resize or a new configuration. */
  replaceBuffer(): void {
    this.#current?.destroy();
    this.buffer?.state.destroy();
    this.#current = this.buffer = undefined;
  }
}

export class GPUCanvasContext {
  readonly canvas: Sized;
  readonly #state: CanvasState;

  constructor(canvas: Sized, state: CanvasState) {
    this.canvas = canvas;
    this.#state = state;
  }

  configure(given: GPUCanvasConfiguration): void {
    const configuration = canvasConfiguration(given, 'the configuration');
    for (const format of configuration.viewFormats) configuration.device[STATE].traitsOf(format);
    if (configuration.usage & GPUTextureUsage.TRANSIENT_ATTACHMENT)
      throw new TypeError('A canvas cannot be transient.');
    this.#state.replaceBuffer();
    // Only standard is shown, which is how a program finds out that there is no HDR.
    this.#state.configuration = { ...configuration, toneMapping: { mode: 'standard' } };
  }

  unconfigure(): void {
    this.#state.replaceBuffer();
    this.#state.configuration = undefined;
  }

  getConfiguration(): Configuration | null {
    const { configuration } = this.#state;
    return configuration === undefined ? null : canvasConfiguration(configuration, 'the configuration');
  }

  getCurrentTexture(): GPUTexture {
    return this.#state.currentTexture();
  }
}
