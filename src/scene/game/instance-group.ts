// Many instances of one model, changed from typed arrays. Each call checks everything before it changes anything.
import { quote } from '../../core.js';
import type {
  ClipName,
  GroupOptions,
  GroupPlayOptions,
  GroupValues,
  InstanceGroup,
} from '../instance-api.js';
import { NONE } from '../kernels/constants.js';
import { MAX_INSTANCES } from '../limits.js';
import { checkFinite, refuse } from './checks.js';
import { PlacedInstance } from './instance.js';
import { groupKeys, groupPlayKeys, groupValueKeys } from './instance-keys.js';
import { readPlayOptions } from './instance-options.js';
import { layerMask } from './layers.js';
import type { AddedModel } from './scene-model.js';

type Numbers = ArrayLike<number>;

const WIDTHS = { positions: 3, rotations: 4, scales: 3, tints: 3 } as const;
const COLUMNS = Object.keys(WIDTHS) as readonly (keyof typeof WIDTHS)[];

const isFloatArray = (values: Numbers): boolean =>
  values instanceof Float32Array || values instanceof Float64Array;

/**
 * These two are quick forms of the checks, for arrays that hold nothing but numbers (benchmark: page-many). Values that
 * fail them may still be valid. A sum is finite only if all of its terms are.
 */
function hasFiniteSum(values: Numbers): boolean {
  const { length } = values;
  let sum = 0;
  let at = 0;
  for (; at < length - 3; at += 4) sum += values[at] + values[at + 1] + (values[at + 2] + values[at + 3]);
  for (; at < length; at++) sum += values[at];
  return Number.isFinite(sum);
}

function canAllBeNormalized(rotations: Numbers): boolean {
  for (let at = 0, end = rotations.length; at < end; at += 4) {
    const x = rotations[at];
    const y = rotations[at + 1];
    const z = rotations[at + 2];
    const w = rotations[at + 3];
    const squared = x * x + y * y + (z * z + w * w);
    if (!(squared > 0 && squared < Infinity)) return false;
  }
  return true;
}

function checkLength(name: string, values: Numbers, count: number, width: number): void {
  if (typeof values !== 'object' || typeof values?.length !== 'number' || typeof values[0] === 'object')
    refuse(name, values, `one flat array of numbers, with ${width} for each instance`);
  if (values.length !== count * width)
    refuse(
      `the length of ${name}`,
      values.length,
      `${count * width} numbers: ${width} for each of ${count} instances`,
    );
}

function checkNumbers(name: string, values: Numbers | undefined, count: number, width: number): void {
  if (values === undefined) return;
  checkLength(name, values, count, width);
  if (isFloatArray(values) && hasFiniteSum(values)) return;
  for (let i = 0; i < values.length; i++)
    if (!Number.isFinite(values[i])) checkFinite(`${name}[${i}]`, values[i]);
}

function checkRotations(rotations: Numbers | undefined, count: number, indices?: Numbers): void {
  if (rotations === undefined) return;
  checkLength('rotations', rotations, count, WIDTHS.rotations);
  if (isFloatArray(rotations) && canAllBeNormalized(rotations)) return;
  checkNumbers('rotations', rotations, count, WIDTHS.rotations);
  for (let at = 0; at < rotations.length; at += 4) {
    if (rotations[at + 3] === 0 && rotations[at] === 0 && rotations[at + 1] === 0 && rotations[at + 2] === 0)
      refuse(
        `the rotation of instance ${indices?.[at / 4] ?? at / 4}`,
        [0, 0, 0, 0],
        'numbers that are not all zero',
      );
  }
}

function checkValues(
  { positions, rotations, scales, tints, layers }: GroupValues,
  count: number,
  indices?: Numbers,
): void {
  checkNumbers('positions', positions, count, WIDTHS.positions);
  checkRotations(rotations, count, indices);
  checkNumbers('scales', scales, count, WIDTHS.scales);
  checkNumbers('tints', tints, count, WIDTHS.tints);
  if (layers !== undefined) layerMask('layers', layers);
}

/** The count that is given, or else that of the first array. */
function countOf(options: GroupOptions): number {
  const name = COLUMNS.find((each) => options[each] !== undefined);
  const count = options.count ?? (name && Math.ceil((options[name]?.length ?? 0) / WIDTHS[name]));
  if (count !== undefined && Number.isInteger(count) && count >= 0) return count;
  return refuse('count', count, `a whole number from 0 to ${MAX_INSTANCES}, or give positions`);
}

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
    checkValues(options, count);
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
    checkValues(values, count, values.indices);
    this.write(values, values.indices, count);
  }

  play(clip: ClipName | null, options: GroupPlayOptions = {}): void {
    groupPlayKeys.check(options, 'play()');
    const { indices, times, speeds } = options;
    const count = this.checkIndices(indices);
    const index = clip === null ? NONE : this.model.findClip(clip);
    checkNumbers('times', times, count, 1);
    checkNumbers('speeds', speeds, count, 1);
    const { time, speed, loop, fade } = readPlayOptions(options);
    const { store, context } = this.model;
    for (let i = 0; i < count; i++) {
      const slot = this.slotOf(indices ? indices[i] : i);
      if (slot !== NONE)
        store.play(slot, index, context.time, times?.[i] ?? time, speeds?.[i] ?? speed, loop, fade);
    }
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
    const count = this.checkIndices(indices);
    for (let i = 0; i < count; i++) {
      const slot = this.slotOf(indices ? indices[i] : i);
      if (slot !== NONE) this.model.removeInstance(slot);
    }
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
      for (let each = 0; visible !== undefined && each < run; each++) store.setVisible(slot + each, visible);
      for (let each = 0; layers !== undefined && each < run; each++) store.setLayers(slot + each, layers);
    }
  }
}
