// A catalogue is a list of jobs, each for one file. They are plain data, so another machine can do them.
import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { RenderpipeError } from '../../../core.js';
import type { RenderOptions, Studio } from '../../../studio/api.js';
import { causeOf, unwritable, writeWhole } from '../files.js';

/** One picture, or one animation. It survives JSON, and all its paths are absolute. */
export interface Job {
  readonly model: string;
  readonly options: Omit<RenderOptions, 'signal'>;
  readonly output: string;
}

/** A job whose file has been written. */
export interface Drawn {
  readonly warnings: readonly string[];
  readonly device: string;
}

/** The message starts with the code, if there is one. */
export interface Failure {
  readonly code?: string;
  readonly message: string;
}

export type Outcome = Drawn | { readonly error: Failure };

/** Has jobs done, here or elsewhere. */
export interface Runner {
  /**
   * Calls `report` once for each job, in any order, and then resolves. It rejects only if it cannot go on with any job.
   * The jobs of one model are next to each other.
   */
  run(jobs: readonly Job[], report: (index: number, outcome: Outcome) => void): Promise<void>;
  /** Frees everything, so that the process can end. It may be called with no `run`, or to stop one. */
  close(): Promise<void>;
}

/** Makes the output's folders, and writes the file whole or not at all. */
export async function doJob(studio: Studio, job: Job, signal?: AbortSignal): Promise<Drawn> {
  const { data, warnings, device } = await studio.render(job.model, { ...job.options, signal });
  try {
    mkdirSync(dirname(job.output), { recursive: true });
  } catch (error) {
    throw unwritable('--output', job.output, causeOf(error));
  }
  writeWhole('--output', job.output, data);
  return { warnings, device };
}

export function failureOf(error: unknown): Failure {
  if (error instanceof RenderpipeError) return { code: error.code, message: error.message };
  // Anything else is a defect of ours, and whoever reports it needs the stack.
  return { message: (error instanceof Error && error.stack) || String(error) };
}
