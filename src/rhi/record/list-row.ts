// An RHI list in shared memory: a row in the table of lists, pages that it allocates from, and a chain of steps in
// those pages. A step is the unit that barriers go between: a render pass, a dispatch or one other command. It has its
// commands, and its uses: the resources that it reads and writes.
//
// One recorder at a time claims the row, and writes the list with plain stores. Finishing stores the status and wakes
// the executor, which reads nothing else of the list until it sees that status. The executor frees the pages once the
// list is submitted, and the handle once the GPU is done.
import { quote, RenderpipeError } from '../../base/errors.js';
import { type Block, heap } from '../../memory/blocks.js';
import { HandlePool, type Handles, MAX_HANDLES } from '../../memory/handles.js';
import { allocate, free, storeText, tryAllocate } from '../../memory/heap.js';
import { loadText, textWords, writeText } from '../../memory/text.js';
import { type Address, f64, i32, layout } from '../../memory/views.js';
import { atomics } from '../../platform/atomics.js';
import type { TaskEvent } from '../../tasks/events.js';
import { errorHere, reportError, serializeCause } from '../../tasks/faults.js';
import { ring } from '../../threads/table.js';
import { Mark, mark } from '../../trace/marks.js';
import { rhiContext } from '../context.js';
import type { RhiListHandle } from '../descriptors.js';
import type { RhiListStatus } from '../device-api.js';
import { MessageKind } from '../mailbox.js';

export const MAX_LISTS = 32_768;

/** Lists have the last indices, which `rhi.maxResources` leaves free, so no handle is both a list's and a resource's. */
const LIST_MARK = MAX_HANDLES - MAX_LISTS;

export function listHandles(address: Address): Handles {
  const pool = new HandlePool(address);
  return {
    allocate() {
      const handle = pool.allocate();
      return handle === 0 ? 0 : handle | LIST_MARK;
    },
    free: (list) => pool.free(list ^ LIST_MARK),
    isLive: (list) => pool.isLive(list ^ LIST_MARK),
    live: () => pool.live().map((handle) => handle | LIST_MARK),
  };
}

export const List = layout(
  'kind',
  'label',
  'status',
  // 1 while a recorder has it.
  'claimed',
  // 1 once the user has submitted it.
  'enqueued',
  // A `Needs`: the least capable queue that can run all of it.
  'needs',
  'debugDepth',
  'firstStep',
  'lastStep',
  // The chain of its pages, and the free space in the current one.
  'pages',
  'cursor',
  'limit',
  // A chain of the other heap blocks that are freed with the pages.
  'owned',
);

/** The user creates `ordinary` and `compute` lists. A `range` list has one step: one range of a `drawParallel`. */
export const ListKind = { ordinary: 0, compute: 1, pipe: 2, immediate: 3, range: 4 } as const;
export const Status = { recording: 0, finished: 1, submitted: 2 } as const;
/** What a queue must be able to do to run a step. */
export const Needs = { transfer: 0, compute: 1, graphics: 2 } as const;

export const Step = layout(
  // Events, of two words each. The step waits for `after`, and the executor triggers `done` when the GPU has finished
  // the list.
  'after',
  'afterHigh',
  'done',
  'doneHigh',
  // For a present: the surface, as a double.
  'surface',
  'surfaceHigh',
  'kind',
  'next',
  'discarded',
  // For a discarded step: the address of the serialized error, or 0.
  'cause',
  // On the first step of an optional pass: how many steps the pass has.
  'optionalSteps',
  // The block that it delivers a readback to, or 0.
  'readback',
  // The commands of a step that is not a pass.
  'stream',
  // An array of `Use`.
  'uses',
  'useCount',
  // An estimate of what translating it costs, counted in draws.
  'weight',
  // For a pass: the address of its description, from `passCodec`, and an array of `Part`.
  'pass',
  'parts',
  'partCount',
  // For a range whose translation has begun already: the job, whose event is `after`.
  'secondary',
);

