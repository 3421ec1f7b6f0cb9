import type { Request } from '../protocol.js';
import type { Source } from './sources.js';

/** So that a stream of calls that hang cannot keep a long one from ever finishing. */
const MOST_RESTARTS = 2;

/** A call, as the studio sees it. It settles once, and may go through more than one process before. */
export class Call {
  readonly source: Source;
  readonly requestFor: (contents: string | Uint8Array) => Request;
  readonly timeoutMs: number;
  readonly result: Promise<unknown>;
  /** A process has died with it. It then gets one to itself, so that a second death is surely its own doing. */
  isSuspect = false;
  /** How many processes have ended without answering it. */
  restarts = 0;
  isSettled = false;
  #resolve!: (result: unknown) => void;
  #reject!: (error: unknown) => void;

  constructor(source: Source, requestFor: Call['requestFor'], timeoutMs: number) {
    this.source = source;
    this.requestFor = requestFor;
    this.timeoutMs = timeoutMs;
    this.result = new Promise((resolve, reject) => {
      [this.#resolve, this.#reject] = [resolve, reject];
    });
  }

  get runsAlone(): boolean {
    return this.isSuspect || this.restarts >= MOST_RESTARTS;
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
