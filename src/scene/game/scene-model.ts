import { deferCleanup, enqueue, heap, quote, RenderpipeError } from '../../core.js';
import type { Bounds, Model, ModelCamera } from '../../model/index.js';
import type { Extent } from '../affine.js';
import { type BakedRig, bakeRig } from '../animation/bake.js';
import type { Poser } from '../animation/poser.js';
import { animatedMembers } from '../animation/properties.js';
import { RestPose } from '../animation/rest.js';
import { buildRig, deformationLengthOf, type Rig } from '../animation/rig.js';
import { orderParts } from '../geometry/draw-order.js';
import { countParts, type PreparedModel, prepareModel } from '../geometry/prepare.js';
import type { ClipName, Instance, SceneModel } from '../instance-api.js';
import { NONE } from '../kernels/constants.js';
import type { DefinedMaterial } from '../materials/define.js';
import { findMaterials, ModelMaterials } from '../materials/from-model.js';
import type { AddedMaterial } from '../materials/material.js';
import type { ModelTextures } from '../materials/model-textures.js';
import { checkMaterial, MaterialTable } from '../materials/table.js';
import { Owned } from '../owned.js';
import { type Pack, wholeVectors } from '../packs.js';
import { addModel, removeModel } from '../render/commands.js';
import { type SkinSource, storeSkinSource } from '../skeletal/source.js';
import { checkPartCount, chooseSkinning } from './budget.js';
import { checkModel } from './check-model.js';
import { checkFinite, refuse, stale } from './checks.js';
import { hiddenNodesOf, type KnownSockets } from './hierarchy.js';
import { InstanceStore } from './instance-store.js';
import { addPartBoxes, type Measurable, measurePose, type PosedSurface, visitPose } from './measure.js';
import { measureClip } from './measure-clip.js';
import { uploadMeshes } from './meshes.js';
import { Occupants } from './occupants.js';
import { type PagedModel, PageTable } from './page-table.js';
import { CameraAnimation } from './properties/cameras.js';
import { LightAnimation } from './properties/lights.js';
import { MaterialAnimation } from './properties/materials.js';
import { NodeVisibility } from './properties/visibility.js';
import type { PropertyAnimation, SceneContext } from './scene-context.js';
import { SlotRecords } from './slot-records.js';
import { InstanceVariants, NO_VARIANT } from './variants.js';

export class AddedModel implements SceneModel, Measurable, PagedModel {
  model: Model;
  readonly context: SceneContext;
  readonly id: number;
  readonly name: string;
  readonly plainRig: Rig;
  readonly rig: BakedRig;
  pageRig: Pack;
  readonly source: SkinSource | undefined;
  readonly partCount: number;
  readonly lightCount: number;
  readonly partDeformers: Int32Array;
  /** For each part, its mesh on the render thread. */
  readonly partMeshes: Int32Array;
  readonly cacheLength: number;
  readonly deformationLength: number;
  readonly store: InstanceStore;
  readonly occupants: Occupants<Instance & { readonly slot: number }>;
  readonly pages: PageTable;
  readonly variants: InstanceVariants;
  readonly visibility: NodeVisibility;
  isRemoved = false;

  private readonly own: ModelMaterials;
  private readonly table: MaterialTable;
  private readonly animations: PropertyAnimation[] = [];
  private readonly cameras: CameraAnimation | undefined;
  private readonly owned = new Owned();
  protected readonly packs: Pack[] = [];
  private readonly onRemove: (model: AddedModel) => void;
  private preparedAgain: PreparedModel | undefined;

