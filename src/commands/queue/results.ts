// The answers of commands that return one. They come back to the game thread through a mailbox.
import { onDetach } from '../../base/context.js';
import { quote, RenderpipeError } from '../../base/errors.js';
import { allocate, free } from '../../memory/heap.js';
import { type Address, f64, i32, layout, regions } from '../../memory/views.js';
import { Readback, type RhiHost } from '../../rhi/host.js';
import { explainMismatch, readCopy } from '../../schema/codec.js';
import { string } from '../../schema/composite-types.js';
import type { Type } from '../../schema/type.js';
import { claimants, claimErrors, serializeError } from '../../tasks/faults.js';
import { type TaskEvent, watch } from '../../tasks/graph.js';
import { scheduleService, until } from '../../tasks/wait-async.js';
import { collect, post } from '../../threads/mailbox.js';
import { allocateReserved } from '../../threads/reserved.js';
import type { CommandDefinition } from '../define/command.js';
import { host, immediateSource } from './rhi-access.js';

export const Letter = layout('next', 'request', 'kind');
export const Pending = layout('ready', 'readyHigh', 'block');
export const Kind = { value: 0, error: 1, readback: 2 } as const;
const READBACK_TYPE = 'Uint8Array';
const LAST_REQUEST = 2 ** 31 - 1;

interface Request {
  command: CommandDefinition;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

const requests = new Map<number, Request>();
let awaitingGpu: Address[] = [];
let lastRequest = 0;
let isWatching = false;

onDetach(() => {
  awaitingGpu = [];
});

/** For tests of counters that wrap. */
export function setLastRequest(request: number): void {
  lastRequest = request;
}

/** One wait stands for all requests: it keeps the process alive, and fails them when the runtime fails. */
function watchRequests(): void {
  if (isWatching) return;
  isWatching = true;
  until("a command's result", () => {
    isWatching = requests.size > 0;
    return !isWatching;
  }).catch((error) => {
    isWatching = false;
    for (const request of requests.values()) request.reject(error);
    requests.clear();
  });
}

/** Calls `send` with a new request's id, and returns the promise of its answer. */
export function requestResult(command: CommandDefinition, send: (request: number) => void): Promise<unknown> {
  lastRequest = (lastRequest % LAST_REQUEST) + 1;
  const id = lastRequest;
  const promise = new Promise((resolve, reject) => requests.set(id, { command, resolve, reject }));
  try {
    send(id);
  } catch (error) {
    requests.delete(id);
    throw error;
  }
  if (command.needs === 'immediate' && command.returns?.signature === READBACK_TYPE) claimants.add(id);
  watchRequests();
  return promise;
}

function takeRequest(id: number): Request | undefined {
  const request = requests.get(id);
  requests.delete(id);
  claimants.delete(id);
  return request;
}

export function abortRequest(id: number): void {
  const request = takeRequest(id);
  request?.reject(new RenderpipeError('RP_ABORTED', `${request.command.owner} was dropped before it ran.`));
  // The wait for all requests may now be over, and nothing else would ring for it.
  scheduleService();
}

export function postAnswer(request: number, kind: number, words: number, fill: (at: Address) => void): void {
  const letter = (kind === Kind.value ? allocate : allocateReserved)((Letter.words + words) * 4);
  try {
    fill(letter + Letter.words);
  } catch (error) {
    free(letter);
    throw error;
  }
  i32[letter + Letter.request] = request;
  i32[letter + Letter.kind] = kind;
  post(regions.results, letter);
}

/** Call it while the body still has its list, which frees the readbacks that nobody has claimed. */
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
    postAnswer(request, Kind.readback, Pending.words, (at) => {
      f64[(at + Pending.ready) >> 1] = value.ready;
      i32[at + Pending.block] = value.block;
    });
    return;
  }
  const type = command.returns as Type<unknown, unknown>;
  try {
    postAnswer(request, Kind.value, type.measure(value), (at) => type.write(at, value));
  } catch (error) {
    throw explainMismatch(error, 'result', command.owner);
  }
}

export function answerWithError(request: number, error: RenderpipeError): void {
  const json = serializeError(error);
  postAnswer(request, Kind.error, string.measure(json), (at) => string.write(at, json));
}

/** Returns false when the letter must wait for the GPU. */
function settle(letter: Address): boolean {
  const at = letter + Letter.words;
  const kind = i32[letter + Letter.kind];
  if (kind === Kind.readback && !watch(f64[(at + Pending.ready) >> 1] as TaskEvent)) return false;
  const id = i32[letter + Letter.request];
  if (kind === Kind.readback) settleReadback(id, (host as RhiHost).takeReadback(i32[at + Pending.block]));
  else if (kind === Kind.error) takeRequest(id)?.reject(claimErrors([readCopy(string, at)]));
  else {
    const request = takeRequest(id);
    request?.resolve(readCopy(request.command.returns as Type, at));
  }
  free(letter);
  return true;
}

/** `outcome` is from `takeReadback`. */
export function settleReadback(id: number, outcome: Uint8Array | string[]): void {
  if (Array.isArray(outcome)) takeRequest(id)?.reject(claimErrors(outcome));
  else takeRequest(id)?.resolve(outcome);
}

export function deliverResults(): void {
  const letters = collect(regions.results);
  if (letters.length + awaitingGpu.length > 0)
    awaitingGpu = [...awaitingGpu, ...letters].filter((letter) => !settle(letter));
}
