// Plays a frame's steps on the mirror and the real renderer.
//
// A draw carries what the page's callbacks did, in the page's order. Each is played when the real renderer makes the
// same call. It may make one twice, as for a transmission pass, or not at all. Changes build on each other, so every
// callback's are applied exactly once and in order, whatever it does.
import { type Camera, type Object3D, type Scene, Vector2 } from 'three';
import { groupIndexOf, opaqueSort, transparentSort } from '../draw-order.js';
import type { Call, Callback, CallbackName, Draw, Frame, Reflected, Step } from '../protocol.js';
import type { AnyRenderer, RendererHooks } from './hooks.js';
import type { Mirror } from './mirror.js';

/** What the player leaves to its owner. */
export interface PlayerHost {
  capture(encoding: ImageEncodeOptions | undefined): Promise<unknown>;
  /** Settles a request of the page with what `compute` gives. */
  answer(request: number, compute: () => Promise<unknown>): void;
  onDrawn(draw: Draw): void;
  /** The page never sends a change twice, so a step that fails must not stop the rest. */
  onError(error: unknown): void;
}

/** `changes` leaves out the passes, and `again` what must not happen twice. */
type Mode = 'all' | 'changes' | 'again';

interface DrawInProgress {
  draw: Draw;
  /** The indices of each object's callbacks. */
  byObject: Map<Reflected, number[]>;
  /** The callbacks before this one have had their changes applied. */
  next: number;
  /** The callback that is being played, with the target that the renderer had bound when it called. */
  active?: { object: Reflected; binding: unknown[] };
}

const REPEATABLE = new Set<Step['op']>(['draw', 'call', 'target', 'blank', 'move', 'edit', 'place']);

export class Player {
  readonly #renderer: Reflected & AnyRenderer;
  readonly #mirror: Mirror;
  readonly #hooks: RendererHooks;
  readonly #host: PlayerHost;
  #stream: Float64Array = new Float64Array();
  #secondsAhead = 0;
  #current: DrawInProgress | undefined;
  #hasOwnOrder = false;
  /** For each counterpart, the callbacks that lead here. */
  readonly #intercepted = new WeakMap<object, CallbackName[]>();

  constructor(renderer: Reflected & AnyRenderer, mirror: Mirror, hooks: RendererHooks, host: PlayerHost) {
    this.#renderer = renderer;
    this.#mirror = mirror;
    this.#hooks = hooks;
    this.#host = host;
    this.#sortBy(undefined);
  }

  play({ steps, stream }: Frame): void {
    this.#stream = stream;
    this.#secondsAhead = 0;
    this.#playAll(steps, 'all');
  }

  /** Draws a frame again, with its clips further on. */
  replay({ steps, stream }: Frame, secondsAhead: number): void {
    this.#stream = stream;
    this.#secondsAhead = secondsAhead;
    this.#playAll(steps, 'again');
  }

