// An RHI list in shared memory: a row, pages that it allocates from, and a chain of steps in those pages. A step is a
// render pass, a dispatch or one other command, with the summary of what it reads and writes.
//
// One recorder at a time claims the row and writes it with plain stores. Finishing stores the status and rings the
// executor, which reads nothing else until it sees that. The executor frees the pages once the list is submitted, and
// the handle once the GPU is done.
import { quote, RenderpipeError } from '../../base/errors.js';
import { type Block, heap } from '../../memory/blocks.js';
import { HandlePool, type Handles, MAX_HANDLES } from '../../memory/handles.js';
import { allocate, free, tryAllocate } from '../../memory/heap.js';
import { loadText, storeText, textWords, writeText } from '../../memory/text.js';
import { type Address, f64, i32, layout } from '../../memory/views.js';
import { atomics } from '../../platform/atomics.js';
import { errorHere, reportError, serializeCause } from '../../tasks/faults.js';
import type { TaskEvent } from '../../tasks/graph.js';
import { ring } from '../../threads/table.js';
import { rhiContext } from '../context.js';
import type { RhiListHandle } from '../descriptors.js';
import type { RhiListStatus } from '../device-api.js';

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
  'claimed',
  'enqueued',
  // The least capable queue that can run all of it.
  'needs',
  'debugDepth',
  'firstStep',
  'lastStep',
  'pages',
  'cursor',
  'limit',
  'owned',
);

export const ListKind = { ordinary: 0, compute: 1, pipe: 2, immediate: 3, range: 4 } as const;
export const Status = { recording: 0, finished: 1, submitted: 2 } as const;
export const Needs = { transfer: 0, compute: 1, graphics: 2 } as const;

export const Step = layout(
  // Events. The step waits for `after`, and the executor triggers `done` when the GPU has finished the list.
  'after',
  'afterHigh',
  'done',
  'doneHigh',
  'surface',
  'surfaceHigh',
  'kind',
  'next',
  'discarded',
  // Of a discarded step: why, as text from `serializeCause`, or 0.
  'cause',
  // The block that it delivers a readback to, or 0.
  'readback',
  'stream',
  'uses',
  'useCount',
  // What translating it costs, in draws.
  'weight',
  // Of a pass: its description as JSON, and its parts.
  'pass',
  'parts',
  'partCount',
  // Of a chunk that is being translated already: the job, whose event is `after`.
  'secondary',
);

export const StepKind = { commands: 0, pass: 1, present: 2 } as const;

/** A run of a pass's draws that binds its own state: a stream, or a chunk list whose one step has the stream. */
export const Part = layout('stream', 'draws', 'rangeList');

/** Each use holds a reference. A buffer's range is in bytes; a texture's is levels and then layers. */
export const Use = layout(
  'resource',
  'access',
  'start',
  'count',
  'firstLayer',
  'layerCount',
  // The corners of the texels that a copy or clear reads or overwrites, from `texelAt`. Other uses have zeros.
  'texelsStart',
  'texelsEnd',
);

/** Stands for a level's width or height. */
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

export function markFinished(row: Address): void {
  atomics.store(i32, row + List.status, Status.finished);
  ring(rhiContext().duties.executorThread);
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

/** Memory that lasts until the list has been submitted. */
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

/** Has the list free a heap address, or a block, with its pages. */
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
 * Makes sure that `allocateInList` has this many words, from the heap's reserve if need be, and says whether it has. For noting
 * a failure, whose cause may well be a full heap.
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

/** Returns the text for `discardSteps`, or 0 when there is no room. */
export function storeCause(row: Address, thrown: unknown): Address {
  const text = serializeCause(errorHere(thrown));
  const cause = reserveInList(row, textWords(text.length)) ? allocateInList(row, textWords(text.length)) : 0;
  if (cause !== 0) writeText(cause, text);
  return cause;
}

/** Leaves the steps out. What they would have written is damaged. */
export function discardSteps(steps: readonly Address[], cause: Address): void {
  for (const step of steps) {
    i32[step + Step.discarded] = 1;
    i32[step + Step.cause] = cause;
  }
}

/** The step counts as discarded until its uses are committed, in case the heap runs out before that. */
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

/** The user has the handle too, and a mistake of theirs must not stop the executor. */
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
