// The planner walks the steps of each RHI list, in submit order. It works out barriers from their uses, gathers the
// steps into primary command buffers, and decides which thread translates each.
//
// It never blocks. A step that is not ready is tried again when this thread is woken, by whoever finishes the list or
// range, creates the resource or triggers the event.
import { setting } from '../../base/settings/values.js';
import { type Address, f64, i32 } from '../../memory/views.js';
import { atomics } from '../../platform/atomics.js';
import { now } from '../../platform/clock.js';
import { NO_EVENT, signal, type TaskEvent, watch, whenAll } from '../../tasks/events.js';
import { causesOfFailure } from '../../tasks/failed-events.js';
import { reportError, serializeCause } from '../../tasks/faults.js';
import { Mark, mark } from '../../trace/marks.js';
import { rhiContext } from '../context.js';
import { Queue } from '../driver/driver.js';
import { canBeSplit } from '../pass-codec.js';
import {
  freeListRow,
  freePages,
  getEvent,
  List,
  ListKind,
  listRowOf,
  Needs,
  Status,
  Step,
  StepKind,
} from '../record/list-row.js';
import { BYTES_PER_WEIGHT, STEP_WEIGHT } from '../record/list-writer.js';
import { MAX_RANGES_PER_THREAD } from '../record/parallel-ranges.js';
import { dropUses } from '../record/usage-scope.js';
import { Shared } from '../shared-state.js';
import { type Forecast, Journal } from './journal.js';
import { Primary, PrimaryScratch } from './primary.js';
import { drawsIn, type Run, splitRuns } from './split.js';
import { StepUses, UNRECORDED } from './step-uses.js';
import { isFinished, rangeListsOf, retireUnused, runsOf, stepOfRange } from './steps.js';
import type { Submission, Timelines } from './timelines.js';
import type { TrackedResource } from './tracked-resource.js';
import {
  canTranslateOnWorkers,
  launchPrimary,
  launchSecondary,
  minDrawsPerChunk,
  secondariesAllowed,
  translatePrimary,
} from './translation.js';

/** The queue for work with these needs: one of its own where the device has it and the setting allows. */
export function queueFor(needs: number): Queue {
  const { computeQueue, transferQueue } = rhiContext().device;
  if (needs === Needs.transfer && transferQueue && setting('rhi.transferQueue')) return Queue.transfer;
  return needs === Needs.compute && computeQueue && setting('rhi.computeQueue')
    ? Queue.compute
    : Queue.graphics;
}

function queueOfList(row: Address): Queue {
  const kind = i32[row + List.kind];
  const needs = i32[row + List.needs];
  if (kind === ListKind.compute) return queueFor(Math.max(needs, Needs.compute));
  return kind !== ListKind.immediate && needs === Needs.transfer ? queueFor(needs) : Queue.graphics;
}

function minWeightForWorker(): number {
  return setting('rhi.parallelPasses') && canTranslateOnWorkers()
    ? setting('rhi.minDrawsPerPrimary')
    : Infinity;
}

/** WebGPU loses a whole command buffer when memory runs out, so a transfer that may well cause that gets its own. */
const LARGE_TRANSFER_WEIGHT = (16 << 20) / BYTES_PER_WEIGHT;

const CREATION = 'a resource to be created';

/** The list being planned. */
interface Progress {
  readonly queue: Queue;
  step: Address;
  readonly rangeLists: number[];
  readonly events: TaskEvent[];
  readonly journal: Journal;
  /** How many dispatches of an optional compute pass are still to be left out. */
  stepsToLeaveOut: number;
}

export class Planner {
  primariesClosed = 0;
  /** With `rhi.asyncPrimaries` off: the event of the secondaries that all further planning waits for. */
  awaited: TaskEvent = NO_EVENT;
  /** What the last `plan` had to wait for, for stall reports. */
  blockedOn: string | null = null;
  private readonly timelines: Timelines;
  private readonly uses: StepUses;
  private readonly scratch = new PrimaryScratch();
  private primary: Primary | null = null;
  private progress: Progress | null = null;
  /** Those of the lists that the GPU has not finished, oldest first. */
  private readonly journals: Journal[] = [];
  private readonly spareJournals: Journal[] = [];

  constructor(timelines: Timelines, tracked: readonly (TrackedResource | undefined)[]) {
    this.timelines = timelines;
    this.uses = new StepUses(tracked);
  }

