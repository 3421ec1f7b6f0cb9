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
import type { FramePacer, Info } from './frame-pacer.js';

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

/**
 * Stands in for a three.js renderer on the page; `createRenderer` makes one. Its settings mean what `WebGLRenderer`'s
 * do, and take effect with the next frame. Members that need the GPU context, such as `setRenderTarget`, throw
 * `RP_WRONG_THREAD`: use them in a hook of `serveRenderer`.
 */
export class ThreadedRenderer {
  /** The canvas that the render thread draws to. */
  readonly domElement: HTMLCanvasElement;
  /** Counts of the last frame that the render thread has drawn. */
  readonly info: Info;
  /** `getMaxAnisotropy`, and with a `WebGLRenderer` also its numbers and flags, such as `maxTextureSize`. */
  readonly capabilities: Partial<Pick<WebGLCapabilities, Limit>> & { getMaxAnisotropy(): number };
  /** The settings of shadow maps. */
  readonly shadowMap = {
    enabled: false,
    type: PCFShadowMap as ShadowMapType,
    autoUpdate: true,
    needsUpdate: false,
  };
  /** Whether `render` clears first. */
  autoClear = true;
  /** Whether that clear includes the colour buffer. */
  autoClearColor = true;
  /** Whether that clear includes the depth buffer. */
  autoClearDepth = true;
  /** Whether that clear includes the stencil buffer. */
  autoClearStencil = true;
  /** Planes, in world space, that clip every object. */
  clippingPlanes: Plane[] = [];
  /** Whether materials' own clipping planes apply. */
  localClippingEnabled = false;
  /** The colour space of the canvas. */
  outputColorSpace: string = SRGBColorSpace;
  /** Whether objects are sorted before they are drawn. */
  sortObjects = true;
  /** The tone mapping curve. */
  toneMapping: ToneMapping = NoToneMapping;
  /** The exposure before tone mapping. */
  toneMappingExposure = 1;
  /** The size of the transmission pass's target, as a share of the viewport. */
  transmissionResolutionScale = 1;

  readonly #pacer: FramePacer;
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

  constructor(canvas: HTMLCanvasElement, pacer: FramePacer, close: () => Promise<void>) {
    this.domElement = canvas;
    this.info = pacer.info;
    this.#pacer = pacer;
    this.#close = close;
    const { capabilities, maxAnisotropy, settings } = pacer.tracker.links.traits;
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

  #warnOfUnknownMembers(): void {
    for (const name in this) {
      if (this.#members.has(name) || name in ThreadedRenderer.prototype) continue;
      this.#members.add(name);
      this.#pacer.tracker.links.warnOnce(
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
    this.#warnOfUnknownMembers();
    this.#pacer.add({ view: this.#view(), scene, camera });
    this.shadowMap.needsUpdate = false;
  }

  /** Clears the chosen buffers, in order with the calls of `render`. */
  clear(color = true, depth = true, stencil = true): void {
    this.#requireOpen('clear()');
    this.#pacer.add({ view: this.#view(), buffers: [color, depth, stencil] });
  }

  /** Clears the colour buffer. */
  clearColor(): void {
    this.clear(true, false, false);
  }

  /** Clears the depth buffer. */
  clearDepth(): void {
    this.clear(false, true, false);
  }

  /** Clears the stencil buffer. */
  clearStencil(): void {
    this.clear(false, false, true);
  }

  /** Calls `callback` in each animation frame of the page. Null stops it. */
  setAnimationLoop(callback: ((time: number) => void) | null): void {
    cancelAnimationFrame(this.#loopRequest);
    this.#pacer.isLooping = Boolean(callback);
    if (!callback) {
      this.#pacer.sendSoon();
      return;
    }
    this.#requireOpen('setAnimationLoop()');
    const tick = (time: number): void => {
      this.#loopRequest = requestAnimationFrame(tick);
      callback(time);
    };
    this.#loopRequest = requestAnimationFrame(tick);
  }

  /** Sets the size in CSS pixels, resets the viewport, and with `updateStyle` also sizes the canvas element. */
  setSize(width: number, height: number, updateStyle = true): void {
    this.setDrawingBufferSize(width, height, this.#pixelRatio);
    if (updateStyle) Object.assign(this.domElement.style, { width: `${width}px`, height: `${height}px` });
  }

  /** Sets the device pixels for each CSS pixel, and resets the viewport. */
  setPixelRatio(pixelRatio = this.#pixelRatio): void {
    this.setDrawingBufferSize(this.#width, this.#height, pixelRatio);
  }

  /** Sets the size in CSS pixels and the pixel ratio together, and resets the viewport. */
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

  /** Writes the size in CSS pixels to `target`. */
  getSize(target: Vector2): Vector2 {
    return target.set(this.#width, this.#height);
  }

  /** Writes the size in device pixels to `target`. */
  getDrawingBufferSize(target: Vector2): Vector2 {
    return this.getSize(target).multiplyScalar(this.#pixelRatio).floor();
  }

  /** The device pixels for each CSS pixel. */
  getPixelRatio(): number {
    return this.#pixelRatio;
  }

  /** Takes a `Vector4`, or x, y, width and height, in CSS pixels. */
  setViewport(...area: Area): void {
    setArea(this.#viewport, area);
  }

  /** Writes the viewport to `target`. */
  getViewport(target: Vector4): Vector4 {
    return target.copy(this.#viewport);
  }

  /** Takes a `Vector4`, or x, y, width and height, in CSS pixels. */
  setScissor(...area: Area): void {
    setArea(this.#scissor, area);
  }

  /** Writes the scissor rectangle to `target`. */
  getScissor(target: Vector4): Vector4 {
    return target.copy(this.#scissor);
  }

  /** Turns clipping to the scissor rectangle on or off. */
  setScissorTest(isOn: boolean): void {
    this.#scissorTest = isOn;
  }

  /** Whether the scissor test is on. */
  getScissorTest(): boolean {
    return this.#scissorTest;
  }

  /** Sets the colour and alpha that clears write. */
  setClearColor(color: ColorRepresentation, alpha = 1): void {
    this.#clearColor.set(color);
    this.#clearAlpha = alpha;
  }

  /** Writes the clear colour to `target`. */
  getClearColor(target: Color): Color {
    return target.copy(this.#clearColor);
  }

  /** Sets the alpha that clears write. */
  setClearAlpha(alpha: number): void {
    this.#clearAlpha = alpha;
  }

  /** The alpha that clears write. */
  getClearAlpha(): number {
    return this.#clearAlpha;
  }

  /** The highest anisotropy that textures can have. */
  getMaxAnisotropy(): number {
    return this.#pacer.tracker.links.traits.maxAnisotropy;
  }

  /**
   * Use it in place of `new AnimationMixer(root)`. The page keeps only the time, and the render thread evaluates the
   * tracks, so the page's own bones stay at rest.
   *
   * @example
   * const mixer = renderer.createMixer(gltf.scene);
   * mixer.clipAction(gltf.animations[0]).play();
   * renderer.setAnimationLoop(() => {
   *   mixer.update(1 / 60);
   *   renderer.render(scene, camera);
   * });
   */
  createMixer(root: Object3D): AnimationMixer {
    if (!root?.isObject3D) throw new RenderpipeError('RP_BAD_ARGUMENT', 'createMixer() takes an Object3D.');
    return this.#pacer.tracker.createMixer(root);
  }

  /** Resolves when the render thread has drawn the calls made so far. */
  finished(): Promise<void> {
    return this.#pacer.finished();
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
    this.#pacer.isClosed = true;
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
