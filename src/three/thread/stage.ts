// The real renderer, and the frames that it draws.
import { type Camera, Color, Plane, type Scene, Vector3 } from 'three';
import { isGameThread, RenderpipeError } from '../../runtime/index.js';
import type { Answer, Pass, Reflected, Step, Traits, View } from '../protocol.js';
import { keepPageOrder } from './draw-order.js';
import { GpuQueue } from './gpu-queue.js';
import { type AnyRenderer, type RendererHooks, servedHooks } from './hooks.js';
import { Mirror } from './mirror.js';

/** With no frame for this long, the page counts as stalled. */
const STALL_MS = 50;
const NO_STREAM = new Float64Array();

export class Stage {
  #hooks!: RendererHooks;
  #canvas!: OffscreenCanvas;
  #renderer!: Reflected & AnyRenderer;
  #mirror: Mirror | undefined;
  #gpu!: GpuQueue;
  #failure: { error: unknown } | undefined;
  #keepsPicture = false;
  #view: View | undefined;
  /** What draws the last frame again. With several draws, that includes the changes between them. */
  #replay: { steps: Step[]; stream: Float64Array } | undefined;
  #lastFrameAt = 0;
  #stallTimer: ReturnType<typeof setTimeout> | undefined;
  #coastRequest = 0;
  readonly #color = new Color();