export const StepKind = { commands: 0, pass: 1, present: 2 } as const;

/** A run of a pass's draws that binds all its own state: a stream, or a range's list, whose step has the stream. */
export const Part = layout('stream', 'draws', 'rangeList');

/** A resource that a step uses and has a reference to. `start` and `count` are bytes, queries or mip levels. */
export const Use = layout(
  'resource',
  'access',
  'start',
  'count',
  // See resources/slices.ts.
  'firstSlice',
  'sliceCount',
  // The corners of the texels that a copy or clear reads or overwrites, from `texelAt`. Other uses have zeros.
  'texelsStart',
  'texelsEnd',
);

/** As a texel coordinate, the right or bottom edge of a level, whatever its size. */
export const EDGE = 0xffff;
export const texelAt = (x: number, y: number): number => x | (y << 16);
export const ALL_TEXELS = texelAt(EDGE, EDGE);

const Page = layout('next', 'padding');
const PAGE_WORDS = 2048;
const Owned = layout('next', 'value', 'isBlock');

export function getEvent(field: Address): TaskEvent {
  return f64[field / 2] as TaskEvent;
}

export function setEvent(field: Address, event: TaskEvent): void {
  f64[field / 2] = event;
}

export function listRowOf(list: number): Address {
  return rhiContext().listRows + (list % MAX_LISTS) * List.words;
}

export function createListRow(kind: number, label: string): RhiListHandle {
  const text = storeText(label);
  const list = rhiContext().listPool.allocate();
  if (list === 0) {
    free(text);
    throw new RenderpipeError(
      'RP_TABLE_FULL',
      `list ${quote(label)} cannot be created while ${MAX_LISTS} others exist. Submit every list that you create.`,
    );
  }
  const row = listRowOf(list);
  i32.fill(0, row, row + List.words);
  i32[row + List.kind] = kind;
  i32[row + List.label] = text;
  return list as RhiListHandle;
}

export function listName(row: Address): string {
  return `list ${quote(loadText(i32[row + List.label]))}`;
}

/** Checks the handle of a list that the user created. */
export function lookUpList(list: number): Address {
  if (
    (list | 0) === list &&
    rhiContext().listPool.isLive(list) &&
    i32[listRowOf(list) + List.kind] <= ListKind.compute
  )
    return listRowOf(list);
  throw new RenderpipeError(
    'RP_STALE_HANDLE',
    `${String(list)} is not an RHI list, or the GPU has finished it. Create a new one with device.createList.`,
  );
}

export function statusOf(list: number): RhiListStatus {
  const { listPool } = rhiContext();
  if (!listPool.isLive(list)) return 'done';
  const status = atomics.load(i32, listRowOf(list) + List.status);
  return listPool.isLive(list) ? (['recording', 'finished', 'submitted'] as const)[status] : 'done';
}

function publish(row: Address): void {
  mark(Mark.send, row);
  atomics.store(i32, row + List.status, Status.finished);
}

export function markFinished(row: Address): void {
  publish(row);
  ring(rhiContext().duties.executorThread);
}

/** For a list that the executor has not heard of, and so cannot be waiting for. */
export function finishAndSubmit(list: number): void {
  publish(listRowOf(list));
  rhiContext().submissions.send(MessageKind.list, list);
}

function linkPage(row: Address, page: Address): void {
  i32[page + Page.next] = i32[row + List.pages];
  i32[row + List.pages] = page;
}

/** Has later allocations come from the words between these addresses. */
function useFreeSpace(row: Address, cursor: Address, limit: Address): void {
  i32[row + List.cursor] = cursor;
  i32[row + List.limit] = limit;
}

