import { quote, RenderpipeError } from '../../core.js';
import { type ModelCamera, NO_PARENT } from '../../model/index.js';
import { AFFINE, matrixFromAffine } from '../affine.js';
import type { Poser } from '../animation/poser.js';
import type {
  BlendOptions,
  ClipLayerOptions,
  ClipName,
  Instance,
  InstanceGroup,
  InstanceOptions,
  NodeName,
  NodeOptions,
  ParentOptions,
  PlayOptions,
} from '../instance-api.js';
import { checkFinite, stale } from './checks.js';
import { checkClipLayer, readBlend, readLayer, readPlay } from './clip-options.js';
import { showsNode } from './hierarchy.js';
import { blendClip, changeLayer, playClip, seekClips } from './instance-clips.js';
import { blendKeys, clipLayerKeys, nodeKeys, parentKeys, playKeys, seekKeys } from './instance-keys.js';
import { changeNode, readNode, readReset } from './instance-nodes.js';
import { checkOptions } from './instance-options.js';
import type { InstanceStore } from './instance-store.js';
import { layerMask } from './layers.js';
import { adopt } from './parenting.js';
import type { SceneContext } from './scene-context.js';
import type { AddedModel } from './scene-model.js';
import { variantNumberOf } from './variants.js';

/** A handle on one slot of a model's store. */
export class PlacedInstance implements Instance {
  readonly model: AddedModel;
  readonly slot: number;
  readonly group: InstanceGroup | null;
  readonly index: number;
  private readonly store: InstanceStore;
  private readonly generation: number;

  constructor(
    model: AddedModel,
    slot: number,
    generation: number,
    group: InstanceGroup | null,
    index: number,
  ) {
    this.model = model;
    this.slot = slot;
    this.group = group;
    this.index = index;
    this.store = model.store;
    this.generation = generation;
  }

  get isRemoved(): boolean {
    return this.store.generations[this.slot] !== this.generation;
  }

  get parent(): Instance | null {
    if (this.isRemoved) return null;
    const owner = this.model.context.changes.hierarchy.find(this.store, this.slot)?.parent?.owner;
    return (owner && (owner.model as AddedModel).instanceAt(owner.slot, Infinity)) ?? null;
  }

  get variant(): string | null {
    const { model, variants } = this.model;
    return this.isRemoved ? null : (model.variants?.[variants.get(this.slot) - 1] ?? null);
  }

  get layerMask(): number {
    return this.store.layersOf(this.slot);
  }

  /** Whether the meshes and light of a node are shown, and so what grows on them. */
  showsNode(node: number): boolean {
    this.model.context.updateVisibility();
    return showsNode(this.model, this.slot, node);
  }

  set(options: InstanceOptions): void {
    checkOptions(options);
    this.write(options);
  }

  /** For options that `checkOptions` has passed. */
  write({ position, rotation, scale, tint, castsShadows, visible, layers, variant }: InstanceOptions): void {
    const { store } = this;
    const slot = this.liveSlot();
    // First, since it may throw.
    if (variant !== undefined) this.model.variants.set(slot, variantNumberOf(this.model.model, variant));
    if (position) store.setPositions(slot, 1, position, 0);
    if (rotation) store.setRotations(slot, 1, rotation, 0);
    if (typeof scale === 'number') store.setVectors(slot, 1, 'scale', [scale, scale, scale], 0);
    else if (scale) store.setVectors(slot, 1, 'scale', scale, 0);
    if (tint) store.setVectors(slot, 1, 'tint', tint, 0);
    if (castsShadows !== undefined) store.setCastsShadows(slot, castsShadows);
    if (visible !== undefined) this.model.context.changes.hierarchy.setVisible(store, slot, visible);
    if (layers) store.setLayers(slot, layerMask('layers', layers));
  }

  play(clip: ClipName | null, options: PlayOptions = {}): void {
    playKeys.check(options, 'play()');
    const change = readPlay(this.model, clip, options);
    playClip(this.store, this.liveSlot(), change, this.model.context.time);
  }

  blend(clip: ClipName, options: BlendOptions = {}): void {
    blendKeys.check(options, 'blend()');
    const change = readBlend(this.model, clip, options);
    blendClip(this.store, this.liveSlot(), change, this.model.context.time);
  }

  seek(time: number, options: { readonly layer?: number } = {}): void {
    seekKeys.check(options, 'seek()');
    const { layer = 0 } = options;
    checkFinite('time', time);
    seekClips(this.store, this.liveSlot(), checkClipLayer(layer), time, this.model.context.time);
  }

  setClipLayer(layer: number, options: ClipLayerOptions): void {
    clipLayerKeys.check(options, 'setClipLayer()');
    const change = readLayer(this.model, layer, options);
    changeLayer(this.store, this.liveSlot(), change, this.model.context.time);
  }

  setNode(node: NodeName, options: NodeOptions): void {
    nodeKeys.check(options, 'setNode()');
    changeNode(this.model, this.liveSlot(), readNode(this.model, node, options));
  }

  resetNode(node?: NodeName): void {
    changeNode(this.model, this.liveSlot(), readReset(this.model, node));
  }

  setParent(parent: Instance | null, options: ParentOptions = {}): void {
    parentKeys.check(options, 'setParent()');
    this.liveSlot();
    const { context } = this.model;
    const placed = parent === null ? undefined : checkInstance(context, parent);
    adopt(context.changes.hierarchy, [{ child: this, parent: placed }], placed?.model, options);
  }

  worldMatrix(): Float64Array {
    return this.matrixOf(NO_PARENT);
  }

  nodeMatrix(node: NodeName): Float64Array {
    return this.matrixOf(this.model.findNode(node));
  }

  nodeCamera(node: NodeName): ModelCamera {
    return this.model.cameraAt(this.liveSlot(), node);
  }

  remove(): void {
    if (!this.isRemoved) this.model.removeInstance(this.slot);
  }

  /** Leaves its present pose in the scene's poser, and returns that. */
  pose(): Poser {
    return this.model.pose(this.liveSlot());
  }

  private matrixOf(node: number): Float64Array {
    const world = new Float64Array(AFFINE);
    this.pose().placeNode(node, world);
    return matrixFromAffine(world, 0);
  }

  private liveSlot(): number {
    if (this.isRemoved) {
      this.model.context.checkOpen();
      stale(`this instance of ${quote(this.model.model.name)} was removed from its scene`);
    }
    return this.slot;
  }
}

export function addInstance(model: AddedModel, options: InstanceOptions): PlacedInstance {
  checkOptions(options);
  if (options.variant !== undefined) variantNumberOf(model.model, options.variant);
  model.admit(1);
  const slot = model.store.add();
  const instance = new PlacedInstance(model, slot, model.store.generations[slot], null, 0);
  model.occupants.enter(slot, instance);
  instance.write(options);
  return instance;
}

export function checkInstance(context: SceneContext, instance: Instance): PlacedInstance {
  if (instance instanceof PlacedInstance && instance.model.context === context && !instance.isRemoved)
    return instance;
  throw new RenderpipeError(
    'RP_BAD_ARGUMENT',
    'that instance is not in this scene. Pass what `scene.add` returned, before removing it.',
  );
}
