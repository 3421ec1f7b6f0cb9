// The one place that wires the layers together. It builds each layer's part of a thread's `locals`, hands the earlier
// layers the few later functions that they call, and takes it all down again. wiring-rhi.ts adds a back end to it.
import {
  attachContext,
  context,
  detachContext,
  GAME_THREAD,
  RENDER_THREAD,
  type Role,
} from '../base/context.js';
import { RenderpipeError } from '../base/errors.js';
import { type Locals, locals, useLocals } from '../base/locals.js';
import type { SettingName } from '../base/settings/table.js';
import { settingValues, storeSetting } from '../base/settings/values.js';
import { recordRange } from '../commands/lists/parallel-record.js';
import { replaySlot } from '../commands/lists/replay.js';
import { runGate, runJoin } from '../commands/pipes/gate-join.js';
import { RenderConsumer, RenderWriter } from '../commands/queue/render-queue.js';
import { Results } from '../commands/queue/results.js';
import { applyLiveSettings, share } from '../commands/queue/slots.js';
import { System } from '../commands/queue/system.js';
import { Transfers } from '../commands/queue/transfers.js';
import { runCaughtUp } from '../commands/routing/publish.js';
import { leaveFastPath, routingScopes } from '../commands/routing/scope.js';
import { CleanupQueue, runFramelessCleanups } from '../commands/sync/cleanup.js';
import { runFence } from '../commands/sync/stream-fence.js';
import { dropMemory, i32, regions, useMemory } from '../memory/views.js';
import type { Backend, RhiHost } from '../rhi/host.js';
import { type Duties, messagePumps } from '../tasks/duties.js';
import { FaultState } from '../tasks/faults.js';
import { PromiseWaits } from '../tasks/wait-async.js';
import { announceDefinitions, forgetDefinitions } from '../threads/definitions.js';
import { Phase } from '../threads/lifecycle.js';
import { setPresentThreads, Thread, threadRecord } from '../threads/table.js';
import { TraceWriter } from '../trace/buffer.js';
import { runBeginFrame, runEndFrame } from './frames.js';
import { modeFor, type Plan } from './plan.js';
import type { ThreadSetup } from './setup.js';

const NO_DUTIES: Duties = {
  publish() {},
  pump: () => false,
  pollDelay: () => Number.POSITIVE_INFINITY,
  whyNoWake: () => undefined,
  deliver() {},
};

/** The state of a thread that has no runtime. The compiler checks that no layer's part is missing. */
function createLocals(): Locals {
  return {
    // base, memory, schema, threads, trace
    settings: undefined,
    hasSeenFailure: false,
    wholeViews: new Map(),
    blocks: null,
    peer: null,
    codecs: new Map(),
    objectArguments: { values: [], transfer: [] },
    nameIds: new Map(),
    definitions: [],
    trace: new TraceWriter(),

    // tasks
    duties: NO_DUTIES,
    recordRange,
    toRing: 0,
    madeReady: [],
    isRunningMadeReady: false,
    faults: new FaultState(),
    promiseWaits: new PromiseWaits(),
    onStall: console.warn,
    closeWatch: undefined,

    // commands
    systemCommands: {
      [System.gate]: runGate,
      [System.join]: runJoin,
      [System.fence]: runFence,
      [System.beginFrame]: runBeginFrame,
      [System.endFrame]: runEndFrame,
      [System.list]: replaySlot,
      [System.caughtUp]: runCaughtUp,
    },
    rhi: null,
    dropKept: undefined,
    isSealed: false,
    interceptor: undefined,
    isIntercepting: false,
    takenCommands: new Set(),
    turnedAway: [],
    renderWriter: new RenderWriter(),
    renderConsumer: new RenderConsumer(),
    transfers: new Transfers({}),
    results: new Results(),
    pipeWriters: [],
    pipeOrder: [],
    stopListeners: new Set(),
    nextPipeMode: undefined,
    windowBegan: 0,
    listStorage: null,
    listWriters: new Map(),
    recordedLists: { game: new Map(), other: new Map() },
    gameLists: { handles: new Set(), pruneAt: 64 },
    bundlerDepth: 0,
    bundledFence: undefined,
    cleanups: new CleanupQueue(),
    frameLog: { threads: [], totals: [], joins: [], heapLocks: [] },
    renderStates: [],

    // runtime
    renderFrameBegan: 0,
    eventLoop: { isInUse: false, isAwaitingTurn: false },
    closeListeners: new Set(),
  };
}

