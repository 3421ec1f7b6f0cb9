const POLL_MS = 2;

/**
 * Submits nothing, again and again, while work is on the GPU. Firefox resolves `onSubmittedWorkDone` and `mapAsync`
 * when it handles a submit, and otherwise only every 100 ms (Mozilla bug 1870699).
 */
export class QueuePoller {
  private readonly queue: GPUQueue;
  private latest: Promise<unknown> | undefined;
  private timer: ReturnType<typeof setInterval> | undefined;

  constructor(queue: GPUQueue) {
    this.queue = queue;
  }

  /** `done` takes the place of the promise before it, and must not settle earlier than that one. */
  pollUntil(done: Promise<unknown>): void {
    this.latest = done;
    this.timer ??= setInterval(() => this.queue.submit([]), POLL_MS);
    void done.finally(() => {
      if (this.latest === done) this.stop();
    });
  }

  stop(): void {
    clearInterval(this.timer);
    this.timer = undefined;
  }
}
