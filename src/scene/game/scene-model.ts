import { deferCleanup, enqueue, quote, RenderpipeError, setting } from '../../core.js';
import type { Bounds, Model } from '../../model/index.js';
import { buildRig, deformationLengthOf, NONE } from '../animation/rig.js';
import type { ClipName, Instance, SceneModel } from '../api.js';
import { countParts, type PreparedModel, prepareModel } from '../geometry/prepare.js';
import { Owned } from '../owned.js';
import type { Pack } from '../packs.js';
import { addModel, removeModel } from '../render/commands.js';
import { skinOnCpu } from '../skeletal/cpu.js';
import { skinOnGpu } from '../skeletal/gpu.js';
import { type Skinning, skinSources } from '../skeletal/pipe.js';
import { buildSkinSource } from '../skeletal/source.js';
import { checkFinite, checkPartCount, refuse, stale } from './checks.js';
import { rigs } from './instance-table.js';
import { measurePose, partDeformersOf } from './measure.js';
import { measureClip } from './measure-clip.js';
import { partColorsOf, uploadMeshes } from './meshes.js';
import type { SceneContext } from './scene-context.js';

export class AddedModel implements SceneModel {
  readonly model: Model;
  readonly context: SceneContext;
  readonly id: number;
  readonly rig: Pack;
  readonly partDeformers: Int32Array;
  readonly deformationLength: number;
  readonly deformedVertices: number;
  readonly instances = new Set<Instance>();
  skinning: Skinning | undefined;
  isRemoved = false;

  private readonly deformedFloats: number;
  private readonly owned = new Owned();
  private readonly onRemove: () => void;
  private preparedAgain: PreparedModel | undefined;
  private source: Pack | undefined;

  constructor(context: SceneContext, model: Model, onRemove: () => void) {
    checkPartCount(model, countParts(model));
    const prepared = prepareModel(model);
    const rig = buildRig(prepared);
    this.model = model;
    this.context = context;
    this.onRemove = onRemove;
    this.partDeformers = partDeformersOf(prepared);
    this.deformationLength = deformationLengthOf(rig);
    this.deformedFloats = prepared.deformedFloats;
    this.deformedVertices = prepared.deformers.reduce(
      (sum, { geometry }) => sum + geometry.primitive.vertexCount,
      0,
    );
    this.rig = rigs.store(rig);
    this.id = context.modelIds.take();
    try {
      if (prepared.deformers.length > 0) this.source = skinSources.store(buildSkinSource(prepared, rig));
      this.upload(prepared);
    } catch (error) {
      this.remove();
      throw error;
    }
  }

  bounds(clip?: ClipName, time?: number): Bounds | undefined {
    this.checkLive();
    const { partDeformers, deformedFloats } = this;
    const source = this.source && skinSources.open(this.source);
    const measurable = { rig: rigs.open(this.rig), source, partDeformers, deformedFloats };
    const index = clip === undefined ? NONE : this.findClip(clip);
    return index !== NONE && time === undefined
      ? measureClip(measurable, index)
      : measurePose(measurable, index, time === undefined ? 0 : checkFinite('time', time));
  }

  remove(): void {
    if (this.isRemoved) return;
    for (const instance of this.instances) instance.remove();
    const { context, id, rig, source, owned } = this;
    this.isRemoved = true;
    this.onRemove();
    this.skinning?.release();
    enqueue(removeModel, { scene: context.id, model: id });
    context.modelIds.giveBack(id);
    // Frames that are still on their way need all of this.
    deferCleanup(() => {
      owned.release();
      rigs.free(rig);
      if (source) skinSources.free(source);
    });
  }

  /** Made again when first asked for, since most models never need it after their upload. */
  get prepared(): PreparedModel {
    this.preparedAgain ??= prepareModel(this.model);
    return this.preparedAgain;
  }

  findNode(node: number | string): number {
    const { nodes, name } = this.model;
    const index = typeof node === 'string' ? nodes.findIndex((each) => each.name === node) : node;
    if (Number.isInteger(index) && nodes[index]) return index;
    return refuse('node', node, `the name or index of one of the ${nodes.length} nodes of ${quote(name)}`);
  }

  checkLive(): void {
    this.context.checkOpen();
    if (this.isRemoved) stale(`model ${quote(this.model.name)} was removed from its scene`);
  }

  findClip(clip: ClipName): number {
    const { clips, name } = this.model;
    const index = typeof clip === 'string' ? clips.findIndex((each) => each.name === clip) : clip;
    if (Number.isInteger(index) && clips[index]) return index;
    const known = clips.map((each, position) => `${position} ${quote(each.name)}`).join(', ');
    throw new RenderpipeError(
      'RP_UNKNOWN_ANIMATION',
      `${quote(name)} has no clip ${typeof clip === 'string' ? quote(clip) : clip}. ${known ? `Its clips are ${known}.` : 'It has no clips.'}`,
    );
  }

  private upload(prepared: PreparedModel): void {
    const { context, source, model } = this;
    if (source) {
      this.skinning =
        setting('scene.skin') === 'gpu'
          ? skinOnGpu(context.id, context.layouts, prepared, source, this.deformationLength)
          : skinOnCpu(context.id, source, this.deformedFloats, this.deformedVertices);
    }
    const { meshes, parts } = uploadMeshes(
      prepared,
      this.skinning?.shape ?? 'shared',
      context.layouts,
      this.owned,
    );
    const lights = prepared.lightNodes.map((node) => model.lights[model.nodes[node].light as number]);
    enqueue(addModel, {
      scene: context.id,
      model: this.id,
      meshes,
      parts,
      colors: partColorsOf(prepared),
      lights,
    });
  }
}
