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
import { type RenderExtension, type RenderScene, renderSceneOf } from '../render/render-scene.js';
import { SkinPass } from '../skeletal/gpu-pass.js';
import { WORKGROUP_SIZE } from '../skeletal/shaders.js';
import { type EmitterRow, emitters } from './pipe.js';
import { MeshPlace } from './shaders.js';

/** A layout of a uniform buffer and three storage buffers, of which the last `written` are written. */
export function createParticleLayout(label: string, written: number): BindGroupLayoutHandle {
  const typeOf = (binding: number) =>
    binding === 0 ? 'uniform' : binding < 4 - written ? 'read-only-storage' : 'storage';
  const entries = [0, 1, 2, 3].map((binding) => ({
    binding,
    visibility: ShaderStage.COMPUTE,
    buffer: { type: typeOf(binding) } as const,
  }));
  return device.createBindGroupLayout({ label, entries });
}

/** An emitter that spawns from a part of a proxy. */
interface MeshSource {
  readonly proxy: number;
  readonly part: number;
  readonly count: number;
  readonly samples: BufferHandle;
  readonly spawnPoints: BufferHandle;
  /** Made at its first use, when the mesh's vertices are sure to exist. */
  group?: BindGroupHandle;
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
    this.spawnLayout = scene.renderer.owned.keep(createParticleLayout('spawn points', 1));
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
        pass.setPipeline(this.scene.renderer.pipelines.forCompute('particles', [this.simulationLayout]));
        for (const { group, count } of visible) {
          pass.setBindGroup(0, group);
          pass.dispatchWorkgroups(Math.ceil(count / WORKGROUP_SIZE));
        }
      },
    });
  }

  /** Runs with only the SkeletalMesh pipe stopped, so it must not touch the emitters' table. */
  findSpawnPoints(immediate: ImmediateList, rows: Int32Array): void {
    this.spawnGraph.run(immediate, (builder) => {
      this.scene.extension(SkinPass).addPasses(builder);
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
    const { model, vertices } = this.scene.proxy(source.proxy);
    const deformGroup = model.parts[source.part].shape === 'shader' ? vertices?.group : undefined;
    pass.setPipeline(
      deformGroup
        ? renderer.pipelines.forCompute('spawn points, deformed', [this.spawnLayout, layouts.deform])
        : renderer.pipelines.forCompute('spawn points', [this.spawnLayout]),
    );
    source.group ??= this.createGroup(source);
    pass.setBindGroup(0, source.group);
    if (deformGroup) pass.setBindGroup(1, deformGroup);
    pass.dispatchWorkgroups(Math.ceil(source.count / WORKGROUP_SIZE));
  }

  private createGroup({ proxy, part, samples, spawnPoints }: MeshSource): BindGroupHandle {
    const { model, vertices } = this.scene.proxy(proxy);
    const mesh = model.parts[part];
    const own = mesh.shape === 'own' ? vertices : undefined;
    const contents = new Uint32Array(MeshPlace.length);
    contents[MeshPlace.start] = (mesh.shapeOffset + (own?.offset ?? 0)) / 4;
    contents[MeshPlace.stride] = strideOf(SHAPE_STREAM, mesh.attributes);
    contents[MeshPlace.deformer] = mesh.deformer;
    contents[MeshPlace.pose] = vertices?.offset ?? 0;
    const place = device.createBuffer({ label: 'spawn mesh', usage: BufferUsage.UNIFORM, contents });
    try {
      const entries = [place, samples, own?.buffer ?? mesh.buffer, spawnPoints].map((buffer, binding) => ({
        binding,
        buffer,
      }));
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
      t.struct({ proxy: t.u32, part: t.u32, count: t.u32, samples: t.buffer, spawnPoints: t.buffer }),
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
