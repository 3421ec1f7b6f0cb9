// Turns a decoded image into the levels that a device is given, from a first level on.
import type { CompressedImage, DecodedImage, ModelImage, TranscodedFormat } from '../../model/index.js';
import { chooseFormat, isWholeBlocks } from '../../scene/materials/block-formats.js';
import { makeMips, sideAt } from '../../scene/materials/mips.js';
import type { TextureLevels } from '../../scene/materials/texture.js';

/** What a picture needs of an image in one colour space. */
export interface Need {
  readonly isSrgb: boolean;
  /** The finest level that is sampled. */
  readonly level: number;
  /** False if only that level is. */
  readonly hasMips: boolean;
}

/** An image's levels from `first` on. */
export interface Chain {
  readonly format: TranscodedFormat;
  readonly first: number;
  readonly levels: readonly Uint8Array[];
  /** False if its smaller levels were left out. */
  readonly hasMips: boolean;
}

export const serves = (chain: Chain, need: Need): boolean =>
  chain.hasMips ? chain.first <= need.level : chain.first === need.level && !need.hasMips;

/** The nearest level at or above the wanted one that the image has, and that a texture in that format can start with. */
function startOf(
  { width, height }: ModelImage,
  format: TranscodedFormat,
  count: number,
  wanted: number,
): number {
  let level = Math.min(wanted, count - 1);
  while (format !== 'rgba8unorm' && !isWholeBlocks(sideAt(width, level), sideAt(height, level))) level--;
  return level;
}

function transcodeChain(image: ModelImage, compressed: CompressedImage, need: Need): Chain {
  const { levelCount } = compressed;
  const format = chooseFormat(compressed, image.width, image.height);
  if (format === 'rgba8unorm' && levelCount === 1)
    return makeChain(image, { pixels: compressed.transcode(format)[0] }, need, true);
  const first = startOf(image, format, levelCount, need.level);
  const levels = compressed.transcode(format, first, need.hasMips ? levelCount : first + 1);
  return { format, first, levels, hasMips: need.hasMips };
}

/** With `mayOverwrite`, `decoded` is of no use afterwards. */
export function makeChain(
  image: ModelImage,
  decoded: DecodedImage,
  need: Need,
  mayOverwrite: boolean,
): Chain {
  if (!('pixels' in decoded)) return transcodeChain(image, decoded, need);
  const { pixels, mips } = decoded;
  const { isSrgb, hasMips } = need;
  const format = 'rgba8unorm';
  if (mips) {
    const first = Math.min(need.level, mips.length);
    return { format, first, levels: [pixels, ...mips].slice(first), hasMips: true };
  }
  const range = { first: need.level, mayOverwrite, ...(!hasMips && { end: need.level + 1 }) };
  return { format, first: need.level, levels: makeMips({ ...image, pixels }, isSrgb, range), hasMips };
}

/** The part of a chain that a need asks for. It is the same for every chain that serves that need. */
export function levelsFor(image: ModelImage, { format, first, levels }: Chain, need: Need): TextureLevels {
  const start = startOf(image, format, first + levels.length, need.level);
  return {
    format,
    width: sideAt(image.width, start),
    height: sideAt(image.height, start),
    levels: levels.slice(start - first, need.hasMips ? undefined : start - first + 1),
  };
}
