import { SingleBar } from 'cli-progress';

/** It appears only on a terminal. Leaving line wrapping alone means that Ctrl-C has nothing to restore. */
export function progressBar(noun: string): SingleBar {
  return new SingleBar({
    format: `{bar} {value}/{total} ${noun}, {eta} s left`,
    barCompleteChar: '█',
    barIncompleteChar: '░',
    clearOnComplete: true,
    forceRedraw: true,
    linewrap: true,
  });
}
