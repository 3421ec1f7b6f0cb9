// The render thread's side of particles: the compute passes that find spawn points and move particles.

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
import { type GraphBuilder, RenderGraph } from '../../render-graph/index.js';
import { SHAPE_STREAM, strideOf } from '../geometry/attributes.js';
import { bufferEntries, createBufferLayout } from '../render/layouts.js';
import type { Mesh, PageProxy } from '../render/proxies.js';
import { type RenderExtension, type RenderScene, renderSceneOf } from '../render/render-scene.js';
import { type InstancePage, instancePages } from '../skeletal/pages.js';
import { isLost } from '../skeletal/pipe.js';
import { WORKGROUP_SIZE } from '../skeletal/shaders.js';
import { type EmitterRow, emitters } from './pipe.js';
import { MeshPlace, particleShaders } from './shaders.js';

/** An emitter that spawns from a mesh of an instance. */
interface MeshSource {
  readonly model: number;
  readonly mesh: number;
  readonly slot: number;
  readonly count: number;
  readonly samples: BufferHandle;
  readonly spawnPoints: BufferHandle;
  /** Made when the instance's page is sure to exist, and again if that is replaced. */
  group?: BindGroupHandle;
  page?: PageProxy;
}

class ParticlePasses implements RenderExtension {
  readonly sources = new Map<EmitterRow, MeshSource | undefined>();
  simulationLayout = 0 as BindGroupLayoutHandle;

  private readonly scene: RenderScene;
  private readonly spawnLayout: BindGroupLayoutHandle;
  /** It has no transients, and so nothing to release. */
  private readonly spawnGraph = new RenderGraph();

  constructor(scene: RenderScene) {
    this.scene = scene;
    this.spawnLayout = scene.renderer.owned.keep(
      createBufferLayout('spawn points', ShaderStage.COMPUTE, 'uniform', 'read', 'read', 'write'),
    );
  }

  addPasses(builder: GraphBuilder): void {
    const visible = [...this.sources.keys()]
      .map((row) => emitters.table.get(row))
      .filter((row) => row.isVisible);
    if (visible.length === 0) return;
    builder.addComputePass({
      label: 'Particles',
      sideEffect: true,
      record: (pass) => {
        pass.setPipeline(
          this.scene.renderer.pipelines.forCompute('particles', particleShaders.particles, [
            this.simulationLayout,
          ]),
        );
        for (const { group, count } of visible) {
          pass.setBindGroup(0, group);
          pass.dispatchWorkgroups(Math.ceil(count / WORKGROUP_SIZE));
        }
      },
    });
  }

  /** Runs with only the SkeletalMesh pipe stopped, so it must not touch the emitters' table. */
  findSpawnPoints(immediate: ImmediateList, rows: Int32Array): void {
    if (isLost(this.scene.rows.loss)) return;
    this.spawnGraph.run(immediate, (builder) => {
      this.scene.addSkinPass(builder);
      builder.addComputePass({
        label: 'Spawn points',
        sideEffect: true,
        record: (pass) => {
          for (const row of rows) this.sample(pass, this.sources.get(row as EmitterRow) as MeshSource);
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
    if (source.page !== page) {
      const old = source.group;
      Object.assign(source, { group: this.createGroup(source, mesh, page), page });
      if (old) device.release(old);
    }
    pass.setPipeline(
      deformGroup
        ? renderer.pipelines.forCompute('spawn points, deformed', particleShaders['spawn points, deformed'], [
            this.spawnLayout,
            layouts.deform,
          ])
        : renderer.pipelines.forCompute('spawn points', particleShaders['spawn points'], [this.spawnLayout]),
    );
    pass.setBindGroup(0, source.group as BindGroupHandle);
    if (deformGroup) pass.setBindGroup(1, deformGroup);
    pass.dispatchWorkgroups(Math.ceil(source.count / WORKGROUP_SIZE));
  }

  private createGroup(
    { slot, samples, spawnPoints }: MeshSource,
    mesh: Mesh,
    page: PageProxy,
  ): BindGroupHandle {
    const { cacheLength, deformationLength, cache } = instancePages.table.get(page.handle as InstancePage);
    const entry = slot - page.slot;
    const isCached = mesh.shape === 'deformed' && cacheLength > 0;
    const contents = new Uint32Array(MeshPlace.length);
    contents[MeshPlace.start] = isCached ? entry * cacheLength + mesh.output : mesh.shapeOffset / 4;
    contents[MeshPlace.stride] = strideOf(SHAPE_STREAM, mesh.attributes);
    contents[MeshPlace.deformer] = mesh.deformer;
    contents[MeshPlace.pose] = entry * deformationLength;
    const place = device.createBuffer({ label: 'spawn mesh', usage: BufferUsage.UNIFORM, contents });
    try {
      const entries = bufferEntries(place, samples, isCached ? cache : mesh.buffer, spawnPoints);
      return device.createBindGroup({ label: 'spawn points', layout: this.spawnLayout, entries });
    } finally {
      device.release(place);
    }
  }
}

const passesOf = (scene: number) => renderSceneOf(scene).extension(ParticlePasses);

export const addEmitter = defineCommand({
  name: 'AddEmitter',
  args: {
    scene: t.u32,
    row: emitters.table.handle,
    layout: t.bindGroupLayout,
    mesh: t.optional(
      t.struct({
        model: t.u32,
        mesh: t.u32,
        slot: t.u32,
        count: t.u32,
        samples: t.buffer,
        spawnPoints: t.buffer,
      }),
    ),
  },
  run({ scene, row, layout, mesh }) {
    const passes = passesOf(scene);
    passes.simulationLayout = layout;
    passes.sources.set(row, mesh && { ...mesh });
  },
});

export const removeEmitter = defineCommand({
  name: 'RemoveEmitter',
  args: { scene: t.u32, row: emitters.table.handle },
  run({ scene, row }) {
    const { sources } = passesOf(scene);
    const group = sources.get(row)?.group;
    if (group) device.release(group);
    sources.delete(row);
  },
});

export const findSpawnPoints = defineCommand({
  name: 'FindSpawnPoints',
  args: { scene: t.u32, rows: t.int32Array },
  needs: 'immediate',
  run({ scene, rows }, immediate) {
    passesOf(scene).findSpawnPoints(immediate, rows);
  },
});