/** Allocates words that last until the list has been submitted. */
export function allocateInList(row: Address, words: number): Address {
  const even = words + (words & 1);
  const cursor = i32[row + List.cursor];
  if (cursor + even <= i32[row + List.limit]) {
    i32[row + List.cursor] = cursor + even;
    return cursor;
  }
  // A large request gets a page to itself, and leaves the current one open.
  const alone = even > PAGE_WORDS / 4;
  const page = allocate((alone ? Page.words + even : PAGE_WORDS) * 4);
  linkPage(row, page);
  if (!alone) useFreeSpace(row, page + Page.words + even, page + PAGE_WORDS);
  return page + Page.words;
}

/** Has the list free a heap address, or a user's `Block`, with its pages. */
export function freeWithList(row: Address, value: number, isBlock = false): void {
  const owned = allocateInList(row, Owned.words);
  i32[owned + Owned.next] = i32[row + List.owned];
  i32[owned + Owned.value] = value;
  i32[owned + Owned.isBlock] = Number(isBlock);
  i32[row + List.owned] = owned;
}

export function storeTextInList(row: Address, text: string): Address {
  const address = storeText(text);
  freeWithList(row, address);
  return address;
}

/**
 * Makes sure that `allocateInList` can give this many words, from the heap's reserve if need be, and returns whether it
 * can. It is for recording a failure, whose cause may well be a full heap.
 */
export function reserveInList(row: Address, words: number): boolean {
  const even = words + (words & 1);
  if (i32[row + List.cursor] + even <= i32[row + List.limit]) return true;
  const page = tryAllocate((Page.words + even) * 4, 'report');
  if (page === 0) return false;
  linkPage(row, page);
  useFreeSpace(row, page + Page.words, page + Page.words + even);
  return true;
}

/** Serializes an error into the list, for `discardSteps`. Returns its address, or 0 when there is no room. */
export function storeCause(row: Address, thrown: unknown): Address {
  const text = serializeCause(errorHere(thrown));
  const cause = reserveInList(row, textWords(text.length)) ? allocateInList(row, textWords(text.length)) : 0;
  if (cause !== 0) writeText(cause, text);
  return cause;
}

/** Has the executor skip these steps. What they would have written is poisoned (execute/poison.ts). */
export function discardSteps(steps: readonly Address[], cause: Address): void {
  for (const step of steps) {
    i32[step + Step.discarded] = 1;
    i32[step + Step.cause] = cause;
  }
}

/** Adds a step. It counts as discarded until its uses are committed, in case the heap runs out before that. */
export function appendStep(row: Address, kind: number, needs: number): Address {
  const step = allocateInList(row, Step.words);
  for (let word = 0; word < Step.words; word++) i32[step + word] = 0;
  i32[step + Step.kind] = kind;
  i32[step + Step.discarded] = 1;
  const last = i32[row + List.lastStep];
  i32[last === 0 ? row + List.firstStep : last + Step.next] = step;
  i32[row + List.lastStep] = step;
  if (needs > i32[row + List.needs]) i32[row + List.needs] = needs;
  return step;
}

/** The user may have freed the block by mistake, which must not stop the executor. */
function freeUploadBlock(row: Address, block: Block<Uint8Array>): void {
  try {
    heap.free(block);
  } catch (cause) {
    reportError(
      new RenderpipeError(
        'RP_STALE_HANDLE',
        `a block from beginUpload in ${listName(row)} was freed, so its data may be wrong. Leave it to the list.`,
        { cause },
      ),
    );
  }
}

export function freePages(row: Address): void {
  for (let at = i32[row + List.owned]; at !== 0; at = i32[at + Owned.next]) {
    const value = i32[at + Owned.value];
    if (i32[at + Owned.isBlock]) freeUploadBlock(row, value as Block<Uint8Array>);
    else free(value);
  }
  for (let page = i32[row + List.pages]; page !== 0; ) {
    const next = i32[page + Page.next];
    free(page);
    page = next;
  }
}

export function freeListRow(list: number): void {
  free(i32[listRowOf(list) + List.label]);
  rhiContext().listPool.free(list);
}
