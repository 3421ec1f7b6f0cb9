import { quote } from '../../core.js';
import { AFFINE, matrixFromAffine } from '../affine.js';
import type { Poser } from '../animation/poser.js';
import type { ClipName, Instance, InstanceGroup, InstanceOptions, PlayOptions } from '../instance-api.js';
import { NONE } from '../kernels/constants.js';
import { checkFinite, stale } from './checks.js';
import { playKeys } from './instance-keys.js';
import { checkOptions, readPlayOptions } from './instance-options.js';
import type { InstanceStore } from './instance-store.js';
import { layerMask } from './layers.js';
import type { AddedModel } from './scene-model.js';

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

  get layerMask(): number {
    return this.store.layersOf(this.slot);
  }

  /** Whether the meshes and light of a node are shown, and so what grows on them. */
  showsNode(_node: number): boolean {
    return !this.store.hidden.has(this.slot);
  }

  set(options: InstanceOptions): void {
    checkOptions(options);
    this.write(options);
  }

  /** For options that have been checked. */
  write({ position, rotation, scale, tint, castsShadows, visible, layers }: InstanceOptions): void {
    const { store } = this;
    const slot = this.liveSlot();
    if (position) store.setPositions(slot, 1, position, 0);
    if (rotation) store.setRotations(slot, 1, rotation, 0);
    if (typeof scale === 'number') store.setVectors(slot, 1, 'scale', [scale, scale, scale], 0);
    else if (scale) store.setVectors(slot, 1, 'scale', scale, 0);
    if (tint) store.setVectors(slot, 1, 'tint', tint, 0);
    if (castsShadows !== undefined) store.setCastsShadows(slot, castsShadows);
    if (visible !== undefined) store.setVisible(slot, visible);
    if (layers) store.setLayers(slot, layerMask('layers', layers));
  }

  play(clip: ClipName | null, options: PlayOptions = {}): void {
    playKeys.check(options, 'play()');
    const index = clip === null ? NONE : this.model.findClip(clip);
    const { time, speed, loop, fade } = readPlayOptions(options);
    this.store.play(this.liveSlot(), index, this.model.context.time, time, speed, loop, fade);
  }

  seek(time: number): void {
    checkFinite('time', time);
    this.store.seek(this.liveSlot(), this.model.context.time, time);
  }

  nodeMatrix(node: number | string): Float64Array {
    const index = this.model.findNode(node);
    const world = new Float64Array(AFFINE);
    this.pose().placeNode(index, world);
    return matrixFromAffine(world, 0);
  }

  remove(): void {
    if (!this.isRemoved) this.model.removeInstance(this.slot);
  }

  /** Leaves its present pose in the scene's poser, and returns that. */
  pose(): Poser {
    return this.model.pose(this.liveSlot());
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
  model.admit(1);
  const slot = model.store.add();
  const instance = new PlacedInstance(model, slot, model.store.generations[slot], null, 0);
  model.occupants.enter(slot, instance);
  instance.write(options);
  return instance;
}
