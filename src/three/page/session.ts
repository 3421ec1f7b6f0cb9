// The state behind a page's renderer, and its life: its recorder, its animation loop and its end.
import { Color } from 'three';
import { RenderpipeError } from '../../base/errors.js';
import { Fixed, type Reflected, type Traits } from '../protocol.js';
import { takeOverCanvas } from './canvas.js';
import type { Connection } from './connection.js';
import { createInfo, type Info, readReport } from './info.js';
import type { Probe } from './probe.js';
import { type DrawState, Recorder } from './recorder.js';
import { ViewportState } from './viewport.js';

export interface SessionOptions {
  canvas: HTMLCanvasElement;
  /** What the real renderer was made with. */
  parameters: Reflected;
  traits: Traits;
  /** Only for a WebGLRenderer. */
  probe: Probe | undefined;
  /** Whether it is what `new WebGLRenderer()` gave. It then has no worker file, and can be used after `dispose`. */
  isDropIn: boolean;
  /** Called at the start, and again if a drop-in is used after `dispose`. */
  connect(): Connection;
  onError(error: unknown): void;
  /** Given the closing of a connection, and whether the context is gone too. Returns the closing of the renderer. */
  onClose(closed: Promise<void>, isLost: boolean): Promise<void>;
}

export class Session {
  readonly info: Info;
  readonly state: DrawState;
  readonly view: ViewportState;
  readonly clearing: { color: Color; alpha: number };
  isContextLost = false;
  readonly #renderer: Reflected;
  readonly #options: SessionOptions;
  #recorder: Recorder | undefined;
  /** A new size waits for a call that needs it. To send it alone would blank the canvas until the next frame. */
  #isSizeSent = false;
  /** The last arguments of each setter that was called since then, in order. They wait with the size. */
  readonly #unsentSetters = new Map<string, unknown[]>();
  #lastConnection: Connection | undefined;
  #isLostOnPurpose = false;
  #loopRequest = 0;
  #closed = Promise.resolve();

