import { context } from '../../base/context.js';
import { RenderpipeError } from '../../base/errors.js';
import { type Address, i32 } from '../../memory/views.js';
import { atomics } from '../../platform/atomics.js';
import type { TaskEvent } from '../../tasks/events.js';
import { encode, header, Op, wordsOf } from '../driver/stream.js';
import type { Thrown } from '../host.js';
import type { Resource } from '../resources/resource.js';
import {
  allocateInList,
  appendStep,
  discardSteps,
  List,
  listName,
  markFinished,
  Needs,
  reserveInList,
  Status,
  Step,
  StepKind,
  setEvent,
  storeCause,
  storeTextInList,
} from './list-row.js';
import { PendingWrite } from './pending-write.js';
import { UsageScope } from './usage-scope.js';

/** The cost of translating one command outside a pass, counted in draws. */
export const STEP_WEIGHT = 4;
/** Copying this many bytes costs as much as translating a draw. */
export const BYTES_PER_WEIGHT = 4096;

export interface OpenPass {
  readonly name: string;
  /** Closes the pass, and has it skipped. `cause` is from `storeCause`. */
  discard(cause: Address): void;
}

/** One thread's exclusive access to an RHI list. It appends steps, and knows which passes and uploads are open. */
export class ListWriter {
  /** The row of the list, or 0 after `release`. */
  row: Address;
  pass: OpenPass | null = null;
  readonly pendingWrite = new PendingWrite();
  /** The open uploads, by their blocks. */
  uploads = new Map<number, { step: Address; buffer: Resource }>();
  /** A command outside a render pass is recorded in one call, so one scope serves them all. */
  private readonly commandScope = new UsageScope();
  private name = '';
  /** The stored error of this body's first transfer that had no memory. Thousands may follow, and they share it. */
  protected outOfMemoryCause: Address = 0;

  constructor(row: Address) {
    this.row = row;
  }

  static claim(row: Address): ListWriter {
    // A finished list keeps its last claim.
    const finished = atomics.load(i32, row + List.status) !== Status.recording;
    if (!finished && atomics.compareExchange(i32, row + List.claimed, 0, 1) === 0) return new ListWriter(row);
    const problem = finished
      ? 'is finished. Create another, or record with keepOpen'
      : 'is being recorded by another task. Give each task a list of its own';
    throw new RenderpipeError('RP_RHI_LIST_STATE', `${listName(row)} ${problem}.`);
  }

  /** Returns the row, after checking that a command outside a pass may be recorded now. */
  open(): Address {
    if (this.row === 0) {
      throw new RenderpipeError(
        'RP_RHI_LIST_STATE',
        `${this.name} is finished, or was kept past the call that lent it. Record only inside that call.`,
      );
    }
    if (this.pass !== null) throw this.leftOpen(this.pass.name);
    return this.row;
  }

  /** Returns the empty scope in which the next step gathers its uses. */
  scope(): UsageScope {
    // It is not empty if the last command failed a check.
    this.commandScope.abandon();
    return this.commandScope;
  }

  /** Appends a step with one command, and with the uses that `scope` has gathered. */
  command(needs: number, op: number, ...fields: number[]): Address {
    try {
      const stream = allocateInList(this.row, wordsOf(op) + 1);
      i32[encode(stream, op, fields)] = header(Op.end, 1);
      return this.step(StepKind.commands, needs, stream);
    } catch (error) {
      throw this.noteOutOfMemory(error);
    }
  }

  /**
   * Returns `error`, for the caller to throw. If memory ran out, the valid command that it stopped has its target
   * poisoned.
   */
  noteOutOfMemory(error: unknown): unknown {
    if (!(error instanceof RenderpipeError && ['RP_HEAP_FULL', 'RP_TABLE_FULL'].includes(error.code)))
      return error;
    this.outOfMemoryCause ||= storeCause(this.row, error);
    this.discardScope(this.outOfMemoryCause);
    return error;
  }

  /** Appends a discarded step with the uses that `scope` has gathered, which poisons what they write. */
  discardScope(cause: Address): void {
    if (this.commandScope.words > 0 && reserveInList(this.row, Step.words + this.commandScope.words))
      discardSteps([this.step(StepKind.commands, Needs.transfer, 0)], cause);
  }

  step(kind: number, needs: number, stream: Address): Address {
    const step = appendStep(this.row, kind, needs);
    i32[step + Step.stream] = stream;
    i32[step + Step.weight] = STEP_WEIGHT;
    this.commandScope.commit(this.row, step);
    this.pendingWrite.target = 0;
    return step;
  }

  /** Called after each whole command or pass. Under bypass, the immediate list translates it then. */
  ended(): void {}

  /** Appends a debug marker, or the start or end of a debug group. */
  debug(op: number, label: string, depthChange: number): void {
    this.scope();
    this.command(Needs.compute, op, op === Op.popDebugGroup ? 0 : storeTextInList(this.row, String(label)));
    i32[this.row + List.debugDepth] += depthChange;
  }

  /** Names something that is open, if anything is. */
  unclosed(): string | null {
    if (this.pass !== null) return this.pass.name;
    for (const { buffer } of this.uploads.values()) return `an upload to ${buffer}`;
    return this.row !== 0 && i32[this.row + List.debugDepth] > 0 ? 'a debug group' : null;
  }

  /** At the end of a body: discards whatever is still open, and returns the error to throw for that, if any. */
  closeAll(failure?: Thrown): RenderpipeError | null {
    this.commandScope.abandon();
    if (failure?.thrown instanceof RenderpipeError && this.pendingWrite.target !== 0 && this.row !== 0) {
      this.pendingWrite.use(this.commandScope);
      this.discardScope(storeCause(this.row, failure.thrown));
      this.commandScope.abandon();
    }
    this.pendingWrite.target = this.outOfMemoryCause = 0;
    const unclosed = this.unclosed();
    if (unclosed === null) return null;
    const error = this.leftOpen(unclosed);
    const cause = storeCause(this.row, failure === undefined ? error : failure.thrown);
    this.pass?.discard(cause);
    const uploads = Array.from(this.uploads.values(), ({ step }) => step);
    discardSteps(uploads, cause);
    // Nested tasks may still be filling a block, which is freed once its step is passed.
    for (const step of uploads) setEvent(step + Step.after, context.scope.parent as TaskEvent);
    this.uploads.clear();
    while (i32[this.row + List.debugDepth] > 0) this.debug(Op.popDebugGroup, '', -1);
    return error;
  }

  leftOpen(what: string): RenderpipeError {
    return new RenderpipeError(
      'RP_RHI_LIST_STATE',
      `${what} is still open in ${listName(this.row)}. End it first.`,
    );
  }

  /** Ends the claim. A finished list may be freed at any moment, so nothing touches the row afterwards. */
  release(finish: boolean): void {
    const { row } = this;
    this.name = listName(row);
    this.row = 0;
    if (finish) markFinished(row);
    else atomics.store(i32, row + List.claimed, 0);
  }
}
