// One attempt at a confined job. The file appears whole or not at all, and is on the disk before the job counts as done.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Studio } from '../../../studio/api.js';
import type { Drawn, Job } from '../catalogue/job.js';
import { filesNamedBy } from '../catalogue/named-files.js';
import { checkNoClash } from '../clashes.js';
import { causeOf, checkReplaceable, unwritable } from '../files.js';
import { follow } from './confine.js';

const FLAG = '--output';

export interface Attempt {
  /** The job's. */
  readonly id: string;
  /** From 1. */
  readonly number: number;
}

/**
 * The next worker can work this name out, and so remove the file of one that was killed. Attempts have a name each, since a
 * worker that was taken for dead may still be writing.
 */
export function temporaryOf(output: string, { id, number }: Attempt): string {
  const hash = createHash('sha256').update(id).digest('hex').slice(0, 24);
  return join(dirname(output), `.renderpipe-${hash}-${number}.tmp`);
}

const discard = (path: string) => rm(path, { force: true }).catch(() => {});

export async function removeLeftovers(output: string, { id, number }: Attempt): Promise<void> {
  for (let earlier = 1; earlier < number; earlier++)
    await discard(temporaryOf(output, { id, number: earlier }));
}

export async function drawJob(
  studio: Studio,
  job: Job,
  attempt: Attempt,
  signal?: AbortSignal,
): Promise<Drawn> {
  const { model, options, output } = job;
  let mode: number | undefined;
  if (existsSync(output)) {
    const inputs = [model, options.environment ?? [], await filesNamedBy(model, options.root)].flat();
    checkNoClash(inputs, [{ flag: FLAG, path: output }]);
    mode = checkReplaceable(FLAG, output);
  }
  const { data, warnings, device } = await studio.render(model, { ...options, signal });
  // Drawing may have taken long.
  if (follow(output) !== output) throw unwritable(FLAG, output, 'a part of its path has become a link');
  const temporary = temporaryOf(output, attempt);
  try {
    await mkdir(dirname(output), { recursive: true });
    await discard(temporary);
    await writeFile(temporary, data, { flag: 'wx', mode, flush: true });
    await rename(temporary, output);
  } catch (error) {
    await discard(temporary);
    throw unwritable(FLAG, output, causeOf(error));
  }
  return { warnings, device };
}
