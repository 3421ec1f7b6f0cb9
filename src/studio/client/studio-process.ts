// One process of a studio, from outside: the calls that it has, their timeouts, and its end. protocol.ts has the rules of
// the messages.
import { type ChildProcess, fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { quote, RenderpipeError } from '../../core.js';
import { type FromProcess, fromSent, type Setup, type ToProcess } from '../protocol.js';
import type { Call } from './call.js';

/** Enough that loading, decoding, drawing and encoding each have one. The models that wait there are limited too. */
const MOST = { calls: 6, bytes: 256 * 2 ** 20 };
/** How much more time a call that was given up may take. After that, only ending the process frees what it holds. */
const GRACE_MS = 2000;
const START_MS = 120_000;
const CLOSE_MS = 10_000;
/**
 * Between the process's reports, a call's time is counted in ticks. A tick that comes late counts no more, because while
 * this thread was blocked, the call's answer may have been stuck behind another's picture.
 */
const TICK_MS = 100;

export interface ProcessEvents {
  /** It may have room for a call. */
  onRoom(): void;
  /** `calls` were not answered. There is an `error` unless the studio ended the process itself. */
  onEnd(calls: Call[], error: RenderpipeError | undefined, wasReady: boolean): void;
}

interface Sent {
  readonly call: Call;
  /** Until its timeout or, once it was given up, until the end of its grace. */
  leftMs: number;
}

const living = new Set<StudioProcess>();

/** A process that is busy would not notice that its parent has gone. */
function killAll(): void {
  for (const each of living) each.kill();
}

const failed = (problem: string): RenderpipeError =>
  new RenderpipeError('RP_STUDIO_FAILED', `the studio's process ${problem}.`);

const notStarted = ({ message }: Error): RenderpipeError => failed(`could not be started (${message})`);

/** Node throws for some failures, such as a lack of memory, and reports others as events. */
function spawn(): ChildProcess {
  // It opens no connection, and Node would parse these at its start.
  const { NODE_EXTRA_CA_CERTS: _, ...env } = process.env;
  try {
    return fork(new URL('../../programs/start-studio.cjs', import.meta.url), {
      // glibc would otherwise keep freed memory in an arena for each of the decoders' and the driver's threads.
      env: { MALLOC_ARENA_MAX: '2', ...env },
      execArgv: process.execArgv.filter((flag) => flag === '--disable-wasm-trap-handler'),
      serialization: 'advanced',
      // What a driver prints must not get into a picture on standard output.
      stdio: ['ignore', 2, 2, 'ipc'],
    });
  } catch (error) {
    throw notStarted(error as Error);
  }
}

export class StudioProcess {
  /** Resolves to the indices of the other devices, if those were asked for. */
  readonly ready: Promise<readonly number[]>;
  readonly ended: Promise<void>;
  readonly #child = spawn();
  readonly #folder = join(tmpdir(), `renderpipe-${randomUUID()}`);
  readonly #events: ProcessEvents;
  readonly #sent = new Map<number, Sent>();
  /** A process that is retiring finishes its calls and takes no more. Once it is ending, nothing that it says counts. */
  #state: 'starting' | 'ready' | 'retiring' | 'ending' = 'starting';
  #error: RenderpipeError | undefined;
  #onReady!: (otherDevices: readonly number[]) => void;
  #nextId = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(setup: Setup, events: ProcessEvents) {
    this.#events = events;
    const child = this.#child;
    let wasReady = false;
    this.ended = new Promise<void>((resolve) => {
      child.once('exit', (code, signal) => {
        this.#end(failed(signal ? `was ended by ${signal}` : `exited with status ${code}`));
        resolve();
      });
      child.on('error', (error) => {
        this.#end(notStarted(error));
        if (child.pid === undefined) resolve();
      });
    }).then(() => {
      clearTimeout(this.#timer);
      this.#removeFolder();
      living.delete(this);
      if (living.size === 0) process.off('exit', killAll);
      const unanswered = [...this.#sent.values()].map(({ call }) => call);
      events.onEnd(
        unanswered.filter(({ isSettled }) => !isSettled),
        this.#error,
        wasReady,
      );
    });
    this.ready = new Promise((resolve, reject) => {
      this.#onReady = (otherDevices) => {
        wasReady = true;
        resolve(otherDevices);
      };
      this.ended.then(() => reject(this.#error));
    });
    // `onEnd` tells of that too.
    this.ready.catch(() => {});
    if (living.size === 0) process.on('exit', killAll);
    living.add(this);
    child.on('message', (message: FromProcess) => this.#receive(message));
    this.#send({ type: 'start', setup, folder: this.#folder });
    this.#after(START_MS, () => this.#end(failed(`did not start within ${START_MS / 1000} s`)));
  }

  get callCount(): number {
    return this.#sent.size;
  }

  hasRoomFor(call: Call): boolean {
    if (this.#state !== 'ready') return false;
    const calls = [...this.#sent.values()].map((sent) => sent.call);
    if (calls.length === 0) return true;
    if (call.runsAlone || calls.some(({ runsAlone }) => runsAlone)) return false;
    const bytes = calls.reduce((sum, { source }) => sum + source.bytes, call.source.bytes);
    return calls.length < MOST.calls && bytes <= MOST.bytes;
  }

  take(call: Call): void {
    const id = this.#nextId++;
    this.#sent.set(id, { call, leftMs: call.timeoutMs });
    this.#keepAlive(true);
    void this.#deliver(id, call);
  }

  /** Has the process drop a call that has been rejected, if it has that call. */
  cancel(call: Call): void {
    for (const [id, sent] of this.#sent) {
      if (sent.call !== call) continue;
      sent.leftMs = GRACE_MS;
      this.#send({ type: 'cancel', id });
    }
  }

  /** Ends the process in good order, or at once if it is starting, or still at work on calls that were given up. */
  close(): Promise<void> {
    this.#keepAlive(true);
    if (this.#timer || this.#sent.size > 0) this.#end(undefined);
    if (this.#state !== 'ending') {
      this.#state = 'ending';
      this.#send({ type: 'close' });
      this.#after(CLOSE_MS, () => this.kill());
    }
    return this.ended;
  }

  kill(): void {
    this.#child.kill('SIGKILL');
    this.#removeFolder();
  }

  async #deliver(id: number, call: Call): Promise<void> {
    const contents = await call.source.read().catch((error) => call.reject(error));
    if (this.#state === 'ending') return;
    if (contents !== undefined && !call.isSettled) {
      this.#send({ type: 'call', id, request: call.requestFor(contents) });
      return;
    }
    this.#sent.delete(id);
    this.#onChange();
  }

  #removeFolder(): void {
    try {
      rmSync(this.#folder, { recursive: true, force: true });
    } catch {
      // The process may still be writing there. It is tried again when that has ended.
    }
  }

  /** A failure to send means that the process has gone, which its exit reports. */
  #send(message: ToProcess): void {
    if (this.#child.connected) this.#child.send(message, () => {});
  }

  /** Under Bun the channel has neither method, and does not keep the program alive. */
  #keepAlive(isBusy: boolean): void {
    for (const handle of [this.#child, this.#child.channel]) handle?.[isBusy ? 'ref' : 'unref']?.();
  }

  #end(error: RenderpipeError | undefined): void {
    if (this.#state === 'ending') return;
    this.#state = 'ending';
    this.#error = error;
    this.#watch(undefined);
    this.#keepAlive(true);
    this.kill();
  }

  #receive(message: FromProcess): void {
    if (this.#state === 'ending') return;
    switch (message.type) {
      case 'working': {
        const sent = this.#sent.get(message.id ?? -1);
        if (sent && !sent.call.isSettled) sent.leftMs = sent.call.timeoutMs - message.usedMs;
        this.#watch(sent);
        return;
      }
      case 'broken':
        this.#end(fromSent(message.error));
        return;
      case 'ready':
        this.#state = 'ready';
        this.#watch(undefined);
        this.#onReady(message.otherDevices);
        break;
      case 'bloated':
        this.#state = 'retiring';
        break;
      case 'done':
        this.#sent.get(message.id)?.call.resolve(message.result);
        this.#sent.delete(message.id);
        break;
      case 'failed':
        this.#sent.get(message.id)?.call.reject(fromSent(message.error));
        this.#sent.delete(message.id);
        break;
      default:
        // Not ours: under `node --watch`, Node tells of each module that it loads.
        return;
    }
    this.#onChange();
  }

  #onChange(): void {
    if (this.#sent.size === 0) {
      if (this.#state === 'retiring') void this.close();
      else this.#keepAlive(false);
    }
    this.#events.onRoom();
  }

  /** Counts the time of this call from now on, and of no other. */
  #watch(sent: Sent | undefined): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (!sent) return;
    const { call } = sent;
    if (sent.leftMs <= 0 && call.isSettled) {
      this.#end(undefined);
      return;
    }
    if (sent.leftMs <= 0) {
      const problem = `${quote(call.source.name)} took over ${call.timeoutMs / 1000} s. Simplify it, or raise \`timeout\`.`;
      call.reject(new RenderpipeError('RP_TIMEOUT', problem));
      this.cancel(call);
    }
    const ms = Math.min(sent.leftMs, TICK_MS);
    this.#after(ms, () => {
      sent.leftMs -= ms;
      this.#watch(sent);
    });
  }

  /** If this thread was busy meanwhile, messages may be waiting that make the action needless. They are read first. */
  #after(ms: number, action: () => void): void {
    clearTimeout(this.#timer);
    const timer = setTimeout(() => setImmediate(() => this.#timer === timer && action()), ms);
    this.#timer = timer;
  }
}