useLocals(createLocals());

function dutiesOf(thread: number, plan: Plan): Duties {
  const { renderWriter, renderConsumer, results } = locals;
  const duties = { ...NO_DUTIES };
  if (thread === GAME_THREAD) {
    duties.publish = () => renderWriter.publish();
    duties.deliver = () => {
      results.deliver();
      if (context.waits === 0) runFramelessCleanups();
    };
  }
  if (thread === plan.render) {
    duties.pump = () => renderConsumer.pump();
    duties.pollDelay = () => renderConsumer.pollDelay();
  }
  if (!plan.isShared)
    duties.whyNoWake = () =>
      'a page without cross-origin isolation has no other thread that could end the wait';
  return duties;
}

function roleOf(thread: number): Role {
  if (thread === GAME_THREAD) return 'game';
  return thread === RENDER_THREAD ? 'render' : 'task';
}

/** Fills in memory that is all zeros. */
function initialiseMemory({ thread, settings, plan, firstGeneration }: ThreadSetup): void {
  i32[regions.firstGeneration] = firstGeneration;
  for (const name of Object.keys(settings) as SettingName[]) storeSetting<SettingName>(name, settings[name]);
  setPresentThreads(thread === GAME_THREAD ? plan.present : 1 << thread);
  share('renderThread', plan.render);
  share('pipeMode', modeFor(plan, settings.pipeMode, settings.bypass).pipeMode);
  applyLiveSettings();
}

/** Joins this thread to a runtime. The game thread goes first. */
export function attachThread(setup: ThreadSetup): void {
  const { thread, memory, settings, plan, ports } = setup;
  useMemory(memory);
  attachContext(thread, roleOf(thread));
  locals.settings = settingValues(settings, i32.subarray(regions.settings, regions.heap));
  locals.transfers = new Transfers(ports);
  locals.duties = dutiesOf(thread, plan);
  i32[threadRecord(thread) + Thread.attached] = 1;
  if (thread === GAME_THREAD || !plan.isShared) initialiseMemory(setup);
  announceDefinitions();
}

/** The phase from which this thread may attach to the RHI. */
export function phaseToAttachRhi(plan: Plan): number {
  return context.thread === plan.executor ? Phase.rhiCreated : Phase.deviceOpen;
}

/**
 * `seen` is the context of a module that came through import(). If that belongs to a second copy of the package, it
 * knows nothing of the first one's runtime.
 */
export function requireOneCopy(seen: typeof context): void {
  if (seen === context) return;
  throw new RenderpipeError(
    'RP_THREAD_FAILED',
    'renderpipe was loaded twice, as tsx does for CommonJS. Name your files .mts, or put "type": "module" in package.json. ' +
      "In a page, take any query out of the URL of the worker's bundle, since its chunks import it without one.",
  );
}

/** Loads the back end together with its wiring, which a program that draws nothing can do without. */
export async function loadRhi(
  backend: Backend,
): Promise<{ rhi: RhiHost; attach(plan: Plan): Promise<void> }> {
  const [rhi, { attachRhi, context: seen }] = await Promise.all([backend.load(), import('./wiring-rhi.js')]);
  requireOneCopy(seen);
  return { rhi, attach: (plan) => attachRhi(rhi, plan) };
}

/** Leaves the runtime, so that this thread can join another. */
export function detachThread(): void {
  try {
    locals.rhi?.detach();
  } finally {
    locals.promiseWaits.close();
    locals.transfers.close();
    for (const pump of messagePumps) pump.leaveRuntime();
    forgetDefinitions();
    leaveFastPath(routingScopes[0]);
    useLocals(createLocals());
    detachContext();
    dropMemory();
  }
}
