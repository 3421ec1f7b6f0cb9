// What every view of a scene, and picking, draws meshes with.
import {
  type BindGroupEntry,
  type BindGroupHandle,
  type BufferHandle,
  BufferUsage,
  device,
  type RenderPassEncoder,
  type SamplerHandle,
} from '../../core.js';
import type { GraphBuilder, GraphRenderPass, GraphTexture, PassResources } from '../../render-graph/index.js';
import { ContactPipelines } from '../lights/contact-pipelines.js';
import type { MaterialProxies } from '../materials/proxies.js';
import { Owned } from '../owned.js';
import { gatherWgsl } from '../shaders/rows.js';
import { FrameBinding, FrameStruct, ViewStruct } from '../shaders/structs.js';
import type { Rows } from '../skeletal/rows.js';
import { Batches } from './batches.js';
import type { PassList } from './draw-lists.js';
import { hasGlass, meshArgsOf, type PassArgs, recordPass, scenePass } from './draws.js';
import { DEFAULT_ATTRIBUTES, type SharedLayouts } from './layouts.js';
import { Mode, Pipelines } from './pipelines.js';
import { RowSlots } from './row-slots.js';
import { ScreenPasses } from './screen-passes.js';

/** With fewer draws than this, recording a pass takes less time than handing it to a worker. */
export const DRAWS_WORTH_A_TASK = 64;

export const createFrameBuffer = (): BufferHandle =>
  device.createBuffer({
    label: 'frame',
    size: FrameStruct.floats * 4,
    usage: BufferUsage.UNIFORM | BufferUsage.COPY_DST,
  });

/** What a lit pass reads besides its shadows. */
interface Surroundings {
  readonly lights?: readonly BindGroupEntry<BufferHandle, GraphTexture>[];
  readonly image?: { readonly atlas: GraphTexture; readonly sampler: SamplerHandle } | undefined;
  readonly backdrop?: { readonly texture: GraphTexture; readonly sampler: SamplerHandle } | undefined;
}

export class Drawing {
  readonly owned = new Owned();
  readonly pipelines: Pipelines;
  readonly contact: ContactPipelines;
  readonly screen: ScreenPasses;
  readonly batches: Batches;
  readonly rowSlots = new RowSlots();
  private readonly defaults: BufferHandle;
  private readonly shadowSampler: SamplerHandle;

  constructor(layouts: SharedLayouts, materials: MaterialProxies) {
    const { owned } = this;
    this.pipelines = new Pipelines(layouts, owned);
    this.contact = new ContactPipelines(this.pipelines, owned);
    this.screen = new ScreenPasses(this.pipelines, owned);
    this.batches = new Batches(this.pipelines, materials);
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
        compare: 'greater-equal',
        minFilter: 'linear',
        magFilter: 'linear',
      }),
    );
  }

  /** Uploads a frame's uniforms, and gathers those lists' instance streams again. */
  addUploads(
    builder: GraphBuilder,
    uniforms: BufferHandle,
    values: Float32Array,
    rows: Rows,
    changed: readonly PassList[],
  ): void {
    const { pipelines } = this;
    const layout = pipelines.gatherLayout;
    const lists = changed.filter(({ rowCount }) => rowCount > 0);
    builder.addPass({
      label: 'Uploads',
      sideEffect: true,
      record: (immediate) => {
        immediate.writeBuffer(uniforms, 0, values);
        this.rowSlots.update(immediate, this.batches);
        for (const list of lists) list.upload(immediate, { layout, uniforms, rows: rows.buffer });
      },
    });
    if (lists.length === 0) return;
    builder.addComputePass({
      label: 'Gather rows',
      sideEffect: true,
      record(pass) {
        pass.setPipeline(pipelines.forCompute('gather rows', gatherWgsl, [layout]));
        for (const list of lists) list.gather(pass);
      },
    });
  }

  /** Adds a pass that has `drawCount` draws, to be recorded by a worker if they are worth one. */
  addPass(
    builder: GraphBuilder,
    pass: GraphRenderPass<PassArgs>,
    drawCount: number,
    args: (resources: PassResources) => PassArgs,
  ): void {
    const record = (encoder: RenderPassEncoder, resources: PassResources): void =>
      recordPass(encoder, args(resources));
    builder.addRenderPass(
      Object.assign(pass, drawCount >= DRAWS_WORTH_A_TASK ? { task: scenePass, args } : { record }),
    );
  }

  meshesOf(list: PassList, mode: number): PassArgs['opaque'] {
    return meshArgsOf(list, this.batches, this.pipelines, mode, this.defaults);
  }

  hasGlass(list: PassList): boolean {
    return hasGlass(list, this.batches, this.pipelines);
  }

  /** The caller owns it. */
  createFrameGroup(uniforms: BufferHandle): BindGroupHandle {
    return device.createBindGroup({
      label: 'frame',
      layout: this.pipelines.frameLayout,
      entries: this.frameEntries(uniforms),
    });
  }

  /** The same for one run of a graph, and for the lit view with its shadow map. */
  frameGroup(
    resources: PassResources,
    uniforms: BufferHandle,
    shadowMap?: GraphTexture,
    { lights = [], image, backdrop }: Surroundings = {},
  ): BindGroupHandle {
    const { pipelines } = this;
    const entries: BindGroupEntry<BufferHandle, GraphTexture>[] = this.frameEntries(uniforms);
    if (shadowMap) {
      entries.push(
        { binding: FrameBinding.shadowMap, texture: shadowMap },
        { binding: FrameBinding.shadowSampler, sampler: this.shadowSampler },
        ...lights,
      );
    }
    if (image) {
      entries.push(
        { binding: FrameBinding.environment, texture: image.atlas },
        { binding: FrameBinding.environment + 1, sampler: image.sampler },
      );
    }
    if (backdrop) {
      entries.push(
        { binding: FrameBinding.backdrop, texture: backdrop.texture },
        { binding: FrameBinding.backdropSampler, sampler: backdrop.sampler },
      );
    }
    const mode = (shadowMap ? Mode.lit : 0) | (image ? Mode.image : 0) | (backdrop ? Mode.backdrop : 0);
    return resources.bindGroup({ layout: pipelines.frameLayoutFor(mode), entries });
  }

  /** The same for one of several copies of the uniforms in a buffer. */
  copiedFrameGroup(resources: PassResources, copies: BufferHandle, offset: number): BindGroupHandle {
    return resources.bindGroup({
      layout: this.pipelines.frameLayout,
      entries: this.frameEntries(copies, offset),
    });
  }

  release(): void {
    this.batches.free();
    this.rowSlots.release();
    this.owned.release();
  }

  private frameEntries(uniforms: BufferHandle, offset = 0): BindGroupEntry<BufferHandle, never>[] {
    return [
      { binding: FrameBinding.frame, buffer: uniforms, offset, size: FrameStruct.floats * 4 },
      { binding: FrameBinding.rowSlots, buffer: this.rowSlots.buffer },
      { binding: FrameBinding.view, buffer: uniforms, offset, size: ViewStruct.floats * 4 },
    ];
  }
}
