// Draws a scene's rows: shadow map, base pass, and the finished picture.

import {
  type BindGroupHandle,
  type BufferHandle,
  BufferUsage,
  device,
  type ImmediateList,
  type RenderPassEncoder,
  type SamplerHandle,
  type TextureHandle,
  TextureUsage,
} from '../../core.js';
import {
  type GraphBuilder,
  type GraphRenderPass,
  type GraphTexture,
  type PassResources,
  RenderGraph,
} from '../../render-graph/index.js';
import { Owned } from '../owned.js';
import type { Rows } from '../skeletal/rows.js';
import { Batches } from './batches.js';
import type { PassList } from './draw-lists.js';
import { meshArgsOf, type PassArgs, recordPass, scenePass } from './draws.js';
import type { Frame, PlacedLight } from './frame.js';
import { DEFAULT_ATTRIBUTES, Group, type SharedLayouts } from './layouts.js';
import { colorFormatOf, DEPTH_FORMAT, Mode, PICTURE_FORMAT, Pipelines, SHADOW_FORMAT } from './pipelines.js';
import { FrameUniforms } from './uniforms.js';
import { View } from './view.js';

const { RENDER_ATTACHMENT, TEXTURE_BINDING, COPY_SRC } = TextureUsage;

/** With fewer draws than this, recording a pass takes less time than handing it to a worker. */
const DRAWS_WORTH_A_TASK = 64;

export class Renderer {
  readonly owned = new Owned();
  readonly pipelines: Pipelines;
  readonly batches: Batches;
  readonly view = new View();
  /** The latest frame. It outlives the graph's run, so that it can be read back or presented. */
  picture: { readonly texture: TextureHandle; readonly width: number; readonly height: number } | undefined;

  private readonly graph = new RenderGraph();
  private readonly uniforms = new FrameUniforms();
  private readonly uniformBuffer: BufferHandle;
  private readonly frameGroup: BindGroupHandle;
  private readonly defaults: BufferHandle;
  private readonly shadowSampler: SamplerHandle;

