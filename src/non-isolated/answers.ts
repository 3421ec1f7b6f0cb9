// Moves the answers of commands from the worker's mailbox to the page's.
import { locals } from '../base/locals.js';
import { Answer, AnswerKind, AwaitedReadback, isAnswerReady, postAnswer } from '../commands/queue/results.js';
import { free, wordsAt } from '../memory/heap.js';
import { type Address, i32, regions } from '../memory/views.js';
import type { RhiHost } from '../rhi/host.js';
import { collect } from '../threads/mailbox.js';
import type { ForwardedAnswer } from './messages.js';

function open(message: Address): ForwardedAnswer {
  const at = message + Answer.words;
  const kind = i32[message + Answer.kind];
  const data =
    kind === AnswerKind.readback
      ? (locals.rhi as RhiHost).takeReadback(i32[at + AwaitedReadback.block])
      : i32.slice(at, message + wordsAt(message));
  const request = i32[message + Answer.request];
  free(message);
  return { request, kind, data };
}

export class Outbox {
  #awaitingGpu: Address[] = [];

  take(): ForwardedAnswer[] {
    const messages = [...this.#awaitingGpu, ...collect(regions.results)];
    this.#awaitingGpu = messages.filter((message) => !isAnswerReady(message));
    return messages.filter(isAnswerReady).map(open);
  }
}

export function receiveAnswer({ request, kind, data }: ForwardedAnswer): void {
  if (data instanceof Int32Array) postAnswer(request, kind, data.length, (at) => i32.set(data, at));
  else locals.results.settleReadback(request, data);
}
