// Checks of the arrays that callers give for meshes. `owner` is what errors call the mesh.
import { RenderpipeError } from '../../core.js';
import type { Topology } from '../../model/index.js';
import { refuse } from '../game/checks.js';

/** The indices of one element of each topology. */
export const CORNERS = { 'triangle-list': 3, 'line-list': 2, 'point-list': 1 } as const;
export const TOPOLOGIES = Object.keys(CORNERS) as Topology[];

const LARGEST_FLOAT = 3.4028234e38;

export function misfit(owner: string, problem: string): never {
  throw new RenderpipeError('RP_BAD_ARGUMENT', `${owner} ${problem}.`);
}

function checkArray(owner: string, name: string, values: ArrayLike<number>): void {
  if (!Array.isArray(values) && !(ArrayBuffer.isView(values) && 'length' in values))
    refuse(`the ${name} of ${owner}`, values, 'a flat array of numbers, plain or typed');
}

export function checkFloats(owner: string, name: string, values: ArrayLike<number>): void {
  checkArray(owner, name, values);
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (typeof value !== 'number' || !(Math.abs(value) <= LARGEST_FLOAT))
      refuse(`${name}[${i}] of ${owner}`, value, 'a finite number that fits a 32-bit float');
  }
}

/** `widths` are the numbers that one vertex may have. */
export function checkLength(
  owner: string,
  name: string,
  { length }: ArrayLike<number>,
  vertexCount: number,
  widths: readonly number[],
): void {
  if (widths.some((width) => length === width * vertexCount)) return;
  misfit(
    owner,
    `has ${vertexCount} vertices, but ${length} numbers in its ${name}. Give ${widths.join(' or ')} for each vertex`,
  );
}

export function checkElements(owner: string, what: string, count: number, topology: Topology): void {
  if (count % CORNERS[topology] !== 0)
    misfit(owner, `has ${count} ${what}. A ${topology} needs a multiple of ${CORNERS[topology]}`);
}

export function checkIndices(
  owner: string,
  indices: ArrayLike<number>,
  vertexCount: number,
  topology: Topology,
): void {
  checkArray(owner, 'indices', indices);
  checkElements(owner, 'indices', indices.length, topology);
  for (let i = 0; i < indices.length; i++) {
    const index = indices[i];
    if (!(Number.isInteger(index) && index >= 0 && index < vertexCount))
      refuse(`indices[${i}] of ${owner}`, index, `a whole number from 0, below its ${vertexCount} vertices`);
  }
}
