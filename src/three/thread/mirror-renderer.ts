// The render thread's end of the bridge. It owns the real three.js renderer, applies each frame's steps to the mirror,
// and draws it. It can also draw the last frame again: for a screenshot, or to keep clips moving while the page stalls.
import * as three from 'three';
import { RenderpipeError } from '../../core.js';
import {
  type Pass,
  type Reflected,
  Report,
  type Step,
  type Traits,
  VIEW_PROPERTIES,
  type View,
} from '../protocol.js';
import { keepPageOrder } from './draw-order.js';
import { GpuQueue } from './gpu-queue.js';
import type { AnyRenderer, RendererHooks } from './hooks.js';
import { Mirror } from './mirror.js';

/** With no frame for this long, the page counts as stalled. */
const STALL_MS = 50;
const NO_STREAM = new Float64Array();

const differ = (a: unknown[], b: unknown[] | undefined): boolean => a.join() !== b?.join();

export class MirrorRenderer {
  readonly #hooks: RendererHooks;
  #canvas!: OffscreenCanvas;
  #renderer!: Reflected & AnyRenderer;
  #mirror: Mirror | undefined;
  #gpu!: GpuQueue;
  #failure: { error: unknown } | undefined;
  /** Whether `preserveDrawingBuffer` is on. */
  #keepsPicture = false;
  #isOnPage = false;
  /** The steps of the next frame. */
  #steps: Step[] = [];
  /**
   * True when the last frame drew a scene twice with changes between. That cannot be repeated, so `#copy` has its
   * picture.
   */
  #isCopied = false;
  #copy: OffscreenCanvasRenderingContext2D | undefined;
  readonly #report = new Float64Array(Report.length);
  #view: View | undefined;
  /** What draws the last frame again. With several draws, that includes the changes between them. */
  #replay: { steps: Step[]; stream: Float64Array } | undefined;
  #lastFrameAt = 0;
  #stallTimer: ReturnType<typeof setTimeout> | undefined;
  #extrapolationRequest = 0;
  readonly #color = new three.Color();

  constructor(hooks: RendererHooks) {
    this.#hooks = hooks;
  }

  /** Never rejects: `traits` throws the failure, so that it reaches the page. */
  async open(canvas: OffscreenCanvas, parameters: Reflected, isOnPage: boolean): Promise<void> {
    this.#canvas = canvas;
    this.#keepsPicture = parameters.preserveDrawingBuffer === true;
    this.#isOnPage = isOnPage;
    await this.#start(parameters).catch((error) => {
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
    // Otherwise a second frame within one of this thread's animation frames would reuse skeletons and shadows.
    if (renderer.updateFrame) renderer.frameAutoUpdate = false;
    this.#renderer = renderer;
    this.#gpu = new GpuQueue(renderer);
    this.#mirror = new Mirror(this.#hooks, renderer);
  }

