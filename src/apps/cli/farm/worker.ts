// Takes jobs from the queue, and draws them.
//
// A worker holds a lock on each of its jobs, and renews it. The studio draws in another process, so only a worker that is
// dead or cut off misses that. Any other worker then finds the job stalled, and puts it back at the front of the queue. A job
// may so be drawn twice, which is harmless: it gives the same bytes.
import { hostname } from 'node:os';
import type { Job as QueuedJob } from 'bullmq';
import { quote, RenderpipeError } from '../../../core.js';
import type { Studio } from '../../../studio/api.js';
import { type Drawn, failureOf } from '../catalogue/job.js';
import { warn } from '../terminal.js';
import { confine, type Root } from './confine.js';
import { type Connection, QUEUE_NAME, within } from './connection.js';
import { drawJob, removeLeftovers } from './draw-job.js';
import { fromMessage } from './messages.js';

/** Locks are renewed every second, so a worker may pause or be cut off for most of this. */
const LOCK_MS = 10_000;
const RENEW_MS = 2000;
const STALL_CHECK_MS = 1000;
/** How many more workers a job may end, after the first. */
const MAX_RETRIES = 3;
/** BullMQ's own limit also counts jobs that only stood beside the cause, so it is just a last resort. */
const MAX_STALLS = 50;
/** How long a worker that is stopping waits for Redis to take its last results. */
const FAREWELL_MS = 3000;
/** What BullMQ says of a job that was withdrawn, or given to another worker. */
const JOB_IS_GONE = /^(Missing (key|lock) for|Lock mismatch for|could not renew lock for) job/;
/** Failures that may be this machine's and not the job's, so that the submitter must be told which machine it is. */
const MAY_BE_LOCAL =
  /^RP_(FILE_UNREADABLE|FILE_UNWRITABLE|NO_FFMPEG|ENCODER_FAILED|STUDIO_FAILED|DEVICE_LOST|OUT_OF_MEMORY):/;

export interface WorkerOptions {
  readonly studio: Studio;
  readonly root: Root;
  readonly concurrency: number;
  /** The most milliseconds that a job may ask for. */
  readonly timeout: number;
  /** Told of each file that was written, and of each failure. */
  readonly onDrawn: (output: string) => void;
  readonly onFailed: (message: string) => void;
}

/** Resolves once it listens, to a function that finishes the jobs in flight and disconnects. */
export async function startWorker(
  { bullmq, redis }: Connection,
  { studio, root, concurrency, timeout, onDrawn, onFailed }: WorkerOptions,
): Promise<() => Promise<void>> {
  let lastRetry: Promise<unknown> = Promise.resolve();

  /**
   * The jobs of a dead worker come back together, and one of them may be what killed it. So they take turns, and only the
   * one whose turn it is counts a retry, in its progress.
   */
  function retry(queued: QueuedJob, draw: () => Promise<Drawn>): Promise<Drawn> {
    const retries = Number(queued.progress) || 0;
    if (retries >= MAX_RETRIES) {
      throw new RenderpipeError(
        'RP_JOB_FAILED',
        `${retries + 1} workers died or were cut off while they drew it. Try it on its own, and watch the memory.`,
      );
    }
    const turn = lastRetry.then(() => queued.updateProgress(retries + 1)).then(draw);
    lastRetry = turn.catch(() => {});
    return turn;
  }

  async function take(queued: QueuedJob, signal?: AbortSignal): Promise<Drawn> {
    try {
      const job = confine(fromMessage(queued.data), root);
      const attempt = { id: String(queued.id), number: Math.min(queued.attemptsStarted, MAX_STALLS + 1) };
      await removeLeftovers(job.output, attempt);
      const options = { ...job.options, timeout: Math.min(job.options.timeout ?? Infinity, timeout) };
      const draw = () => drawJob(studio, { ...job, options }, attempt, signal);
      const drawn = await (queued.stalledCounter > 0 ? retry(queued, draw) : draw());
      onDrawn(job.output);
      return drawn;
    } catch (error) {
      const { message } = failureOf(error);
      if (!signal?.aborted) onFailed(message);
      const where = MAY_BE_LOCAL.test(message) ? ` This was the worker on ${quote(hostname())}.` : '';
      throw new bullmq.UnrecoverableError(message + where);
    }
  }

  const inFlight = new Set<Promise<unknown>>();
  const worker = new bullmq.Worker(
    QUEUE_NAME,
    (queued, _token, signal) => {
      const done = take(queued, signal).finally(() => inFlight.delete(done));
      inFlight.add(done);
      return done;
    },
    {
      connection: redis,
      concurrency,
      lockDuration: LOCK_MS,
      lockRenewTime: RENEW_MS,
      stalledInterval: STALL_CHECK_MS,
      maxStalledCount: MAX_STALLS,
    },
  );
  worker.on('lockRenewalFailed', (ids) => {
    for (const id of ids) worker.cancelJob(id);
  });
  let lastWarning = '';
  worker.on('error', ({ message }) => {
    // A lost connection has its own note.
    if (redis.status !== 'ready' || JOB_IS_GONE.test(message) || message === lastWarning) return;
    lastWarning = message;
    warn(`RP_QUEUE_FAILED: ${message}`);
  });
  await worker.waitUntilReady();

  return async () => {
    const closed = worker.close();
    // A job that was being fetched may still join.
    do {
      await Promise.allSettled(inFlight);
      await within(FAREWELL_MS, closed, () => {});
    } while (inFlight.size > 0);
    redis.disconnect();
  };
}
