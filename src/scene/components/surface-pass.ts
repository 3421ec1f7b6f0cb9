// The render thread's side of GPU surfaces: the compute pass that finds their points.

import {
  type BindGroupHandle,
  type BindGroupLayoutHandle,
  type BufferHandle,
  BufferUsage,
  type ComputePassEncoder,
  defineCommand,
  device,
  type ImmediateList,
  ShaderStage,
  t,
} from '../../core.js';
import { RenderGraph } from '../../render-graph/index.js';
import { SHAPE_STREAM, strideOf } from '../geometry/attributes.js';
import { bufferEntries, createBufferLayout } from '../render/layouts.js';
import type { Mesh, PageProxy } from '../render/proxies.js';
import { type RenderScene, renderSceneOf } from '../render/render-scene.js';
import { type InstancePage, instancePages } from '../skeletal/pages.js';
import { isLost } from '../skeletal/pipe.js';
import { WORKGROUP_SIZE } from '../skeletal/shaders.js';
import { MeshPlace, surfaceShaders } from './surface-shaders.js';

/** Points on a mesh of an instance. */
interface MeshSource {
  readonly model: number;
  readonly mesh: number;
  readonly slot: number;
  readonly count: number;
  readonly samples: BufferHandle;
  readonly points: BufferHandle;
  /** Made when the instance's page is sure to exist, and again if that or the mesh's buffer is replaced. */
  group?: BindGroupHandle;
  page?: PageProxy;
  buffer?: BufferHandle;
}

class SurfaceSampler {
  /** By their buffers of points. */
  readonly sources = new Map<BufferHandle, MeshSource>();

  private readonly scene: RenderScene;
  private readonly layout: BindGroupLayoutHandle;
  /** It has no transients, and so nothing to release. */
  private readonly graph = new RenderGraph();

  constructor(scene: RenderScene) {
    this.scene = scene;
    this.layout = scene.renderer.owned.keep(
      createBufferLayout('surface points', ShaderStage.COMPUTE, 'uniform', 'read', 'read', 'write'),
    );
  }

  /** Runs with only the SkeletalMesh pipe stopped. */
  sampleAll(immediate: ImmediateList, surfaces: readonly BufferHandle[]): void {
    if (isLost(this.scene.rows.loss)) return;
    this.graph.run(immediate, (builder) => {
      this.scene.addSkinPass(builder);
      builder.addComputePass({
        label: 'Surface points',
        sideEffect: true,
        record: (pass) => {
          for (const points of surfaces) this.sample(pass, this.sources.get(points) as MeshSource);
        },
      });
    });
  }

  private sample(pass: ComputePassEncoder, source: MeshSource): void {
    const { renderer, layouts } = this.scene;
    const { meshes, pages } = this.scene.model(source.model);
    const mesh = meshes[source.mesh];
    const page = pages.findLast(({ slot }) => slot <= source.slot) as PageProxy;
    const deformGroup =
      mesh.shape === 'deformed' && page.vertices.deform === 'shader' ? page.vertices.group : undefined;
    if (source.page !== page || source.buffer !== mesh.buffer) {
      const old = source.group;
      Object.assign(source, { group: this.createGroup(source, mesh, page), page, buffer: mesh.buffer });
      if (old) device.release(old);
    }
    pass.setPipeline(
      deformGroup
        ? renderer.pipelines.forCompute(
            'surface points, deformed',
            surfaceShaders['surface points, deformed'],
            [this.layout, layouts.deform],
          )
        : renderer.pipelines.forCompute('surface points', surfaceShaders['surface points'], [this.layout]),
    );
    pass.setBindGroup(0, source.group as BindGroupHandle);
    if (deformGroup) pass.setBindGroup(1, deformGroup);
    pass.dispatchWorkgroups(Math.ceil(source.count / WORKGROUP_SIZE));
  }

  private createGroup({ slot, samples, points }: MeshSource, mesh: Mesh, page: PageProxy): BindGroupHandle {
    const { cacheLength, deformationLength, cache } = instancePages.table.get(page.handle as InstancePage);
    const entry = slot - page.slot;
    const isCached = mesh.shape === 'deformed' && cacheLength > 0;
    const contents = new Uint32Array(MeshPlace.length);
    contents[MeshPlace.start] = isCached ? entry * cacheLength + mesh.output : mesh.shapeOffset / 4;
    contents[MeshPlace.stride] = strideOf(SHAPE_STREAM, mesh.attributes);
    contents[MeshPlace.deformer] = mesh.deformer;
    contents[MeshPlace.pose] = entry * deformationLength;
    const place = device.createBuffer({ label: 'surface mesh', usage: BufferUsage.UNIFORM, contents });
    try {
      const entries = bufferEntries(place, samples, isCached ? cache : mesh.buffer, points);
      return device.createBindGroup({ label: 'surface points', layout: this.layout, entries });
    } finally {
      device.release(place);
    }
  }
}

const samplerOf = (scene: number): SurfaceSampler => renderSceneOf(scene).extension(SurfaceSampler);

export const addSurface = defineCommand({
  name: 'AddSceneSurface',
  args: {
    scene: t.u32,
    source: t.struct({
      model: t.u32,
      mesh: t.u32,
      slot: t.u32,
      count: t.u32,
      samples: t.buffer,
      points: t.buffer,
    }),
  },
  run: ({ scene, source }) => void samplerOf(scene).sources.set(source.points, { ...source }),
});

export const removeSurface = defineCommand({
  name: 'RemoveSceneSurface',
  args: { scene: t.u32, points: t.buffer },
  run({ scene, points }) {
    const { sources } = samplerOf(scene);
    const group = sources.get(points)?.group;
    if (group) device.release(group);
    sources.delete(points);
  },
});

export const sampleSurfaces = defineCommand({
  name: 'SampleSceneSurfaces',
  args: { scene: t.u32, surfaces: t.array(t.buffer) },
  needs: 'immediate',
  run: ({ scene, surfaces }, immediate) => samplerOf(scene).sampleAll(immediate, surfaces),
});