  traits(): Traits {
    if (this.#failure !== undefined) throw this.#failure.error;
    const renderer = this.#renderer;
    const abilities = renderer.isWebGLRenderer ? renderer.capabilities : renderer;
    const limits = Object.entries(renderer.capabilities ?? {}).filter(
      ([, value]) => !(value instanceof Object),
    );
    const { enabled, type, autoUpdate = true } = renderer.shadowMap;
    const { r, g, b } = renderer.getClearColor(new three.Color());
    const known = VIEW_PROPERTIES.filter((name) => renderer[name] !== undefined);
    return {
      coordinateSystem: renderer.coordinateSystem,
      reversedDepth: abilities.reversedDepthBuffer === true,
      maxAnisotropy: abilities.getMaxAnisotropy(),
      capabilities: Object.fromEntries(limits) as Traits['capabilities'],
      hasAreaLightTables: !renderer.isWebGLRenderer || 'LTC_FLOAT_1' in three.UniformsLib,
      settings: {
        clearColor: [r, g, b, renderer.getClearAlpha()],
        shadowMap: { enabled, type, autoUpdate, needsUpdate: false },
        properties: Object.fromEntries(known.map((name) => [name, renderer[name]])),
      },
      materialHooks: Object.keys(this.#hooks.materials ?? {}),
      objectHooks: Object.keys(this.#hooks.objects ?? {}),
    };
  }

  /**
   * Returns the errors and does not throw. The page never sends a change twice, so a step that fails must not stop the
   * rest.
   */
  #runSteps(
    steps: Step[],
    stream: Float64Array,
    secondsAhead: number,
  ): { errors: unknown[]; isRepeatable: boolean } {
    const mirror = this.#mirror as Mirror;
    const errors: unknown[] = [];
    const attempt = (action: () => void): void => {
      try {
        action();
      } catch (error) {
        errors.push(error);
      }
    };
    if (steps.some((step) => 'view' in step)) this.#renderer.updateFrame?.();
    const changesAtDraw = new Map<number, number>();
    let isRepeatable = true;
    let streamAt = 0;
    for (const step of steps) {
      if (step.op === 'draw') {
        streamAt = mirror.readStream(stream, streamAt);
        if ((changesAtDraw.get(step.scene) ?? mirror.changes) !== mirror.changes) isRepeatable = false;
        changesAtDraw.set(step.scene, mirror.changes);
        mirror.runObjectHooks(attempt);
        attempt(() => mirror.clips.pose(secondsAhead));
      }
      attempt(() => ('view' in step ? this.#runPass(step) : mirror.apply(step)));
    }
    // If the page's walk threw, the stream ends with entries that no draw follows. They are not sent again.
    mirror.readStream(stream, streamAt);
    return { errors, isRepeatable };
  }

  setSteps(steps: Step[]): void {
    this.#steps = steps;
  }

  drawFrame(stream: Float64Array, isLooping: boolean): void {
    const steps = this.#steps;
    const passes = steps.filter((step) => 'view' in step);
    this.#steps = passes;
    if (passes.length > 0) this.#renderer.info.reset();
    const { errors, isRepeatable } = this.#runSteps(steps, stream, 0);
    if (passes.length > 0) {
      this.#replay =
        passes.filter(({ op }) => op === 'draw').length > 1
          ? { steps: steps.filter((step) => 'view' in step || step.op === 'edit'), stream: stream.slice() }
          : { steps: passes, stream: NO_STREAM };
      this.#isCopied = !isRepeatable && !this.#keepsPicture;
      if (this.#isCopied) this.#copyPicture();
      this.#fillReport();
      this.#lastFrameAt = performance.now();
      this.#gpu.markFrame();
    }
    this.#watchForStall(isLooping);
    if (errors.length > 1) throw new AggregateError(errors, errors.join('; '));
    if (errors.length > 0) throw errors[0];
  }

  #fillReport(): void {
    const { render } = this.#renderer.info;
    const report = this.#report;
    report[Report.frame] = this.#renderer.info.frame ?? render.frame;
    report[Report.calls] = render.drawCalls ?? render.calls;
    report[Report.triangles] = render.triangles;
    report[Report.points] = render.points;
    report[Report.lines] = render.lines;
  }

  whenGpuHasRoom(callback: (report: Float64Array) => void): void {
    const { memory } = this.#renderer.info;
    this.#report[Report.geometries] = memory.geometries;
    this.#report[Report.textures] = memory.textures;
    this.#report[Report.mirrored] = (this.#mirror as Mirror).size;
    this.#gpu.whenRoom(() => callback(this.#report));
  }

  #runPass(pass: Pass): void {
    const renderer = this.#renderer;
    this.#applyView(pass.view);
    if (pass.op === 'clear') {
      renderer.clear(...pass.buffers);
      return;
    }
    const mirror = this.#mirror as Mirror;
    const scene = mirror.get<three.Scene | undefined>(pass.scene);
    const camera = mirror.get<three.Camera | undefined>(pass.camera);
    // When a frame is drawn again, its scene or camera may have been released since.
    if (scene === undefined || camera === undefined) return;
    if (!scene.matrixWorldAutoUpdate) scene.updateMatrixWorld(true);
    if (this.#hooks.render) this.#hooks.render(renderer, scene, camera);
    else renderer.render(scene, camera);
  }

  /** Sets only what the page has changed, so that the rest stays as the hooks left it. */
  #applyView(view: View): void {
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
    if (differ(clearColor, old?.clearColor))
      renderer.setClearColor(this.#color.fromArray(clearColor), clearColor[3]);
    if (differ(clippingPlanes, old?.clippingPlanes ?? [])) {
      renderer.clippingPlanes = clippingPlanes.map(
        ([x, y, z, constant]) => new three.Plane(new three.Vector3(x, y, z), constant),
      );
    }
    for (const [name, value] of Object.entries(view.shadowMap)) {
      // The renderer resets needsUpdate when it has drawn the shadows, so every request must be passed on.
      const isRequest = name === 'needsUpdate' && value;
      if (isRequest || value !== (old?.shadowMap as Reflected | undefined)?.[name])
        renderer.shadowMap[name] = value;
    }
    for (const [name, value] of Object.entries(view.properties)) {
      if (value !== old?.properties[name]) renderer[name] = value;
    }
  }

  /** Draws the last frame again. Errors are dropped, because they were reported the first time. */
  #redraw(secondsAhead: number): void {
    if (this.#replay !== undefined) this.#runSteps(this.#replay.steps, this.#replay.stream, secondsAhead);
  }

  #watchForStall(isLooping: boolean): void {
    clearTimeout(this.#stallTimer);
    cancelAnimationFrame(this.#extrapolationRequest);
    if (!isLooping || this.#isOnPage || !this.#mirror?.clips.areMoving) return;
    this.#stallTimer = setTimeout(() => this.#extrapolateClips(), STALL_MS);
  }

  /** Keeps the clips playing at their last speeds until the next frame arrives. */
  #extrapolateClips(): void {
    this.#extrapolationRequest = requestAnimationFrame(() => {
      if (!this.#gpu.isBehind) {
        this.#redraw((performance.now() - this.#lastFrameAt) / 1000);
        this.#gpu.markFrame();
      }
      this.#extrapolateClips();
    });
  }

  #copyPicture(): void {
    const { width, height } = this.#canvas;
    if (width * height === 0) return;
    if (this.#copy?.canvas.width !== width || this.#copy.canvas.height !== height) {
      this.#copy = new OffscreenCanvas(width, height).getContext('2d') as OffscreenCanvasRenderingContext2D;
      this.#copy.globalCompositeOperation = 'copy';
    }
    this.#copy.drawImage(this.#canvas, 0, 0);
  }

  capture(): { width: number; pixels: Uint8Array } | undefined {
    const { width, height } = this.#canvas;
    if (this.#replay === undefined || width * height === 0) return undefined;
    // A canvas loses its drawing buffer once that is shown, unless preserveDrawingBuffer is on.
    if (!this.#isCopied && !this.#keepsPicture) this.#redraw(0);
    const reader = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true });
    reader?.drawImage((this.#isCopied && this.#copy?.canvas) || this.#canvas, 0, 0);
    return {
      width,
      pixels: new Uint8Array(reader?.getImageData(0, 0, width, height).data.buffer as ArrayBuffer),
    };
  }

  close(): void {
    this.#watchForStall(false);
    if (this.#mirror === undefined) return;
    this.#gpu.close();
    this.#mirror.releaseAll();
    this.#renderer.dispose();
  }
}
