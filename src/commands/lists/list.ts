// Command lists as users see them: record scopes, close, submit, and the flush scope.

import { context, describePlace, isGameThread, requireRuntime } from '../../base/context.js';
import { quote, RenderpipeError } from '../../base/errors.js';
import { KnownKeys } from '../../base/keys.js';
import { locals } from '../../base/locals.js';
import { i32 } from '../../memory/views.js';
import { cursor, Mismatch, type Type } from '../../schema/type.js';
import type { Writer } from '../queue/writer.js';
import { requireOpen } from '../routing/checks.js';
import { type BoundList, leaveFastPath, routingScope, runSynchronously } from '../routing/scope.js';
import { slotBit, submitToQueues } from './replay.js';
import {
  bindList,
  boundTwice,
  closeList,
  createList,
  findList,
  List,
  listError,
  markSubmitted,
  noteRecording,
  requireList,
  underListLock,
} from './tree.js';
import { noteGameList } from './waits.js';
import { ListWriter } from './writer.js';

interface ListOptions {
  closeOnSubmit?: boolean;
  label?: string;
}

interface RecordOptions {
  onExit?: 'close' | 'submit' | 'close and submit';
}

const listKeys = new KnownKeys<ListOptions>({ closeOnSubmit: 'flag', label: true });
const recordKeys = new KnownKeys<RecordOptions>({ onExit: ['close', 'submit', 'close and submit'] });

/** Commands recorded apart from the queues, with one slot for each pipe and one for the render thread. */
export interface CommandList {
  /**
   * Runs `body` with the list bound to this thread, so that the commands it enqueues go into the list.
   * `onExit` says what to do afterwards, also when `body` throws.
   */
  record<Result>(body: () => Result, options?: RecordOptions): Result;
  /** Ends recording. */
  close(): void;
  /**
   * Fixes the list's place: at the end of `parent`, or else of the list bound on this thread, or else of the
   * queues. It may come before `close`, and what follows then waits for the list.
   */
  submit(parent?: CommandList): void;
}

declare module '../../base/locals.js' {
  interface Locals {
    /** The writers of the lists that are bound on this thread, by handle. */
    listWriters: Map<number, ListWriter>;
  }
}

/** One thread's reference to a list. */
export class ListRef implements CommandList, BoundList {
  /** 0 while a close-on-submit list has nothing in it. */
  #handle: number;
  readonly #label: string | undefined;
  readonly #serial = context.runtimeSerial;
  #isBound = false;
  /** What was done to it while it had no handle. */
  #isClosedEmpty = false;
  #isSubmittedEmpty = false;

  constructor(handle: number, label?: string) {
    this.#handle = handle;
    this.#label = label;
  }

