import type { Account, Meter, Step } from './meter.js';

/** A call, as the process that works on it sees it. Once it is cancelled, it begins no further step. */
export class Call implements Account {
  readonly id: number;
  /** By `performance.now()`. */
  readonly madeAt = performance.now();
  usedMs = 0;
  readonly #meter: Meter;
  readonly #cancelled = new AbortController();

  constructor(id: number, meter: Meter) {
    this.id = id;
    this.#meter = meter;
  }

  get signal(): AbortSignal {
    return this.#cancelled.signal;
  }

  cancel(): void {
    this.#cancelled.abort();
  }

  during<Result>(step: Step, work: () => Result | Promise<Result>): Promise<Result> {
    return this.#meter.during(this, step, () => this.#begin(work));
  }

  /** For work that other calls may share, which so begins even if this one is cancelled. */
  charge<Result>(step: Step, work: () => Promise<Result>): Promise<Result> {
    return this.#meter.during(this, step, work);
  }

  /** For synchronous work. A promise that it returns is awaited as the step `then`. */
  block<Result>(work: () => Result | Promise<Result>, then?: Step): Promise<Result> {
    return this.#meter.block(this, () => this.#begin(work), then);
  }

  /** A cancellation that came during one long step is read only in the turn that the meter takes before the next. */
  #begin<Result>(work: () => Result): Result {
    this.signal.throwIfAborted();
    return work();
  }
}
