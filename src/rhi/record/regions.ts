// Checks the part of a texture that a copy names.
import { regionKeys, texelLayoutKeys } from '../descriptor-keys.js';
import { type Choice, choices, type TexelLayout } from '../descriptors.js';
import { blockBytes, isDepthOrStencil, levelSize, mipSize, textureFormats, withoutSrgb } from '../formats.js';
import { Checker, type Keys, requireUsage } from '../resources/checker.js';
import { checkAspect } from '../resources/format-checks.js';
import { lookUp } from '../resources/lifetime.js';
import type { Resource } from '../resources/resource.js';
import { aspectCount, oneLevel, sliceOf } from '../resources/slices.js';
import { EDGE, texelAt } from './list-row.js';
import type { UsageScope } from './usage-scope.js';

export class Region {
  readonly texture: Resource<'texture'>;
  readonly check: Checker;
  readonly mipLevel: number;
  readonly origin: [x: number, y: number, layer: number];
  readonly size: [width: number, height: number, layers: number];
  readonly aspect: Choice<'aspect'>;
  readonly blockBytes: number;
  /** The bytes in a row of blocks, and the rows in one layer. */
  readonly rowBytes: number;
  readonly rows: number;

  constructor(handle: number, usage: number, region: TexelLayout = {}, keys: Keys = regionKeys) {
    const texture = lookUp(handle, 'texture');
    const { format, mipLevelCount } = texture.description;
    const check = new Checker(texture.toString());
    requireUsage(texture, usage);
    this.texture = texture;
    this.check = check;
    const within = (field: string, value: number, min: number, max: number) =>
      check.integer(field, value, min, max, 'RP_OUT_OF_BOUNDS');
    this.mipLevel = within(
      'mipLevel',
      check.object('the region', region).mipLevel ?? 0,
      0,
      mipLevelCount - 1,
    );
    check.sequence('origin', region.origin ?? undefined, 3);
    check.sequence('size', region.size ?? undefined, 3);
    const whole = levelSize(texture.description, this.mipLevel);
    const last = (axis: number): number => whole[axis] - (region.size?.[axis] === 0 ? 0 : 1);
    const start = (axis: number) => within(`origin[${axis}]`, region.origin?.[axis] ?? 0, 0, last(axis));
    this.origin = [start(0), start(1), start(2)];
    const extent = (axis: number) => {
      const rest = whole[axis] - this.origin[axis];
      return within(`size[${axis}]`, region.size ? (region.size[axis] ?? 1) : rest, 0, rest);
    };
    this.size = [extent(0), extent(1), extent(2)];
    const { blockWidth, blockHeight } = textureFormats[format];
    if ([this.origin, this.size].some(([x, y]) => x % blockWidth !== 0 || y % blockHeight !== 0)) {
      check.fail(
        `${this.size.join('x')} texels at ${this.origin.join(', ')} are not whole blocks of ${format}. Use multiples of ${blockWidth}x${blockHeight}.`,
        'RP_OUT_OF_BOUNDS',
      );
    }
    this.aspect = checkAspect(check, texture, region.aspect);
    this.blockBytes = blockBytes(format, this.aspect);
    this.rowBytes = (this.size[0] / blockWidth) * this.blockBytes;
    this.rows = this.size[1] / blockHeight;
    check.keys('the region', region, keys, this);
  }

  get isEmpty(): boolean {
    return this.size.includes(0);
  }

  /** Tightly packed. */
  get bytes(): number {
    return this.rowBytes * this.rows * this.size[2];
  }

  /** As the commands of the stream take it. */
  get fields(): number[] {
    return [
      this.texture.handle,
      this.mipLevel,
      ...this.origin,
      ...this.size,
      choices.aspect.indexOf(this.aspect),
    ];
  }

  /** Checks that its texels can go to memory or to a buffer. */
  requireReadable(): void {
    const { description } = this.texture;
    const { format, sampleCount } = description;
    if (sampleCount > 1)
      this.check.fail(
        'its samples can be copied only to another texture. Resolve it first.',
        'RP_WRONG_USAGE',
      );
    if (this.aspect === 'all' && aspectCount(description) > 1)
      this.check.fail(
        `${format} is copied one aspect at a time. Give the aspect "depth-only" or "stencil-only".`,
        'RP_WRONG_USAGE',
      );
    if (this.blockBytes === 0)
      this.check.fail(
        `the depth of ${format} can be copied only to another texture. Use depth32float.`,
        'RP_WRONG_USAGE',
      );
  }

  /** Checks that its texels can come from memory or from a buffer. */
  requireWritable(): void {
    const { format } = this.texture.description;
    this.requireReadable();
    // Floats from outside could lie beyond 0 to 1.
    if (this.aspect === 'depth-only' && format !== 'depth16unorm')
      this.check.fail(`the depth of ${format} cannot be written from memory. Draw to it.`, 'RP_WRONG_USAGE');
    if (isDepthOrStencil(format)) this.requireWholeLayers();
  }

