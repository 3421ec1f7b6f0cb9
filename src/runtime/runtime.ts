import { platform } from '#platform';
import { requireGameThread } from '../base/context.js';
import { quote, RenderpipeError } from '../base/errors.js';
import { locals } from '../base/locals.js';
import { checkSetting, type SettingName, type Settings } from '../base/settings/table.js';
import { isLive, setting, storeSetting } from '../base/settings/values.js';
import { requireSyncPoint, stopRecording } from '../commands/pipes/window.js';
import { LIST_BUDGET, QUEUE_BUDGET, wakeProducers } from '../commands/queue/budget.js';
import { applyLiveSettings, pipeMode, pipeName } from '../commands/queue/slots.js';
import { leaveFastPath, runSynchronously } from '../commands/routing/scope.js';
import { createFrameLog, type FrameStatistics, readFrameLog } from '../commands/sync/frame-log.js';
import { failure, hasFailed } from '../memory/fatal-error.js';
import { i32 } from '../memory/views.js';
import { throwKeptError } from '../tasks/faults.js';
import { deliver, requireMayBlock } from '../tasks/wait.js';
import { enterPhase, Phase } from '../threads/lifecycle.js';
import { exportTrace } from '../trace/export.js';
import { drain } from './drain.js';
import { Frames, frameSyncSpan } from './frames.js';
import { announceClose } from './on-close.js';
import { type Mode, modeFor, type Plan } from './plan.js';
import { gameBusyScope, type Statistics, StatisticsClock } from './statistics.js';
import { detachThread } from './wiring.js';
import type { JoinThreads } from './worker-threads.js';

/** What `close` resolves to. */
export interface CloseReport {
  /** What was never released, such as `buffer "vertices"`. Close has freed it all the same. */
  readonly leaks: readonly string[];
}

/** The running threads. Every method belongs to the game thread. */
export interface Runtime {
  /** The threading that is in force. */
  readonly mode: Mode;
  /**
   * Runs `body` as one frame, with the pipes recording, and resolves when the game thread may begin the next.
   * The frame lasts until a promise that `body` returns has settled.
   */
  frame<Result>(body: () => Result): Promise<Awaited<Result>>;
  /** The blocking form of `frame`. */
  frameSync<Result>(body: () => Result): Result;
  /** Changes a live setting. */
  set<Name extends SettingName>(name: Name, value: Settings[Name]): void;
  /** Totals since the runtime started. */
  statistics(): Statistics;
  /** The latest frames that the render thread has ended, oldest first: 120 at most. */
  frameStatistics(): FrameStatistics[];
  /** What has been traced so far, as JSON that Perfetto opens. Flush first, to have it whole. */
  trace(): string;
  /** Runs what is still queued, frees everything and ends the threads. It may be called at any time, and again. */
  close(): Promise<CloseReport>;
}

/** Ends the other threads, and lets go of the shared memory. */
export async function tearDown(join: JoinThreads | undefined): Promise<void> {
  enterPhase(Phase.ended);
  await join?.();
  const { closeListeners } = locals;
  const heapBytes = i32.byteLength;
  try {
    detachThread();
  } finally {
    announceClose(closeListeners);
  }
  // V8 does not count shared memory when it decides whether to collect, so the heaps of closed runtimes would pile up
  // until the process could no longer fork. This buffer is never touched, but it is counted.
  try {
    new ArrayBuffer(heapBytes >> 3);
  } catch {
    // With no room for it, V8 has collected already.
  }
}

export class RunningRuntime implements Runtime {
  readonly #plan: Plan;
  readonly #join: JoinThreads | undefined;
  readonly #frames = new Frames();
  readonly #clock = new StatisticsClock();
  /** A program that forgets to close still has its commands run. */
  readonly #cancelAutoClose = platform.beforeExit(() => void this.close());
  #mode: Mode;
  #closed: Promise<CloseReport> | undefined;

  constructor(plan: Plan, join: JoinThreads | undefined) {
    createFrameLog();
    this.#plan = plan;
    this.#join = join;
    this.#mode = this.#wantedMode();
  }

