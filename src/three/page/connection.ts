// The page's end of one renderer on a render thread: its frames, its requests, and what the thread reports.
import { RenderpipeError } from '../../base/errors.js';
import type { Frame, Reply, Report, Traits } from '../protocol.js';
import type { Packet } from './frames/outbox.js';
import type { Pass } from './frames/passes.js';
import { FrameQueue } from './frames/queue.js';
import type { Listener, RenderThread } from './render-thread.js';

/** What the connection tells. */
export interface Client {
  counts: { sent: number; skipped: number };
  onReport(report: Report, spare: ArrayBuffer | undefined): void;
  onEvent(type: string): void;
  onError(error: unknown): void;
}

interface Settlers<Type> {
  resolve(value: Type): void;
  reject(error: unknown): void;
}

const closedError = (): RenderpipeError =>
  new RenderpipeError('RP_CLOSED', 'the renderer was disposed of before this was done.');

export class Connection implements Listener {
  /** Set before the first frame. */
  client: Client | undefined;
  readonly opened: Promise<Traits>;
  /** Why nothing more can be drawn. */
  failure: { error: unknown } | undefined;
  readonly #thread: RenderThread;
  readonly #id: number;
  readonly #frameLag: number;
  #queue: FrameQueue | undefined;
  #opening!: Settlers<Traits>;
  readonly #requests = new Map<number, Settlers<unknown>>();
  #lastRequest = 0;
  #onClosed: (() => void) | undefined;
  /** Set by `close`. Frames are then ignored, and requests rejected. */
  #closed: Promise<void> | undefined;

  constructor(thread: RenderThread, parameters: object, frameLag: number, countsFrames: boolean) {
    this.#thread = thread;
    this.#frameLag = frameLag;
    this.opened = new Promise((resolve, reject) => {
      this.#opening = { resolve, reject };
    });
    // A renderer that was made synchronously hears of a failure as its client.
    this.opened.catch(() => {});
    this.#id = thread.open(this, parameters, countsFrames);
    thread.owed.add(this);
  }

  get queue(): FrameQueue {
    this.#queue ??= new FrameQueue(
      (frames, transfers) => this.#post(frames, transfers),
      this.#frameLag,
      (this.client as Client).counts,
    );
    return this.#queue;
  }

  #post(frames: Frame[], transfers: Transferable[]): void {
    try {
      this.#thread.post([this.#id, 'frames', frames], transfers);
    } catch (cause) {
      // The mirror lacks these changes for good.
      const error = new RenderpipeError('RP_THREAD_FAILED', `a frame could not be sent: ${cause}`, { cause });
      queueMicrotask(() => this.hear(['failed', error]));
    }
  }

  send(packet: Packet, passes: Pass[], mayRepeat: boolean): void {
    if (this.failure !== undefined || this.#closed !== undefined) return;
    this.#thread.owed.add(this);
    this.queue.add(packet, passes, mayRepeat);
  }

  /** A number for a step to carry, and the promise that its result settles. */
  request(): [request: number, result: Promise<unknown>] {
    const request = ++this.#lastRequest;
    if (this.#closed !== undefined) return [request, Promise.reject(closedError())];
    this.#thread.owed.add(this);
    return [request, new Promise((resolve, reject) => this.#requests.set(request, { resolve, reject }))];
  }

  hear(reply: Reply): void {
    switch (reply[0]) {
      case 'drawn':
        this.client?.onReport(reply[1], reply[2]);
        this.queue.answer();
        break;
      case 'resolved':
      case 'rejected':
        this.#requests.get(reply[1])?.[reply[0] === 'resolved' ? 'resolve' : 'reject'](revive(reply[2]));
        this.#requests.delete(reply[1]);
        break;
      case 'opened':
        this.#opening.resolve(reply[1]);
        break;
      case 'event':
        this.client?.onEvent(reply[1]);
        break;
      case 'error':
        this.client?.onError(revive(reply[1]));
        break;
      case 'failed':
        this.#fail(revive(reply[1]));
        break;
      case 'closed':
        this.#end(closedError());
    }
    const isOwed = this.#requests.size > 0 || this.#queue?.isIdle === false || this.#onClosed !== undefined;
    if (!isOwed) this.#thread.owed.delete(this);
  }

  #fail(error: unknown): void {
    if (this.failure !== undefined) return;
    this.failure = { error };
    this.#end(error);
    this.client?.onError(error);
  }

  #end(error: unknown): void {
    this.#opening.reject(error);
    this.#queue?.end(this.failure?.error);
    for (const { reject } of this.#requests.values()) reject(error);
    this.#requests.clear();
    this.#onClosed?.();
    this.#onClosed = undefined;
  }

  /** Resolves when the frames so far have been drawn, and the renderer is freed. */
  close(): Promise<void> {
    if (this.failure !== undefined) return Promise.resolve();
    this.#closed ??= new Promise((resolve) => {
      this.#onClosed = resolve;
      this.#thread.owed.add(this);
      this.#thread.beginClosing(this.#id);
      this.queue.drain(() => this.#thread.post([this.#id, 'close']));
    });
    return this.#closed;
  }
}

/** An error crosses threads without its class or its code, but ours have the code in their message. */
function revive(value: unknown): unknown {
  const [, code, text] = (value instanceof Error && /^(RP_[A-Z_]+): (.*)$/s.exec(value.message)) || [];
  if (code === undefined || value instanceof RenderpipeError) return value;
  return new RenderpipeError(code as RenderpipeError['code'], text);
}
