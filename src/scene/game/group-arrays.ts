// Checks the arrays that a group's calls take, which have the values of one instance after another.
import type { Model } from '../../model/index.js';
import type { GroupOptions, GroupValues } from '../instance-api.js';
import { MAX_INSTANCES } from '../limits.js';
import { checkFinite, refuse } from './checks.js';
import { layerMask } from './layers.js';
import { variantNumberOf } from './variants.js';

type Numbers = ArrayLike<number>;

const WIDTHS = { positions: 3, rotations: 4, scales: 3, tints: 3, variants: 1 } as const;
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

export function checkNumbers(name: string, values: Numbers | undefined, count: number, width: number): void {
  if (values === undefined) return;
  checkLength(name, values, count, width);
  if (isFloatArray(values) && hasFiniteSum(values)) return;
  for (let i = 0; i < values.length; i++)
    if (!Number.isFinite(values[i])) checkFinite(`${name}[${i}]`, values[i]);
}

export function checkRotations(rotations: Numbers | undefined, count: number, indices?: Numbers): void {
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

function checkVariants(model: Model, variants: NonNullable<GroupValues['variants']>, count: number): void {
  if (typeof variants !== 'object' || variants?.length !== count)
    refuse('variants', variants, `an array with a name, an index or null for each of ${count} instances`);
  for (let i = 0; i < count; i++) variantNumberOf(model, variants[i]);
}

export function checkValues(
  model: Model,
  { positions, rotations, scales, tints, layers, variant, variants }: GroupValues,
  count: number,
  indices?: Numbers,
): void {
  checkNumbers('positions', positions, count, WIDTHS.positions);
  checkRotations(rotations, count, indices);
  checkNumbers('scales', scales, count, WIDTHS.scales);
  checkNumbers('tints', tints, count, WIDTHS.tints);
  if (layers !== undefined) layerMask('layers', layers);
  if (variant !== undefined) variantNumberOf(model, variant);
  if (variants !== undefined) checkVariants(model, variants, count);
}

/** The count that is given, or else that of the first array. */
export function countOf(options: GroupOptions): number {
  const name = COLUMNS.find((each) => options[each] !== undefined);
  const count = options.count ?? (name && Math.ceil((options[name]?.length ?? 0) / WIDTHS[name]));
  if (count !== undefined && Number.isInteger(count) && count >= 0) return count;
  return refuse('count', count, `a whole number from 0 to ${MAX_INSTANCES}, or give positions`);
}

/** One weight for each instance, which `check` must pass. */
export function checkWeights(
  weights: Numbers | undefined,
  count: number,
  check: (name: string, weight: number) => void,
): void {
  if (weights === undefined) return;
  checkLength('weights', weights, count, 1);
  for (let i = 0; i < count; i++) check('one of the weights', weights[i]);
}

/** The values of the instance at that place in a call. */
export function valuesAt(values: Numbers, place: number, width: number): number[] {
  const some: number[] = [];
  for (let i = 0; i < width; i++) some.push(values[place * width + i]);
  return some;
}
