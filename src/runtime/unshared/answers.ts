// Moves the answers of commands from the worker's mailbox to the page's.
import { Kind, Letter, Pending, postAnswer } from '../../commands/results.js';
import { allocate, free, wordsAt } from '../../memory/heap.js';
import { collect } from '../../memory/mailbox.js';
import { type Address, f64, i32, regions, u8 } from '../../memory/views.js';
import { NO_EVENT, type TaskEvent, watch } from '../../tasks/graph.js';
import type { Answer } from './messages.js';

function isReady(letter: Address): boolean {
  const ready = f64[(letter + Letter.words + Pending.ready) >> 1] as TaskEvent;
  return i32[letter + Letter.kind] !== Kind.readback || watch(ready);
}

function open(letter: Address): Answer {
  const at = letter + Letter.words;
  const kind = i32[letter + Letter.kind];
  const block = kind === Kind.readback ? i32[at + Pending.address] : 0;
  const data =
    block === 0
      ? i32.slice(at, letter + wordsAt(letter))
      : u8.slice(block * 4, block * 4 + i32[at + Pending.byteLength]);
  const request = i32[letter + Letter.request];
  if (block !== 0) free(block);
  free(letter);
  return { request, kind, data };
}

export class Outbox {
  #awaitingGpu: Address[] = [];

  take(): Answer[] {
    const letters = [...this.#awaitingGpu, ...collect(regions.results)];
    this.#awaitingGpu = letters.filter((letter) => !isReady(letter));
    return letters.filter(isReady).map(open);
  }
}

export function receiveAnswer({ request, kind, data }: Answer): void {
  if (kind !== Kind.readback) {
    postAnswer(request, kind, data.length, (at) => i32.set(data, at));
    return;
  }
  const block = allocate(data.length);
  u8.set(data, block * 4);
  postAnswer(request, kind, Pending.words, (at) => {
    f64[(at + Pending.ready) >> 1] = NO_EVENT;
    i32[at + Pending.address] = block;
    i32[at + Pending.byteLength] = data.length;
  });
}