  constructor(renderer: Reflected, options: SessionOptions) {
    const { canvas, parameters, traits } = options;
    this.#renderer = renderer;
    this.#options = options;
    this.info = createInfo(() => options.isDropIn && this.#recorder?.call(['info', 'reset'], []));
    this.state = {
      ...{ target: null, face: 0, level: 0, isScissored: false, isViewportWhole: true, isLooping: false },
      keepsPicture: Boolean(parameters.preserveDrawingBuffer),
      hasStencil: Boolean(parameters.stencil),
      sorting: { isWebGl: traits.isWebGl, isOn: true, opaque: null, transparent: null },
    };
    this.view = new ViewportState(canvas, this.state);
    this.clearing = { color: new Color().fromArray(traits.clearColor), alpha: traits.clearColor[3] };
    this.#open(options.connect());
    takeOverCanvas(canvas, {
      size: this.view.buffer,
      resize: (side, pixels) => this.#resizeBuffer(side, pixels),
      capture: (encoding) => this.capture(encoding),
      context: () => (traits.isWebGl ? renderer.getContext() : null),
      refuse: (call) => this.refuse(call, 'Await renderer.screenshot() or createImageBitmap(canvas).'),
    });
  }

  #open(connection: Connection): Recorder {
    const { info } = this;
    const { canvas, traits, isDropIn, onError } = this.#options;
    this.#lastConnection = connection;
    connection.client = {
      counts: info.bridge,
      onError,
      onReport: (report, spare) => {
        readReport(info, report, !isDropIn);
        if (spare !== undefined) this.#recorder?.tracker.outbox.recycle(spare);
      },
      onEvent: (type) => {
        this.isContextLost = type === 'webglcontextlost';
        canvas.dispatchEvent(new WebGLContextEvent(type, { cancelable: true }));
      },
    };
    const host = {
      renderer: this.#renderer,
      wayOut: (hooks?: string, name?: string) => this.#wayOut(hooks, name),
    };
    this.#recorder = new Recorder(connection, traits, this.state, host, (updates) => {
      info.bridge.updates = updates;
    });
    return this.#recorder;
  }

  #wayOut(hooks?: string, name?: string): string {
    if (this.#options.isDropIn)
      return 'To keep this one renderer on the page, make it with { renderThread: false }.';
    if (hooks === undefined)
      return 'Do it in a hook of serveRenderer(), or use a plain renderer for this canvas.';
    const key = name ? JSON.stringify(name) : 'NAME';
    return `${name ? 'Set' : 'Name it, and set'} that up in the worker file: serveRenderer({ ${hooks}: { ${key}: ... } }).`;
  }

  /** For a call that needs the GPU's answer at once, or something that cannot cross threads. */
  refuse(call: string, instead?: string): never {
    const advice = instead === undefined ? this.#wayOut() : `${instead} ${this.#wayOut()}`;
    throw new RenderpipeError('RP_WRONG_THREAD', `${call} cannot work with a render thread. ${advice}`);
  }

  /** The recorder, ready for a call. */
  recorder(call: string): Recorder {
    const recorder = this.#recorder ?? this.#reopen(call);
    if (recorder.connection.failure !== undefined) throw recorder.connection.failure.error;
    if (this.#isSizeSent) return recorder;
    this.#isSizeSent = true;
    const { width, height, pixelRatio } = this.view;
    recorder.tracker.outbox.addInOrder({ op: 'resize', width, height, pixelRatio });
    for (const [method, args] of this.#unsentSetters) recorder.call([method], args);
    this.#unsentSetters.clear();
    return recorder;
  }

  #reopen(call: string): Recorder {
    if (!this.#options.isDropIn)
      throw new RenderpipeError('RP_CLOSED', `${call} was called after dispose(). Create a new renderer.`);
    const { view, clearing } = this;
    // With its context gone, a plain renderer takes calls and does nothing. So does the closed connection.
    const connection = this.#isLostOnPurpose ? (this.#lastConnection as Connection) : this.#options.connect();
    const recorder = this.#open(connection);
    this.#isSizeSent = false;
    this.set('setViewport', view.viewport.toArray());
    this.set('setScissor', view.scissor.toArray());
    this.set('setScissorTest', [view.isScissorOn]);
    this.set('setClearColor', [clearing.color, clearing.alpha]);
    this.recorder(call).bind();
    return recorder;
  }

  get #isOpen(): boolean {
    return this.#recorder !== undefined && this.#recorder.connection.failure === undefined;
  }

  /** Calls a setter of the real renderer. A closed renderer only keeps the value, so that tidying up cannot throw. */
  set(method: string, args: unknown[]): void {
    if (!this.#isOpen) return;
    this.#unsentSetters.delete(method);
    if (this.#isSizeSent) this.recorder(method).call([method], args);
    else this.#unsentSetters.set(method, args);
  }

  /** Makes a call that draws nothing, and that is sent even if no frame follows. */
  prepare(method: string, args: unknown[]): void {
    const recorder = this.recorder(`${method}()`);
    recorder.tracker.sendSettings();
    recorder.call([method], args);
    recorder.endFrameSoon();
  }

  /** Loses the context on purpose, or restores it. Applications lose it before or after `dispose`, to free it at once. */
  forceContext(isLost: boolean): void {
    this.#isLostOnPurpose = isLost;
    if (this.#isOpen) this.prepare(isLost ? 'forceContextLoss' : 'forceContextRestore', []);
    else if (isLost && this.#recorder === undefined) this.#closed = this.#options.onClose(this.#closed, true);
  }

  sendWhole(scene: Reflected, camera: Reflected, other: Reflected | null): void {
    const { tracker } = this.recorder('compile()');
    if (other !== null) tracker.walk(other, camera);
    tracker.walk(scene, camera, true);
  }

  resize(width: number, height: number, pixelRatio: number): void {
    // A plain renderer takes anything, such as the size of an element that is not laid out yet.
    if (
      !this.#options.isDropIn &&
      ![width, height, pixelRatio].every((size) => Number.isFinite(size) && size >= 0)
    ) {
      throw new RenderpipeError(
        'RP_BAD_ARGUMENT',
        `a canvas cannot be ${width} by ${height} at a pixel ratio of ${pixelRatio}. Pass numbers from 0 up.`,
      );
    }
    const valid = (size: number): number => (Number.isFinite(+size) && size > 0 ? +size : 0);
    this.view.resize(valid(width), valid(height), valid(pixelRatio));
    this.#unsentSetters.delete('setViewport');
    this.#isSizeSent = false;
  }

  #resizeBuffer(side: 'width' | 'height', pixels: number): void {
    this.view.buffer[side] = Math.max(0, pixels | 0);
    if (!this.#isOpen) return;
    const canvas = { set: [[side, this.view.buffer[side]]] as [string, number][] };
    this.recorder(side).tracker.outbox.addEdit(Fixed.renderer, { set: [['domElement', canvas]] });
  }

  bind(target: Reflected | null, face: number, level: number): void {
    const recorder = this.#isOpen ? this.recorder('setRenderTarget()') : undefined;
    Object.assign(this.state, { target, face, level });
    this.view.rebind();
    recorder?.bind();
  }

  render(scene: Reflected, camera: Reflected): void {
    const recorder = this.recorder('render()');
    if (this.#renderer.debug?.onShaderError) {
      recorder.tracker.links.warnOnce(
        this,
        'renderer.debug.onShaderError is not called. Shader errors appear in the console.',
      );
    }
    if (this.#options.isDropIn) this.info.render.frame++;
    recorder.render(scene, camera);
  }

  setLoop(callback: ((time: number) => void) | null): void {
    cancelAnimationFrame(this.#loopRequest);
    this.state.isLooping = Boolean(callback);
    if (!callback) {
      // The render thread must stop playing clips by itself.
      if (this.#recorder?.tracker.hasMixers) this.#recorder.endFrameSoon();
      return;
    }
    if (!this.#options.isDropIn) this.recorder('setAnimationLoop()');
    const tick = (time: number): void => {
      // The failure has been reported, and every frame would only repeat it.
      if (this.#recorder !== undefined && !this.#isOpen) return;
      this.#loopRequest = requestAnimationFrame(tick);
      if (this.#recorder?.connection.queue.takeTurn() !== false) callback(time);
    };
    this.#loopRequest = requestAnimationFrame(tick);
  }

  finished(): Promise<void> {
    const recorder = this.#recorder;
    if (recorder === undefined) return this.#closed;
    if (recorder.isInPass) return Promise.resolve().then(() => this.finished());
    const { connection } = recorder;
    if (connection.failure !== undefined) return Promise.reject(connection.failure.error);
    recorder.endFrame();
    return connection.queue.finished();
  }

  /** A size that has not been sent is left out, so that the picture is that of the last frame. */
  async capture(encoding: ImageEncodeOptions | undefined): Promise<unknown> {
    const recorder = this.#isOpen ? (this.#recorder as Recorder) : this.recorder('screenshot()');
    const picture = recorder.capture(encoding);
    // Another renderer's frame may wait for this bitmap, so it must not wait for images that later calls add, which may be
    // that renderer's. A WebGPU canvas would not keep its picture for those calls.
    if (encoding === undefined && this.#options.traits.isWebGl && !recorder.isInPass) recorder.endFrame();
    return picture;
  }

  close(): Promise<void> {
    const recorder = this.#recorder;
    if (recorder === undefined) return this.#closed;
    if (recorder.isInPass) return Promise.resolve().then(() => this.close());
    cancelAnimationFrame(this.#loopRequest);
    this.state.isLooping = false;
    this.#recorder = undefined;
    this.#closed = this.#options.onClose(recorder.close(), this.#isLostOnPurpose);
    return this.#closed;
  }
}
