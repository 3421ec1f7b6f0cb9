import { context } from '../base/context.js';
import { locals } from '../base/locals.js';
import { now } from '../platform/clock.js';
import { intern } from '../threads/names.js';
import { type Category, categories, isTracing, Phase, RESUMED } from './buffer.js';
import { stamp } from './marks.js';

/** A named stretch of time in the trace. While its category is off, `begin` is one load and `end` one compare. */
export class Span {
  readonly #category: number;
  readonly #name: string;
  #id = 0;
  #idSerial = -1;

  constructor(category: Category, name: string) {
    this.#category = categories.indexOf(category);
    this.#name = name;
  }

  /** The id of the span's name in this runtime. */
  get id(): number {
    if (this.#idSerial !== context.runtimeSerial) {
      this.#id = intern('label', this.#name);
      this.#idSerial = context.runtimeSerial;
    }
    return this.#id;
  }

  /** Returns what `end` needs: the time, or 0 when nothing is being recorded. */
  begin(): number {
    return isTracing(this.#category) ? stamp() : 0;
  }

  /** The span belongs to the pipe whose body or nested task is running, unless another slot is given. */
  end(began: number, count = -1, pipe?: number): void {
    if (began !== 0) this.#record(Phase.span, began, stamp(), count, pipe ?? context.scope.access);
  }

  /** Ends it as a further part of work that an earlier span began. */
  endResumed(began: number, count: number): void {
    if (began !== 0) this.#record(Phase.span | RESUMED, began, stamp(), count, context.scope.access);
  }

  /** A reading of the counter of this name, about one thread or none. */
  sample(time: number, value: number, thread = -1): void {
    this.#record(Phase.counter, time, value, thread);
  }

  /** Ends it as a region, which has a track of its own and need not nest within the thread's spans. */
  endRegion(began: number): void {
    if (began !== 0) this.#record(Phase.region, began, now(), -1);
  }

  /** The tail of an arrow, which `flowEnd` with the same id completes. */
  flowStart(began: number, id: number): void {
    if (began !== 0) this.#record(Phase.flowStart, began, id, -1);
  }

  flowEnd(id: number): void {
    if (isTracing(this.#category)) this.#record(Phase.flowEnd, now(), id, -1);
  }

  #record(phase: number, time: number, value: number, count: number, pipe = 0): void {
    // A promise wait can end after its runtime has closed.
    if (isTracing(this.#category))
      locals.trace.record(phase, this.#category, this.id, time, value, count, pipe);
  }
}

export function defineSpan(category: Category, name: string): Span {
  return new Span(category, name);
}
