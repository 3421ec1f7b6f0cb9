// Draws a scene's proxies: shadow map, base pass, blended geometry, and the finished picture.

import {
  type BufferHandle,
  BufferUsage,
  device,
  heap,
  type ImmediateList,
  type SamplerHandle,
  type TextureHandle,
  TextureUsage,
} from '../../core.js';
import {
  type GraphBuffer,
  type GraphBuilder,
  type GraphTexture,
  type PassResources,
  RenderGraph,
} from '../../render-graph/index.js';
import { Owned } from '../owned.js';
import { PassDraws, writeInstances } from './draws.js';
import type { Frame } from './frame.js';
import { DEFAULT_ATTRIBUTES, Group, InstanceWords, type SharedLayouts } from './layouts.js';
import { colorFormatOf, DEPTH_FORMAT, Mode, PICTURE_FORMAT, Pipelines, SHADOW_FORMAT } from './pipelines.js';
import type { Proxies } from './proxies.js';
import { ShadowFit } from './shadows.js';
import { FrameUniforms } from './uniforms.js';
import { Visibility } from './visibility.js';

const { RENDER_ATTACHMENT, TEXTURE_BINDING, COPY_SRC } = TextureUsage;

/** What the first pass uploads for the others. */
interface Uploads {
  readonly uniforms: GraphBuffer;
  readonly instances: GraphBuffer;
}

export class Renderer {
  readonly owned = new Owned();
  readonly pipelines: Pipelines;
  /** The latest frame. It outlives the graph's run, so that it can be read back or presented. */
  picture: { readonly texture: TextureHandle; readonly width: number; readonly height: number } | undefined;

  private readonly graph = new RenderGraph();
  private readonly visibility = new Visibility();
  private readonly shadows = new ShadowFit();
  private readonly uniforms = new FrameUniforms();
  private readonly opaqueDraws: PassDraws;
  private readonly blendedDraws: PassDraws;
  private readonly shadowDraws: PassDraws;
  private readonly defaults: BufferHandle;
  private readonly shadowSampler: SamplerHandle;

  constructor(layouts: SharedLayouts) {
    const { owned } = this;
    this.pipelines = new Pipelines(layouts, owned);
    this.opaqueDraws = new PassDraws(this.pipelines);
    this.blendedDraws = new PassDraws(this.pipelines);
    this.shadowDraws = new PassDraws(this.pipelines);
    this.defaults = owned.keep(
      device.createBuffer({
        label: 'default attributes',
        usage: BufferUsage.VERTEX,
        contents: DEFAULT_ATTRIBUTES,
      }),
    );
    this.shadowSampler = owned.keep(
      device.createSampler({
        label: 'shadow',
        compare: 'less-equal',
        minFilter: 'linear',
        magFilter: 'linear',
      }),
    );
  }

  /** `prepare` adds the passes that make vertices. */
  draw(
    immediate: ImmediateList,
    proxies: Proxies,
    frame: Frame,
    prepare: (builder: GraphBuilder) => void,
  ): TextureHandle {
    const { visibility, shadows, uniforms } = this;
    const { opaque, blended } = visibility;
    visibility.find(proxies, frame);
    shadows.fit(proxies, frame, visibility);
    uniforms.fill(proxies, frame, visibility, shadows);
    const lighting = Mode.lit | (uniforms.lightCount > 0 ? Mode.lights : 0);
    const mode = (frame.view === 'lit' ? lighting : 0) | (frame.samples > 1 ? Mode.multisampled : 0);
    this.opaqueDraws.build(opaque, proxies, mode, 0);
    this.blendedDraws.build(blended, proxies, mode | Mode.blended, opaque.count);
    this.shadowDraws.build(shadows.casters, proxies, Mode.shadow, opaque.count + blended.count);

    const picture = this.pictureFor(frame);
    this.graph.run(immediate, (builder) => {
      prepare(builder);
      const uploads = this.addUploads(builder, proxies, frame);
      const shadowMap = frame.view === 'lit' ? this.addShadowPass(builder, uploads) : undefined;
      const color = this.addColorPasses(builder, frame, uploads, shadowMap);
      this.addOutputPass(builder, frame, uploads, color, builder.importTexture(picture));
    });
    return picture;
  }

  release(): void {
    this.graph.release();
    for (const draws of [this.opaqueDraws, this.blendedDraws, this.shadowDraws]) draws.free();
    if (this.picture) device.release(this.picture.texture);
    this.owned.release();
  }

  private pictureFor({ width, height }: Frame): TextureHandle {
    const old = this.picture;
    if (old?.width === width && old.height === height && !device.hasFailed(old.texture)) return old.texture;
    const usage = RENDER_ATTACHMENT | COPY_SRC;
    const texture = device.createTexture({
      label: 'picture',
      size: [width, height],
      format: PICTURE_FORMAT,
      usage,
    });
    this.picture = { texture, width, height };
    if (old) device.release(old.texture);
    return texture;
  }

