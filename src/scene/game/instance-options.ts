// Checks the options of an instance.
import type { InstanceOptions } from '../instance-api.js';
import { checkDirection, checkFinite, checkVector } from './checks.js';
import { instanceKeys } from './instance-keys.js';
import { layerMask } from './layers.js';

/** The fields of class instances that `checkFully` has passed, such as those of a game's own entities. */
const classFields = new Set<string>();

function isVector3(vector: ArrayLike<number>): boolean {
  return (
    vector?.length === 3 &&
    Number.isFinite(vector[0]) &&
    Number.isFinite(vector[1]) &&
    Number.isFinite(vector[2])
  );
}

function isRotation(quaternion: ArrayLike<number>): boolean {
  if (quaternion?.length !== 4) return false;
  const x = quaternion[0];
  const y = quaternion[1];
  const z = quaternion[2];
  const w = quaternion[3];
  const areFinite = Number.isFinite(x) && Number.isFinite(y) && Number.isFinite(z) && Number.isFinite(w);
  return areFinite && (w !== 0 || x !== 0 || y !== 0 || z !== 0);
}

/**
 * A quick form of `checkFully`, since `set` may run for thousands of instances in a frame (benchmark: page-meshes).
 * Options that fail it may still be valid.
 */
function passesFastCheck(options: InstanceOptions): boolean {
  let hasKeys = false;
  for (const key in options) {
    const isKnown =
      key === 'position' ||
      key === 'rotation' ||
      key === 'scale' ||
      key === 'tint' ||
      key === 'castsShadows' ||
      key === 'visible' ||
      key === 'variant';
    if (!isKnown && (options.constructor === Object || !classFields.has(key))) return false;
    hasKeys = true;
  }
  if (!hasKeys) return false;
  const { position, rotation, scale, tint, castsShadows, visible } = options;
  return (
    options.layers === undefined &&
    (visible === undefined || typeof visible === 'boolean') &&
    (position === undefined || isVector3(position)) &&
    (rotation === undefined || isRotation(rotation)) &&
    (scale === undefined || (typeof scale === 'number' ? Number.isFinite(scale) : isVector3(scale))) &&
    (tint === undefined || isVector3(tint)) &&
    (castsShadows === undefined || typeof castsShadows === 'boolean')
  );
}

function checkFully(options: InstanceOptions): void {
  instanceKeys.check(options, "an instance's options");
  if (options.constructor !== Object)
    for (const key in options) if (options[key as never] !== undefined) classFields.add(key);
  const { position, rotation, scale, tint, layers } = options;
  if (position !== undefined) checkVector('position', position);
  if (rotation !== undefined) checkDirection('rotation', rotation, 4);
  if (typeof scale === 'number') checkFinite('scale', scale);
  else if (scale !== undefined) checkVector('scale', scale);
  if (tint !== undefined) checkVector('tint', tint);
  if (layers !== undefined) layerMask('layers', layers);
}

/** But for `variant`, which takes the model to check. */
export function checkOptions(options: InstanceOptions): void {
  if (!passesFastCheck(options)) checkFully(options);
}
