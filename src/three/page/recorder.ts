// Turns the calls of the page's renderer into steps. All the calls of one task make one frame, which the render thread
// plays without a pause, so that the canvas never shows half of it. Each call sends the changes that it can see first.
import { groupIndexOf } from '../draw-order.js';
import { type Call, type Draw, Fixed, type Reflected, type Traits } from '../protocol.js';
import { CallbackRunner } from './callbacks.js';
import type { Connection } from './connection.js';
import { Attachments, type Binding, type Buffers, fillsTarget } from './frames/coverage.js';
import { CanvasSurface, isRepeatable, Pass } from './frames/passes.js';
import { isEmpty } from './links/empty-function.js';
import type { Host, Link } from './links/link.js';
import { StandInLink } from './links/plain.js';
import { adoptShadowMap, prepareShadowMap } from './links/shadow-map.js';
import type { TextureLink } from './links/textures.js';
import { Tracker } from './links/tracker.js';
import { renderListOf, type Sorting, shownObjectsOf } from './render-list.js';

/** The part of the renderer's state that decides what its calls do. */
export interface DrawState extends Binding {
  readonly keepsPicture: boolean;
  readonly hasStencil: boolean;
  readonly sorting: Sorting;
  isLooping: boolean;
}

export interface CallOptions {
  /** The object whose method it is. Default: the renderer. */
  id?: number;
  /** Makes it a pass, and says what it touches. Textures among its arguments are read. */
  touch?(pass: Pass, attachments: Attachments): void;
  /** Gets the id of its result. */
  standIn?: object;
}

export class Recorder {
  readonly tracker: Tracker;
  readonly connection: Connection;
  readonly #renderer: Reflected;
  readonly #state: DrawState;
  /** Told of each frame's count of changes. */
  readonly #onFrame: (updates: number) => void;
  #passes: Pass[] = [];
  /** The pass in progress. Calls from its callbacks are part of it. */
  #pass: Pass | undefined;
  #isEnding = false;
  /** Whether this frame has set masks or tests behind three.js's back, so that no pass can be said to cover anything. */
  hasRawState = false;
  /** The last frame that drew on the canvas, and the page's animation time then. */
  #canvasFrame = -1;
  #canvasTime: unknown;
  /** Set once the application has been seen to draw one picture from several callbacks. Frames then end with the task. */
  #taskEnd: MessagePort | undefined;

  constructor(
    connection: Connection,
    traits: Traits,
    state: DrawState,
    host: Omit<Host, 'onFreed'>,
    onFrame: (updates: number) => void,
  ) {
    this.connection = connection;
    this.#renderer = host.renderer;
    this.#state = state;
    this.#onFrame = onFrame;
    this.tracker = new Tracker(traits, { ...host, onFreed: () => this.endFrameSoon() });
  }