  #wantedMode(): Mode {
    return modeFor(this.#plan, setting('pipeMode'), setting('bypass'));
  }

  #require(action: string): void {
    if (this.#closed !== undefined) {
      throw new RenderpipeError('RP_CLOSED', `${action} was called after close(). Start a new runtime.`);
    }
    requireGameThread(action);
  }

  get mode(): Mode {
    // A new setting is in force only from the next start.
    if (this.#closed === undefined && this.#wantedMode().pipeMode === pipeMode())
      this.#mode = this.#wantedMode();
    return this.#mode;
  }

  async frame<Result>(body: () => Result): Promise<Awaited<Result>> {
    this.#require('frame()');
    this.#frames.begin();
    let result: Result;
    try {
      result = body();
      if (result instanceof Promise) result = await result;
    } finally {
      this.#frames.end();
    }
    if (this.#closed === undefined)
      await this.#frames.takeSyncFence().wait('frame sync', frameSyncSpan, 'patient');
    return result as Awaited<Result>;
  }

  frameSync<Result>(body: () => Result): Result {
    this.#require('frameSync()');
    requireMayBlock('frameSync()', 'frame()');
    this.#frames.begin();
    let result: Result;
    try {
      result = runSynchronously('frameSync()', body);
    } finally {
      this.#frames.end();
    }
    this.#frames.takeSyncFence().waitSync('frame sync', frameSyncSpan, 'patient');
    return result;
  }

  set<Name extends SettingName>(name: Name, value: Settings[Name]): void {
    this.#require('set()');
    checkSetting(name, value);
    if (setting(name) === value) return;
    if (!isLive(name)) {
      throw new RenderpipeError(
        'RP_BAD_SETTING',
        `${quote(name)} is fixed at start. Pass it in start({ settings }).`,
      );
    }
    if (name === 'pipeMode') {
      requireSyncPoint('Changing "pipeMode"');
      this.#mode = this.mode;
      stopRecording();
    }
    storeSetting(name, value);
    if (name === 'pipeMode') locals.nextPipeMode = this.#wantedMode().pipeMode;
    applyLiveSettings();
    leaveFastPath();
    wakeProducers(QUEUE_BUDGET);
    wakeProducers(LIST_BUDGET);
  }

  statistics(): Statistics {
    this.#require('statistics()');
    return this.#clock.read(this.#frames);
  }

  frameStatistics(): FrameStatistics[] {
    this.#require('frameStatistics()');
    return readFrameLog();
  }

  trace(): string {
    this.#require('trace()');
    return exportTrace(this.#clock.origin, { mode: this.mode, gameBusy: gameBusyScope() }, pipeName);
  }

  async close(): Promise<CloseReport> {
    if (this.#closed !== undefined) return this.#closed;
    requireGameThread('close()');
    const report = { leaks: [] as string[] };
    const closing = this.#close(report);
    // Only the first caller is told of an error.
    this.#closed = closing.then(
      () => report,
      () => report,
    );
    await closing;
    return report;
  }

  async #close(report: { leaks: string[] }): Promise<void> {
    this.#cancelAutoClose();
    const knewOfFailure = hasFailed() && locals.hasSeenFailure;
    // Scopes and transactions are synchronous, so after this none is open.
    await undefined;
    try {
      if (knewOfFailure) return;
      if (hasFailed()) throw failure();
      this.#frames.end();
      report.leaks = await drain();
      if (report.leaks.length > 0)
        console.warn(`renderpipe: RP_LEAKED: closed with leaks: ${summarise(report.leaks)}.`);
      deliver();
      throwKeptError();
    } finally {
      this.#frames.abandon();
      await tearDown(this.#join);
    }
  }
}

function summarise(leaks: readonly string[]): string {
  const shown = 20;
  return (
    leaks.slice(0, shown).join(', ') + (leaks.length > shown ? `, and ${leaks.length - shown} more` : '')
  );
}
