// Decides whose time is running. Calls overlap, and one that hogs the thread or the device holds up all the others. So at
// any moment only one call is charged: the one whose step can hold up the most.
import { setImmediate } from 'node:timers/promises';

/** In rising order of that. */
export const Step = { codec: 0, decode: 1, device: 2, load: 3, thread: 4 } as const;
export type Step = (typeof Step)[keyof typeof Step];

export interface Account {
  readonly id: number;
  usedMs: number;
}

interface Running {
  readonly account: Account;
  readonly step: Step;
}

export class Meter {
  readonly #running = new Set<Running>();
  readonly #announce: (account: Account | undefined) => void;
  readonly #sent: () => Promise<void>;
  #charged: Account | undefined;
  #since = 0;

  /** `sent` resolves when no earlier message could hold an announcement back. */
  constructor(announce: (account: Account | undefined) => void, sent: () => Promise<void>) {
    this.#announce = announce;
    this.#sent = sent;
  }

  async during<Result>(account: Account, step: Step, work: () => Result | Promise<Result>): Promise<Result> {
    if (step >= Step.load) {
      await this.#sent();
      // In a turn of its own, so that no other call's work comes between its microtasks.
      await setImmediate();
    }
    const running = { account, step };
    this.#running.add(running);
    this.#update();
    try {
      return await work();
    } finally {
      this.#running.delete(running);
      this.#update();
    }
  }

  /** For synchronous work. A promise that it returns is awaited as the step `then`. */
  async block<Result>(
    account: Account,
    work: () => Result | Promise<Result>,
    then: Step = Step.codec,
  ): Promise<Result> {
    const { result } = await this.during(account, Step.thread, async () => {
      const result = Promise.resolve(work());
      result.catch(() => {});
      // The runtime does its part of the work in microtasks, which all come before this tick.
      await new Promise((resolve) => process.nextTick(resolve));
      return { result };
    });
    return this.during(account, then, () => result);
  }

  #update(): void {
    let top: Running | undefined;
    for (const running of this.#running) if (!top || running.step > top.step) top = running;
    if (top?.account === this.#charged) return;
    const now = performance.now();
    if (this.#charged) this.#charged.usedMs += now - this.#since;
    [this.#charged, this.#since] = [top?.account, now];
    this.#announce(this.#charged);
  }
}
