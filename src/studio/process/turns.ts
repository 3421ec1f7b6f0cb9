/** Runs one piece of asynchronous work at a time, in the order of asking. */
export class Turns {
  #last: Promise<unknown> = Promise.resolve();

  /** Work that is aborted while it waits rejects at once, and is never begun. */
  take<Result>(signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const abort = (): void => reject(signal.reason);
      signal.addEventListener('abort', abort);
      this.#last = this.#last.then(() => {
        signal.removeEventListener('abort', abort);
        return signal.aborted ? undefined : work().then(resolve, reject);
      });
    });
  }
}