  constructor(
    context: SceneContext,
    model: Model,
    definition: DefinedMaterial,
    onRemove: (model: AddedModel) => void,
  ) {
    checkModel(model);
    checkPartCount(model.name, 1, countParts(model));
    const prepared = prepareModel(model);
    const rig = buildRig(prepared);
    this.model = model;
    this.context = context;
    this.name = model.name;
    this.plainRig = rig;
    this.partCount = prepared.parts.length;
    this.lightCount = prepared.lightNodes.length;
    this.partDeformers = Int32Array.from(prepared.parts, ({ deformer }) => deformer?.index ?? NONE);
    // The kernels store one float past the last vertex.
    this.cacheLength = prepared.deformedFloats && wholeVectors(prepared.deformedFloats + 1);
    this.deformationLength = deformationLengthOf(rig);
    this.store = new InstanceStore(context.changes, model.clips);
    this.occupants = new Occupants(context);
    this.onRemove = onRemove;
    this.id = context.modelIds.take();
    this.variants = new InstanceVariants(context.library, this.id);
    try {
      this.source = prepared.deformers.length > 0 ? storeSkinSource(prepared, rig) : undefined;
      if (this.source) this.packs.push(this.source.pack);
      this.pages = new PageTable(context.link, this, this.store, chooseSkinning(this, this.source));
      const { meshes, parts, varied } = uploadMeshes(prepared, this.owned);
      this.own = new ModelMaterials(context.library, model, definition);
      this.table = new MaterialTable(context.id, this.id, this.own.materials, (instance) =>
        this.slotOf(instance),
      );
      const rest = new RestPose(rig);
      const order = orderParts(rig, rest, parts);
      this.partMeshes = parts;
      this.rig = bakeRig(prepared, rig, rest, order.parts);
      this.pageRig = this.rig.pack;
      this.packs.push(this.rig.pack);
      this.visibility = new NodeVisibility(model, this.store, context.changes.hierarchy);
      if (animatedMembers(model, 'cameras').size > 0) this.cameras = new CameraAnimation(model, this.store);
      const lightStarts = this.animateValues();
      enqueue(addModel, {
        scene: context.id,
        model: this.id,
        meshes,
        varied,
        materials: this.table.ids,
        ranks: order.ranks,
        vertexCounts: Int32Array.from(prepared.deformers, ({ geometry }) => geometry.primitive.vertexCount),
        lights: prepared.lightNodes.map((node) => {
          const light = model.nodes[node].light as number;
          return { ...model.lights[light], animatedAt: lightStarts?.[light] ?? NONE };
        }),
      });
    } catch (error) {
      this.release();
      throw error;
    }
    context.changes.tables.set(this.store, this.pages);
    if (this.visibility.isAnimated) context.visibilityAnimations.add(this.visibility);
    for (const animation of this.animations) context.valueAnimations.add(animation);
  }

  bounds(clip?: ClipName, time?: number): Bounds | undefined {
    this.checkLive();
    const index = clip === undefined ? NONE : this.findClip(clip);
    if (time !== undefined) checkFinite('time', time);
    const hidden = this.visibility.hiddenIn(index, time);
    return index !== NONE && time === undefined
      ? measureClip(this, index, hidden)
      : measurePose(this, index, time ?? 0, hidden);
  }

  /** Calls `visit` for each part that is shown at one time of a clip, or at rest for null. */
  visitSurfaces(clip: number | null, time: number, visit: (surface: PosedSurface) => void): void {
    this.checkLive();
    const index = clip ?? NONE;
    visitPose(this, index, time, this.visibility.hiddenIn(index, time), visit);
  }

  get textures(): ModelTextures {
    return this.own.textures;
  }

  get materials(): readonly AddedMaterial[] {
    return this.own.materials;
  }

  material(which: number | string): AddedMaterial {
    this.checkLive();
    return this.materials[findMaterials(this.model, which)[0]];
  }

  setMaterial(material: unknown, which?: number | string): void {
    this.checkLive();
    const { table, materials, model } = this;
    const chosen = new Set(which === undefined ? materials.keys() : findMaterials(model, which));
    const given = material === null ? undefined : checkMaterial(this.context.library, material);
    table.assign(
      table.materials.map((old, index) => (chosen.has(index) ? (given ?? materials[index]) : old)),
    );
  }

