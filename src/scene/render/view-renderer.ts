// Draws one view: its shadow map, its base pass and its finished picture, with the user's passes between them.
import {
  type BindGroupHandle,
  type BufferHandle,
  device,
  type TextureFormat,
  type TextureHandle,
  TextureUsage,
} from '../../core.js';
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
import { addInset, addTextureCopy, addUnpremultiply } from './compose.js';
import { createFrameBuffer, type Drawing } from './drawing.js';
import type { PassArgs } from './draws.js';
import type { Frame, PlacedLight, ViewRequest } from './frame.js';
import { Group } from './layouts.js';
import {
  colorFormatOf,
  DEPTH_FORMAT,
  LIGHT_FORMAT,
  Mode,
  modeOfLighting,
  PICTURE_FORMAT,
} from './pipelines.js';
import { FrameUniforms } from './uniforms.js';
import { ViewLists } from './view-lists.js';

const { RENDER_ATTACHMENT, TEXTURE_BINDING, COPY_SRC } = TextureUsage;
const READABLE = RENDER_ATTACHMENT | TEXTURE_BINDING | COPY_SRC;
const CLEAR = [0, 0, 0, 0] as const;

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
    if (hasPasses) this.addOwn(builder, 'beforeToneMapping', frame, scene);
    if (insets.length > 0 || (hasPasses && (passes.has('afterToneMapping') || passes.has('overlay'))))
      this.addLayers(builder, frame, scene, insets, picture);
    else this.addOutputPass(builder, frame, scene.color, picture, PICTURE_FORMAT);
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
    scene: Targets,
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
    this.addOutputPass(builder, frame, scene.color, color, format);
    const drawn: Targets = { ...scene, color, format, isOpaque };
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

  /** Returns the scene's light, with one sample for each pixel, and its depth. */
  private addScene(builder: GraphBuilder, frame: Frame, contactMap: GraphTexture | undefined): Targets {
    const { drawing, passes } = this;
    const shadowMap =
      frame.view === 'lit'
        ? this.shadows.addPass(builder, frame, this.uniforms, () => this.frameGroup)
        : undefined;
    const size = [frame.width, frame.height] as const;
    const sampleCount = frame.samples > 1 ? 4 : 1;
    const format = colorFormatOf(frame.view);
    const light = builder.createTexture({ label: 'scene color', size, format, usage: READABLE });
    const depth = builder.createTexture({
      label: 'scene depth',
      size,
      format: DEPTH_FORMAT,
      usage: RENDER_ATTACHMENT | (passes.passes.size === 0 ? 0 : TEXTURE_BINDING),
      sampleCount,
    });
    const color =
      sampleCount > 1
        ? builder.createTexture({
            label: 'scene samples',
            size,
            format,
            usage: RENDER_ATTACHMENT,
            sampleCount,
          })
        : light;
    const { opaque, blended } = this.lists;
    const lighting = Mode.lit | modeOfLighting(this.lights.features | this.shadows.features);
    const mode = (frame.view === 'lit' ? lighting : 0) | (sampleCount > 1 ? Mode.multisampled : 0);

    const addBasePass = (label: string, isFirst: boolean, isLast: boolean): void => {
      const resolveTarget = isLast && sampleCount > 1 ? light : undefined;
      const pass = {
        label,
        reads: [shadowMap, contactMap].filter((map) => map !== undefined),
        colorAttachments: [{ texture: color, clearValue: isFirst ? CLEAR : undefined, resolveTarget }],
        depthStencilAttachment: { texture: depth, depthClearValue: isFirst ? 0 : undefined },
      };
      const drawCount = (isFirst ? opaque.drawCount : 0) + (isLast ? blended.drawCount : 0);
      drawing.addPass(builder, pass, drawCount, (resources) => ({
        frame: shadowMap
          ? drawing.frameGroup(resources, this.buffer, shadowMap, this.lights.entries)
          : this.frameGroup,
        opaque: isFirst ? drawing.meshesOf(opaque, mode) : undefined,
        floor: isLast ? this.floorOf(resources, contactMap, sampleCount) : undefined,
        blended: isLast ? drawing.meshesOf(blended, mode | Mode.blended) : undefined,
      }));
    };
    const targetsOn = (texture: GraphTexture, samples: 1 | 4, resolved?: GraphTexture): Targets => ({
      color: texture,
      format,
      samples,
      depth,
      depthSamples: sampleCount,
      light: resolved,
    });
    if (!this.uniforms.hasOnlyRows) {
      addBasePass('Opaque', true, false);
      this.addOwn(builder, 'afterOpaque', frame, targetsOn(color, sampleCount));
      addBasePass('Blended', false, true);
    } else {
      // Blended geometry shares the pass, so that the samples and the depth never have to be stored.
      addBasePass('Base', true, true);
    }
    return targetsOn(light, 1, light);
  }

  private floorOf(
    resources: PassResources,
    contactMap: GraphTexture | undefined,
    samples: 1 | 4,
  ): PassArgs['floor'] {
    if (contactMap) return this.contact.floorOf(resources, contactMap, samples);
    if (!this.hasHardFloor) return undefined;
    const wgsl = hardFloorShaders[this.shadows.features & LightFeature.cascades ? 'cascades' : 'oneMap'];
    return { pipeline: this.drawing.pipelines.forFloor(wgsl, samples), group: undefined };
  }

  private addOutputPass(
    builder: GraphBuilder,
    frame: Frame,
    light: GraphTexture,
    target: GraphTexture,
    format: TextureFormat,
  ): void {
    const { drawing } = this;
    builder.addRenderPass({
      label: frame.view === 'lit' ? 'Tone mapping' : 'Background',
      reads: [light],
      colorAttachments: [{ texture: target, clearValue: CLEAR }],
      record: (pass, resources) => {
        const layout = drawing.pipelines.sceneColorLayout;
        pass.setPipeline(drawing.pipelines.forOutput(frame.view, format));
        pass.setBindGroup(Group.frame, this.frameGroup);
        pass.setBindGroup(1, resources.bindGroup({ layout, entries: [{ binding: 0, texture: light }] }));
        pass.draw(3);
      },
    });
  }
}
