// The results of commands that return one. The body's thread posts an answer to the game thread's mailbox, where it
// settles the promise that `enqueue` returned.
import { quote, RenderpipeError } from '../../base/errors.js';
import { locals } from '../../base/locals.js';
import { allocate, free } from '../../memory/heap.js';
import { type Address, f64, i32, layout, regions } from '../../memory/views.js';
import { Readback, type RhiHost } from '../../rhi/host.js';
import { explainMismatch, readCopy } from '../../schema/codec.js';
import { string } from '../../schema/composite-types.js';
import type { Type } from '../../schema/type.js';
import { type TaskEvent, watch } from '../../tasks/events.js';
import { claimErrors, serializeError } from '../../tasks/faults.js';
import { until } from '../../tasks/wait-async.js';
import { collect, post } from '../../threads/mailbox.js';
import { allocateReserved } from '../../threads/reserved.js';
import { Mark, mark } from '../../trace/marks.js';
import type { CommandDefinition } from '../define/command.js';
import { immediateSource } from './rhi-access.js';

/** A mailbox message. What follows it depends on `kind`: the encoded value, the error as text, or an `AwaitedReadback`. */
export const Answer = layout('next', 'request', 'kind');
export const AwaitedReadback = layout('ready', 'readyHigh', 'block');
export const AnswerKind = { value: 0, error: 1, readback: 2 } as const;
const READBACK_TYPE = 'Uint8Array';
const LAST_REQUEST = 2 ** 31 - 1;

interface Request {
  command: CommandDefinition;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

/** The game thread's promises of results. */
export class Results {
  lastRequest = 0;
  readonly #requests = new Map<number, Request>();
  #awaitingGpu: Address[] = [];
  #isWatching = false;

  /** Calls `send` with a new request's id, and returns the promise of its answer. */
  request(command: CommandDefinition, send: (request: number) => void): Promise<unknown> {
    this.lastRequest = (this.lastRequest % LAST_REQUEST) + 1;
    const id = this.lastRequest;
    const promise = new Promise((resolve, reject) => this.#requests.set(id, { command, resolve, reject }));
    try {
      send(id);
    } catch (error) {
      this.#requests.delete(id);
      throw error;
    }
    if (command.needs === 'immediate' && command.returns?.signature === READBACK_TYPE)
      locals.faults.claimants.add(id);
    this.#watch();
    return promise;
  }

  /** For a command that was dropped. */
  abort(id: number): void {
    const request = this.#take(id);
    request?.reject(new RenderpipeError('RP_ABORTED', `${request.command.owner} was dropped before it ran.`));
    // The wait for all requests may now be over, and nothing else would ring for it.
    locals.promiseWaits.schedulePoll();
  }

  /** Settles the promises whose answers have come. */
  deliver(): void {
    const answers = collect(regions.results);
    if (answers.length + this.#awaitingGpu.length > 0)
      this.#awaitingGpu = [...this.#awaitingGpu, ...answers].filter((answer) => !this.#settle(answer));
  }

  /** `outcome` is from `takeReadback`. */
  settleReadback(id: number, outcome: Uint8Array | string[]): void {
    if (Array.isArray(outcome)) this.#take(id)?.reject(claimErrors(outcome));
    else this.#take(id)?.resolve(outcome);
  }

  /** One wait stands for all requests: it keeps the process alive, and fails them when the runtime fails. */
  #watch(): void {
    if (this.#isWatching) return;
    this.#isWatching = true;
    until("a command's result", () => {
      this.#isWatching = this.#requests.size > 0;
      return !this.#isWatching;
    }).catch((error) => {
      this.#isWatching = false;
      for (const request of this.#requests.values()) request.reject(error);
      this.#requests.clear();
    });
  }

  #take(id: number): Request | undefined {
    const request = this.#requests.get(id);
    this.#requests.delete(id);
    locals.faults.claimants.delete(id);
    return request;
  }

  /** Returns false when the answer must wait for the GPU. */
  #settle(answer: Address): boolean {
    if (!isAnswerReady(answer)) return false;
    mark(Mark.receive, answer);
    const at = answer + Answer.words;
    const kind = i32[answer + Answer.kind];
    const id = i32[answer + Answer.request];
    if (kind === AnswerKind.readback) {
      this.settleReadback(id, (locals.rhi as RhiHost).takeReadback(i32[at + AwaitedReadback.block]));
    } else if (kind === AnswerKind.error) {
      this.#take(id)?.reject(claimErrors([readCopy(string, at)]));
    } else {
      const request = this.#take(id);
      request?.resolve(readCopy(request.command.returns as Type, at));
    }
    free(answer);
    return true;
  }
}

declare module '../../base/locals.js' {
  interface Locals {
    results: Results;
  }
}

/** After false, this thread is rung when the GPU has delivered the readback. */
export function isAnswerReady(answer: Address): boolean {
  if (i32[answer + Answer.kind] !== AnswerKind.readback) return true;
  return watch(f64[(answer + Answer.words + AwaitedReadback.ready) >> 1] as TaskEvent);
}

export function postAnswer(request: number, kind: number, words: number, fill: (at: Address) => void): void {
  const message = (kind === AnswerKind.value ? allocate : allocateReserved)((Answer.words + words) * 4);
  try {
    fill(message + Answer.words);
  } catch (error) {
    free(message);
    throw error;
  }
  i32[message + Answer.request] = request;
  i32[message + Answer.kind] = kind;
  mark(Mark.send, message);
  post(regions.results, message);
}

/** Call it while the body still has its RHI list, which frees the readbacks that nobody has claimed. */
export function claimReadback(command: CommandDefinition, value: unknown): void {
  if (!(value instanceof Readback)) return;
  if (value.claimed || command.returns?.signature !== READBACK_TYPE) {
    throw new RenderpipeError(
      'RP_BAD_ARGUMENT',
      `command ${quote(command.name)} cannot return this readback. Return it once, from the command that read it, with "returns: t.uint8Array".`,
    );
  }
  value.claimed = true;
  immediateSource.hasAwaitedReadback = true;
}

export function answer(command: CommandDefinition, request: number, value: unknown): void {
  if (value instanceof Readback) {
    postAnswer(request, AnswerKind.readback, AwaitedReadback.words, (at) => {
      f64[(at + AwaitedReadback.ready) >> 1] = value.ready;
      i32[at + AwaitedReadback.block] = value.block;
    });
    return;
  }
  const type = command.returns as Type<unknown, unknown>;
  try {
    postAnswer(request, AnswerKind.value, type.measure(value), (at) => type.write(at, value));
  } catch (error) {
    throw explainMismatch(error, 'result', command.owner);
  }
}

export function answerWithError(request: number, error: RenderpipeError): void {
  const json = serializeError(error);
  postAnswer(request, AnswerKind.error, string.measure(json), (at) => string.write(at, json));
}
