// Errors that do not end the runtime. Any thread posts them; the game thread gives them to `onError`, or keeps
// them for its next wait.
import { context, onDetach } from '../base/context.js';
import { type ErrorCode, quote, RenderpipeError } from '../base/errors.js';
import { hasFailed } from '../memory/failure.js';
import { free, tryAllocate } from '../memory/heap.js';
import { collect, post } from '../memory/mailbox.js';
import { loadText, textWords, writeText } from '../memory/text.js';
import { type Address, i32, layout, regions } from '../memory/views.js';
import { atomics } from '../platform/atomics.js';

const Faults = layout('mailbox', 'undelivered', 'uncounted');
const Letter = layout('next', 'text');
/** Past this many, errors are only counted, so that a body that always throws cannot fill the heap. */
const MAX_UNDELIVERED = 4096;

let listener: ((error: RenderpipeError) => void) | undefined;
let kept: RenderpipeError[] = [];

onDetach(() => {
  listener = undefined;
  kept = [];
});

export function listenForErrors(onError: typeof listener): void {
  listener = onError;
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
  return Object.assign(error, { command: name, pipe, thread: context.threadName });
}

function withoutCode({ code, message }: RenderpipeError): string {
  return message.slice(code.length + ': '.length);
}

export function serializeError(error: RenderpipeError): string {
  const { code, stack, command, pipe, thread = context.threadName, enqueueStack } = error;
  return JSON.stringify({ code, text: withoutCode(error), stack, command, pipe, thread, enqueueStack });
}

export function deserializeError(json: string): RenderpipeError {
  const { code, text, ...details } = JSON.parse(json) as { code: ErrorCode; text: string };
  return Object.assign(new RenderpipeError(code, text), details);
}

export function reportError(thrown: unknown): void {
  // After a fatal error, bodies throw only because their waits do.
  if (hasFailed()) return;
  const error =
    thrown instanceof RenderpipeError ? thrown : new RenderpipeError('RP_BODY_THREW', textOf(thrown));
  const json = serializeError(error);
  const hasPlace = atomics.load(i32, regions.faults + Faults.undelivered) < MAX_UNDELIVERED;
  const letter = hasPlace ? tryAllocate((Letter.text + textWords(json.length)) * 4, true) : 0;
  if (letter === 0) {
    atomics.add(i32, regions.faults + Faults.uncounted, 1);
    return;
  }
  writeText(letter + Letter.text, json);
  atomics.add(i32, regions.faults + Faults.undelivered, 1);
  post(regions.faults + Faults.mailbox, letter);
}

function open(letter: Address): RenderpipeError {
  const error = deserializeError(loadText(letter + Letter.text));
  free(letter);
  atomics.add(i32, regions.faults + Faults.undelivered, -1);
  return error;
}

/** On the game thread. */
export function deliverErrors(): void {
  const letters = collect(regions.faults + Faults.mailbox);
  if (letters.length === 0 && i32[regions.faults + Faults.uncounted] === 0) return;
  const errors = letters.map(open);
  const lost = atomics.exchange(i32, regions.faults + Faults.uncounted, 0);
  if (lost > 0) {
    errors.push(
      new RenderpipeError('RP_BODY_THREW', `${lost} more errors had no room to be kept. Fix the first.`),
    );
  }
  for (const error of errors) {
    try {
      if (listener !== undefined) listener(error);
      else if (kept.length <= MAX_UNDELIVERED) kept.push(error);
    } catch (thrown) {
      kept.push(bodyError(thrown, 'listener', 'onError'));
    }
  }
}

export function hasKeptError(): boolean {
  return kept.length > 0;
}

/** Throws the oldest error that nobody has seen, with the rest attached. */
export function throwKeptError(): void {
  if (kept.length === 0) return;
  const [first, ...others] = kept;
  kept = [];
  if (others.length > 0) first.others = others;
  throw first;
}