  requireWholeLayers(): void {
    const { description } = this.texture;
    const [width, height] = levelSize(description, this.mipLevel);
    if (this.size[0] === width && this.size[1] === height) return;
    this.check.fail(
      `this copy of ${description.format} with ${description.sampleCount}x samples takes only whole layers. Copy all ${width}x${height} texels.`,
      'RP_OUT_OF_BOUNDS',
    );
  }

  use(scope: UsageScope, access: number): void {
    const { texture, mipLevel, origin, size, aspect } = this;
    const { description } = texture;
    const end = (axis: number, whole: number): number =>
      origin[axis] + size[axis] >= mipSize(whole, mipLevel) ? EDGE : origin[axis] + size[axis];
    const useAspect = (one: Choice<'aspect'>) =>
      scope.useTexture(
        texture,
        access,
        oneLevel(mipLevel, sliceOf(description, one, origin[2]), size[2]),
        texelAt(end(0, description.width), end(1, description.height)),
        texelAt(origin[0], origin[1]),
      );
    useAspect(aspect);
    if (aspect === 'all' && aspectCount(description) > 1) useAspect('stencil-only');
  }
}

/** A region whose texels lie in rows that the user may have padded. */
export class PaddedRegion extends Region {
  readonly bytesPerRow: number;
  readonly rowsPerImage: number;

  constructor(handle: number, usage: number, layout: TexelLayout = {}) {
    super(handle, usage, layout, texelLayoutKeys);
    const { check, rowBytes, rows } = this;
    this.requireReadable();
    this.bytesPerRow = check.integer(
      'bytesPerRow',
      layout.bytesPerRow ?? rowBytes,
      rowBytes,
      2 ** 31 - 1,
      'RP_OUT_OF_BOUNDS',
    );
    this.rowsPerImage = check.integer(
      'rowsPerImage',
      layout.rowsPerImage ?? rows,
      rows,
      2 ** 24,
      'RP_OUT_OF_BOUNDS',
    );
  }

  /** In a buffer, each row starts at a whole block. Returns the multiple that the first must start at. */
  alignmentInBuffer(): number {
    const { bytesPerRow, blockBytes } = this;
    if (bytesPerRow % blockBytes !== 0)
      this.check.fail(
        `a bytesPerRow of ${bytesPerRow} is misaligned. Use a multiple of ${blockBytes}.`,
        'RP_OUT_OF_BOUNDS',
      );
    return isDepthOrStencil(this.texture.description.format) ? 4 : blockBytes;
  }

  /** From the first texel to the last. */
  get span(): number {
    const { bytesPerRow, rowsPerImage, rows, rowBytes, size } = this;
    if (size[2] === 0) return 0;
    return (
      bytesPerRow * rowsPerImage * (size[2] - 1) + (rows === 0 ? 0 : bytesPerRow * (rows - 1) + rowBytes)
    );
  }

  /** Returns the texels in `data`, tightly packed. The padding after the last row may be there or not. */
  pack(data: Uint8Array): Uint8Array {
    const { span, bytesPerRow, rowsPerImage, rows, rowBytes } = this;
    if (data.length < span || data.length > bytesPerRow * rowsPerImage * this.size[2]) {
      this.check.fail(
        `${data.length} bytes were given for ${this.size.join('x')} texels. Give ${span}, with ${bytesPerRow} in a row.`,
        'RP_OUT_OF_BOUNDS',
      );
    }
    if (span === this.bytes) return data.subarray(0, span);
    const packed = new Uint8Array(this.bytes);
    for (let row = 0; row < rows * this.size[2]; row++) {
      const start = (Math.floor(row / rows) * rowsPerImage + (row % rows)) * bytesPerRow;
      packed.set(data.subarray(start, start + rowBytes), row * rowBytes);
    }
    return packed;
  }
}

export function checkTextureCopy(from: Region, to: Region): void {
  const [source, target] = [from.texture.description, to.texture.description];
  if (
    withoutSrgb(source.format) !== withoutSrgb(target.format) ||
    source.sampleCount !== target.sampleCount
  ) {
    from.check.fail(
      `its format or sample count differs from that of ${to.texture}. Copy between formats that differ at most in sRGB.`,
      'RP_INCOMPATIBLE',
    );
  }
  if (from.texture === to.texture && source.dimension === '3d' && from.mipLevel === to.mipLevel)
    from.check.fail(
      'a level of a 3D texture cannot be copied to itself. Copy by way of another texture.',
      'RP_WRONG_USAGE',
    );
  for (const region of [from, to]) {
    if (aspectCount(source) > 1 && region.aspect !== 'all')
      region.check.fail(
        'a copy between textures takes the depth and the stencil together. Leave the aspect out.',
        'RP_WRONG_USAGE',
      );
    if (source.sampleCount > 1 || region.blockBytes === 0 || textureFormats[source.format].stencil)
      region.requireWholeLayers();
  }
}
