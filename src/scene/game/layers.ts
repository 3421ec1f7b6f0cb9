// Layers say which views draw a thing. A *layer mask* has bit n set for layer n.
import { LAYER_COUNT } from '../kernels/constants.js';
import { refuse } from './checks.js';

/** Checks a caller's layer numbers. `name` is what the error calls them. */
export function layerMask(name: string, layers: readonly number[]): number {
  const expected = `an array of whole numbers from 0 to ${LAYER_COUNT - 1}`;
  if (!Array.isArray(layers)) refuse(name, layers, expected);
  let mask = 0;
  for (const layer of layers) {
    if (!(Number.isInteger(layer) && layer >= 0 && layer < LAYER_COUNT)) refuse(name, layers, expected);
    mask |= 1 << layer;
  }
  return mask;
}
