// Chooses the format in which a compressed image goes to the device.
import { device, setting } from '../../core.js';
import type { CompressedImage, TranscodedFormat } from '../../model/index.js';
import './settings.js';

const BLOCK_SIDE = 4;

/** A texture in a block format must start with such a level. */
export const isWholeBlocks = (width: number, height: number): boolean =>
  width % BLOCK_SIDE === 0 && height % BLOCK_SIDE === 0;

type Family = 'astc' | 'bc' | 'etc2';
type Choice = readonly [family: Family, opaque: TranscodedFormat, withAlpha: TranscodedFormat];

const ASTC: Choice = ['astc', 'astc-4x4-unorm', 'astc-4x4-unorm'];
const ETC2: Choice = ['etc2', 'etc2-rgb8unorm', 'etc2-rgba8unorm'];

/** Best first. The family that a codec is a subset of loses nothing, and the BC format of like quality loses little. */
const CHOICES: Record<CompressedImage['codec'], readonly Choice[]> = {
  uastc: [ASTC, ['bc', 'bc7-rgba-unorm', 'bc7-rgba-unorm'], ETC2],
  etc1s: [ETC2, ['bc', 'bc1-rgba-unorm', 'bc3-rgba-unorm'], ASTC],
};

export function chooseFormat(
  { codec, hasAlpha, levelCount, needsNoMips }: CompressedImage,
  width: number,
  height: number,
): TranscodedFormat {
  const asked = setting('scene.compressedTextures');
  // Mips cannot be generated in a block format.
  const hasItsMips = levelCount > 1 || needsNoMips;
  const choice = CHOICES[codec].find(([family]) => device.features.has(`texture-compression-${family}`));
  if (asked === 'off' || !isWholeBlocks(width, height) || !hasItsMips || !choice) return 'rgba8unorm';
  const [, opaque, withAlpha] = choice;
  const format = hasAlpha ? withAlpha : opaque;
  // Sampling BC7 makes a frame several times slower on lavapipe, unlike BC1 and BC3.
  const isSlow = format === 'bc7-rgba-unorm' && device.info.type === 'software';
  return isSlow && asked === 'auto' ? 'rgba8unorm' : format;
}
