// Draws one view: its shadow map, its base pass and its finished picture, with the user's passes between them.
import { type BindGroupHandle, type BufferHandle, device, type TextureHandle } from '../../core.js';
import type { GraphBuilder, GraphTexture, PassResources } from '../../render-graph/index.js';
import { ContactShadow } from '../lights/contact-shadow.js';
import { writeHardFloor, writeSoftFloor } from '../lights/floor.js';
import { ShadowAtlas } from '../lights/shadow-atlas.js';
import { ViewLights } from '../lights/view-lights.js';
import { isRefused } from '../owned.js';
import type { PassPoint } from '../passes/api.js';
import type { Targets } from '../passes/frame.js';
import type { FullScreen } from '../passes/full-screen.js';
import { PassProxies } from '../passes/proxies.js';
import { hardFloorShaders } from '../shaders/floor.js';
import { LightFeature } from '../shaders/lights.js';
import type { Rows } from '../skeletal/rows.js';
import { addBasePasses, type DrawnScene, READABLE } from './base-passes.js';
import { addInset, addTextureCopy, addUnpremultiply } from './compose.js';
import { createFrameBuffer, type Drawing } from './drawing.js';
import type { Floor } from './draws.js';
import type { Frame, PlacedLight, ViewRequest } from './frame.js';
import { writeBackgroundLight, writeLightLimit } from './look.js';
import { LIGHT_FORMAT, Mode, modeOfLighting, PICTURE_FORMAT } from './pipelines.js';
import { FrameUniforms } from './uniforms.js';
import { ViewLists } from './view-lists.js';

/** Another view, drawn already, that is shown over a part of this one. */
export interface Inset {
  readonly request: ViewRequest;
  readonly renderer: ViewRenderer;
}

export class ViewRenderer {
  readonly lists = new ViewLists();
  readonly passes: PassProxies;
  /** The latest frame. It outlives the graph's run, so that it can be read back or presented. */
  picture: TextureHandle | undefined;

  private readonly drawing: Drawing;
  private readonly fullScreen: FullScreen;
  private readonly contact: ContactShadow;
  private readonly shadows: ShadowAtlas;
  private hasHardFloor = false;
  private readonly lights = new ViewLights();
  private readonly uniforms = new FrameUniforms();
  private buffer = 0 as BufferHandle;
  private kept: { readonly group: BindGroupHandle; readonly rowSlots: BufferHandle } | undefined;
  private pictureSize = [0, 0];

  constructor(drawing: Drawing, fullScreen: FullScreen) {
    this.drawing = drawing;
    this.fullScreen = fullScreen;
    this.contact = new ContactShadow(drawing);
    this.shadows = new ShadowAtlas(drawing, this.lists);
    this.passes = new PassProxies(fullScreen);
  }

  get keepsRefused(): boolean {
    const { contact, lists } = this;
    return (
      isRefused(this.kept?.group ?? 0) ||
      contact.isRefused ||
      this.lights.isRefused ||
      lists.contactCasters.isRefused ||
      lists.lists.some((list) => list.isRefused)
    );
  }

  /** Call it once its lists are up to date. */
  addPasses(
    builder: GraphBuilder,
    rows: Rows,
    request: ViewRequest,
    lights: Iterable<PlacedLight>,
    insets: readonly Inset[],
  ): void {
    const { lists, uniforms, passes, drawing } = this;
    const { frame, texture } = request;
    const hasPasses = passes.passes.size > 0;
    this.buffer ||= createFrameBuffer();
    uniforms.hasOnlyRows = !(hasPasses && passes.has('afterOpaque'));
    uniforms.fill(frame, lists.visibility);
    this.shadows.writeUniforms(frame, uniforms);
    this.hasHardFloor = writeHardFloor(uniforms.values, uniforms.unit, frame, lists.sun);
    writeSoftFloor(uniforms.values, uniforms.unit, frame, lists.contact);
    this.lights.update(builder, frame, lights, lists, uniforms);
    if (hasPasses || drawing.pipelines.hasUsersCode) uniforms.writeView(frame);
    drawing.addUploads(builder, this.buffer, uniforms.values, rows, lists.isChanged ? lists.lists : []);
    const picture = builder.importTexture(this.pictureFor(frame));
    if (hasPasses) this.addOwn(builder, 'beforeScene', frame, undefined);
    const contactMap = this.contact.addPasses(builder, rows, request, lists, uniforms.values);
    const scene = this.addScene(builder, frame, contactMap);
    if (hasPasses) this.addOwn(builder, 'beforeToneMapping', frame, scene.targets);
    if (insets.length > 0 || (hasPasses && (passes.has('afterToneMapping') || passes.has('overlay'))))
      this.addLayers(builder, frame, scene, insets, picture);
    else
      drawing.screen.addOutput(builder, frame, () => this.frameGroup, scene.light, picture, PICTURE_FORMAT);
    if (texture !== undefined) addTextureCopy(builder, this.fullScreen, picture, texture);
  }

  /** Has the next frame find and draw everything again. */
  invalidate(): void {
    this.lists.invalidate();
    this.contact.invalidate();
    this.lights.invalidate();
  }

  /** It can be used again. */
  renew(): void {
    this.contact.release();
    this.lights.release();
    this.lists.release();
    if (this.buffer) device.release(this.buffer);
    if (this.kept) device.release(this.kept.group);
    this.buffer = 0 as BufferHandle;
    this.kept = undefined;
  }

