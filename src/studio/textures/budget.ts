// Where a picture needs more of its textures than the device or the heap can take, it gets less, with a warning.
import { quote } from '../../core.js';
import { sideAt } from '../../scene/materials/mips.js';
import type { ImageNeed } from './needs.js';

export interface TextureBudget {
  /** In pixels. */
  readonly side: number;
  readonly bytes: number;
}

/** Three images of 4096 by 4096. Past this, those that only a sampler without mips keeps whole are fitted like the rest. */
const MOST_UNMIPPED_BYTES = 192 * 2 ** 20;
const MOST_NAMED = 3;

const longerSideOf = ({ image, level }: ImageNeed): number =>
  sideAt(Math.max(image.width, image.height), level);

const bytesOf = ({ image: { width, height }, level, hasMips }: ImageNeed): number =>
  sideAt(width, level) * sideAt(height, level) * (hasMips ? 16 / 3 : 4);

const sumOfBytes = (needs: readonly ImageNeed[]): number =>
  needs.reduce((sum, need) => sum + bytesOf(need), 0);

/** Raises the levels of `needs` until they are within the budget, and returns the warnings. */
export function keepWithin(budget: TextureBudget, needs: readonly ImageNeed[]): string[] {
  const wanted = needs.map(({ level }) => level);
  const unmipped = needs.filter(({ level, resolvedLevel }) => level < resolvedLevel);
  if (sumOfBytes(unmipped) > MOST_UNMIPPED_BYTES)
    for (const need of unmipped) need.level = need.resolvedLevel;
  for (const need of needs) while (longerSideOf(need) > budget.side) need.level++;
  for (let side = budget.side; side > 1 && sumOfBytes(needs) > budget.bytes; side >>= 1) {
    for (const need of needs) if (longerSideOf(need) >= side) need.level++;
  }

  const names = [
    ...new Set(needs.filter(({ level }, at) => level > wanted[at]).map(({ image }) => image.name)),
  ];
  if (names.length === 0) return [];
  const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '';
  const named = names.slice(0, MOST_NAMED).map((name) => quote(name));
  return [
    `RP_TEXTURE_REDUCED: ${named.join(', ')}${more} had to be scaled down further than this picture asks, to fit the device and its memory.`,
  ];
}