  private addUploads(builder: GraphBuilder, proxies: Proxies, frame: Frame): Uploads {
    const { values, unit } = this.uniforms;
    const passItems = [this.visibility.opaque, this.visibility.blended, this.shadows.casters];
    const count = Math.max(1, passItems[0].count + passItems[1].count + passItems[2].count);
    const { UNIFORM, VERTEX, COPY_DST } = BufferUsage;
    const uniforms = builder.createBuffer({
      label: 'frame',
      size: values.byteLength,
      usage: UNIFORM | COPY_DST,
    });
    // Few sizes, so that the graph reuses the buffer while the count changes.
    const size = 2 ** Math.ceil(Math.log2(count)) * InstanceWords.length * 4;
    const instances = builder.createBuffer({ label: 'instances', size, usage: VERTEX | COPY_DST });
    builder.addPass({
      label: 'Uploads',
      writes: [uniforms, instances],
      record(immediate, resources) {
        immediate.writeBuffer(resources.buffer(uniforms), 0, values);
        const block = immediate.beginUpload(
          resources.buffer(instances),
          0,
          Float32Array,
          count * InstanceWords.length,
        );
        let first = 0;
        for (const items of passItems) {
          writeInstances(items, proxies, frame.camera.eye, unit, heap.view(block), first);
          first += items.count;
        }
        immediate.endUpload(block);
      },
    });
    return { uniforms, instances };
  }

  private frameGroup(resources: PassResources, uploads: Uploads, shadowMap?: GraphTexture) {
    const uniforms = { binding: 0, buffer: uploads.uniforms };
    if (!shadowMap) return resources.bindGroup({ layout: this.pipelines.frameLayout, entries: [uniforms] });
    return resources.bindGroup({
      layout: this.pipelines.litFrameLayout,
      entries: [uniforms, { binding: 1, texture: shadowMap }, { binding: 2, sampler: this.shadowSampler }],
    });
  }

  private bindings(resources: PassResources, uploads: Uploads, shadowMap?: GraphTexture) {
    const frame = this.frameGroup(resources, uploads, shadowMap);
    return { frame, instances: resources.buffer(uploads.instances), defaults: this.defaults };
  }

  private addShadowPass(builder: GraphBuilder, uploads: Uploads): GraphTexture {
    const { size } = this.shadows;
    const usage = RENDER_ATTACHMENT | TEXTURE_BINDING;
    const texture = builder.createTexture({
      label: 'shadow map',
      size: [size, size],
      format: SHADOW_FORMAT,
      usage,
    });
    builder.addRenderPass({
      label: 'Shadow map',
      reads: [uploads.uniforms, uploads.instances],
      depthStencilAttachment: { texture, depthClearValue: 1 },
      record: (pass, resources) => this.shadowDraws.record(pass, this.bindings(resources, uploads)),
    });
    return texture;
  }

  private addColorPasses(
    builder: GraphBuilder,
    frame: Frame,
    uploads: Uploads,
    shadowMap?: GraphTexture,
  ): GraphTexture {
    const size = [frame.width, frame.height] as const;
    const sampleCount = frame.samples > 1 ? 4 : 1;
    const format = colorFormatOf(frame.view);
    const usage = RENDER_ATTACHMENT;
    const color = builder.createTexture({
      label: 'scene color',
      size,
      format,
      usage: usage | TEXTURE_BINDING,
    });
    const depth = builder.createTexture({
      label: 'scene depth',
      size,
      format: DEPTH_FORMAT,
      usage,
      sampleCount,
    });
    const texture =
      sampleCount > 1
        ? builder.createTexture({ label: 'scene samples', size, format, usage, sampleCount })
        : color;
    const resolveTarget = sampleCount > 1 ? color : undefined;
    const reads = [uploads.uniforms, uploads.instances, ...(shadowMap ? [shadowMap] : [])];
    const { hasFloor } = this.uniforms;
    const blends = hasFloor || this.blendedDraws.count > 0;

    builder.addRenderPass({
      label: 'Base',
      reads,
      colorAttachments: [
        { texture, clearValue: [0, 0, 0, 0], resolveTarget: blends ? undefined : resolveTarget },
      ],
      depthStencilAttachment: { texture: depth, depthClearValue: 0 },
      record: (pass, resources) =>
        this.opaqueDraws.record(pass, this.bindings(resources, uploads, shadowMap)),
    });
    if (!blends) return color;
    builder.addRenderPass({
      label: 'Blended',
      reads,
      colorAttachments: [{ texture, resolveTarget }],
      depthStencilAttachment: { texture: depth },
      record: (pass, resources) => {
        const bindings = this.bindings(resources, uploads, shadowMap);
        if (hasFloor) {
          pass.setPipeline(this.pipelines.forFloor(sampleCount));
          pass.setBindGroup(Group.frame, bindings.frame);
          pass.draw(4);
        }
        this.blendedDraws.record(pass, bindings);
      },
    });
    return color;
  }

  private addOutputPass(
    builder: GraphBuilder,
    frame: Frame,
    uploads: Uploads,
    color: GraphTexture,
    picture: GraphTexture,
  ): void {
    builder.addRenderPass({
      label: frame.view === 'lit' ? 'Tone mapping' : 'Background',
      reads: [uploads.uniforms, color],
      colorAttachments: [{ texture: picture, clearValue: [0, 0, 0, 0] }],
      record: (pass, resources) => {
        const layout = this.pipelines.sceneColorLayout;
        pass.setPipeline(this.pipelines.forOutput(frame.view));
        pass.setBindGroup(Group.frame, this.frameGroup(resources, uploads));
        pass.setBindGroup(1, resources.bindGroup({ layout, entries: [{ binding: 0, texture: color }] }));
        pass.draw(3);
      },
    });
  }
}