  #playAll(steps: Step[], mode: Mode): void {
    for (const step of steps) {
      if (mode === 'again' && !REPEATABLE.has(step.op)) continue;
      this.#mirror.isReplaying = mode === 'again';
      try {
        this.#playOne(step, mode);
      } catch (error) {
        // The first time, it was reported.
        if (mode !== 'again') this.#host.onError(error);
      }
    }
  }

  #playOne(step: Step, mode: Mode): void {
    const isDropped = 'isDropped' in step && (step.isDropped === true || mode === 'changes');
    switch (step.op) {
      case 'draw':
        this.#draw(step, mode, isDropped);
        break;
      case 'call':
        if (!isDropped || step.request !== undefined) this.#call(step, mode);
        break;
      case 'move':
        this.#move(step.start, step.end);
        break;
      case 'key':
        this.#mirror.addKey(step.name);
        break;
      case 'target':
        this.#bind(step.id, step.face, step.level);
        break;
      case 'resize':
        this.#resize(step.width, step.height, step.pixelRatio);
        break;
      case 'blank':
        if (!isDropped) this.#blank();
        break;
      case 'capture':
        this.#host.answer(step.request, () => this.#host.capture(step.encoding));
        break;
      default:
        this.#mirror.apply(step);
    }
  }

  #move(start: number, end: number): void {
    const own = this.#current?.active?.object;
    const moved = own && new Set<Object3D>();
    this.#mirror.move(this.#stream, start, end, moved);
    // The renderer has computed the matrices already. The page says itself whether a callback changed its own object's.
    for (const object of moved ?? []) if (object !== own) object.updateMatrixWorld(true);
  }

  #bind(id: number | null, face: number, level: number): void {
    const current = this.#current;
    // A callback goes back to the target that it found. Here that may be one of the renderer's own.
    if (current?.active !== undefined && id === current.draw.target)
      this.#renderer.setRenderTarget(...current.active.binding);
    else this.#renderer.setRenderTarget(id === null ? null : this.#mirror.get(id), face, level);
  }

  #resize(width: number, height: number, pixelRatio: number): void {
    const renderer = this.#renderer;
    const { domElement: canvas } = renderer;
    const size = renderer.getSize(new Vector2());
    const isSame = size.x === width && size.y === height && renderer.getPixelRatio() === pixelRatio;
    // Some applications set the size in every frame, and each time would make a new drawing buffer.
    if (
      isSame &&
      canvas.width === Math.floor(width * pixelRatio) &&
      canvas.height === Math.floor(height * pixelRatio)
    )
      renderer.setViewport(0, 0, width, height);
    else renderer.setDrawingBufferSize(width, height, pixelRatio);
  }

  /** As a browser does after showing it. These calls leave three.js's cached clear colour true. */
  #blank(): void {
    if (!this.#renderer.isWebGLRenderer) return;
    const gl: WebGL2RenderingContext = this.#renderer.getContext();
    const isScissored = gl.isEnabled(gl.SCISSOR_TEST);
    gl.disable(gl.SCISSOR_TEST);
    gl.clearBufferfv(gl.COLOR, 0, [0, 0, 0, 0]);
    gl.clearBufferfi(gl.DEPTH_STENCIL, 0, 1, 0);
    if (isScissored) gl.enable(gl.SCISSOR_TEST);
  }

  #call({ id, path, args, keepAs, request, isDropped }: Call, mode: Mode): void {
    const method = path.at(-1) as string;
    const isOnce =
      keepAs !== undefined ||
      request !== undefined ||
      (isDropped === undefined && /^(dispose|init|compile|force)/.test(method));
    if (mode === 'again' && isOnce) return;
    const call = (): Reflected => {
      const holder = path.slice(0, -1).reduce<Reflected>((object, key) => object[key], this.#mirror.get(id));
      if (method.startsWith('compile')) this.#mirror.runObjectHooks();
      return holder[method](...args.map((patch) => this.#mirror.resolve(undefined, patch)));
    };
    if (request === undefined) {
      const result = call();
      if (keepAs !== undefined) this.#mirror.borrow(keepAs, result);
      return;
    }
    this.#host.answer(request, async () => {
      const result = await call();
      return ArrayBuffer.isView(result) ? result : undefined;
    });
  }

  #draw(draw: Draw, mode: Mode, isDropped: boolean): void {
    const mirror = this.#mirror;
    const scene = mirror.get<Scene | undefined>(draw.scene);
    const camera = mirror.get<Camera | undefined>(draw.camera);
    const outer = this.#current;
    const current: DrawInProgress = {
      draw,
      byObject: new Map(),
      next: mode === 'again' ? draw.callbacks.length : 0,
    };
    this.#current = current;
    try {
      // When a frame is drawn again, its scene or camera may have been released since.
      if (isDropped || scene === undefined || camera === undefined) return;
      for (const [index, callback] of draw.callbacks.entries()) this.#intercept(callback, index, current);
      mirror.runObjectHooks();
      mirror.clips.pose(this.#secondsAhead);
      if (draw.order !== undefined || this.#hasOwnOrder) this.#sortBy(draw.order);
      if (!scene.matrixWorldAutoUpdate) scene.updateMatrixWorld(true);
      if (this.#hooks.render && outer === undefined && draw.target === null)
        this.#hooks.render(this.#renderer, scene, camera);
      else this.#renderer.render(scene, camera);
      if (outer === undefined) this.#host.onDrawn(draw);
    } finally {
      this.#applyChangesUpTo(draw.callbacks.length, current);
      this.#current = outer;
    }
  }

  #sortBy(order: number[] | undefined): void {
    const renderer = this.#renderer;
    this.#hasOwnOrder = order !== undefined;
    if (order === undefined) {
      renderer.setOpaqueSort(opaqueSort(renderer.isWebGLRenderer === true));
      renderer.setTransparentSort(transparentSort);
      return;
    }
    const ranks = new Map<object, Record<number, number>>();
    for (let i = 0; i < order.length; i += 2) {
      const object = this.#mirror.get(order[i]);
      ranks.set(object, Object.assign(ranks.get(object) ?? {}, { [order[i + 1]]: i }));
    }
    const rankOf = ({ object, geometry, group }: Reflected): number =>
      ranks.get(object)?.[groupIndexOf(geometry, group)] ?? order.length;
    const byRank = (a: Reflected, b: Reflected): number => rankOf(a) - rankOf(b);
    renderer.setOpaqueSort(byRank);
    renderer.setTransparentSort(byRank);
  }

  #intercept({ name, object: id }: Callback, index: number, { byObject }: DrawInProgress): void {
    const object = this.#mirror.get(id);
    if (object === undefined) return;
    byObject.set(object, [...(byObject.get(object) ?? []), index]);
    const names = this.#intercepted.get(object) ?? [];
    if (names.includes(name)) return;
    this.#intercepted.set(object, [...names, name]);
    const own = object[name];
    object[name] = (...args: Reflected[]) => {
      this.#onCallback(name, object, args);
      own.apply(object, args);
    };
  }

  #onCallback(name: CallbackName, object: Reflected, args: Reflected[]): void {
    const current = this.#current;
    if (current === undefined || current.active !== undefined) return;
    const isShadow = name.endsWith('Shadow');
    const [camera, geometry, , group] = args.slice(isShadow ? 3 : 2);
    const groupIndex = groupIndexOf(geometry, group);
    const index = current.byObject.get(object)?.find((at) => {
      const callback = current.draw.callbacks[at];
      const viewer = this.#mirror.get(callback.viewer);
      const isViewer = isShadow
        ? viewer.shadow.camera === camera || viewer.shadow._cameras?.includes(camera)
        : viewer === camera;
      return callback.name === name && callback.group === groupIndex && isViewer;
    });
    if (index === undefined) return;
    this.#applyChangesUpTo(index, current);
    const mode = index < current.next ? 'again' : 'all';
    current.next = Math.max(current.next, index + 1);
    this.#playCallback(index, mode, current);
  }

  #applyChangesUpTo(end: number, current: DrawInProgress): void {
    while (current.next < end) this.#playCallback(current.next++, 'changes', current);
  }

  #playCallback(index: number, mode: Mode, current: DrawInProgress): void {
    const renderer = this.#renderer;
    const { object, steps } = current.draw.callbacks[index];
    const binding = [
      renderer.getRenderTarget(),
      renderer.getActiveCubeFace(),
      renderer.getActiveMipmapLevel(),
    ];
    current.active = { object: this.#mirror.get(object), binding };
    this.#playAll(steps, mode);
    current.active = undefined;
  }
}
