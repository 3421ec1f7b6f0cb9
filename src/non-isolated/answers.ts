// Moves the answers of commands from the worker's mailbox to the page's.
import { Kind, Letter, Pending, postAnswer, settleReadback } from '../commands/queue/results.js';
import { host } from '../commands/queue/rhi-access.js';
import { free, wordsAt } from '../memory/heap.js';
import { type Address, f64, i32, regions } from '../memory/views.js';
import type { RhiHost } from '../rhi/host.js';
import { type TaskEvent, watch } from '../tasks/graph.js';
import { collect } from '../threads/mailbox.js';
import type { Answer } from './messages.js';

function isReady(letter: Address): boolean {
  const ready = f64[(letter + Letter.words + Pending.ready) >> 1] as TaskEvent;
  return i32[letter + Letter.kind] !== Kind.readback || watch(ready);
}

function open(letter: Address): Answer {
  const at = letter + Letter.words;
  const kind = i32[letter + Letter.kind];
  const data =
    kind === Kind.readback
      ? (host as RhiHost).takeReadback(i32[at + Pending.block])
      : i32.slice(at, letter + wordsAt(letter));
  const request = i32[letter + Letter.request];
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
  if (data instanceof Int32Array) postAnswer(request, kind, data.length, (at) => i32.set(data, at));
  else settleReadback(request, data);
}
