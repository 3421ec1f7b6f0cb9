import { SingleBar } from 'cli-progress';

export interface Progress {
  update(done: number): void;
  /** It may be called again. */
  stop(): void;
}

let shown: { readonly bar: SingleBar; readonly total: number; done: number } | undefined;

/** The bar appears only on a terminal. Leaving line wrapping alone means that Ctrl-C has nothing to restore. */
export function startProgress(total: number, noun: string): Progress {
  const bar = new SingleBar({
    format: `{bar} {value}/{total} ${noun}, {eta} s left`,
    barCompleteChar: '█',
    barIncompleteChar: '░',
    clearOnComplete: true,
    linewrap: true,
  });
  const state = { bar, total, done: 0 };
  if (total > 0) bar.start(total, 0);
  if (bar.isActive) shown = state;
  return {
    update(done) {
      state.done = done;
      bar.update(done);
    },
    stop() {
      bar.stop();
      if (shown === state) shown = undefined;
    },
  };
}

/** Takes the bar away meanwhile. It returns to the line where it started, and would erase what was printed there. */
export function aboveProgress(print: () => void): void {
  shown?.bar.stop();
  print();
  shown?.bar.start(shown.total, shown.done);
}
