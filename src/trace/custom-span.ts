import { quote, RenderpipeError } from '../base/errors.js';
import { suggest } from '../base/spelling.js';
import { type Category, categories } from './buffer.js';
import { defineSpan } from './spans.js';

/** A kind of span. Each has a setting that switches it off, such as `trace.task`. */
export type TraceCategory = Category;

/** Times a piece of your own code. It allocates nothing, and does nothing while its category is not traced. */
export interface TraceSpan {
  /** Returns the value to give to `end`. */
  begin(): number;
  /** Records the span on the calling thread. `count` is shown with it, such as the number of things that it covered. */
  end(began: number, count?: number): void;
}

/**
 * Declares a span of your own, which any thread may record any number of times.
 *
 * @example
 * const physics = defineTraceSpan('task', 'Physics');
 *
 * const began = physics.begin();
 * world.step();
 * physics.end(began, world.bodies.length);
 */
export function defineTraceSpan(category: TraceCategory, name: string): TraceSpan {
  if (!categories.includes(category)) {
    const advice = suggest(category, categories);
    throw new RenderpipeError(
      'RP_BAD_DEFINITION',
      `there is no trace category ${quote(category)}. ${advice}`,
    );
  }
  if (typeof name !== 'string' || name === '')
    throw new RenderpipeError('RP_BAD_DEFINITION', 'a span needs a name. Give one after its category.');
  return defineSpan(category, name);
}
