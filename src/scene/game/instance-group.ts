// Many instances of one model, changed from typed arrays. Each call checks everything before it changes anything.
import { quote } from '../../core.js';
import type {
  ClipName,
  GroupBlendOptions,
  GroupClipLayerOptions,
  GroupNodeOptions,
  GroupOptions,
  GroupPlayOptions,
  GroupValues,
  Instance,
  InstanceGroup,
  NodeName,
  ParentOptions,
} from '../instance-api.js';
import { NONE } from '../kernels/constants.js';
import { refuse } from './checks.js';
import { checkClipWeight, checkLayerWeight, readBlend, readLayer, readPlay } from './clip-options.js';
import {
  checkNumbers,
  checkRotations,
  checkValues,
  checkWeights,
  countOf,
  valuesAt,
} from './group-arrays.js';
import { checkInstance, PlacedInstance } from './instance.js';
import { blendClip, changeLayer, playClip } from './instance-clips.js';
import {
  groupBlendKeys,
  groupClipLayerKeys,
  groupKeys,
  groupNodeKeys,
  groupParentKeys,
  groupPlayKeys,
  groupValueKeys,
} from './instance-keys.js';
import { changeNode, firstWeightOf, readNode, readReset } from './instance-nodes.js';
import { layerMask } from './layers.js';
import { type Adoption, adopt } from './parenting.js';
import type { AddedModel } from './scene-model.js';
import { variantNumberOf } from './variants.js';

type Numbers = ArrayLike<number>;

export class PlacedGroup implements InstanceGroup {
  readonly model: AddedModel;
  readonly count: number;
  private readonly slots: Int32Array;
  private readonly generations: Uint32Array;
  /** Those that `at` has made. */
  private readonly members = new Map<number, PlacedInstance>();

  constructor(model: AddedModel, options: GroupOptions) {
    groupKeys.check(options, 'addMany()');
    const count = countOf(options);
    checkValues(model.model, options, count);
    model.admit(count);
    const { store } = model;
    this.model = model;
    this.count = count;
    this.slots = new Int32Array(count).map(() => store.add());
    this.generations = new Uint32Array(count).map((_, index) => store.generations[this.slots[index]]);
    for (const slot of this.slots) model.occupants.enter(slot, this);
    this.write(options, undefined, count);
  }

  set(values: GroupValues & { readonly indices?: Numbers }): void {
    groupValueKeys.check(values, "a group's values");
    const count = this.checkIndices(values.indices);
    checkValues(this.model.model, values, count, values.indices);
    this.write(values, values.indices, count);
  }

  play(clip: ClipName | null, options: GroupPlayOptions = {}): void {
    groupPlayKeys.check(options, 'play()');
    const { indices, times, speeds } = options;
    const count = this.checkIndices(indices);
    const change = readPlay(this.model, clip, options);
    checkNumbers('times', times, count, 1);
    checkNumbers('speeds', speeds, count, 1);
    const { store, context } = this.model;
    // Not through `forEach`, whose calls would add a third to the time that a large crowd takes.
    for (let i = 0; i < count; i++) {
      const slot = this.slotOf(indices ? indices[i] : i);
      if (times) change.time = times[i];
      if (speeds) change.speed = speeds[i];
      if (slot !== NONE) playClip(store, slot, change, context.time);
    }
  }

  blend(clip: ClipName, options: GroupBlendOptions = {}): void {
    groupBlendKeys.check(options, 'blend()');
    const { indices, times, speeds, weights } = options;
    const count = this.checkIndices(indices);
    const change = readBlend(this.model, clip, options);
    checkNumbers('times', times, count, 1);
    checkNumbers('speeds', speeds, count, 1);
    checkWeights(weights, count, checkClipWeight);
    const { store, context } = this.model;
    this.forEach(indices, (slot, i) => {
      if (times) change.time = times[i];
      if (speeds) change.speed = speeds[i];
      if (weights) change.weight = weights[i];
      blendClip(store, slot, change, context.time);
    });
  }

  setClipLayer(layer: number, options: GroupClipLayerOptions): void {
    groupClipLayerKeys.check(options, 'setClipLayer()');
    const { indices, weights } = options;
    checkWeights(weights, this.checkIndices(indices), checkLayerWeight);
    const change = readLayer(this.model, layer, options);
    const { store, context } = this.model;
    this.forEach(indices, (slot, i) => {
      if (weights) change.weight = weights[i];
      changeLayer(store, slot, change, context.time);
    });
  }

  setNode(node: NodeName, options: GroupNodeOptions): void {
    groupNodeKeys.check(options, 'setNode()');
    const { model } = this;
    const { indices, positions, rotations, scales, morphWeights } = options;
    const count = this.checkIndices(indices);
    const change = readNode(model, node, options);
    const targets = model.model.nodes[change.node].weights?.length ?? 0;
    const first = firstWeightOf(model, change.node);
    checkNumbers('positions', positions, count, 3);
    checkRotations(rotations, count, indices);
    checkNumbers('scales', scales, count, 3);
    checkNumbers('morphWeights', morphWeights, count, targets);
    this.forEach(indices, (slot, i) => {
      if (positions) change.translation = valuesAt(positions, i, 3);
      if (rotations) change.rotation = valuesAt(rotations, i, 4);
      if (scales) change.scale = valuesAt(scales, i, 3);
      if (morphWeights)
        change.morphs = valuesAt(morphWeights, i, targets).map((weight, target) => [first + target, weight]);
      changeNode(model, slot, change);
    });
  }