  get #what(): string {
    return this.#label === undefined ? 'a command list' : `command list ${quote(this.#label)}`;
  }

  #requireCurrent(): void {
    if (this.#serial !== context.runtimeSerial)
      throw listError(this.#what, 'belongs to a runtime that has closed.');
    requireOpen(this.#what);
  }

  #requireNotClosedEmpty(): void {
    if (this.#isClosedEmpty) throw listError(this.#what, 'is already closed.');
  }

  /** The list's handle, which a close-on-submit list gets only now. */
  allocate(): number {
    this.#requireCurrent();
    if (this.#handle !== 0) return this.#handle;
    this.#requireNotClosedEmpty();
    this.#handle = createList(this.#label, true);
    if (this.#isBound) this.#bindShared();
    return this.#handle;
  }

  #bindShared(): void {
    underListLock(() => bindList(requireList(this.#handle)));
    locals.listWriters.set(this.#handle, new ListWriter(findList(this.#handle)));
    if (isGameThread()) noteGameList(this.#handle);
  }

  bind(): void {
    this.#requireCurrent();
    if (this.#isBound) throw boundTwice(this.#what);
    if (this.#handle === 0) this.#requireNotClosedEmpty();
    else this.#bindShared();
    this.#isBound = true;
    routingScope().lists.push(this);
    leaveFastPath();
  }

  unbind(): void {
    routingScope().lists.pop();
    leaveFastPath();
    this.#isBound = false;
    if (this.#writer !== undefined) noteRecording(this.#handle, locals.rhi?.creations());
    this.#writer = undefined;
    if (this.#handle === 0) return;
    locals.listWriters.get(this.#handle)?.finish();
    locals.listWriters.delete(this.#handle);
    underListLock(() => {
      i32[findList(this.#handle) + List.boundTo] = 0;
    });
  }

  #writer: ListWriter | undefined;

  writerFor(slot: number): Writer {
    if (this.#writer === undefined) {
      this.#writer = locals.listWriters.get(this.allocate()) as ListWriter;
      noteRecording(this.#handle);
    }
    this.#writer.slots |= slotBit(slot);
    return this.#writer;
  }

  /** Bits as from `slotBit`, for the slots that have commands or may get them through a child. */
  slotsInUse(): number {
    const list = findList(this.allocate());
    const own = locals.listWriters.get(this.#handle)?.slots ?? 0;
    return underListLock(() => (i32[list + List.incompleteChildren] > 0 ? -1 : i32[list + List.slots] | own));
  }

  whileBound(body: () => void): void {
    if (this.#isBound) body();
    else this.record(body);
  }

  record<Result>(body: () => Result, options: RecordOptions = {}): Result {
    recordKeys.check(options, "a command list's record()");
    const { onExit } = options;
    this.bind();
    try {
      return runSynchronously('A record scope', body);
    } finally {
      this.unbind();
      if (onExit?.startsWith('close')) this.close();
      if (onExit?.endsWith('submit')) this.submit();
    }
  }

  close(): void {
    this.#requireCurrent();
    const close = (): void => {
      if (this.#handle !== 0) {
        underListLock(() => closeList(requireList(this.#handle)));
        return;
      }
      this.#requireNotClosedEmpty();
      if (this.#isBound) this.allocate();
      if (this.#isBound) close();
      this.#isClosedEmpty = true;
    };
    // The commands that a transaction keeps for the list come first. An abort must not leave queues waiting.
    const { transaction } = routingScope();
    if (transaction === null) close();
    else transaction.push({ commit: close, abort: close });
  }

  submit(parent?: CommandList): void {
    this.#requireCurrent();
    requireMaySubmit();
    if (parent !== undefined && !(parent instanceof ListRef)) {
      throw new RenderpipeError('RP_BAD_ARGUMENT', 'a parent must be what createCommandList() returned.');
    }
    const { transaction, lists } = routingScope();
    const target = parent ?? (lists.at(-1) as ListRef | undefined);
    if (transaction === null) this.#submitTo(target);
    else transaction.push({ commit: () => this.#submitTo(target), abort() {} });
  }

  #submitTo(parent: ListRef | undefined): void {
    if (this.#handle === 0 && !this.#isBound) {
      if (this.#isSubmittedEmpty) throw listError(this.#what, 'was already submitted.');
      this.#isClosedEmpty = this.#isSubmittedEmpty = true;
    } else if (parent === undefined) {
      submitToQueues(this.allocate());
    } else {
      const [child, above] = [this.allocate(), parent.allocate()];
      locals.listWriters.get(above)?.publish();
      noteRecording(above, parent.#writer === undefined ? locals.rhi?.creations() : undefined);
      underListLock(() => markSubmitted(requireList(child), requireList(above)));
    }
  }

  /** For the flush scope: submits what a close-on-submit list contains, and leaves it empty and open. */
  submitSoFar(): void {
    if (this.#handle === 0 || i32[findList(this.#handle) + List.closeOnSubmit] === 0) return;
    this.#submitTo(routingScope().lists.at(-1) as ListRef | undefined);
    this.#handle = 0;
  }
}

export function requireMaySubmit(): void {
  if (context.scope.role !== 'pipe') return;
  throw new RenderpipeError(
    'RP_WRONG_THREAD',
    `a command list was submitted ${describePlace()}, but a pipe has no place in the other queues. Submit it from ` +
      'the game thread or a task.',
  );
}

/**
 * Makes a command list, which any thread can record without a lock, and which takes its place in the queues when it is
 * submitted. With `closeOnSubmit`, submitting also closes, and the list costs nothing until it has a command.
 *
 * @example
 * const list = createCommandList();
 * list.record(() => enqueue(moveMesh, { id: 7, position: [0, 1, 0] }), { onExit: 'close and submit' });
 */
export function createCommandList(options: ListOptions = {}): CommandList {
  requireRuntime('createCommandList()');
  listKeys.check(options, 'createCommandList()');
  const { closeOnSubmit, label } = options;
  const handle = closeOnSubmit ? 0 : createList(label, false);
  if (handle !== 0 && isGameThread()) noteGameList(handle);
  return new ListRef(handle, label);
}

/** Runs `body` with no list bound, so that a wait in it is not stuck behind this thread's own recording. */
export function inFlushScope<Result>(body: () => Result): Result {
  const { lists } = routingScope();
  const bound = [...lists] as ListRef[];
  try {
    for (const list of bound.toReversed()) {
      list.unbind();
      list.submitSoFar();
    }
    return body();
  } finally {
    for (const list of bound.slice(lists.length)) list.bind();
  }
}

/** Passing a list hands it over: the game thread no longer counts as the one that must close it. */
export const commandListType: Type<CommandList, CommandList> = {
  signature: 'commandList',
  words: 1,
  measure: () => 1,
  write(at, value) {
    if (!(value instanceof ListRef)) throw new Mismatch('a command list', value);
    const handle = value.allocate();
    underListLock(() => {
      i32[requireList(handle) + List.leftToGame] = 0;
    });
    i32[at] = handle;
    return at + 1;
  },
  reader: () => () => new ListRef(i32[cursor.at++]),
};
