import { context } from '../../base/context.js';
import { RenderpipeError } from '../../base/errors.js';
import { type Address, i32 } from '../../memory/views.js';
import { atomics } from '../../platform/atomics.js';
import type { TaskEvent } from '../../tasks/graph.js';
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

/** What a command outside a pass costs to translate, in draws, and how many copied bytes cost as much as a draw. */
export const STEP_WEIGHT = 4;
export const BYTES_PER_WEIGHT = 4096;

export interface OpenPass {
  readonly name: string;
  /** `cause` is from `storeCause`. */
  discard(cause: Address): void;
}

/** One thread's claim on a list: appends its steps, and knows what is open in it. */
export class ListWriter {
  /** 0 once the claim has ended. */
  row: Address;
  pass: OpenPass | null = null;
  readonly pendingWrite = new PendingWrite();
  uploads = new Map<number, { step: Address; buffer: Resource }>();
  private readonly commandScope = new UsageScope();
  private name = '';
  /** Why the first transfer of this body had no memory. Thousands may follow, and they share it. */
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

  /** The row, for recording something outside any pass. */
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

  /** The scope for the next step. */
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

  /** Returns `error`, which stops a sound command. If that is for want of memory, its target is left damaged. */
  noteOutOfMemory(error: unknown): unknown {
    if (!(error instanceof RenderpipeError && ['RP_HEAP_FULL', 'RP_TABLE_FULL'].includes(error.code)))
      return error;
    this.outOfMemoryCause ||= storeCause(this.row, error);
    this.discardScope(this.outOfMemoryCause);
    return error;
  }

  /** Appends a discarded step with the uses that `scope` has gathered. */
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

  /** After each whole command or pass. */
  ended(): void {}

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

  /** Discards what is open, and returns the error that leaving it open deserves. */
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
    this.pass = null;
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
