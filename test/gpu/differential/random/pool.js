// The buffers and textures of a random program, and choices among them that are mostly valid.
import { ANY_USE, BUFFER, READABLE, RENDERED, SAMPLED, STORED, TEXTURE, WRITABLE } from '../harness/flags.js';
import { blockOf } from '../harness/formats.js';
import { levelsOf } from '../harness/kit.js';

// No format has bit patterns that a copy may change, and attachments have sizes that keep edges between pixels.
const TARGET = { size: [8, 8, 2], mipLevelCount: 2, usage: RENDERED | STORED };
export const DEPTH = { size: [8, 8], mipLevelCount: 2, format: 'depth16unorm' };
const TEXTURES = [
  TARGET,
  { ...TARGET, size: [8, 8, 1], mipLevelCount: 1 },
  { size: [5, 3, 4], mipLevelCount: 2, dimension: '3d', usage: SAMPLED },
  { size: [7, 5, 2], mipLevelCount: 3, format: 'r8uint' },
  { size: [3, 3], format: 'rgba32uint' },
  { size: [12, 8, 2], mipLevelCount: 3, format: 'bc1-rgba-unorm' },
  DEPTH,
];

export class Pool {
  buffers = [];
  textures = [];
  /** Destroyed and mapped things, which are chosen only by a slip. */
  unusable = new Set();

  constructor(t, dice) {
    Object.assign(this, { t, dice });
    for (const usage of [ANY_USE, ANY_USE, ANY_USE, ANY_USE, READABLE, WRITABLE]) this.addBuffer(usage);
    for (const descriptor of [TARGET, TARGET, DEPTH, dice.pick(TEXTURES), dice.pick(TEXTURES)])
      this.addTexture(descriptor);
  }

  addBuffer(usage) {
    const { t, dice } = this;
    const size = dice.int(256, 512) * 4;
    this.buffers.push(dice.chance(0.7) ? t.filled(dice.bytes(size), usage) : t.buffer(size, usage));
  }

  addTexture(descriptor = this.dice.pick(TEXTURES)) {
    this.textures.push(this.dice.chance(0.5) ? this.t.filledTexture(descriptor) : this.t.texture(descriptor));
  }

  /** A like one takes the place of what is destroyed, so that there is always a valid choice. */
  destroy(victim) {
    victim.destroy();
    this.unusable.add(victim);
    if (this.buffers.includes(victim)) return this.addBuffer(victim.usage);
    const { width, height, depthOrArrayLayers, format, mipLevelCount, dimension, usage } = victim;
    this.addTexture({ size: [width, height, depthOrArrayLayers], format, mipLevelCount, dimension, usage });
  }

  usable(items) {
    return items.filter((item) => !this.unusable.has(item));
  }

  #choose(items, fits) {
    const fitting = this.usable(items).filter(fits);
    return this.dice.pick(fitting.length === 0 || this.dice.slips() ? items : fitting);
  }

  buffer(usage = BUFFER.STORAGE, ...except) {
    return this.#choose(this.buffers, (buffer) => buffer.usage & usage && !except.includes(buffer));
  }

  texture(fits = () => true) {
    return this.#choose(this.textures, fits);
  }

  /** A view of one level of one layer, of a texture that can be drawn into, sampled and stored to. */
  image(...except) {
    const texture = this.texture((item) => item.usage & TEXTURE.STORAGE_BINDING && !except.includes(item));
    const baseMipLevel = this.dice.int(0, texture.mipLevelCount - 1);
    const baseArrayLayer = this.dice.int(0, texture.depthOrArrayLayers - 1);
    const view = texture.createView({ dimension: '2d', baseMipLevel, mipLevelCount: 1, baseArrayLayer });
    return { texture, view, size: texture.width >> baseMipLevel };
  }

  /** An extent that fits a level of each texture, and a place for it in each. */
  region(...textures) {
    const { dice } = this;
    const { width, height, bytes } = blockOf(textures[0].format);
    const units = [width, height, 1];
    const levels = textures.map((texture) => dice.pick(levelsOf(texture)));
    const isWhole = textures[0].format === DEPTH.format;
    if (isWhole && textures[1]?.format === DEPTH.format) levels[1] = levels[0];
    const counts = units.map((unit, axis) => {
      const most = Math.max(1, Math.floor(Math.min(...levels.map(({ size }) => size[axis])) / unit));
      return isWhole || dice.chance(0.4) ? most : dice.int(1, most);
    });
    const places = levels.map(({ mipLevel, size }, index) => ({
      texture: textures[index],
      mipLevel,
      origin: units.map(
        (unit, axis) => dice.int(0, Math.max(0, Math.floor(size[axis] / unit) - counts[axis])) * unit,
      ),
    }));
    const size = units.map((unit, axis) => dice.near(counts[axis] * unit));
    return { places, size, counts, units, blockBytes: bytes };
  }
}