  remove(): void {
    if (this.isRemoved) return;
    const { context, store, pages } = this;
    context.changes.hierarchy.removeAll(store);
    this.isRemoved = true;
    this.onRemove(this);
    context.budget.count(this, pages.form, -store.count);
    context.changes.tables.delete(store);
    store.abandon();
    pages.release();
    enqueue(removeModel, { scene: context.id, model: this.id });
    this.release();
  }

  /** Makes room in the scene for more instances, or throws. */
  admit(count: number): void {
    const { pages } = this;
    const form = this.context.budget.admit(this, pages, this.store.count, count);
    if (form !== pages.form) pages.reset(form);
  }

  /** Its descendants go first, each through this method of its own model. */
  removeInstance(slot: number): void {
    this.context.changes.hierarchy.remove(this.store, slot);
    this.store.remove(slot);
    this.occupants.leave(slot);
    this.table.clearSlot(slot);
    this.variants.set(slot, NO_VARIANT);
    this.context.budget.count(this, this.pages.form, -1);
  }

  /** The instance that the render numbered `renders` drew in a slot, unless it has been removed. */
  instanceAt(slot: number, renders: number): Instance | undefined {
    return this.isRemoved ? undefined : this.occupants.at(slot, renders);
  }

  /** The node of the part at that place in the draw order. */
  nodeOfPart(order: number): number {
    return this.rig.partNodes[order];
  }

  /** Leaves an instance's present pose in the scene's poser, and returns that. */
  pose(slot: number, known?: KnownSockets): Poser {
    const { poser, time, changes } = this.context;
    changes.hierarchy.pose(poser, this, slot, time, known);
    return poser;
  }

  cameraAt(slot: number, node: number | string): ModelCamera {
    const { nodes, cameras, name } = this.model;
    const { camera } = nodes[this.findNode(node)];
    if (camera === undefined) return refuse('node', node, `a node of ${quote(name)} that carries a camera`);
    return this.cameras?.lensOf(camera, slot, this.context.time) ?? cameras[camera];
  }

  addInstanceBounds(extent: Extent): void {
    const { live, hidden, end } = this.store;
    const known: KnownSockets = new Map();
    for (let slot = live.next(0, end); slot < end; slot = live.next(slot + 1, end))
      if (!hidden.has(slot))
        addPartBoxes(extent, this.pose(slot, known), this.plainRig, hiddenNodesOf(this, slot));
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

  /** Returns where each light's values start among an instance's, if clips drive any. */
  private animateValues(): Int32Array | undefined {
    const { model, store, context, animations } = this;
    if (animatedMembers(model, 'materials').size > 0)
      animations.push(new MaterialAnimation(model, store, this.own.materials, this.table));
    if (animatedMembers(model, 'lights').size === 0) return undefined;
    const lights = new LightAnimation(
      model,
      store,
      (words) => new SlotRecords(context.library, this.id, 'lightValues', words),
    );
    animations.push(lights);
    return lights.starts;
  }

  private slotOf(instance: Instance): number | undefined {
    const { slot } = (instance ?? {}) as { slot?: number };
    return slot !== undefined && this.instanceAt(slot, Infinity) === instance ? slot : undefined;
  }

  private release(): void {
    const { owned, packs } = this;
    for (const animation of this.animations) {
      this.context.valueAnimations.delete(animation);
      animation.release();
    }
    this.context.visibilityAnimations.delete(this.visibility);
    // Each is missing if the constructor failed before it.
    this.visibility?.release();
    this.cameras?.release();
    this.table?.release();
    this.own?.remove();
    this.variants.release();
    this.context.modelIds.giveBack(this.id);
    // Frames that are still on their way need all of this.
    deferCleanup(() => {
      owned.release();
      for (const pack of packs) heap.free(pack);
    });
  }
}
