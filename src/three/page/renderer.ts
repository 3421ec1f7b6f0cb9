import {
  type AnimationMixer,
  type Box2,
  type Box3,
  type BufferGeometry,
  type Camera,
  Color,
  type ColorRepresentation,
  type GeometryGroup,
  type Material,
  NoToneMapping,
  type Object3D,
  type Plane,
  type RenderTarget,
  type ShadowMapType,
  SRGBColorSpace,
  type Texture,
  type ToneMapping,
  UnsignedByteType,
  type Vector2,
  type Vector3,
  type Vector4,
  type WebGLCapabilities,
  type WebGLRenderer,
} from 'three';
import { RenderpipeError } from '../../base/errors.js';
import { KnownKeys } from '../../base/keys.js';
import type { Sort } from '../draw-order.js';
import type { NumberArray, Reflected, Traits } from '../protocol.js';
import { copyTexture, drawDirectly, materialsOf, readTarget } from './calls.js';
import { Effects } from './effects.js';
import type { Info } from './info.js';
import { addMembers } from './members.js';
import { Session, type SessionOptions } from './session.js';
import type { Area } from './viewport.js';

const screenshotKeys = new KnownKeys<ImageEncodeOptions>({
  type: ['image/png', 'image/jpeg', 'image/webp'],
  quality: true,
});

/**
 * Stands in for a three.js renderer on the page. Its members mean what `WebGLRenderer`'s do. Calls are recorded and
 * return at once, and the real renderer makes them later, in order, on its render thread.
 */
export class ThreadedRenderer {
  /** The canvas that the render thread draws to. */
  readonly domElement: HTMLCanvasElement;
  /** Counts of the last frame that the render thread has drawn. */
  readonly info: Info;
  /** Whether the render thread has a `WebGLRenderer`. */
  declare readonly isWebGLRenderer?: true;
  /** Whether it has a `WebGPURenderer`. */
  declare readonly isWebGPURenderer?: true;
  /** With a `WebGPURenderer` it has only `getMaxAnisotropy`. */
  declare readonly capabilities: WebGLCapabilities;
  /** Only with a `WebGLRenderer`. */
  declare readonly extensions: WebGLRenderer['extensions'];
  /** It is idle: a session is refused. */
  declare readonly xr: WebGLRenderer['xr'];
  /** Only with a `WebGLRenderer`: a stand-in, whose calls are recorded too. Those that read pixels or state throw. */
  declare readonly getContext: () => WebGL2RenderingContext;
  /** Only with a `WebGLRenderer`. */
  declare readonly getContextAttributes: () => WebGLContextAttributes;
  /** The clip space of the real renderer. */
  readonly coordinateSystem: number;
  /** The settings of shadow maps. */
  readonly shadowMap: { enabled: boolean; type: ShadowMapType; autoUpdate: boolean; needsUpdate: boolean };
  /** A shader's errors appear in the console. `onShaderError` is not called, since its arguments cannot cross. */
  readonly debug = { checkShaderErrors: true, onShaderError: null };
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

  readonly #session: Session;
  readonly #traits: Traits;
  readonly #parameters: Reflected;
  #effects: Effects | undefined;