  open(canvas: OffscreenCanvas, parameters: Reflected): void {
    this.#hooks = servedHooks();
    this.#canvas = canvas;
    this.#keepsPicture = parameters.preserveDrawingBuffer === true;
    this.#start(parameters).catch((error) => {
      this.#failure = { error };
    });
  }

  async #start(parameters: object): Promise<void> {
    const renderer: Reflected & AnyRenderer = await this.#hooks.create({
      ...parameters,
      canvas: this.#canvas,
    });
    if (renderer?.domElement !== this.#canvas) {
      throw new RenderpipeError(
        'RP_BAD_ARGUMENT',
        "the worker file's create(parameters) must return a renderer that was made with those parameters.",
      );
    }
    await renderer.init?.();
    keepPageOrder(renderer);
    // A frame's counts cover all of its passes.
    renderer.info.autoReset = false;
    this.#renderer = renderer;
    this.#gpu = new GpuQueue(renderer);
    this.#mirror = new Mirror(this.#hooks, renderer);
  }

  traits(): Traits | undefined {
    if (this.#failure !== undefined) throw this.#failure.error;
    if (this.#mirror === undefined) return undefined;
    const renderer = this.#renderer;
    const abilities = renderer.isWebGLRenderer ? renderer.capabilities : renderer;
    return {
      coordinateSystem: renderer.coordinateSystem,
      reversedDepth: abilities.reversedDepthBuffer === true,
      maxAnisotropy: abilities.getMaxAnisotropy(),
      clearAlpha: renderer.getClearAlpha(),
      materialHooks: Object.keys(this.#hooks.materials ?? {}),
      objectHooks: Object.keys(this.#hooks.objects ?? {}),
    };
  }

  /** Returns what went wrong. The page never sends a change twice, so one that fails must not stop the rest. */
  #play(steps: Step[], stream: Float64Array, secondsAhead: number): unknown[] {
    const mirror = this.#mirror as Mirror;
    const errors: unknown[] = [];
    const attempt = (action: () => void): void => {
      try {
        action();
      } catch (error) {
        errors.push(error);
      }
    };
    let streamAt = 0;
    for (const step of steps) {
      if (step.op === 'draw') {
        mirror.readStream(stream, streamAt, Math.min(step.streamEnd, stream.length));
        streamAt = step.streamEnd;
        mirror.runObjectHooks(attempt);
        attempt(() => mirror.clips.pose(secondsAhead));
      }
      attempt(() => ('view' in step ? this.#run(step) : mirror.apply(step)));
    }
    // What a walk wrote before it threw on the page.
    mirror.readStream(stream, streamAt, stream.length);
    return errors;
  }

  drawFrame(steps: Step[], stream: Float64Array, isLooping: boolean): Answer {
    const mirror = this.#mirror as Mirror;
    const passes = steps.filter((step) => 'view' in step);
    if (passes.length > 0) this.#renderer.info.reset();
    const errors = this.#play(steps, stream, 0);
    if (passes.length > 0) {
      this.#replay =
        passes.filter(({ op }) => op === 'draw').length > 1
          ? { steps: steps.filter((step) => 'view' in step || step.op === 'edit'), stream: stream.slice() }
          : { steps: passes, stream: NO_STREAM };
      this.#lastFrameAt = performance.now();
      this.#gpu.markFrame();
    }
    this.#watchForStall(isLooping);
    if (errors.length > 1) throw new AggregateError(errors, errors.join('; '));
    if (errors.length > 0) throw errors[0];
    const { render, memory, frame = render.frame } = this.#renderer.info;
    const calls = render.drawCalls ?? render.calls;
    return {
      render: { ...render, frame, calls },
      memory,
      mirrored: mirror.size,
      isGpuBehind: this.#gpu.isBehind,
    };
  }

  #run(pass: Pass): void {
    const renderer = this.#renderer;
    this.#useView(pass.view);
    if (pass.op === 'clear') {
      renderer.clear(...pass.buffers);
      return;
    }
    const mirror = this.#mirror as Mirror;
    const scene = mirror.get<Scene | undefined>(pass.scene);
    const camera = mirror.get<Camera | undefined>(pass.camera);
    // A frame that is drawn again may have lost them since.
    if (scene === undefined || camera === undefined) return;
    if (!scene.matrixWorldAutoUpdate) scene.updateMatrixWorld(true);
    if (this.#hooks.render) this.#hooks.render(renderer, scene, camera);
    else renderer.render(scene, camera);
  }

  /** Sets only what the page has changed, so that the rest stays as the hooks left it. */
  #useView(view: View): void {
    const renderer = this.#renderer;
    const old = this.#view;
    this.#view = view;
    const { width, height, pixelRatio, clearColor, clippingPlanes } = view;
    const isResized = width !== old?.width || height !== old.height || pixelRatio !== old.pixelRatio;
    if (isResized) {
      renderer.setDrawingBufferSize(width, height, pixelRatio);
      this.#hooks.resize?.(width, height, pixelRatio);
    }
    renderer.setViewport(...view.viewport);
    renderer.setScissor(...view.scissor);
    renderer.setScissorTest(view.scissorTest);
    renderer.setClearColor(this.#color.fromArray(clearColor), clearColor[3]);
    renderer.clippingPlanes = clippingPlanes.map(
      ([x, y, z, constant]) => new Plane(new Vector3(x, y, z), constant),
    );
    Object.assign(renderer.shadowMap, view.shadowMap);
    for (const [name, value] of Object.entries(view.properties)) {
      if (value !== old?.properties[name]) renderer[name] = value;
    }
  }

  /** Its errors were reported the first time. */
  #redraw(secondsAhead: number): void {
    if (this.#replay !== undefined) this.#play(this.#replay.steps, this.#replay.stream, secondsAhead);
  }

  #watchForStall(isLooping: boolean): void {
    clearTimeout(this.#stallTimer);
    cancelAnimationFrame(this.#coastRequest);
    if (!isLooping || isGameThread() || !this.#mirror?.clips.areMoving) return;
    this.#stallTimer = setTimeout(() => this.#coast(), STALL_MS);
  }

  /** Keeps the clips playing until the page is heard from again. */
  #coast(): void {
    this.#coastRequest = requestAnimationFrame(() => {
      if (!this.#gpu.isBehind) {
        this.#redraw((performance.now() - this.#lastFrameAt) / 1000);
        this.#gpu.markFrame();
      }
      this.#coast();
    });
  }

  isGpuBehind(): boolean {
    return this.#gpu.isBehind;
  }

  capture(): { width: number; pixels: Uint8Array } {
    const { width, height } = this.#canvas;
    if (this.#replay === undefined || width * height === 0) {
      throw new RenderpipeError(
        'RP_BAD_SCOPE',
        'there is no picture to take. Set a size and call render() first.',
      );
    }
    // A canvas gives up its picture when that is shown.
    if (!this.#keepsPicture) this.#redraw(0);
    const copy = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true });
    copy?.drawImage(this.#canvas, 0, 0);
    return {
      width,
      pixels: new Uint8Array(copy?.getImageData(0, 0, width, height).data.buffer as ArrayBuffer),
    };
  }

  close(): void {
    this.#watchForStall(false);
    if (this.#mirror === undefined) return;
    this.#mirror.releaseAll();
    this.#renderer.dispose();
  }
}
