// Errors that do not end the runtime, such as one that a command throws. Any thread posts them to a mailbox. The game
// thread gives them to `onError`, or else keeps them for its next wait to reject with.
//
// An error can also reach the game thread a second way: a readback that depends on the failed command rejects with it,
// and so "claims" it. Both copies have the same id, so that a claimed error does not reject a later wait as well.

import { context } from '../base/context.js';
import { type ErrorCode, quote, RenderpipeError } from '../base/errors.js';
import { locals } from '../base/locals.js';
import { hasFailed } from '../memory/fatal-error.js';
import { free, tryAllocate } from '../memory/heap.js';
import { loadText, textWords, writeText } from '../memory/text.js';
import { type Address, i32, layout, regions } from '../memory/views.js';
import { atomics } from '../platform/atomics.js';
import { collect, post } from '../threads/mailbox.js';

const Faults = layout('mailbox', 'undelivered', 'uncounted');
const Message = layout('next', 'text');
/** Past this many, errors are only counted, so that a body that always throws cannot fill the heap. */
const MAX_UNDELIVERED = 4096;

/** One thread's part in this. All but `identities` and `idsGiven` are for the game thread. */
export class FaultState {
  listener: ((error: RenderpipeError) => void) | undefined;
  /** The errors that nobody has seen, oldest first. */
  kept: RenderpipeError[] = [];
  /** Shared by a thrown object and the errors made from it. It gets its id when it is first needed. */
  readonly identities = new WeakMap<object, { id?: string }>();
  idsGiven = 0;
  /** The ids of the latest errors that have been reported, and of those that a result has rejected with. */
  readonly arrivals = new Map<string, 'reported' | 'claimed'>();
  /** The request ids of the readbacks that are on their way, and may turn out to depend on a kept error. */
  readonly claimants = new Set<number>();
  /** For each kept error that a frame has met: the claimants at that time. */
  readonly claimantsOf = new WeakMap<RenderpipeError, readonly number[]>();
}

declare module '../base/locals.js' {
  interface Locals {
    faults: FaultState;
  }
}

function identityOf(thrown: unknown): { id?: string } {
  if (typeof thrown !== 'object' || thrown === null) return {};
  const identity = locals.faults.identities.get(thrown) ?? {};
  locals.faults.identities.set(thrown, identity);
  return identity;
}

function textOf(thrown: unknown): string {
  try {
    return String(thrown);
  } catch {
    return 'a value that cannot be shown';
  }
}

/** Says where a thrown value came from. Our own errors keep their code. */
export function bodyError(thrown: unknown, kind: string, name: string, pipe?: string): RenderpipeError {
  const onPipe = pipe === undefined ? '' : ` on pipe ${quote(pipe)}`;
  const place = `${kind} ${quote(name)}${onPipe}, on thread ${quote(context.threadName)}`;
  const error =
    thrown instanceof RenderpipeError
      ? new RenderpipeError(thrown.code, `${withoutCode(thrown)}\nIt was thrown in ${place}.`)
      : new RenderpipeError('RP_BODY_THREW', `${place}, threw ${textOf(thrown)}`);
  const frames = thrown instanceof Error ? thrown.stack?.match(/\n\s+at [\s\S]*/)?.[0] : undefined;
  if (frames !== undefined) error.stack = `${error.name}: ${error.message}${frames}`;
  locals.faults.identities.set(error, identityOf(thrown));
  return Object.assign(error, { command: name, pipe, thread: context.threadName });
}

/** Like `bodyError`, for what the calling code has thrown or is about to. */
export function errorHere(thrown: unknown): RenderpipeError {
  const { role, name } = context.scope;
  if (context.depth === 0) return asError(thrown);
  return bodyError(thrown, role === 'task' ? 'task' : 'command', name);
}

function asError(thrown: unknown): RenderpipeError {
  return thrown instanceof RenderpipeError ? thrown : new RenderpipeError('RP_BODY_THREW', textOf(thrown));
}

function withoutCode({ code, message }: RenderpipeError): string {
  return message.slice(code.length + ': '.length);
}

export function serializeError(error: RenderpipeError): string {
  const {
    code,
    stack,
    command,
    pipe,
    thread = context.threadName,
    enqueueStack,
    resource,
    compilerMessages,
  } = error;
  const { id } = identityOf(error);
  const details = { stack, command, pipe, thread, enqueueStack, resource, compilerMessages };
  return JSON.stringify({ id, code, text: withoutCode(error), ...details });
}

