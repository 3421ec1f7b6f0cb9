// What a submitter and a worker put into Redis for each other. Neither trusts what it reads there.
import { sep } from 'node:path';
import * as v from 'valibot';
import { RenderpipeError } from '../../../core.js';
import type { Job, Outcome } from '../catalogue/job.js';

/** Raise it when an older worker would misread a job. */
const VERSION = 1;

const path = v.pipe(v.string(), v.nonEmpty(), v.maxLength(4096), v.excludes('\0'));
const jobSchema = v.strictObject({
  version: v.literal(VERSION),
  model: path,
  output: path,
  // The studio checks the other options, and refuses those that it does not know.
  options: v.looseObject({
    environment: v.optional(path),
    root: v.optional(path),
    timeout: v.optional(v.number()),
  }),
});
const drawnSchema = v.object({ warnings: v.array(v.string()), device: v.string() });

/** The job with each of its paths changed. */
function withPaths({ model, output, options }: Job, change: (path: string) => string): Job {
  const { environment, root } = options;
  return {
    model: change(model),
    output: change(output),
    options: { ...options, environment: environment && change(environment), root: root && change(root) },
  };
}

/** Paths travel with `/` between their parts, from every system. */
export function toMessage(job: Job): object {
  return { version: VERSION, ...withPaths(job, (each) => each.replaceAll(sep, '/')) };
}

export function fromMessage(message: unknown): Job {
  const { success, output, issues } = v.safeParse(jobSchema, message, { abortEarly: true });
  if (success) return output;
  const field = v.getDotPath(issues[0]);
  throw new RenderpipeError(
    'RP_JOB_REFUSED',
    field === 'version'
      ? 'the job is not from a release that this worker knows. Use one release of renderpipe on every machine.'
      : `the job has a bad ${field === null ? 'shape' : `field: ${field.slice(0, 100)}`}. Submit it with render --queue.`,
  );
}

/** A job that BullMQ holds as completed or failed. */
export function outcomeOf({
  returnvalue,
  failedReason,
}: {
  returnvalue: unknown;
  failedReason?: unknown;
}): Outcome {
  const drawn = v.safeParse(drawnSchema, returnvalue);
  if (drawn.success) return drawn.output;
  const reason = String(failedReason || 'its worker gave no result');
  const code = reason.match(/^RP_[A-Z_]+(?=: )/)?.[0];
  if (code) return { error: { code, message: reason } };
  return { error: { code: 'RP_JOB_FAILED', message: `RP_JOB_FAILED: ${reason}` } };
}
