import {
  type AnimationMixer,
  type Camera,
  Color,
  type ColorRepresentation,
  NoToneMapping,
  type Object3D,
  PCFShadowMap,
  type Plane,
  type ShadowMapType,
  SRGBColorSpace,
  type ToneMapping,
  type Vector2,
  Vector4,
  type WebGLCapabilities,
} from 'three';
import { enqueue, KnownKeys, RenderpipeError } from '../../core.js';
import { capture } from '../commands.js';
import { type Rectangle, VIEW_PROPERTIES, type View } from '../protocol.js';
import type { Frames, Info } from './frames.js';
import { ThreadedMixer } from './mixer.js';
import type { ObjectLink } from './object.js';

type Limit = {
  [Name in keyof WebGLCapabilities]: WebGLCapabilities[Name] extends string | number | boolean ? Name : never;
}[keyof WebGLCapabilities];
type Area = [area: Vector4] | Rectangle;
const setArea = (target: Vector4, area: Area): Vector4 =>
  area.length === 1 ? target.copy(area[0]) : target.set(...area);

const screenshotKeys = new KnownKeys<ImageEncodeOptions>({
  type: ['image/png', 'image/jpeg', 'image/webp'],
  quality: true,
});

/** Stands in for a three.js renderer on the page. Members with no comment are those of `WebGLRenderer`. */
export class ThreadedRenderer {
  readonly domElement: HTMLCanvasElement;
  /** As of the last frame that the render thread has drawn. */
  readonly info: Info;
  /** With `WebGLRenderer`, also its numbers and flags, such as `maxTextureSize`. */
  readonly capabilities: Partial<Pick<WebGLCapabilities, Limit>> & { getMaxAnisotropy(): number };
  readonly shadowMap = {
    enabled: false,
    type: PCFShadowMap as ShadowMapType,
    autoUpdate: true,
    needsUpdate: false,
  };
  autoClear = true;
  autoClearColor = true;
  autoClearDepth = true;
  autoClearStencil = true;
  clippingPlanes: Plane[] = [];
  localClippingEnabled = false;
  outputColorSpace: string = SRGBColorSpace;
  sortObjects = true;
  toneMapping: ToneMapping = NoToneMapping;
  toneMappingExposure = 1;
  transmissionResolutionScale = 1;

  readonly #frames: Frames;
  readonly #close: () => Promise<void>;
  readonly #viewport = new Vector4();
  readonly #scissor = new Vector4();
  readonly #clearColor = new Color(0);
  #clearAlpha: number;
  #scissorTest = false;
  #width: number;
  #height: number;
  #pixelRatio = 1;
  #loopRequest = 0;
  #closed: Promise<void> | undefined;
  readonly #members: Set<string>;

