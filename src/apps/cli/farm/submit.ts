// Has a catalogue drawn by the workers of a queue.
//
// A finished job stays in Redis until its submitter has read and removed it, and the submitter asks for the finished ones
// rather than following events. So no result is missed, whatever is trimmed or dropped. Each job's id is fixed, and BullMQ
// ignores an id that it has, so whatever is still owed can be sent again at any time.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import type { Job, Outcome, Runner } from '../catalogue/job.js';
import { note } from '../terminal.js';
import { type Address, parseAddress } from './address.js';
import { connect, QUEUE_NAME, queueFailed, within } from './connection.js';
import { outcomeOf, toMessage } from './messages.js';

/**
 * The jobs of a run that may wait in Redis, besides twice as many as are being drawn. With so few, submitters take turns,
 * and a run of any size is withdrawn at once.
 */
const WINDOW = 256;
const POLL_MS = 50;
/** How often it looks for workers, and sends again what a restarted server may have lost. */
const CHECK_MS = 2000;
const GIVE_UP_MS = 60_000;
const WITHDRAW_MS = 3000;
/** For the results of a submitter that was killed. */
const KEEP = { age: 3600 };
const MAX_EVENTS = 100;

class QueueRunner implements Runner {
  /** The index of each job that was sent and has no outcome yet, by its id. */
  readonly #owed = new Map<string, number>();
  readonly #stop = new AbortController();
  #closed: Promise<void> | undefined;
  /** A worker may only be connecting again, so it takes two checks with none, but for the first. */
  #checksWithNoWorker = 1;

  constructor(
    private readonly address: Address,
    private readonly redis: Redis,
    private readonly queue: Queue,
  ) {}

  async run(jobs: readonly Job[], report: (index: number, outcome: Outcome) => void): Promise<void> {
    await this.#follow(jobs, report).catch((error) => {
      if (!this.#stop.signal.aborted) throw error;
    });
  }

  async #follow(jobs: readonly Job[], report: (index: number, outcome: Outcome) => void): Promise<void> {
    const run = randomUUID();
    let [sent, checkedAt] = [0, -Infinity];
    while (sent < jobs.length || this.#owed.size > 0) {
      const room = WINDOW + 2 * (await this.#answer(() => this.queue.getActiveCount())) - this.#owed.size;
      const isCheckDue = performance.now() - checkedAt > CHECK_MS;
      const ids = isCheckDue ? [...this.#owed.keys()] : [];
      for (const end = Math.min(jobs.length, sent + room); sent < end; sent++) {
        ids.push(`${run}-${sent}`);
        this.#owed.set(`${run}-${sent}`, sent);
      }
      await this.#answer(() => this.#send(ids, jobs));
      if (isCheckDue) {
        await this.#answer(() => this.#lookForWorkers());
        checkedAt = performance.now();
      }
      const outcomes = await this.#answer(() => this.#collect());
      for (const [index, outcome] of outcomes) report(index, outcome);
      if (outcomes.length === 0) await sleep(POLL_MS);
    }
  }

  close(): Promise<void> {
    this.#closed ??= (async () => {
      this.#stop.abort();
      if (this.redis.status === 'ready') {
        const withdrawn = Promise.allSettled([...this.#owed.keys()].map((id) => this.#withdraw(id)));
        await within<unknown>(WITHDRAW_MS, withdrawn, () => {});
      }
      this.redis.disconnect();
    })();
    return this.#closed;
  }

  /** Throws once the runner is closed, so that nothing is sent after the withdrawal. */
  async #answer<Result>(request: () => Promise<Result>): Promise<Result> {
    const { signal } = this.#stop;
    // After a lost connection ioredis sends commands again, but for a batch that was answered in part.
    const attempt = (): Promise<Result> =>
      request().catch((error) =>
        error.name === 'AbortError' && !signal.aborted ? attempt() : Promise.reject(error),
      );
    const late = () => {
      throw new Error(`it has not answered for ${GIVE_UP_MS / 1000} s`);
    };
    const result = await within(GIVE_UP_MS, attempt(), late, signal).catch((error) => {
      throw queueFailed(this.address, error);
    });
    signal.throwIfAborted();
    return result;
  }

  async #send(ids: readonly string[], jobs: readonly Job[]): Promise<void> {
    if (ids.length === 0) return;
    await this.queue.addBulk(
      ids.map((jobId) => ({
        name: 'render',
        data: toMessage(jobs[this.#owed.get(jobId) as number]),
        opts: { jobId, removeOnComplete: KEEP, removeOnFail: KEEP },
      })),
    );
  }

  async #collect(): Promise<[number, Outcome][]> {
    const finished = await this.queue.getRanges(['completed', 'failed'], 0, -1);
    const ids = finished.filter((id) => this.#owed.has(id));
    const results = await Promise.all(ids.map((id) => this.queue.getJob(id)));
    await Promise.all(ids.map((id) => this.queue.remove(id)));
    return ids.flatMap((id, at) => {
      const [index, result] = [this.#owed.get(id) as number, results[at]];
      // One that has gone meanwhile is still owed, and will be sent again.
      if (!result?.finishedOn) return [];
      this.#owed.delete(id);
      return [[index, outcomeOf(result)]];
    });
  }

  /** BullMQ removes no job that is being drawn. Without its lock it does, and the worker then stops drawing it. */
  async #withdraw(id: string): Promise<void> {
    while ((await this.queue.remove(id)) === 0) await this.redis.del(`${this.queue.toKey(id)}:lock`);
  }

  async #lookForWorkers(): Promise<void> {
    // The list is of all databases, and a hosted server may refuse to give it.
    const workers = await this.queue.getWorkers().catch(() => undefined);
    const hasWorkers = workers?.some(({ db }) => db === undefined || Number(db) === this.address.db) ?? true;
    this.#checksWithNoWorker = hasWorkers ? 0 : this.#checksWithNoWorker + 1;
    if (this.#checksWithNoWorker === 2)
      note(`no worker is listening, so the jobs wait. Start one with: renderpipe work ${this.address.name}`);
  }
}

/** Rejects at once when the server cannot be reached. Closing the runner withdraws the jobs that are not done. */
export async function openQueueRunner(url: string): Promise<Runner> {
  const address = parseAddress(url);
  const { bullmq, redis } = await connect(address);
  const queue = new bullmq.Queue(QUEUE_NAME, {
    connection: redis,
    streams: { events: { maxLen: MAX_EVENTS } },
  });
  // A command that fails rejects too, and a lost connection has its own note.
  queue.on('error', () => {});
  return new QueueRunner(address, redis, queue);
}