  get hasOpenPrimary(): boolean {
    return this.primary !== null;
  }

  /** Plans as much of the list as can be, and returns whether that was all. */
  plan(list: number): boolean {
    const row = listRowOf(list);
    this.blockedOn = null;
    if (!isFinished(list)) return this.waitFor('a submitted RHI list to be finished');
    mark(Mark.receive, row);
    this.progress ??= {
      queue: queueOfList(row),
      step: i32[row + List.firstStep],
      rangeLists: [],
      events: [],
      journal: this.beginJournal(),
      stepsToLeaveOut: 0,
    };
    const { progress } = this;
    for (; this.resume() && progress.step !== 0; progress.step = i32[progress.step + Step.next]) {
      if (!this.planStep(progress)) return false;
    }
    if (this.awaited !== NO_EVENT) return false;
    this.progress = null;
    this.timelines.whenSubmitted(() => {
      for (const rangeList of progress.rangeLists) {
        freePages(listRowOf(rangeList));
        freeListRow(rangeList);
      }
      freePages(row);
      atomics.store(i32, row + List.status, Status.submitted);
    });
    this.timelines.whenCompleted(() => {
      progress.journal.propagatePoison();
      this.journals.shift();
      this.spareJournals.push(progress.journal);
      freeListRow(list);
      for (const event of progress.events) signal(event);
    });
    return true;
  }

  /** Sends the open primary to be translated: on a worker when it is worth one, and otherwise here. */
  closePrimary(): void {
    const { primary } = this;
    if (primary === null || this.awaited !== NO_EVENT) return;
    this.primary = null;
    this.primariesClosed++;
    const job = primary.createJob();
    if (primary.prerequisites.length === 0 && !primary.isWorthAWorker) translatePrimary(job);
    else {
      primary.submission.launchedAt = now();
      primary.submission.task = launchPrimary(job, primary.prerequisites);
    }
  }

  private beginJournal(): Journal {
    const journal = this.spareJournals.pop() ?? new Journal();
    journal.begin();
    this.journals.push(journal);
    return journal;
  }

  private waitFor(blockedOn: string): false {
    this.blockedOn = blockedOn;
    return false;
  }

  private resume(): boolean {
    if (this.awaited === NO_EVENT) return true;
    if (!watch(this.awaited)) return false;
    mark(Mark.after, this.awaited);
    this.awaited = NO_EVENT;
    return true;
  }

  private planStep(progress: Progress): boolean {
    const { step } = progress;
    const filled = getEvent(step + Step.after);
    if (!watch(filled)) {
      // By the time of closing, nobody is left to fill the upload.
      if (atomics.load(i32, rhiContext().shared + Shared.closing) === 0)
        return this.waitFor('an upload to be filled');
      i32[step + Step.discarded] = 1;
    }
    if (filled !== NO_EVENT) mark(Mark.after, filled);
    if (i32[step + Step.kind] === StepKind.pass) return this.planPass(progress);
    const { uses } = this;
    if (i32[step + Step.optionalSteps] > 0 && !this.judgeOptionalDispatches(progress))
      return this.waitFor(CREATION);
    if (progress.stepsToLeaveOut > 0) {
      progress.stepsToLeaveOut--;
      dropUses(step);
      return true;
    }
    uses.begin();
    if (!uses.gather(step)) return this.waitFor(CREATION);
    if (filled !== NO_EVENT) for (const cause of causesOfFailure(filled)) uses.fail(cause);
    const outcome = uses.causes ?? this.add(step, progress.queue);
    uses.note(step, progress.journal);
    dropUses(step);
    progress.journal.endStep(step, outcome);
    if (getEvent(step + Step.done) !== NO_EVENT) progress.events.push(getEvent(step + Step.done));
    return true;
  }

  /** An optional compute pass runs whole or not at all. Returns false if one of its resources has not been created yet. */
  private judgeOptionalDispatches(progress: Progress): boolean {
    const steps = [progress.step];
    while (steps.length < i32[progress.step + Step.optionalSteps])
      steps.push(i32[steps[steps.length - 1] + Step.next]);
    this.uses.begin();
    if (!steps.every((step) => this.uses.gather(step))) return false;
    if (this.wouldFail(steps)) progress.stepsToLeaveOut = steps.length;
    return true;
  }

