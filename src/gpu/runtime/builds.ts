// Shaders and pipelines are built on the auxiliary thread, so whether one is valid is known only later. Whatever depends
// on that waits here, in the order of the calls.
import type { RenderpipeError, TaskEvent } from '../../core.js';
import type { Core } from './load.js';

interface Batch {
  readonly built: TaskEvent;
  readonly checks: readonly (() => void)[];
}

export class Builds {
  readonly #core: Core;
  readonly #fail: (error: unknown) => void;
  readonly #batches: Batch[] = [];
  #open: (() => void)[] = [];
  #isScheduled = false;
  #isServing = false;
  readonly #failures = new Map<number, RenderpipeError>();

  constructor(core: Core, fail: (error: unknown) => void) {
    this.#core = core;
    this.#fail = fail;
  }

  /** Runs `check` once all that has been created so far is built, and after the earlier checks. */
  defer(check: () => void): void {
    this.#open.push(check);
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    queueMicrotask(() => {
      this.#isScheduled = false;
      this.seal();
      if (!this.#isServing) void this.#serve();
    });
  }

  /** One wait at a time, since a program that never yields would otherwise pile up one for each batch. */
  async #serve(): Promise<void> {
    this.#isServing = true;
    try {
      while (this.#batches.length > 0) {
        await this.#core.wait(this.#batches[0].built);
        this.settle();
      }
    } catch (error) {
      this.#fail(error);
    }
    this.#isServing = false;
  }

  /** Like `defer`, and at once if nothing is waiting. */
  inOrder(check: () => void): void {
    if (this.#open.length + this.#batches.length === 0) check();
    else this.defer(check);
  }

  settled(): Promise<void> {
    return new Promise((resolve) => this.inOrder(resolve));
  }

  noteFailure(error: RenderpipeError): void {
    this.#failures.set(error.resource as number, error);
  }

  takeFailure(handle: number): RenderpipeError | undefined {
    const failure = this.#failures.get(handle);
    if (failure !== undefined) this.#failures.delete(handle);
    return failure;
  }

  /** Returns the event after which all the checks so far can run, if there are any. */
  seal(): TaskEvent | undefined {
    if (this.#open.length > 0) {
      try {
        const built = this.#core.device.whenBuilt();
        this.#batches.push({ built, checks: this.#open });
        this.#open = [];
      } catch (error) {
        this.#fail(error);
      }
    }
    return this.#batches.at(-1)?.built;
  }

  /** Runs the checks that can run. A program that never yields gets here through its submits. */
  settle(): void {
    this.seal();
    while (this.#batches.length > 0 && this.#core.isDone(this.#batches[0].built)) {
      // It does not wait, but it delivers the errors.
      this.#core.waitSync(this.#batches[0].built);
      for (const check of (this.#batches.shift() as Batch).checks) check();
    }
  }

  /** The runtime is ending, and promises wait for some of the checks. */
  abandon(): void {
    const checks = [...this.#batches.splice(0).flatMap((batch) => batch.checks), ...this.#open.splice(0)];
    for (const check of checks) check();
  }
}