  resetNode(node?: NodeName, indices?: Numbers): void {
    this.checkIndices(indices);
    const change = readReset(this.model, node);
    this.forEach(indices, (slot) => changeNode(this.model, slot, change));
  }

  setParent(
    parent: Instance | InstanceGroup | null,
    options: ParentOptions & { readonly indices?: Numbers } = {},
  ): void {
    groupParentKeys.check(options, 'setParent()');
    const { model } = this;
    const { indices } = options;
    this.checkIndices(indices);
    const parents = parent instanceof PlacedGroup ? this.checkParents(parent) : undefined;
    const single = parent === null || parents ? undefined : checkInstance(model.context, parent as Instance);
    const adoptions: Adoption[] = [];
    this.forEach(indices, (slot, i) => {
      adoptions.push({
        child: { model, slot },
        parent: parents?.parentAt(indices ? indices[i] : i) ?? single,
      });
    });
    adopt(model.context.changes.hierarchy, adoptions, (parents ?? single)?.model, options);
  }

  at(index: number): PlacedInstance {
    this.checkIndex('index', index);
    let member = this.members.get(index);
    if (member === undefined) {
      member = new PlacedInstance(this.model, this.slots[index], this.generations[index], this, index);
      this.members.set(index, member);
    }
    return member;
  }

  /** The member that was given this slot. A group's slots rise with its indices. */
  inSlot(slot: number): PlacedInstance {
    let first = 0;
    for (let last = this.count - 1; first < last; ) {
      const middle = (first + last) >> 1;
      if (this.slots[middle] < slot) first = middle + 1;
      else last = middle;
    }
    return this.at(first);
  }

  remove(indices?: Numbers): void {
    if (this.model.isRemoved) return;
    this.checkIndices(indices);
    this.forEach(indices, (slot) => this.model.removeInstance(slot));
  }

  /** Visits the instances of a call that are still there, with their places in the call's arrays. */
  private forEach(indices: Numbers | undefined, visit: (slot: number, place: number) => void): void {
    for (let i = 0, count = indices ? indices.length : this.count; i < count; i++) {
      const slot = this.slotOf(indices ? indices[i] : i);
      if (slot !== NONE) visit(slot, i);
    }
  }

  private checkParents(parents: PlacedGroup): PlacedGroup {
    if (parents.model.context === this.model.context && parents.count === this.count) return parents;
    return refuse(
      'the parent',
      parents,
      `an instance, or a group of ${this.count} instances in the same scene`,
    );
  }

  private parentAt(index: number): Adoption['parent'] {
    const slot = this.slotOf(index);
    if (slot !== NONE) return { model: this.model, slot };
    return refuse('one of the indices', index, '`indices` to leave out those whose parents were removed');
  }

  /** NONE for an instance that was removed. */
  private slotOf(index: number): number {
    const slot = this.slots[index];
    return this.model.store.generations[slot] === this.generations[index] ? slot : NONE;
  }

  private checkIndex(name: string, index: number): void {
    if (!(Number.isInteger(index) && index >= 0 && index < this.count))
      refuse(
        name,
        index,
        `the index of one of the ${this.count} instances of ${quote(this.model.model.name)} in this group`,
      );
  }

  /** Returns how many instances a call is about. */
  private checkIndices(indices: Numbers | undefined): number {
    this.model.checkLive();
    if (indices === undefined) return this.count;
    if (typeof indices !== 'object' || !Number.isInteger(indices?.length))
      refuse('indices', indices, 'an array of numbers');
    for (let i = 0; i < indices.length; i++) this.checkIndex('one of the indices', indices[i]);
    return indices.length;
  }

  /** Past the last of the instances from `index` on that are still there, and whose slots follow one another. */
  private endOfRun(index: number): number {
    const { slots, generations, count } = this;
    const current = this.model.store.generations;
    let end = index;
    for (
      let slot = slots[index];
      end < count && slots[end] === slot && current[slot] === generations[end];
      slot++
    )
      end++;
    return end;
  }

  private write(values: GroupValues, indices: Numbers | undefined, count: number): void {
    const { positions, rotations, scales, tints, castsShadows, visible } = values;
    const layers = values.layers && layerMask('layers', values.layers);
    const { store } = this.model;
    const { hierarchy } = this.model.context.changes;
    for (let i = 0, run = 1; i < count; i += run) {
      const slot = this.slotOf(indices ? indices[i] : i);
      run = indices || slot === NONE ? 1 : this.endOfRun(i) - i;
      if (slot === NONE) continue;
      if (positions) store.setPositions(slot, run, positions, i * 3);
      if (rotations) store.setRotations(slot, run, rotations, i * 4);
      if (scales) store.setVectors(slot, run, 'scale', scales, i * 3);
      if (tints) store.setVectors(slot, run, 'tint', tints, i * 3);
      for (let each = 0; castsShadows !== undefined && each < run; each++)
        store.setCastsShadows(slot + each, castsShadows);
      for (let each = 0; visible !== undefined && each < run; each++)
        hierarchy.setVisible(store, slot + each, visible);
      for (let each = 0; layers !== undefined && each < run; each++) store.setLayers(slot + each, layers);
    }
    const { model } = this;
    const { variant = null, variants } = values;
    if (variants === undefined && values.variant === undefined) return;
    this.forEach(indices, (slot, i) =>
      model.variants.set(slot, variantNumberOf(model.model, variants ? variants[i] : variant)),
    );
  }
}