  endFrameSoon(): void {
    if (this.#isEnding) return;
    this.#isEnding = true;
    queueMicrotask(() => {
      if (!this.#isEnding) return;
      if (this.#taskEnd === undefined) this.endFrame();
      else this.#taskEnd.postMessage(0);
    });
  }

  get isInPass(): boolean {
    return this.#pass !== undefined;
  }

  endFrame(): void {
    if (!this.#isEnding) return;
    // The releases that this makes go with it.
    const packet = this.tracker.endFrame();
    const passes = this.#passes;
    this.#isEnding = this.hasRawState = false;
    this.#passes = [];
    if (passes.length > 0) this.#onFrame(packet.updates);
    const mayRepeat = this.#state.isLooping && this.tracker.hasMixers && isRepeatable(passes);
    this.connection.send(packet, passes, mayRepeat);
  }

  /** Runs `record` as a pass, or as part of the one in progress, and notes the textures that it meets as read. */
  #inPass(record: (pass: Pass, noteReads: () => void) => void): void {
    const { links } = this.tracker;
    const [outer, outerSurfaces] = [this.#pass, links.surfaces];
    if (this.#passes.length === 0) this.connection.queue.requireRoom();
    const pass = outer ?? new Pass(links.frameNumber);
    if (outer === undefined) this.#passes.push(pass);
    this.endFrameSoon();
    this.#pass = pass;
    links.surfaces = new Set();
    try {
      record(pass, () => {
        for (const id of links.surfaces) pass.touch('read', id);
      });
    } catch (error) {
      // It may have sent a step, and not yet said what that touches.
      pass.isOpaque = true;
      throw error;
    } finally {
      this.#pass = outer;
      links.surfaces = outerSurfaces;
    }
  }

  #attachments(): Attachments {
    return new Attachments(this.tracker.links, this.#state, this.#state.hasStencil);
  }

  /** Whether a clear reaches every pixel. */
  get coversAll(): boolean {
    return !this.#state.isScissored && !this.hasRawState;
  }

  /**
   * A browser blanks a canvas once it has shown it. The render thread's keeps its picture, because it is shown at other
   * moments than the page's would be, so it is blanked when the page's would have been.
   */
  #beginOnCanvas(pass: Pass, isCleared: boolean, isFilled = false): void {
    const { links, outbox } = this.tracker;
    if (this.#state.target !== null || this.#canvasFrame === links.frameNumber || this.#state.keepsPicture)
      return;
    const time = document.timeline.currentTime;
    const wasShown = time !== this.#canvasTime && this.#renderer.domElement.isConnected;
    this.#canvasFrame = links.frameNumber;
    this.#canvasTime = time;
    if (isCleared) return;
    if (!wasShown) {
      if (!isFilled) this.#endFramesWithTasks();
      return;
    }
    const step = { op: 'blank' as const, isDropped: false };
    outbox.addInOrder(step);
    pass.steps.push(step);
    for (const surface of Object.values(CanvasSurface)) pass.touch('cover', surface);
  }

  #endFramesWithTasks(): void {
    if (this.#taskEnd !== undefined) return;
    const { port1, port2 } = new MessageChannel();
    const recorder = new WeakRef(this);
    port1.onmessage = () => recorder.deref()?.endFrame();
    this.#taskEnd = port2;
  }

  /** Tells the render thread of the binding in the state. */
  bind(): void {
    const { target, face, level } = this.#state;
    this.tracker.describe([target]);
    const id = target === null ? null : (this.tracker.links.linkOf(target) as Link).id;
    this.tracker.outbox.addInOrder({ op: 'target', id, face, level });
  }

  /** Has the render thread call the method at `path`. One that is no pass goes with the next frame. */
  call(path: string[], args: unknown[], options: CallOptions = {}): Call {
    const { id = Fixed.renderer, touch, standIn } = options;
    const { links, outbox } = this.tracker;
    const step: Call = { op: 'call', id, path, args: [] };
    if (standIn !== undefined) step.keepAs = new StandInLink(links, standIn).id;
    if (touch === undefined) {
      step.args = this.tracker.describe(args);
      outbox.addInOrder(step);
      return step;
    }
    this.#inPass((pass, noteReads) => {
      this.tracker.sendSettings();
      step.args = this.tracker.describe(args);
      step.isDropped = false;
      noteReads();
      touch(pass, this.#attachments());
      outbox.addInOrder(step);
      pass.steps.push(step);
    });
    return step;
  }

  /** Like `call`, and resolves to the typed array that the method's promise does, if any. */
  request(path: string[], args: unknown[], read: (pass: Pass) => void = () => {}): Promise<unknown> {
    const step = this.call(path, args, {
      touch(pass) {
        pass.isAwaited = true;
        read(pass);
      },
    });
    const [request, result] = this.connection.request();
    step.request = request;
    return result;
  }

  /** Resolves to the canvas's picture: a Blob with an `encoding`, and otherwise an ImageBitmap. */
  capture(encoding: ImageEncodeOptions | undefined): Promise<unknown> {
    let result!: Promise<unknown>;
    this.#inPass((pass) => {
      let request: number;
      [request, result] = this.connection.request();
      pass.isAwaited = true;
      pass.touch('read', CanvasSurface.color);
      this.tracker.outbox.addInOrder({ op: 'capture', request, encoding });
    });
    return result;
  }

  clear(buffers: Buffers): void {
    this.call(['clear'], buffers, {
      touch: (pass, attachments) => {
        this.#beginOnCanvas(pass, this.coversAll && attachments.isAllOf(buffers));
        attachments.clear(pass, buffers, this.coversAll);
      },
    });
  }

  /** Marks a texture as written by a copy. */
  writeTo(pass: Pass, texture: Reflected): void {
    const link = this.tracker.links.linkOf(texture) as TextureLink | undefined;
    if (link === undefined) return;
    link.isSurface = true;
    pass.touch('write', link.id);
  }

  render(scene: Reflected, camera: Reflected): void {
    this.#inPass((pass, noteReads) => {
      const { tracker } = this;
      const [renderer, state] = [this.#renderer, this.#state];
      let found = tracker.render(scene, camera);
      const hasCallbacks = scene.isScene && !this.#linkOf(scene).hasHook;
      if (hasCallbacks && !isEmpty(scene.onBeforeRender)) {
        scene.onBeforeRender(renderer, scene, camera, state.target);
        found = tracker.walk(scene, camera);
      }
      tracker.sendSettings();

      const attachments = this.#attachments();
      const clears = renderer.autoClear || (scene.isScene && scene.background?.isColor === true);
      const cleared: Buffers = clears
        ? [renderer.autoClearColor, renderer.autoClearDepth, renderer.autoClearStencil]
        : [false, false, false];
      const fills = this.coversAll && fillsTarget(scene, state);
      this.#beginOnCanvas(pass, this.coversAll && attachments.isAllOf(cleared), fills);
      attachments.clear(pass, cleared, this.coversAll);

      const lights = renderer.shadowMap.enabled ? found.shadowLights.map((light) => this.#linkOf(light)) : [];
      const drawnLights = this.#requestShadows(lights);
      const withNewMaps = tracker.links.traits.isWebGl
        ? drawnLights.filter((light) => prepareShadowMap(light, renderer.shadowMap.type))
        : [];
      for (const { id, object } of drawnLights) {
        pass.touch('cover', id);
        object.shadow.camera.updateMatrixWorld();
      }
      // The stand-ins need the maps that this very render makes.
      pass.isAwaited ||= withNewMaps.length > 0;

      const target = state.target === null ? null : this.#linkOf(state.target).id;
      const ids = { scene: this.#linkOf(scene).id, camera: this.#linkOf(camera).id };
      const draw: Draw = { op: 'draw', ...ids, target, callbacks: [], isDropped: false };
      tracker.outbox.addInOrder(draw);
      pass.steps.push(draw);
      this.#runCallbacks(draw, scene, camera, found.withCallbacks, drawnLights);
      for (const light of withNewMaps) adoptShadowMap(light, renderer.shadowMap.type);

      noteReads();
      for (const { id } of lights) pass.touch('read', id);
      if (fills) attachments.clear(pass, [true, false, false], true);
      else attachments.draw(pass);
      if (hasCallbacks) scene.onAfterRender(renderer, scene, camera);
    });
  }

  #linkOf(object: Reflected): Link {
    return this.tracker.links.linkOf(object) as Link;
  }

  /** Returns the lights whose shadows this render draws. The real renderer resets each request, as the page does here. */
  #requestShadows(lights: Link[]): Link[] {
    const { shadowMap } = this.#renderer;
    if (lights.length === 0 || !(shadowMap.autoUpdate || shadowMap.needsUpdate)) return [];
    if (shadowMap.needsUpdate) {
      this.tracker.outbox.addEdit(Fixed.renderer, { set: [['shadowMap', { set: [['needsUpdate', true]] }]] });
      shadowMap.needsUpdate = false;
    }
    return lights.filter((light) => {
      const { shadow } = light.object;
      if (!shadow.needsUpdate) return shadow.autoUpdate;
      shadow.needsUpdate = false;
      light.set('shadow', { set: [['needsUpdate', true]] });
      return true;
    });
  }

  #runCallbacks(draw: Draw, scene: Reflected, camera: Reflected, objects: Reflected[], lights: Link[]): void {
    const { sorting } = this.#state;
    sorting.isOn = this.#renderer.sortObjects;
    const hasOwnSort = sorting.isOn && (sorting.opaque ?? sorting.transparent) !== null;
    const needsAll = hasOwnSort || !isEmpty(scene.overrideMaterial?.onBeforeRender);
    if (objects.length === 0 && !needsAll) return;
    const items = renderListOf(needsAll ? shownObjectsOf(scene) : objects, scene, camera, sorting);
    if (hasOwnSort)
      draw.order = items.flatMap(({ object, geometry, group }) => [
        this.#linkOf(object).id,
        groupIndexOf(geometry, group),
      ]);
    const runner = new CallbackRunner(this.tracker, this.#renderer, draw, scene, camera);
    for (const light of lights) runner.runForShadow(light.object, objects);
    runner.run(items);
  }

  /** Sends what is left, and resolves when the render thread has freed the renderer. */
  close(): Promise<void> {
    this.endFrame();
    this.tracker.close();
    this.#taskEnd?.close();
    return this.connection.close();
  }
}