  constructor(options: SessionOptions) {
    const { canvas, traits, parameters } = options;
    this.domElement = canvas;
    this.coordinateSystem = traits.coordinateSystem;
    this.shadowMap = { ...traits.shadowMap, needsUpdate: false } as this['shadowMap'];
    Object.assign(this, traits.settings);
    this.#traits = traits;
    this.#parameters = parameters;
    this.#session = new Session(this, options);
    this.info = this.#session.info;
    // A WebGLRenderer's methods are its own and need no `this`, and applications rely on both.
    for (const name of Object.getOwnPropertyNames(ThreadedRenderer.prototype))
      if (name !== 'constructor') (this as Reflected)[name] = (this as Reflected)[name].bind(this);
    addMembers(this, this.#session, options);
  }

  /** Sends what has changed, runs the objects' callbacks, and returns without waiting for the picture. */
  render(scene: Object3D, camera: Camera): void {
    const session = this.#session;
    if (!scene?.isObject3D || !camera?.isCamera) {
      throw new RenderpipeError('RP_BAD_ARGUMENT', 'render() takes a scene and then a camera.');
    }
    const effects = this.#effects;
    if (effects?.isEmpty === false && !effects.isRunning && session.state.target === null)
      effects.render(this, scene, camera);
    else session.render(scene, camera);
  }

  /** Clears the chosen buffers, in order with the calls of `render`. */
  clear(color = true, depth = true, stencil = true): void {
    this.#session.recorder('clear()').clear([Boolean(color), Boolean(depth), Boolean(stencil)]);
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

  /** Calls `callback` in each animation frame for which the render thread has room. Null stops it. */
  setAnimationLoop(callback: ((time: number) => void) | null): void {
    this.#session.setLoop(callback);
  }

  /** Sets the size in CSS pixels, resets the viewport, and with `updateStyle` also sizes the canvas element. */
  setSize(width: number, height: number, updateStyle = true): void {
    this.setDrawingBufferSize(width, height, this.getPixelRatio());
    if (updateStyle === true)
      Object.assign(this.domElement.style, { width: `${width}px`, height: `${height}px` });
  }

  /** Sets the device pixels for each CSS pixel, and resets the viewport. */
  setPixelRatio(pixelRatio?: number): void {
    const { view } = this.#session;
    if (pixelRatio !== undefined && pixelRatio !== view.pixelRatio)
      this.setDrawingBufferSize(view.width, view.height, pixelRatio);
  }

  /** Sets the size in CSS pixels and the pixel ratio together, and resets the viewport. */
  setDrawingBufferSize(width: number, height: number, pixelRatio: number): void {
    this.#session.resize(width, height, pixelRatio);
    this.#effects?.setSize(this.domElement.width, this.domElement.height);
  }

  /** Writes the size in CSS pixels to `target`. */
  getSize(target: Vector2): Vector2 {
    return target.set(this.#session.view.width, this.#session.view.height);
  }

  /** Writes the size in device pixels to `target`. */
  getDrawingBufferSize(target: Vector2): Vector2 {
    return this.getSize(target).multiplyScalar(this.getPixelRatio()).floor();
  }

  /** The device pixels for each CSS pixel. */
  getPixelRatio(): number {
    return this.#session.view.pixelRatio;
  }

  /** Takes a `Vector4`, or x, y, width and height, in CSS pixels. */
  setViewport(...area: Area): void {
    const { view } = this.#session;
    view.setViewport(area);
    this.#session.set('setViewport', view.viewport.toArray());
  }

  /** Writes the viewport to `target`. */
  getViewport(target: Vector4): Vector4 {
    return target.copy(this.#session.view.viewport);
  }

  /** Writes the viewport of the canvas or the render target to `target`, in its own pixels. */
  getCurrentViewport(target: Vector4): Vector4 {
    return target.copy(this.#session.view.current);
  }

  /** Takes a `Vector4`, or x, y, width and height, in CSS pixels. */
  setScissor(...area: Area): void {
    const { view } = this.#session;
    view.setScissor(area);
    this.#session.set('setScissor', view.scissor.toArray());
  }

  /** Writes the scissor rectangle to `target`. */
  getScissor(target: Vector4): Vector4 {
    return target.copy(this.#session.view.scissor);
  }

  /** Turns clipping to the scissor rectangle on or off. */
  setScissorTest(isOn: boolean): void {
    this.#session.view.setScissorTest(isOn);
    this.#session.set('setScissorTest', [isOn]);
  }

  /** Whether the scissor test is on. */
  getScissorTest(): boolean {
    return this.#session.view.isScissorOn;
  }

  /** Sets the colour and alpha that clears write. */
  setClearColor(color: ColorRepresentation, alpha = 1): void {
    const { clearing } = this.#session;
    clearing.color.set(color);
    clearing.alpha = alpha;
    this.#session.set('setClearColor', [clearing.color, alpha]);
  }

  /** Writes the clear colour to `target`. */
  getClearColor(target = new Color()): Color {
    return target.copy(this.#session.clearing.color);
  }

  /** Sets the alpha that clears write. */
  setClearAlpha(alpha: number): void {
    this.#session.clearing.alpha = alpha;
    this.#session.set('setClearAlpha', [alpha]);
  }

  /** The alpha that clears write. */
  getClearAlpha(): number {
    return this.#session.clearing.alpha;
  }

  /** Sorts opaque objects with this function. The page must then cull and sort the whole scene in each render. */
  setOpaqueSort(sort: Sort | null): void {
    this.#session.state.sorting.opaque = sort ?? null;
  }

  /** As `setOpaqueSort`, for transparent objects. */
  setTransparentSort(sort: Sort | null): void {
    this.#session.state.sorting.transparent = sort ?? null;
  }

  /** Directs the calls that follow to a render target, or with null to the canvas. */
  setRenderTarget(target: RenderTarget | null, face = 0, level = 0): void {
    if (target && !target.isRenderTarget) {
      throw new RenderpipeError('RP_BAD_ARGUMENT', 'setRenderTarget() takes a render target, or null.');
    }
    this.#session.bind(target || null, face, level);
  }

  /** The render target, or null for the canvas. */
  getRenderTarget(): RenderTarget | null {
    return this.#session.state.target as RenderTarget | null;
  }

  /** The face or layer that was given to `setRenderTarget`. */
  getActiveCubeFace(): number {
    return this.#session.state.face;
  }

  /** The mip level that was given to `setRenderTarget`. */
  getActiveMipmapLevel(): number {
    return this.#session.state.level;
  }

  /** Has the target's memory allocated now. */
  initRenderTarget(target: RenderTarget): void {
    this.#session.prepare('initRenderTarget', [target]);
  }

  /** Has the texture uploaded now. */
  initTexture(texture: Texture): void {
    this.#session.prepare('initTexture', [texture]);
  }

  /** Has the render thread compile the materials of a scene, or of an object that will join `targetScene`. */
  compile(scene: Object3D, camera: Camera, targetScene: Object3D | null = null): Set<Material> {
    this.#session.sendWhole(scene, camera, targetScene);
    this.#session.prepare('compile', [scene, camera, targetScene]);
    return materialsOf(scene);
  }

  /** As `compile`, and resolves when the programs are ready. */
  async compileAsync(
    scene: Object3D,
    camera: Camera,
    targetScene: Object3D | null = null,
  ): Promise<Object3D> {
    this.#session.sendWhole(scene, camera, targetScene);
    await this.#session.recorder('compileAsync()').request(['compileAsync'], [scene, camera, targetScene]);
    return scene;
  }

  /** Resolves to the pixels that the target has at this call, in `buffer`. `WebGPURenderer` takes no buffer. */
  async readRenderTargetPixelsAsync(
    target: RenderTarget,
    ...rest: (number | NumberArray)[]
  ): Promise<NumberArray> {
    return readTarget(this.#session.recorder('readRenderTargetPixelsAsync()'), target, rest);
  }

  /** Throws, because the page cannot wait for the render thread. Use `readRenderTargetPixelsAsync`. */
  readRenderTargetPixels(..._args: unknown[]): never {
    return this.#session.refuse(
      'renderer.readRenderTargetPixels()',
      'Await renderer.readRenderTargetPixelsAsync().',
    );
  }

  /** Copies pixels of the canvas or the render target into a `FramebufferTexture`. */
  copyFramebufferToTexture(texture: Texture, position: Vector2 | null = null, level = 0): void {
    const recorder = this.#session.recorder('copyFramebufferToTexture()');
    recorder.call(['copyFramebufferToTexture'], [texture, position, level], {
      touch(pass, attachments) {
        attachments.read(pass);
        recorder.writeTo(pass, texture);
      },
    });
  }

  /** Copies a region of one texture into another. */
  copyTextureToTexture(
    source: Texture,
    destination: Texture,
    ...rest: (Box2 | Box3 | Vector2 | Vector3 | number | null)[]
  ): void {
    copyTexture(this.#session.recorder('copyTextureToTexture()'), source, destination, rest);
  }

  /** Draws one geometry, from inside an `onBeforeRender` or `onAfterRender`. */
  renderBufferDirect(
    camera: Camera,
    scene: Object3D | null,
    geometry: BufferGeometry,
    material: Material,
    object: Object3D,
    group: GeometryGroup | null,
  ): void {
    drawDirectly(this.#session.recorder('renderBufferDirect()'), [
      camera,
      scene,
      geometry,
      material,
      object,
      group,
    ]);
  }

  /** Sets passes that follow each render to the canvas. It needs an `outputBufferType` of floats. */
  setEffects(effects: object[] | null): void {
    if ((this.#parameters.outputBufferType ?? UnsignedByteType) === UnsignedByteType) {
      throw new RenderpipeError(
        'RP_BAD_ARGUMENT',
        'setEffects() needs a renderer with outputBufferType: HalfFloatType.',
      );
    }
    this.#effects ??= new Effects(this.#parameters);
    this.#effects.set(effects ?? [], this.domElement.width, this.domElement.height);
  }

  /** Has the real renderer forget the WebGL state that it has cached, and goes back to the canvas. */
  resetState(): void {
    Object.assign(this.#session.state, { target: null, face: 0, level: 0 });
    this.#session.set('resetState', []);
  }

  /** Loses the WebGL context. The canvas then gets a `webglcontextlost` event. */
  forceContextLoss(): void {
    this.#session.forceContext(true);
  }

  /** Restores the context that `forceContextLoss` lost. */
  forceContextRestore(): void {
    this.#session.forceContext(false);
  }

  /** The highest anisotropy that textures can have. */
  getMaxAnisotropy(): number {
    return this.#traits.maxAnisotropy;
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
    return this.#session.recorder('createMixer()').tracker.createMixer(root);
  }

  /** Resolves when the render thread has drawn the calls made so far. */
  finished(): Promise<void> {
    return this.#session.finished();
  }

  /** What the calls so far have drawn on the canvas, as an image file. Default type: `image/png`. */
  async screenshot(options: { type?: string; quality?: number } = {}): Promise<Blob> {
    screenshotKeys.check(options, 'screenshot()');
    return (await this.#session.capture(options)) as Blob;
  }

  /** Draws the calls made so far, and frees everything on the render thread. */
  dispose(): Promise<void> {
    return this.#session.close();
  }
}
