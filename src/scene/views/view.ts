// A view on the game thread. The scene's own picture is a view too, with no options of its own.
import { vec3d } from 'wgpu-matrix';
import { device, enqueue, type Fields, KnownKeys, RenderpipeError, TextureUsage } from '../../core.js';
import type { Vector3 } from '../../model/index.js';
import { checkCount, checkFinite, checkVector, refuse, stale } from '../game/checks.js';
import { sceneKeys } from '../game/keys.js';
import { type Described, describeOptions } from '../game/options.js';
import type { SceneContext } from '../game/scene-context.js';
import type { AddedModel } from '../game/scene-model.js';
import { AddedTexture } from '../materials/texture.js';
import type { Pass, PassDefinition } from '../passes/api.js';
import { AddedPass } from '../passes/pass.js';
import type { Picture } from '../picture-api.js';
import { readPicture, removeView } from '../render/commands.js';
import { VIEW_TEXTURE_FORMAT } from '../render/compose.js';
import type { Frame, ViewRequest } from '../render/frame.js';
import type { Hit, View, ViewOptions } from './api.js';
import { pick } from './pick.js';

/** The id of the scene's own. */
export const MAIN_VIEW = 0;

const viewKeys = new KnownKeys<ViewOptions>({
  ...sceneKeys.rules,
  viewport: true,
  surface: true,
  enabled: 'flag',
});

/** A draw of a view, and how far the scene's rows had come by then. */
interface Drawn {
  readonly request: ViewRequest;
  readonly renders: number;
  readonly renewals: number;
  readonly updates: number;
}

/** What the views of one scene share. */
export interface ViewHost {
  readonly context: SceneContext;
  readonly models: Iterable<AddedModel>;
  /** The scene's own options. */
  readonly options: Described;
  /**
   * The first picture since a renewal that failed for want of device memory, which may have cost the rows an update.
   * Once that is reported, the RHI takes the next write to them for a repair. So it can no longer fail the pictures that
   * were drawn, with updates of their own, before the game thread knew.
   */
  shortage: { readonly drawn: Drawn; readonly error: unknown } | undefined;
  /** Throws if a view cannot have the lights of these options beside those that were added. */
  checkLights(options: Described): void;
  forget(view: AddedView): void;
}

function lackedDeviceMemory(error: unknown): boolean {
  if (!(error instanceof RenderpipeError)) return false;
  return [error, ...(error.others ?? [])].some(({ code }) => code === 'RP_OUT_OF_MEMORY');
}

function describeViewport(viewport: NonNullable<ViewOptions['viewport']>) {
  const [x, y, width, height] = checkVector('viewport', viewport, 4);
  const most = device.limits.maxTextureDimension2D;
  if (![x, y].every((value) => Number.isInteger(value) && Math.abs(value) < 2 ** 24))
    refuse('viewport', viewport, 'whole numbers of pixels');
  const size = {
    width: checkCount("a viewport's width", width, most),
    height: checkCount("a viewport's height", height, most),
  };
  return { corner: [x, y], size };
}

export class AddedView implements View {
  readonly id: number;
  /** Only those that it was given. */
  options: Partial<Described> = {};
  isEnabled = true;
  /** Its latest draw. */
  drawn: Drawn | undefined;

  private readonly host: ViewHost;
  private readonly passes = new Set<AddedPass>();
  private passCount = 0;
  private corner: readonly number[] | undefined;
  private surface: number | undefined;
  private ownTexture: AddedTexture | undefined;
  private isRemoved = false;

  constructor(host: ViewHost, id: number) {
    this.host = host;
    this.id = id;
  }

  get texture(): AddedTexture {
    this.checkLive();
    const { library } = this.host.context;
    if (this.ownTexture === undefined || !library.textures.has(this.ownTexture)) {
      const sampler = library.samplerFor({ addressModeU: 'clamp-to-edge', addressModeV: 'clamp-to-edge' });
      this.ownTexture = new AddedTexture(
        library,
        this.createImage({ ...this.host.options, ...this.options }),
        sampler,
      );
    }
    return this.ownTexture;
  }

  set(given: ViewOptions): void {
    this.checkLive();
    viewKeys.check(given, "a view's options");
    const { viewport, surface, enabled = this.isEnabled } = given;
    const options = { ...this.options, ...describeOptions(given) };
    const place = viewport ? describeViewport(viewport) : undefined;
    if (viewport !== null && viewport !== undefined && !place)
      refuse('viewport', viewport, '4 numbers, or null');
    if (place && (given.width ?? given.height) !== undefined)
      refuse('width and height', [given.width, given.height], 'neither beside a viewport, which has a size');
    if (surface !== undefined && surface !== null) checkFinite('surface', surface);
    if (given.lights || given.environment) this.host.checkLights({ ...this.host.options, ...options });
    this.options = { ...options, ...place?.size };
    if (viewport !== undefined) this.corner = place?.corner;
    if (surface !== undefined) this.surface = surface ?? undefined;
    this.isEnabled = enabled;
  }

