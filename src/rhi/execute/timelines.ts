import { free } from '../../memory/heap.js';
import type { Address } from '../../memory/views.js';
import { now } from '../../platform/clock.js';
import { NO_EVENT, type TaskEvent } from '../../tasks/events.js';
import { serializeCause } from '../../tasks/faults.js';
import { retract } from '../../tasks/wait.js';
import { Mark, mark, Strand } from '../../trace/marks.js';
import type { CommandBuffer, Driver, Queue } from '../driver/driver.js';
import { presentSpan, submitSpan } from '../spans.js';
import type { TimelineValues } from './tracked-resource.js';
import { commandBufferOf, takeFailedStreams } from './translation.js';

const QUEUES = [0, 1, 2] as const;

/** A primary or a present, with its value on its queue's timeline. */
export class Submission {
  readonly queue: Queue;
  readonly value: number;
  readonly waits: TimelineValues = [0, 0, 0];
  /** The primary, once it is translated. Until then, `job` describes it and `task` may be translating it. */
  commandBuffer: CommandBuffer = 0;
  job: Address = 0;
  task: TaskEvent = NO_EVENT;
  launchedAt = 0;
  readonly secondaryJobs: Address[] = [];
  present: { texture: number; surface: number } | null = null;
  /** Serialized errors: why the GPU did not run the primary, and why single streams were left out of it. */
  failure: string | null = null;
  failedStreams: ReadonlyMap<Address, string> | null = null;

  constructor(queue: Queue, value: number) {
    this.queue = queue;
    this.value = value;
  }

  /** Once the GPU is done: why the step with this stream did not run, if it did not. */
  causesFor(stream: Address): string[] | undefined {
    const cause = this.failure ?? this.failedStreams?.get(stream);
    return cause === undefined ? undefined : [cause];
  }
}

/** Whether every queue's value is at least its target. */
export function reached(values: Readonly<TimelineValues>, target: Readonly<TimelineValues>): boolean {
  return values[0] >= target[0] && values[1] >= target[1] && values[2] >= target[2];
}

/** Callbacks that each wait for timeline values, which are never lower than those of the callback before. */
class CallbackQueue {
  private readonly items: { at: TimelineValues; action: () => void }[] = [];

  add(at: Readonly<TimelineValues>, action: () => void): void {
    this.items.push({ at: [...at], action });
  }

  runUpTo(values: TimelineValues): boolean {
    let count = 0;
    while (count < this.items.length && reached(values, this.items[count].at)) count++;
    if (count === 0) return false;
    mark(Mark.resume, Strand.submission);
    for (const { action } of this.items.splice(0, count)) action();
    mark(Mark.end);
    return true;
  }
}

/**
 * Takes submissions from planned, to submitted, to completed. Each queue has a timeline, and goes at its own pace: a
 * submission waits only for those before it on its queue, and for those on other queues that it depends on.
 */
export class Timelines {
  readonly planned: TimelineValues = [0, 0, 0];
  readonly submitted: TimelineValues = [0, 0, 0];
  readonly completed: TimelineValues = [0, 0, 0];
  private readonly driver: Driver;
  private readonly waiting: Submission[][] = [[], [], []];
  private readonly inFlight: { value: number; batch: Submission[]; secondaries: CommandBuffer[] }[][] = [
    [],
    [],
    [],
  ];
  private readonly onSubmitted = new CallbackQueue();
  private readonly onCompleted = new CallbackQueue();

  constructor(driver: Driver) {
    this.driver = driver;
  }

  /**
   * Takes the next value on a queue's timeline. It is submitted once it has a command buffer or something to present.
   */
  reserve(queue: Queue): Submission {
    const submission = new Submission(queue, ++this.planned[queue]);
    this.waiting[queue].push(submission);
    return submission;
  }

  /** Runs `action` when all that is planned so far has been submitted. */
  whenSubmitted(action: () => void): void {
    this.onSubmitted.add(this.planned, action);
  }

  whenCompleted(action: () => void): void {
    this.onCompleted.add(this.planned, action);
  }

  get translating(): boolean {
    return !reached(this.submitted, this.planned);
  }

  get gpuBusy(): boolean {
    return !reached(this.completed, this.submitted);
  }

  /** Submits what is ready and retires what the GPU has finished. Returns whether anything happened. */
  advance(): boolean {
    let moved = false;
    for (const queue of QUEUES) while (this.submitNext(queue)) moved = true;
    for (const queue of QUEUES) moved = this.retireCompleted(queue) || moved;
    moved = this.onSubmitted.runUpTo(this.submitted) || moved;
    return this.onCompleted.runUpTo(this.completed) || moved;
  }

  /** Translates, on this thread, a job that no worker has begun in time. Returns whether there was one. */
  stealTranslation(stealAfterMs: number): boolean {
    return this.waiting.some((queue) =>
      queue.some(
        ({ task, launchedAt }) => task !== NO_EVENT && now() - launchedAt >= stealAfterMs && retract(task),
      ),
    );
  }

  private isReady(submission: Submission | undefined): submission is Submission {
    if (submission === undefined || !reached(this.submitted, submission.waits)) return false;
    if (submission.job !== 0) submission.commandBuffer = commandBufferOf(submission.job);
    return submission.commandBuffer !== 0 || submission.present !== null;
  }

  private submitNext(queue: Queue): boolean {
    const waiting = this.waiting[queue];
    const [first] = waiting;
    if (!this.isReady(first)) return false;
    let count = 1;
    // Batches the primaries that follow, unless one waits for more than the first does, and so would delay it.
    while (
      !first.present &&
      this.isReady(waiting[count]) &&
      !waiting[count].present &&
      reached(first.waits, waiting[count].waits)
    )
      count++;
    const batch = waiting.splice(0, count);
    const { value } = batch[count - 1];
    const primaries = first.present ? [] : batch.map(({ commandBuffer }) => commandBuffer);
    const span = first.present ? presentSpan : submitSpan;
    mark(Mark.resume, Strand.submission);
    for (const { job } of batch) mark(Mark.receive, job);
    const began = span.begin();
    if (first.present) this.driver.present(first.present.texture, first.present.surface, value);
    else this.driver.submit(queue, primaries, first.waits, value);
    span.end(began, count);
    this.submitted[queue] = value;
    const secondaryJobs = batch.flatMap((submission) => submission.secondaryJobs);
    this.inFlight[queue].push({ value, batch, secondaries: secondaryJobs.map(commandBufferOf) });
    for (const job of secondaryJobs) free(job);
    for (const submission of batch) {
      if (submission.job === 0) continue;
      submission.failedStreams = takeFailedStreams(submission.job);
      free(submission.job);
    }
    mark(Mark.end);
    return true;
  }

  private retireCompleted(queue: Queue): boolean {
    const inFlight = this.inFlight[queue];
    if (inFlight.length === 0) return false;
    const completed = this.driver.completed(queue);
    if (inFlight[0].value > completed) return false;
    mark(Mark.resume, Strand.submission);
    while (inFlight.length > 0 && inFlight[0].value <= completed) {
      const [{ value, batch, secondaries }] = inFlight.splice(0, 1);
      for (const submission of batch) {
        const error = submission.present ? undefined : this.driver.retire(submission.commandBuffer);
        if (error) submission.failure = serializeCause(error);
      }
      for (const secondary of secondaries) this.driver.retire(secondary);
      this.completed[queue] = value;
    }
    mark(Mark.end);
    return true;
  }
}
