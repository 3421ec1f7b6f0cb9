// The render thread's end of one renderer. It owns the real three.js renderer, has the player draw each frame, and
// answers the page. It can also draw the last frame again, to keep clips moving while the page stalls.
import { RenderpipeError } from '../../base/errors.js';
import {
  type Frame,
  RECYCLED_BYTES,
  type Reflected,
  type Reply,
  type Report,
  type Step,
} from '../protocol.js';
import { GpuQueue } from './gpu-queue.js';
import type { AnyRenderer, RendererHooks } from './hooks.js';
import { Mirror } from './mirror.js';
import { Player } from './player.js';
import { traitsOf } from './traits.js';

/** With no frame for this long, the page counts as stalled. */
const STALL_MS = 50;
const CONTEXT_EVENTS = ['webglcontextlost', 'webglcontextrestored'];

interface Setup {
  hooks: RendererHooks;
  canvas: OffscreenCanvas;
  parameters: object;
  /** Whether `info` covers whole frames. Otherwise it is reset as the application says. */
  countsFrames: boolean;
  reply(reply: Reply, transfers?: Transferable[]): void;
}

/** A hook may throw anything. */
export const cloneable = (error: unknown): Error =>
  Object.assign(
    new Error(error instanceof Error ? error.message : String(error)),
    error instanceof Error && { stack: error.stack },
  );

const isDrawOnCanvas = (step: Step | undefined): boolean =>
  step?.op === 'draw' && step.target === null && !step.isDropped;

/** Whether the frames draw on the canvas, and do so before any screenshot. */
const beginWithPicture = (frames: Frame[]): boolean =>
  isDrawOnCanvas(
    frames.flatMap(({ steps }) => steps).find((step) => step.op === 'capture' || isDrawOnCanvas(step)),
  );

/**
 * In older releases `compileAsync` polls the set that `compile` returns, and throws from a timer if one of those materials
 * has been disposed of. That would end the worker.
 */
function skipDisposedMaterials(renderer: Reflected): void {
  const { compile } = renderer;
  renderer.compile = (...args: unknown[]) => {
    const materials: Set<object> = compile.apply(renderer, args);
    materials.forEach = (visit) => {
      for (const material of materials) {
        if (renderer.properties.get(material).currentProgram === undefined) materials.delete(material);
        else visit(material, material, materials);
      }
    };
    return materials;
  };
}

export class MirrorRenderer {
  readonly #setup: Setup;
  readonly #renderer: Reflected & AnyRenderer;
  readonly #mirror: Mirror;
  readonly #player: Player;
  readonly #gpu: GpuQueue;
  readonly #closing = new AbortController();
  readonly #requests = new Set<Promise<void>>();
  /** Frame, calls, triangles, points and lines, as of the last draw. */
  #counts: [number, number, number, number, number] = [0, 0, 0, 0, 0];
  /** The draws so far of the frame that is being played, and whether one of them was to the canvas. */
  #playing: { draws: number; isShown: boolean } | undefined;
  /** The last frame that drew on the canvas. */
  #shown: Frame | undefined;
  /** A WebGPU canvas loses its picture once that is shown. This has it, if its frame cannot simply be drawn again. */
  #copy: OffscreenCanvasRenderingContext2D | undefined;
  #isCopied = false;
  /** Whether the frames that are being played have put a picture on the canvas. */
  #hasPicture = false;
  /** Whether the last message drew no picture of its own. An application that sends one such often sends more. */
  #wasOffscreen = false;
  #lastFrameAt = 0;
  #stallTimer: ReturnType<typeof setTimeout> | undefined;
  #extrapolationRequest = 0;

  static async open(setup: Setup): Promise<MirrorRenderer> {
    const { hooks, canvas, parameters } = setup;
    // The page says when the canvas is to be blanked.
    const renderer: Reflected & AnyRenderer = await hooks.create({
      ...parameters,
      canvas,
      preserveDrawingBuffer: true,
    });
    if (renderer?.domElement !== canvas) {
      throw new RenderpipeError(
        'RP_BAD_ARGUMENT',
        "the worker file's create(parameters) must return a renderer that was made with those parameters.",
      );
    }
    await renderer.init?.();
    const opened = new MirrorRenderer(setup, renderer);
    setup.reply(['opened', traitsOf(renderer, hooks)]);
    return opened;
  }

