// Tells whether files have changed since they were read, without reading them again.
import { type BigIntStats, statSync } from 'node:fs';

/** A second write within one tick of a file system's clock leaves the same times. Some count only whole seconds. */
const TICK_MS = { fine: 20, coarse: 2000 };

function statusOf(path: string): BigIntStats | undefined {
  try {
    return statSync(path, { bigint: true });
  } catch {
    return undefined;
  }
}

const stampOf = (status: BigIntStats | undefined): string =>
  `${status?.dev} ${status?.ino} ${status?.size} ${status?.mtimeNs} ${status?.ctimeNs}`;

export interface Stamps {
  /** The size of all the files. */
  readonly bytes: number;
  /** Whether they are surely the same. */
  areUnchanged(): boolean;
}

/** Call it after reading. `readAt` is `Date.now()` from before. */
export function stampFiles(paths: readonly string[], readAt: number): Stamps {
  const statuses = paths.map(statusOf);
  const wereSettled = statuses.every((status) => {
    const tick = status && status.ctimeNs % 1_000_000_000n === 0n ? TICK_MS.coarse : TICK_MS.fine;
    return status !== undefined && Number(status.ctimeMs) < readAt - tick;
  });
  const stamps = statuses.map(stampOf);
  return {
    bytes: statuses.reduce((sum, status) => sum + Number(status?.size ?? 0), 0),
    areUnchanged: () =>
      wereSettled && paths.every((path, index) => stampOf(statusOf(path)) === stamps[index]),
  };
}
