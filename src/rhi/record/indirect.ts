// Checks the buffer that an indirect draw or dispatch takes its arguments from.
import { BufferUsage } from '../descriptors.js';
import { Access } from '../driver/driver.js';
import { requireRange, requireUsage } from '../resources/checker.js';
import { lookUp } from '../resources/lifetime.js';
import type { UsageScope } from './usage-scope.js';

export function useIndirect(scope: UsageScope, handle: number, offset: number, bytes: number): void {
  const buffer = lookUp(handle, 'buffer');
  requireUsage(buffer, BufferUsage.INDIRECT);
  requireRange(buffer, offset, bytes);
  scope.useBuffer(buffer, Access.indirect);
}