  constructor(layouts: SharedLayouts) {
    const { owned } = this;
    const { UNIFORM, COPY_DST, VERTEX } = BufferUsage;
    this.pipelines = new Pipelines(layouts, owned);
    this.batches = new Batches(this.pipelines);
    const size = this.uniforms.values.byteLength;
    this.uniformBuffer = owned.keep(device.createBuffer({ label: 'frame', size, usage: UNIFORM | COPY_DST }));
    const entries = [{ binding: 0, buffer: this.uniformBuffer }];
    this.frameGroup = owned.keep(
      device.createBindGroup({ label: 'frame', layout: this.pipelines.frameLayout, entries }),
    );
    this.defaults = owned.keep(
      device.createBuffer({ label: 'default attributes', usage: VERTEX, contents: DEFAULT_ATTRIBUTES }),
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
    rows: Rows,
    frame: Frame,
    lights: Iterable<PlacedLight>,
    prepare: (builder: GraphBuilder) => void,
  ): TextureHandle {
    const { view, uniforms } = this;
    const isChanged = view.update(rows, this.batches, frame);
    uniforms.fill(frame, lights, view.visibility, view.shadows);
    const picture = this.pictureFor(frame);
    this.graph.run(immediate, (builder) => {
      prepare(builder);
      this.addUploads(builder, isChanged ? rows : undefined);
      const shadowMap = frame.view === 'lit' ? this.addShadowPass(builder) : undefined;
      const color = this.addBasePass(builder, frame, shadowMap);
      this.addOutputPass(builder, frame, color, builder.importTexture(picture));
    });
    return picture;
  }

  release(): void {
    this.graph.release();
    this.view.release();
    this.batches.free();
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

  /** With `rows`, the passes' instance streams are gathered from them again. */
  private addUploads(builder: GraphBuilder, rows: Rows | undefined): void {
    const { view, pipelines, uniformBuffer: uniforms } = this;
    const layout = pipelines.gatherLayout;
    const lists = rows ? view.lists.filter(({ rowCount }) => rowCount > 0) : [];
    builder.addPass({
      label: 'Uploads',
      sideEffect: true,
      record: (immediate) => {
        immediate.writeBuffer(uniforms, 0, this.uniforms.values);
        for (const list of lists) list.upload(immediate, { layout, uniforms, rows: (rows as Rows).buffer });
      },
    });
    if (lists.length === 0) return;
    builder.addComputePass({
      label: 'Gather rows',
      sideEffect: true,
      record(pass) {
        pass.setPipeline(pipelines.forCompute('gather rows', [layout]));
        for (const list of lists) list.gather(pass);
      },
    });
  }

  /** Adds a pass that has `drawCount` draws, to be recorded by a worker if they are worth one. */
  private addDrawing(
    builder: GraphBuilder,
    pass: GraphRenderPass<PassArgs>,
    drawCount: number,
    args: (resources: PassResources) => PassArgs,
  ): void {
    builder.addRenderPass(
      Object.assign(
        pass,
        drawCount >= DRAWS_WORTH_A_TASK
          ? { task: scenePass, args }
          : {
              record: (encoder: RenderPassEncoder, resources: PassResources) =>
                recordPass(encoder, args(resources)),
            },
      ),
    );
  }

  private meshesOf(list: PassList, mode: number): PassArgs['opaque'] {
    return meshArgsOf(list, this.batches, this.pipelines, mode, this.defaults);
  }

  private litFrameGroup(resources: PassResources, shadowMap: GraphTexture): BindGroupHandle {
    const entries = [
      { binding: 0, buffer: this.uniformBuffer },
      { binding: 1, texture: shadowMap },
      { binding: 2, sampler: this.shadowSampler },
    ];
    return resources.bindGroup({ layout: this.pipelines.litFrameLayout, entries });
  }

  private addShadowPass(builder: GraphBuilder): GraphTexture {
    const { size } = this.view.shadows;
    const usage = RENDER_ATTACHMENT | TEXTURE_BINDING;
    const texture = builder.createTexture({
      label: 'shadow map',
      size: [size, size],
      format: SHADOW_FORMAT,
      usage,
    });
    const { casters } = this.view;
    const pass = { label: 'Shadow map', depthStencilAttachment: { texture, depthClearValue: 1 } };
    this.addDrawing(builder, pass, casters.drawCount, () => ({
      frame: this.frameGroup,
      opaque: this.meshesOf(casters, Mode.shadow),
    }));
    return texture;
  }

  private addBasePass(builder: GraphBuilder, frame: Frame, shadowMap?: GraphTexture): GraphTexture {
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
    const { hasFloor, lightCount } = this.uniforms;
    const { opaque, blended } = this.view;
    const lighting = Mode.lit | (lightCount > 0 ? Mode.lights : 0);
    const mode = (frame.view === 'lit' ? lighting : 0) | (sampleCount > 1 ? Mode.multisampled : 0);

    // Blended geometry shares the pass, so that the samples and the depth never have to be stored.
    const pass = {
      label: 'Base',
      reads: shadowMap ? [shadowMap] : [],
      colorAttachments: [{ texture, clearValue: [0, 0, 0, 0] as const, resolveTarget }],
      depthStencilAttachment: { texture: depth, depthClearValue: 0 },
    };
    this.addDrawing(builder, pass, opaque.drawCount + blended.drawCount, (resources) => ({
      frame: shadowMap ? this.litFrameGroup(resources, shadowMap) : this.frameGroup,
      opaque: this.meshesOf(opaque, mode),
      floor: hasFloor ? this.pipelines.forFloor(sampleCount) : undefined,
      blended: this.meshesOf(blended, mode | Mode.blended),
    }));
    return color;
  }

  private addOutputPass(
    builder: GraphBuilder,
    frame: Frame,
    color: GraphTexture,
    picture: GraphTexture,
  ): void {
    builder.addRenderPass({
      label: frame.view === 'lit' ? 'Tone mapping' : 'Background',
      reads: [color],
      colorAttachments: [{ texture: picture, clearValue: [0, 0, 0, 0] }],
      record: (pass, resources) => {
        const layout = this.pipelines.sceneColorLayout;
        pass.setPipeline(this.pipelines.forOutput(frame.view));
        pass.setBindGroup(Group.frame, this.frameGroup);
        pass.setBindGroup(1, resources.bindGroup({ layout, entries: [{ binding: 0, texture: color }] }));
        pass.draw(3);
      },
    });
  }
}