  addPass<Parameters extends Fields>(definition: PassDefinition<Parameters>, values = {}): Pass<Parameters> {
    this.checkLive();
    const { library, id: scene } = this.host.context;
    return new AddedPass(
      library,
      this.passes,
      { scene, view: this.id, pass: this.passCount++ },
      definition,
      values,
    );
  }

  async readPixels(): Promise<Picture> {
    const { host } = this;
    const drawn = this.latest();
    const { width, height } = drawn.request.frame;
    let pixels: Picture['pixels'];
    try {
      pixels = await enqueue(readPicture, { scene: host.context.id, view: this.id });
    } catch (error) {
      this.noteFailure(drawn, error);
      throw error;
    }
    const { shortage } = host;
    if (shortage?.drawn.renewals === drawn.renewals && shortage.drawn.updates < drawn.updates)
      throw shortage.error;
    return { width, height, pixels };
  }

  async pick(x: number, y: number): Promise<Hit | null> {
    const drawn = this.latest();
    const [column, row] = [Math.floor(checkFinite('x', x)), Math.floor(checkFinite('y', y))];
    // The rows have moved on since a view that is not enabled was drawn.
    if (!this.contains(column, row) || (this.id !== MAIN_VIEW && drawn.renders !== this.host.context.renders))
      return null;
    try {
      return await pick(this.host.context, this.host.models, drawn.request.frame, column, row);
    } catch (error) {
      this.noteFailure(drawn, error);
      throw error;
    }
  }

  project(point: Vector3): ReturnType<View['project']> {
    this.checkLive();
    const { camera, width, height } = { ...this.host.options, ...this.options };
    const offset = vec3d.subtract(checkVector('point', point), camera.eye);
    const [right, up, back] = [0, 4, 8].map((row) => vec3d.dot(camera.viewFromWorld.subarray(row), offset));
    if (back >= 0) return null;
    const scale = height / 2 / (camera.halfHeight - camera.slope * back);
    return { x: width / 2 + right * scale, y: height / 2 - up * scale, distance: -back };
  }

  remove(): void {
    const { context } = this.host;
    if (this.isRemoved || context.link.isClosed) return;
    if (this.id !== MAIN_VIEW) context.link.checkSending('view.remove()');
    for (const pass of this.passes) pass.remove();
    this.isRemoved = true;
    this.host.forget(this);
    enqueue(removeView, { scene: context.id, view: this.id });
    this.ownTexture?.remove();
  }

  /** Whether the latest picture has that point. */
  contains(x: number, y: number): boolean {
    const { width = 0, height = 0 } = this.drawn?.request.frame ?? {};
    return x >= 0 && y >= 0 && x < width && y < height;
  }

  /** What to ask of the render thread, given the frame that its options describe. */
  request(frame: Frame, mainSurface: number | undefined): ViewRequest {
    const { ownTexture, corner } = this;
    const surface = this.id === MAIN_VIEW ? mainSurface : this.surface;
    const { library, changes } = this.host.context;
    const texture = ownTexture && library.textures.has(ownTexture) ? ownTexture : undefined;
    // A view that sees its own texture would otherwise carry a failed frame into every later one.
    const { isSuspect } = changes;
    if (
      texture &&
      (isSuspect ||
        texture.width !== frame.width ||
        texture.height !== frame.height ||
        device.hasFailed(texture.image.handle))
    )
      texture.replace(this.createImage(frame));
    return { view: this.id, frame, corner, surface, texture: texture?.image.handle, revision: 0 };
  }

  private createImage({ width, height }: Pick<Frame, 'width' | 'height'>): AddedTexture['image'] {
    const { RENDER_ATTACHMENT, TEXTURE_BINDING, COPY_SRC, COPY_DST } = TextureUsage;
    const handle = device.createTexture({
      label: 'view texture',
      size: [width, height],
      format: VIEW_TEXTURE_FORMAT,
      mipLevelCount: 'full',
      usage: RENDER_ATTACHMENT | TEXTURE_BINDING | COPY_SRC | COPY_DST,
    });
    return { handle, width, height };
  }

  private noteFailure(drawn: Drawn, error: unknown): void {
    const { host } = this;
    host.context.changes.isSuspect = true;
    if (lackedDeviceMemory(error) && host.shortage?.drawn.renewals !== drawn.renewals)
      host.shortage = { drawn, error };
  }

  private latest(): Drawn {
    this.checkLive();
    if (this.drawn) return this.drawn;
    throw new RenderpipeError('RP_BAD_SCOPE', 'there is no picture yet. Call `scene.render()` first.');
  }

  private checkLive(): void {
    this.host.context.checkOpen();
    if (this.isRemoved) stale('this view was removed from its scene');
  }
}