/** Serializes an error that results may later reject with. */
export function serializeCause(error: RenderpipeError): string {
  identityOf(error).id ??= `${context.thread}.${++locals.faults.idsGiven}`;
  return serializeError(error);
}

export function deserializeError(json: string): RenderpipeError {
  const { id, code, text, ...details } = JSON.parse(json) as { id?: string; code: ErrorCode; text: string };
  const error = Object.assign(new RenderpipeError(code, text), details);
  locals.faults.identities.set(error, { id });
  return error;
}

export function reportError(thrown: unknown): void {
  // After a fatal error, bodies throw only because their waits do.
  if (hasFailed()) return;
  const json = serializeCause(asError(thrown));
  const hasPlace = atomics.load(i32, regions.faults + Faults.undelivered) < MAX_UNDELIVERED;
  const message = hasPlace ? tryAllocate((Message.text + textWords(json.length)) * 4, 'reserved') : 0;
  if (message === 0) {
    atomics.add(i32, regions.faults + Faults.uncounted, 1);
    return;
  }
  writeText(message + Message.text, json);
  atomics.add(i32, regions.faults + Faults.undelivered, 1);
  post(regions.faults + Faults.mailbox, message);
}

function open(message: Address): RenderpipeError {
  const error = deserializeError(loadText(message + Message.text));
  free(message);
  atomics.add(i32, regions.faults + Faults.undelivered, -1);
  return error;
}

/** On the game thread. */
export function deliverErrors(): void {
  const messages = collect(regions.faults + Faults.mailbox);
  if (messages.length === 0 && i32[regions.faults + Faults.uncounted] === 0) return;
  const errors = messages.map(open);
  const lost = atomics.exchange(i32, regions.faults + Faults.uncounted, 0);
  if (lost > 0) {
    errors.push(
      new RenderpipeError('RP_BODY_THREW', `${lost} more errors had no room to be kept. Fix the first.`),
    );
  }
  const { listener } = locals.faults;
  for (const error of errors) {
    const wasClaimed = noteArrival(error, 'reported') === 'claimed';
    try {
      if (listener !== undefined) listener(error);
      else if (!wasClaimed && locals.faults.kept.length <= MAX_UNDELIVERED) locals.faults.kept.push(error);
    } catch (thrown) {
      locals.faults.kept.push(bodyError(thrown, 'listener', 'onError'));
    }
  }
}

export function hasKeptError(): boolean {
  return locals.faults.kept.length > 0;
}

/** Returns how the error had come before, if it had. */
function noteArrival(error: RenderpipeError, way: 'reported' | 'claimed'): string | undefined {
  const { id } = identityOf(error);
  if (id === undefined) return undefined;
  const { arrivals } = locals.faults;
  const before = arrivals.get(id);
  if (way === 'reported' || before === undefined) arrivals.set(id, way);
  if (arrivals.size > MAX_UNDELIVERED) arrivals.delete(arrivals.keys().next().value as string);
  return before;
}

function asOne([first, ...others]: RenderpipeError[]): RenderpipeError {
  if (others.length > 0) first.others = others;
  return first;
}

/** The error that a result rejects with. No wait rejects with these causes afterwards. */
export function claimErrors(causes: readonly string[]): RenderpipeError {
  const errors = causes.map(deserializeError);
  for (const error of errors) noteArrival(error, 'claimed');
  const ids = errors.flatMap((error) => identityOf(error).id ?? []);
  locals.faults.kept = locals.faults.kept.filter((error) => !ids.includes(identityOf(error).id as string));
  return asOne(errors);
}

function mayBeClaimed(error: RenderpipeError): boolean {
  const { claimants, claimantsOf } = locals.faults;
  const waiting = claimantsOf.get(error) ?? [...claimants];
  claimantsOf.set(error, waiting);
  return waiting.some((result) => claimants.has(result));
}

/**
 * How a wait of the game thread treats errors that nobody has seen. Each rejects with them. An `eager` one also ends
 * early, since the body that threw may be the one that was to trigger the event. A `patient` one leaves an error to a
 * later wait while an earlier readback may still turn out to be the one that it belongs to.
 */
export type ErrorPolicy = 'usual' | 'eager' | 'patient';

/** Throws the oldest error that nobody has seen, with the rest attached. */
export function throwKeptError(policy: ErrorPolicy = 'usual'): void {
  const { kept } = locals.faults;
  if (kept.length === 0) return;
  const due = policy === 'patient' ? kept.filter((error) => !mayBeClaimed(error)) : kept;
  locals.faults.kept = kept.filter((error) => !due.includes(error));
  if (due.length > 0) throw asOne(due);
}