  constructor(canvas: HTMLCanvasElement, frames: Frames, close: () => Promise<void>) {
    this.domElement = canvas;
    this.info = frames.info;
    this.#frames = frames;
    this.#close = close;
    const { capabilities, maxAnisotropy, settings } = frames.tracker.traits;
    this.capabilities = { ...capabilities, getMaxAnisotropy: () => maxAnisotropy };
    Object.assign(this, settings.properties);
    Object.assign(this.shadowMap, settings.shadowMap);
    this.#clearColor.fromArray(settings.clearColor);
    this.#clearAlpha = settings.clearColor[3];
    this.#members = new Set(Object.keys(this));
    this.#width = canvas.width;
    this.#height = canvas.height;
    this.#scissor.copy(this.#viewport.set(0, 0, canvas.width, canvas.height));
    // The element's own size follows only when a frame is shown, and applications compare with it to resize.
    Object.defineProperties(canvas, {
      width: { get: () => Math.floor(this.#width * this.#pixelRatio), configurable: true },
      height: { get: () => Math.floor(this.#height * this.#pixelRatio), configurable: true },
    });
  }

  #warnOfStrangeMembers(): void {
    for (const name in this) {
      if (this.#members.has(name) || name in ThreadedRenderer.prototype) continue;
      this.#members.add(name);
      this.#frames.tracker.warnOnce(
        this,
        `renderer.${name} is not mirrored to the render thread. Set it in the worker file, in create().`,
      );
    }
  }

  /** There is nothing left to wait for. It is here for applications that were written for `WebGPURenderer`. */
  async init(): Promise<this> {
    return this;
  }

  #requireOpen(action: string): void {
    if (this.#closed === undefined) return;
    throw new RenderpipeError('RP_CLOSED', `${action} was called after dispose(). Create a new renderer.`);
  }

  #view(): View {
    const { r, g, b } = this.#clearColor;
    const properties: View['properties'] = {};
    for (const name of VIEW_PROPERTIES) properties[name] = this[name];
    return {
      width: this.#width,
      height: this.#height,
      pixelRatio: this.#pixelRatio,
      viewport: this.#viewport.toArray(),
      scissor: this.#scissor.toArray(),
      scissorTest: this.#scissorTest,
      clearColor: [r, g, b, this.#clearAlpha],
      clippingPlanes: this.clippingPlanes.map(({ normal, constant }) => [...normal.toArray(), constant]),
      shadowMap: { ...this.shadowMap },
      properties,
    };
  }

  /** Sends what has changed, and returns without waiting for the picture. */
  render(scene: Object3D, camera: Camera): void {
    this.#requireOpen('render()');
    if (!scene?.isObject3D || !camera?.isCamera) {
      throw new RenderpipeError('RP_BAD_ARGUMENT', 'render() takes a scene and then a camera.');
    }
    this.#warnOfStrangeMembers();
    this.#frames.add({ view: this.#view(), scene, camera });
    this.shadowMap.needsUpdate = false;
  }

  clear(color = true, depth = true, stencil = true): void {
    this.#requireOpen('clear()');
    this.#frames.add({ view: this.#view(), buffers: [color, depth, stencil] });
  }

  clearColor(): void {
    this.clear(true, false, false);
  }

  clearDepth(): void {
    this.clear(false, true, false);
  }

  clearStencil(): void {
    this.clear(false, false, true);
  }

  setAnimationLoop(callback: ((time: number) => void) | null): void {
    cancelAnimationFrame(this.#loopRequest);
    this.#frames.isLooping = Boolean(callback);
    if (!callback) {
      this.#frames.announce();
      return;
    }
    this.#requireOpen('setAnimationLoop()');
    const tick = (time: number): void => {
      this.#loopRequest = requestAnimationFrame(tick);
      callback(time);
    };
    this.#loopRequest = requestAnimationFrame(tick);
  }

  setSize(width: number, height: number, updateStyle = true): void {
    this.setDrawingBufferSize(width, height, this.#pixelRatio);
    if (updateStyle) Object.assign(this.domElement.style, { width: `${width}px`, height: `${height}px` });
  }

  setPixelRatio(pixelRatio = this.#pixelRatio): void {
    this.setDrawingBufferSize(this.#width, this.#height, pixelRatio);
  }

  setDrawingBufferSize(width: number, height: number, pixelRatio: number): void {
    if (![width, height, pixelRatio].every((size) => Number.isFinite(size) && size >= 0)) {
      throw new RenderpipeError(
        'RP_BAD_ARGUMENT',
        `a canvas cannot be ${width} by ${height} at a pixel ratio of ${pixelRatio}. Pass numbers from 0 up.`,
      );
    }
    this.#width = width;
    this.#height = height;
    this.#pixelRatio = pixelRatio;
    this.#viewport.set(0, 0, width, height);
  }

  getSize(target: Vector2): Vector2 {
    return target.set(this.#width, this.#height);
  }

  getDrawingBufferSize(target: Vector2): Vector2 {
    return this.getSize(target).multiplyScalar(this.#pixelRatio).floor();
  }

  getPixelRatio(): number {
    return this.#pixelRatio;
  }

  setViewport(...area: Area): void {
    setArea(this.#viewport, area);
  }

  getViewport(target: Vector4): Vector4 {
    return target.copy(this.#viewport);
  }

  setScissor(...area: Area): void {
    setArea(this.#scissor, area);
  }

  getScissor(target: Vector4): Vector4 {
    return target.copy(this.#scissor);
  }

  setScissorTest(isOn: boolean): void {
    this.#scissorTest = isOn;
  }

  getScissorTest(): boolean {
    return this.#scissorTest;
  }

  setClearColor(color: ColorRepresentation, alpha = 1): void {
    this.#clearColor.set(color);
    this.#clearAlpha = alpha;
  }

  getClearColor(target: Color): Color {
    return target.copy(this.#clearColor);
  }

  setClearAlpha(alpha: number): void {
    this.#clearAlpha = alpha;
  }

  getClearAlpha(): number {
    return this.#clearAlpha;
  }

  getMaxAnisotropy(): number {
    return this.#frames.tracker.traits.maxAnisotropy;
  }

  /** In place of `new AnimationMixer(root)`: a mixer whose clips pose `root` on the render thread only. */
  createMixer(root: Object3D): AnimationMixer {
    if (!root?.isObject3D) throw new RenderpipeError('RP_BAD_ARGUMENT', 'createMixer() takes an Object3D.');
    const { tracker } = this.#frames;
    const mixer = new ThreadedMixer(root, tracker);
    const mixers = [...(tracker.mixers.get(root) ?? []), mixer];
    tracker.mixers.set(root, mixers);
    const link = tracker.existing(root) as ObjectLink | undefined;
    if (link !== undefined) link.mixers = mixers;
    return mixer;
  }

  /** Resolves when the render thread has drawn the calls made so far. */
  finished(): Promise<void> {
    return this.#frames.finished();
  }

  /** The last frame, as an image file. Default type: `image/png`. */
  async screenshot(options?: { type?: string; quality?: number }): Promise<Blob> {
    screenshotKeys.check(options ?? {}, 'screenshot()');
    await this.finished();
    this.#requireOpen('screenshot()');
    const { width, pixels } = await enqueue(capture, {});
    const image = new ImageData(new Uint8ClampedArray(pixels), width);
    const canvas = new OffscreenCanvas(image.width, image.height);
    canvas.getContext('2d', { willReadFrequently: true })?.putImageData(image, 0, 0);
    return canvas.convertToBlob(options);
  }

  /** Frees everything on the render thread, and ends it. The canvas cannot be used again. */
  dispose(): Promise<void> {
    this.#frames.isClosed = true;
    cancelAnimationFrame(this.#loopRequest);
    this.#closed ??= this.#close();
    return this.#closed;
  }
}

/** What needs the GPU context is refused by name, rather than met with "undefined is not a function". */
const ON_RENDER_THREAD = [
  ...['backend', 'debug', 'extensions', 'properties', 'renderLists', 'state', 'xr'],
  ...['getContext', 'getContextAttributes', 'forceContextLoss', 'forceContextRestore', 'resetState'],
  ...['getRenderTarget', 'setRenderTarget', 'initRenderTarget', 'getActiveCubeFace', 'getActiveMipmapLevel'],
  ...['readRenderTargetPixels', 'readRenderTargetPixelsAsync', 'getCurrentViewport', 'setMRT', 'getMRT'],
  ...['copyFramebufferToTexture', 'copyTextureToTexture', 'initTexture', 'hasFeature', 'renderBufferDirect'],
  ...['compile', 'compileAsync', 'compute', 'computeAsync', 'setEffects', 'setNodesHandler'],
  ...['setOpaqueSort', 'setTransparentSort'],
];
for (const name of ON_RENDER_THREAD) {
  const refuse = (): never => {
    throw new RenderpipeError(
      'RP_WRONG_THREAD',
      `renderer.${name} exists only on the render thread. Use it in the worker file, in a hook of serveRenderer().`,
    );
  };
  Object.defineProperty(ThreadedRenderer.prototype, name, { get: refuse, set: refuse });
}
