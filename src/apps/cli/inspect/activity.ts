// Says which span a thread was in at each moment.
import { groupBy, isFrame, parentsOf } from './measures.js';
import type { Span } from './read.js';

/** Until `end`, and from the end of the stretch before, `span` was the innermost on its thread. */
export interface Stretch {
  readonly end: number;
  readonly span: Span | undefined;
}

function stretchesOf(spans: readonly Span[]): Stretch[] {
  const parents = parentsOf(spans);
  const stretches: Stretch[] = [];
  let open: Span | undefined;
  const closeUpTo = (outer: Span | undefined): void => {
    for (; open !== undefined && open !== outer; open = parents.get(open))
      stretches.push({ end: open.end, span: open });
  };
  for (const span of spans) {
    closeUpTo(parents.get(span));
    stretches.push({ end: span.begin, span: open });
    open = span;
  }
  closeUpTo(undefined);
  stretches.push({ end: Infinity, span: undefined });
  return stretches;
}

/** Frames are left out, since they say nothing of what was done in them. */
export class Activity {
  readonly #threads = new Map<string, { stretches: Stretch[]; next: number }>();

  constructor(threads: readonly string[], spans: readonly Span[]) {
    const spansOf = groupBy(
      spans.filter((span) => !isFrame(span)),
      ({ thread }) => thread,
    );
    for (const name of threads)
      this.#threads.set(name, { stretches: stretchesOf(spansOf.get(name) ?? []), next: 0 });
  }

  /** The stretch that goes on from `time`. A thread's times must be asked for in order. */
  after(thread: string, time: number): Stretch {
    const own = this.#threads.get(thread) as { stretches: Stretch[]; next: number };
    while (own.stretches[own.next].end <= time) own.next++;
    return own.stretches[own.next];
  }
}
