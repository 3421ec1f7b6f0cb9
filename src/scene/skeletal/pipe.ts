import { type Block, definePipe, type ErrorCode, heap, RenderpipeError, t } from '../../core.js';

/** Poses instances, skins them when that is on the CPU, and creates and releases what they need. */
export const SkeletalMesh = definePipe('SkeletalMesh', { importPath: 'renderpipe/scene' });

/**
 * Two words for each scene. The first says why the pipe lost an update, or 0. The pipe sets it, or else the render thread
 * while the pipe is stopped. The pipe then ignores that scene, and the render thread draws no picture. The game thread,
 * whenever it sees it set, sends everything again, beginning with the command that clears it.
 *
 * The render thread sets the second, also while the pipe is stopped, when the device has refused something that the
 * scene keeps. That too has everything sent again, but stops no draw: the RHI skips those that it spoils, and says why.
 */
export type Loss = Block<Int32Array>;
export const lossType = t.block(Int32Array);
export const LOSS_WORDS = 2;

const SHORTAGES: readonly ErrorCode[] = ['RP_HEAP_FULL', 'RP_TABLE_FULL'];

const OTHER_CAUSE = -1;

export const isLost = (loss: Loss): boolean => heap.view(loss)[0] !== 0;

export const needsRenewal = (loss: Loss): boolean => isLost(loss) || heap.view(loss)[1] !== 0;

export function askForRenewal(loss: Loss): void {
  heap.view(loss)[1] = 1;
}

/** Runs an update of a scene, unless an earlier one was lost. A shortage is reported by the draw that it spoils. */
export function unlessLost(loss: Loss, update: () => void): void {
  if (isLost(loss)) return;
  try {
    update();
  } catch (error) {
    const shortage = SHORTAGES.indexOf((error as RenderpipeError)?.code);
    heap.view(loss)[0] = shortage < 0 ? OTHER_CAUSE : shortage + 1;
    if (shortage < 0) throw error;
  }
}

/** For an update that failed outside its body, and has reported why. */
export function markLost(loss: Loss): void {
  heap.view(loss)[0] ||= OTHER_CAUSE;
}

export function throwIfLost(loss: Loss): void {
  if (!isLost(loss)) return;
  const shortage = SHORTAGES[heap.view(loss)[0] - 1];
  const cause = {
    RP_HEAP_FULL: 'the shared heap had no room. Free some of it, or raise the setting "heap.bytes"',
    RP_TABLE_FULL: 'no resource or row was to be had. Release some, or raise the setting "rhi.maxResources"',
  }[shortage as string];
  throw new RenderpipeError(
    shortage ?? 'RP_API_FAILED',
    `the scene cannot be drawn, because its instances could not be updated: ${cause ?? 'see the error before this one'}.`,
  );
}
