import { texelLayoutKeys } from '../descriptor-keys.js';
import { type TextureRegion, TextureUsage } from '../descriptors.js';
import { Access } from '../driver/driver.js';
import { isLive, lookUp } from '../resources/lifetime.js';
import type { Resource } from '../resources/resource.js';
import { oneLevel, sliceCount } from '../resources/slices.js';
import { Region } from './regions.js';
import type { UsageScope } from './usage-scope.js';

/**
 * What the transfer being recorded is to write, as its caller gave it, unchecked. If the transfer is refused and the
 * body does not catch that, this is what gets poisoned.
 */
export class PendingWrite {
  /** 0 when there is none. */
  target = 0;
  /** A buffer's offset, or a texture's region. */
  where: number | TextureRegion | undefined;
  size: number | undefined;

  /** Adds to the scope the part of the target that exists, if any does. */
  use(scope: UsageScope): void {
    if (!isLive(this.target)) return;
    const resource = lookUp(this.target);
    if (resource.kind === 'buffer') this.useBuffer(scope, resource as Resource<'buffer'>);
    else if (resource.kind === 'texture') this.useTexture(scope, resource as Resource<'texture'>);
  }

  private useBuffer(scope: UsageScope, buffer: Resource<'buffer'>): void {
    const whole = buffer.description.size;
    const within = (bytes: number): number => Math.min(Math.max(Math.floor(bytes), 0), whole);
    const start = within(Number(this.where) || 0);
    const end = within(start + (Number(this.size) || whole));
    if (end > start) scope.useBuffer(buffer, Access.copyTarget, start, end - start);
  }

  private useTexture(scope: UsageScope, texture: Resource<'texture'>): void {
    try {
      new Region(this.target, TextureUsage.COPY_DST, this.where as TextureRegion, texelLayoutKeys).use(
        scope,
        Access.copyTarget,
      );
    } catch {
      // The region itself is invalid, so all of level 0 stands for it.
      scope.useTexture(texture, Access.copyTarget, oneLevel(0, 0, sliceCount(texture.description)));
    }
  }
}
