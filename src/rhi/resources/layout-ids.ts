// Numbers bind group layouts by their structure, so that a draw compares integers to see whether a group fits.
import type { BindGroupLayoutDescription } from '../driver/pipeline-descriptions.js';

/** The id of a layout without entries. */
export const EMPTY_LAYOUT = 0;

/** A Map holds no more. */
const MOST_STRUCTURES = 2 ** 24;

/** Each thread has its own numbers, which never leave it. Descriptions are filled in and sorted, so equal means equal text. */
const ids = new Map([['[]', EMPTY_LAYOUT]]);

export function layoutIdOf({ entries, exclusiveTo = 0 }: BindGroupLayoutDescription): number {
  const structure = JSON.stringify(entries);
  if (!ids.has(structure)) ids.set(structure, ids.size);
  return entries.length === 0 ? EMPTY_LAYOUT : (ids.get(structure) as number) + exclusiveTo * MOST_STRUCTURES;
}
