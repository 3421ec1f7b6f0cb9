// Checks the part of a texture that a copy names.
import { regionKeys } from '../descriptor-keys.js';
import type { TextureRegion } from '../descriptors.js';
import { mipSize, textureFormats } from '../formats.js';
import { Checker, requireUsage } from '../resources/checker.js';
import { lookUp } from '../resources/lifetime.js';
import type { Resource } from '../resources/resource.js';
import { oneLevel } from './attachments.js';
import { EDGE, texelAt } from './list-row.js';
import type { UsageScope } from './usage-scope.js';

export class Region {
  readonly texture: Resource<'texture'>;
  readonly check: Checker;
  readonly mipLevel: number;
  readonly origin: [x: number, y: number, layer: number];
  readonly size: [width: number, height: number, layers: number];
  readonly texelBytes: number;

  constructor(handle: number, usage: number, region: TextureRegion = {}) {
    const texture = lookUp(handle, 'texture');
    const { width, height, layers, format, mipLevelCount, sampleCount } = texture.description;
    const check = new Checker(texture.toString());
    requireUsage(texture, usage);
    this.texture = texture;
    this.check = check;
    this.texelBytes = textureFormats[format].bytes;
    if (this.texelBytes === 0 || sampleCount > 1) {
      check.fail(
        `${format} with ${sampleCount}x samples cannot be copied. Resolve it first, or use depth32float for depth.`,
        'RP_WRONG_USAGE',
      );
    }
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
    const whole = [mipSize(width, this.mipLevel), mipSize(height, this.mipLevel), layers];
    const start = (axis: number) => within(`origin[${axis}]`, region.origin?.[axis] ?? 0, 0, whole[axis] - 1);
    this.origin = [start(0), start(1), start(2)];
    const extent = (axis: number) => {
      const rest = whole[axis] - this.origin[axis];
      return within(`size[${axis}]`, region.size ? (region.size[axis] ?? 1) : rest, 1, rest);
    };
    this.size = [extent(0), extent(1), extent(2)];
    check.keys('the region', region, regionKeys, this);
  }

  get bytes(): number {
    return this.size[0] * this.size[1] * this.size[2] * this.texelBytes;
  }

  /** As the commands of the stream take it. */
  get fields(): number[] {
    return [this.texture.handle, this.mipLevel, ...this.origin, ...this.size];
  }

  /** Depth values from outside could lie beyond 0 to 1. */
  requireColor(): void {
    const { format } = this.texture.description;
    if (textureFormats[format].sampleType === 'depth')
      this.check.fail(`${format} cannot be written from memory. Draw to it.`, 'RP_WRONG_USAGE');
  }

  use(scope: UsageScope, access: number): void {
    const { texture, mipLevel, origin, size } = this;
    const { width, height } = texture.description;
    const end = (axis: number, whole: number): number =>
      origin[axis] + size[axis] === mipSize(whole, mipLevel) ? EDGE : origin[axis] + size[axis];
    const layers = oneLevel(mipLevel, origin[2], size[2]);
    scope.useTexture(
      texture,
      access,
      layers,
      texelAt(end(0, width), end(1, height)),
      texelAt(origin[0], origin[1]),
    );
  }
}