  /** Its passes have been removed by then. */
  release(): void {
    this.renew();
    if (this.picture) device.release(this.picture);
  }

  /** Makes a picture that is then drawn over. */
  private addLayers(
    builder: GraphBuilder,
    frame: Frame,
    scene: DrawnScene,
    insets: readonly Inset[],
    picture: GraphTexture,
  ): void {
    const { fullScreen } = this;
    // See-through layers blend right only with premultiplied colours, and those need more than 8 bits.
    const isOpaque = frame.backgroundTop[3] === 1;
    const format = isOpaque ? PICTURE_FORMAT : LIGHT_FORMAT;
    const size = [frame.width, frame.height] as const;
    const color = isOpaque
      ? picture
      : builder.createTexture({ label: 'layers', size, format, usage: READABLE });
    if (!isOpaque) this.uniforms.keepPremultiplied();
    this.drawing.screen.addOutput(builder, frame, () => this.frameGroup, scene.light, color, format);
    const drawn: Targets = { ...scene.targets, color, format, isOpaque };
    this.addOwn(builder, 'afterToneMapping', frame, drawn);
    for (const { request, renderer } of insets)
      addInset(builder, fullScreen, renderer.picture as TextureHandle, request, color, format, frame);
    this.addOwn(builder, 'overlay', frame, drawn);
    if (!isOpaque) addUnpremultiply(builder, fullScreen, color, picture);
  }

  /** The shadow and output passes share it. It lasts as long as its buffers. */
  private get frameGroup(): BindGroupHandle {
    const { buffer: rowSlots } = this.drawing.rowSlots;
    if (this.kept?.rowSlots !== rowSlots) {
      const old = this.kept;
      this.kept = { rowSlots, group: this.drawing.createFrameGroup(this.buffer) };
      if (old) device.release(old.group);
    }
    return this.kept.group;
  }

  private addOwn(builder: GraphBuilder, point: PassPoint, frame: Frame, targets: Targets | undefined): void {
    this.passes.addTo(
      builder,
      point,
      { frame, buffer: this.buffer, uniforms: this.uniforms.values },
      targets,
    );
  }

  private pictureFor({ width, height }: Frame): TextureHandle {
    const { picture: old, pictureSize } = this;
    if (old && pictureSize[0] === width && pictureSize[1] === height && !device.hasFailed(old)) return old;
    this.picture = device.createTexture({
      label: 'picture',
      size: [width, height],
      format: PICTURE_FORMAT,
      usage: READABLE,
    });
    this.pictureSize = [width, height];
    if (old) device.release(old);
    return this.picture;
  }

  private addScene(builder: GraphBuilder, frame: Frame, contactMap: GraphTexture | undefined): DrawnScene {
    const { drawing, passes, lists, uniforms } = this;
    const shadowMap =
      frame.view === 'lit'
        ? this.shadows.addPass(builder, frame, uniforms, () => this.frameGroup)
        : undefined;
    const samples = frame.samples > 1 ? 4 : 1;
    const textures = shadowMap && frame.environmentTextures;
    const image = textures && { atlas: builder.importTexture(textures.atlas), sampler: textures.sampler };
    const lighting =
      Mode.lit | modeOfLighting(this.lights.features | this.shadows.features) | (image ? Mode.image : 0);
    const hasGlass =
      frame.view === 'lit' && (drawing.hasGlass(lists.opaque) || drawing.hasGlass(lists.blended));
    if (hasGlass) writeBackgroundLight(uniforms.values, frame);
    const isChanged = passes.passes.size > 0 && passes.has('beforeToneMapping');
    writeLightLimit(uniforms.values, frame, isChanged);
    return addBasePasses(builder, drawing, {
      frame,
      opaque: lists.opaque,
      blended: lists.blended,
      mode: (frame.view === 'lit' ? lighting : 0) | (samples > 1 ? Mode.multisampled : 0),
      reads: [shadowMap, contactMap, image?.atlas].filter((map) => map !== undefined),
      isRead: passes.passes.size > 0,
      isChanged,
      hasGlass,
      frameGroup: (resources, backdrop) =>
        shadowMap
          ? drawing.frameGroup(resources, this.buffer, shadowMap, {
              lights: this.lights.entries,
              image,
              backdrop: backdrop && { texture: backdrop, sampler: this.fullScreen.sampler },
            })
          : this.frameGroup,
      floor: (resources) => {
        const floor = this.floorOf(resources, contactMap, samples);
        return (
          floor && {
            ...floor,
            frame: drawing.frameGroup(resources, this.buffer, shadowMap, { lights: this.lights.entries }),
          }
        );
      },
      afterOpaque: uniforms.hasOnlyRows
        ? undefined
        : (targets) => this.addOwn(builder, 'afterOpaque', frame, targets),
      addBackdrop: (opaque, blended) =>
        drawing.screen.addBackdrop(builder, frame, () => this.frameGroup, opaque, blended),
    });
  }

  private floorOf(
    resources: PassResources,
    contactMap: GraphTexture | undefined,
    samples: 1 | 4,
  ): Floor | undefined {
    if (contactMap) return this.contact.floorOf(resources, contactMap, samples);
    if (!this.hasHardFloor) return undefined;
    const wgsl = hardFloorShaders[this.shadows.features & LightFeature.cascades ? 'cascades' : 'oneMap'];
    return { pipeline: this.drawing.pipelines.forFloor(wgsl, samples), group: undefined };
  }
}