  /** Whether these steps, whose uses have been gathered, cannot run or would read poison. */
  private wouldFail(steps: readonly Address[]): boolean {
    const { uses, journals } = this;
    if (uses.causes !== null) return true;
    const first = journals.findIndex((journal) => journal.movesPoison);
    if (first < 0 && !uses.hasPoison()) return false;
    const forecast: Forecast = new Map();
    if (first >= 0) for (const journal of journals.slice(first)) journal.addTo(forecast);
    const own = new Journal();
    for (const step of steps) uses.note(step, own);
    return own.readsPoison(forecast);
  }

  private planPass(progress: Progress): boolean {
    const { step } = progress;
    const { uses } = this;
    const rangeLists = rangeListsOf(step);
    if (!rangeLists.every(isFinished)) return this.waitFor('a range of drawParallel to be recorded');
    for (const rangeList of rangeLists) mark(Mark.receive, listRowOf(rangeList));
    // A range whose loop could not even start has no step.
    const rangeSteps = rangeLists.map(stepOfRange).filter((rangeStep) => rangeStep !== 0);
    const steps = [step, ...rangeSteps];
    uses.begin();
    if (!steps.every((each) => uses.gather(each))) return this.waitFor(CREATION);
    const conflict = i32[step + Step.discarded] ? null : uses.conflict();
    if (conflict !== null) uses.fail(serializeCause(conflict));
    if (rangeSteps.length < rangeLists.length) uses.fail(UNRECORDED);
    const isLeftOut = i32[step + Step.optionalSteps] > 0 && this.wouldFail(steps);
    if ((isLeftOut || uses.causes !== null) && !retireUnused(rangeSteps)) return false;
    if (conflict !== null) reportError(conflict);
    if (!isLeftOut) {
      const outcome = uses.causes ?? this.add(step, progress.queue);
      for (const each of steps) uses.note(each, progress.journal);
      progress.journal.endStep(step, outcome);
    }
    for (const each of steps) dropUses(each);
    progress.rangeLists.push(...rangeLists);
    return true;
  }

  /** Puts a step that can run into the open primary, behind its barriers. */
  private add(step: Address, queue: Queue): Submission {
    const kind = i32[step + Step.kind];
    const isLarge = kind === StepKind.commands && i32[step + Step.weight] >= LARGE_TRANSFER_WEIGHT;
    if (isLarge || this.primary?.submission.queue !== queue) this.closePrimary();
    this.primary ??= new Primary(this.timelines.reserve(queue), this.scratch, minWeightForWorker());
    const { primary } = this;
    primary.synchronise(this.uses);
    if (kind === StepKind.pass) this.addPass(primary, step);
    else if (kind === StepKind.present)
      this.addPresent(this.uses.resources[0], f64[(step + Step.surface) / 2]);
    else {
      primary.addStream(i32[step + Step.stream]);
      primary.weight += i32[step + Step.weight];
    }
    if (isLarge || primary.prerequisites.length > 0 || primary.isWorthAWorker) this.closePrimary();
    return primary.submission;
  }

  private addPass(primary: Primary, step: Address): void {
    const pass = i32[step + Step.pass];
    const runs = runsOf(step);
    const minDraws = secondariesAllowed() && canBeSplit(pass) ? minDrawsPerChunk() : Infinity;
    const groups = splitRuns(runs, minDraws, (rhiContext().workers + 1) * MAX_RANGES_PER_THREAD);
    const streamsOf = (group: readonly Run[]) => group.map(({ stream }) => stream);
    primary.weight += STEP_WEIGHT + (groups === null ? drawsIn(runs) : 0);
    if (groups === null) {
      primary.addWholePass(pass, streamsOf(runs));
      return;
    }
    primary.addSplitPass(
      pass,
      groups.map((group) => group[0].secondary ?? launchSecondary(pass, streamsOf(group), drawsIn(group))),
    );
    if (!setting('rhi.asyncPrimaries')) this.awaited = whenAll(primary.prerequisites.splice(0));
  }

  private addPresent(texture: TrackedResource, surface: number): void {
    this.closePrimary();
    const submission = this.timelines.reserve(Queue.graphics);
    submission.present = { texture: texture.handle, surface };
    texture.noteUse(Queue.graphics, submission.value);
  }
}
