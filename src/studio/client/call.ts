import type { Request } from '../protocol.js';

/** A call, as the studio sees it. It settles once, and may go through more than one process before. */
export class Call {
  readonly request: Request;
  readonly timeoutMs: number;
  readonly result: Promise<unknown>;
  /** A process has died with it. It then gets one to itself, so that a second death is surely its own doing. */
  isSuspect = false;
  isSettled = false;
  #resolve!: (result: unknown) => void;
  #reject!: (error: unknown) => void;

  constructor(request: Request, timeoutMs: number) {
    this.request = request;
    this.timeoutMs = timeoutMs;
    this.result = new Promise((resolve, reject) => {
      [this.#resolve, this.#reject] = [resolve, reject];
    });
  }

  /** The size of the model, if it is given as bytes. */
  get bytes(): number {
    const { source } = this.request.model;
    return typeof source === 'string' ? 0 : source.length;
  }

  resolve(result: unknown): void {
    this.isSettled = true;
    this.#resolve(result);
  }

  reject(error: unknown): void {
    this.isSettled = true;
    this.#reject(error);
  }
}