  constructor(setup: Setup, renderer: Reflected & AnyRenderer) {
    const { hooks, canvas, reply } = setup;
    this.#setup = setup;
    this.#renderer = renderer;
    // Otherwise a second frame within one of this thread's animation frames would reuse skeletons and shadows.
    if (renderer.updateFrame) renderer.frameAutoUpdate = false;
    if (setup.countsFrames) Object.defineProperty(renderer.info, 'autoReset', { get: () => false, set() {} });
    if (renderer.isWebGLRenderer) skipDisposedMaterials(renderer);
    this.#gpu = new GpuQueue(renderer);
    const onError = (error: unknown): void => reply(['error', cloneable(error)]);
    this.#mirror = new Mirror(hooks, renderer, onError);
    this.#player = new Player(renderer, this.#mirror, hooks, {
      capture: (encoding) => this.#capture(encoding),
      answer: (request, compute) => this.#answer(request, compute),
      onDrawn: ({ target }) => this.#noteDraw(target === null),
      onError,
    });
    for (const type of CONTEXT_EVENTS)
      canvas.addEventListener(type, () => reply(['event', type]), this.#closing);
  }

  /** Answers when they are drawn, and the GPU has room for more. */
  play(frames: Frame[]): void {
    const renderer = this.#renderer;
    const isOffscreen = !renderer.isWebGLRenderer && !beginWithPicture(frames);
    // This is the last moment at which the mirror is as that picture shows it.
    this.#hasPicture = isOffscreen && !this.#isCopied && this.#shown !== undefined;
    if (this.#hasPicture) this.#redraw(0);
    let hasDrawn = false;
    let canRedraw = false;
    for (const frame of frames) {
      if (frame.steps.some((step) => step.op === 'draw' && !step.isDropped)) this.#beginFrame();
      const playing = { draws: 0, isShown: false };
      this.#playing = playing;
      this.#player.play(frame);
      this.#playing = undefined;
      hasDrawn ||= playing.draws > 0;
      canRedraw = playing.draws === 1 && isDrawOnCanvas(frame.steps.at(-1));
      if (!playing.isShown) continue;
      this.#shown = frame;
      this.#lastFrameAt = performance.now();
    }
    if (this.#hasPicture && !renderer.isWebGLRenderer) {
      // A render hook may advance something each time that it runs.
      this.#isCopied = !canRedraw || this.#wasOffscreen || this.#setup.hooks.render !== undefined;
      if (this.#isCopied) this.#copyPicture();
    }
    this.#wasOffscreen = isOffscreen;
    if (hasDrawn) this.#gpu.markFrame();
    // To play an earlier frame again would undo the changes of those after it.
    this.#watchForStall(this.#shown === frames.at(-1) && this.#shown?.mayRepeat === true);
    const spare = this.#takeSpare(frames.at(-1));
    this.#gpu.whenRoom(() => {
      const { memory, programs } = renderer.info;
      const report: Report = [
        ...this.#counts,
        memory.geometries,
        memory.textures,
        programs?.length ?? 0,
        this.#mirror.size,
      ];
      this.#setup.reply(['drawn', report, spare], spare ? [spare] : []);
    });
  }

  /** The memory of a frame's stream, if it is worth giving back. */
  #takeSpare(frame: Frame | undefined): ArrayBuffer | undefined {
    if (frame === undefined || frame.stream.byteLength < RECYCLED_BYTES) return undefined;
    const { stream } = frame;
    // It may be drawn again.
    if (frame.mayRepeat || !this.#renderer.isWebGLRenderer) frame.stream = stream.slice();
    return stream.buffer as ArrayBuffer;
  }

  #beginFrame(): void {
    if (this.#setup.countsFrames) this.#renderer.info.reset();
    this.#renderer.updateFrame?.();
  }

  #noteDraw(isOnCanvas: boolean): void {
    const playing = this.#playing;
    if (playing === undefined) return;
    playing.draws++;
    playing.isShown ||= isOnCanvas;
    this.#hasPicture ||= isOnCanvas;
    const { frame, render } = this.#renderer.info;
    this.#counts = [
      frame ?? render.frame,
      render.drawCalls ?? render.calls,
      render.triangles,
      render.points,
      render.lines,
    ];
  }

  #answer(request: number, compute: () => Promise<unknown>): void {
    const { reply } = this.#setup;
    const answered: Promise<void> = compute()
      .then((value) => reply(['resolved', request, value], value instanceof ImageBitmap ? [value] : []))
      .catch((error) => reply(['rejected', request, cloneable(error)]))
      .finally(() => this.#requests.delete(answered));
    this.#requests.add(answered);
  }

  #redraw(secondsAhead: number): void {
    if (this.#shown === undefined) return;
    this.#beginFrame();
    this.#player.replay(this.#shown, secondsAhead);
  }

  #watchForStall(mayRepeat: boolean): void {
    clearTimeout(this.#stallTimer);
    cancelAnimationFrame(this.#extrapolationRequest);
    // On the page, this stalls with it.
    if (!mayRepeat || typeof document === 'object' || !this.#mirror.clips.areMoving) return;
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
    const { canvas } = this.#setup;
    const { width, height } = canvas;
    if (width * height === 0) return;
    if (this.#copy?.canvas.width !== width || this.#copy.canvas.height !== height) {
      this.#copy = new OffscreenCanvas(width, height).getContext('2d') as OffscreenCanvasRenderingContext2D;
      this.#copy.globalCompositeOperation = 'copy';
    }
    this.#copy.drawImage(canvas, 0, 0);
  }

  async #capture(encoding: ImageEncodeOptions | undefined): Promise<Blob | ImageBitmap> {
    let { canvas } = this.#setup;
    const isKept = this.#renderer.isWebGLRenderer || this.#hasPicture;
    if (canvas.width * canvas.height === 0 || (!isKept && this.#shown === undefined)) {
      throw new RenderpipeError(
        'RP_BAD_SCOPE',
        'there is no picture to take. Set a size and call render() first.',
      );
    }
    if (!isKept) canvas = this.#copy?.canvas ?? canvas;
    return encoding === undefined ? createImageBitmap(canvas) : canvas.convertToBlob(encoding);
  }

  /** Reads that are under way need the context, so they are answered first. */
  async close(): Promise<void> {
    this.#watchForStall(false);
    await Promise.all(this.#requests);
    this.#closing.abort();
    this.#gpu.close();
    this.#mirror.releaseAll();
    this.#renderer.dispose();
  }
}
