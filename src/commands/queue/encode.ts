// Writes one command, of any size and with any extras. routing/enqueue.ts has a faster copy for the usual case.
import { callerFrames } from '../../base/stack.js';
import { allocate, free, storeText } from '../../memory/heap.js';
import { type Address, i32 } from '../../memory/views.js';
import type { CommandDefinition } from '../define/command.js';
import { charge, type Limit, refund, requireFits } from './budget.js';
import { Extra, Flag, Header, Large, slotIn, tagOf } from './format.js';
import { checksAreOn } from './slots.js';
import { clearObjects, sendObjects } from './transfers.js';
import type { Writer } from './writer.js';

const even = (words: number): number => (words + 1) & ~1;

/** The most words that the command can take. */
export function measureCommand(command: CommandDefinition, args: never): number {
  const { codec } = command;
  const words = Header.words + Extra.words + (codec.words >= 0 ? codec.words : codec.measure(args));
  return words + (words % 2);
}

function enqueueStack(): string {
  const depth = Error.stackTraceLimit;
  // The core's own frames would use up the default depth.
  Error.stackTraceLimit = depth + 10;
  const error = new Error();
  Error.stackTraceLimit = depth;
  return callerFrames(error).join('\n');
}

/** Writes a command where there is room for it. `request` is the id of the promise that awaits its result. */
export function encode(
  at: Address,
  command: CommandDefinition,
  slot: number,
  args: never,
  request: number,
): void {
  const keepsStack = checksAreOn();
  const hasExtra = request !== 0 || keepsStack;
  const { codec } = command;
  if (codec.type.hasObjects) clearObjects();
  const end = codec.write(at + Header.words + (hasExtra ? Extra.words : 0), args);
  if (codec.type.hasObjects) sendObjects(command.owner);
  i32[at + Header.tag] =
    tagOf(command.id, slot) | (hasExtra ? Flag.extra : 0) | (codec.type.hasObjects ? Flag.objects : 0);
  i32[at + Header.size] = even(end - at);
  if (!hasExtra) return;
  i32[at + Header.words + Extra.request] = request;
  i32[at + Header.words + Extra.enqueueStack] = keepsStack ? storeText(enqueueStack()) : 0;
}

/** Encodes a command into a heap block of its own. */
export function encodeAlone(command: CommandDefinition, slot: number, args: never, request: number): Address {
  const block = allocate(measureCommand(command, args) * 4);
  try {
    encode(block, command, slot, args, request);
  } catch (error) {
    free(block);
    throw error;
  }
  return block;
}

/** Gives a writer the command that `makeBlock` returns, by reference. */
function putLarge(
  writer: Writer,
  bytes: number,
  limit: Limit,
  owner: string,
  makeBlock: () => Address,
): void {
  if (limit === 'strict') requireFits(writer.budget, bytes, owner);
  const words = Header.words + Large.words;
  // Room for the reference comes first, since a producer that has been charged must not wait for room again.
  writer.reserve(words, limit, owner);
  charge(writer.budget, bytes, limit, owner);
  let block: Address;
  try {
    writer.reserve(words, 'exempt', owner);
    block = makeBlock();
  } catch (error) {
    refund(writer.budget, bytes);
    throw error;
  }
  const at = writer.cursor;
  const tag = i32[block + Header.tag];
  i32[at + Header.tag] = tagOf(0, slotIn(tag)) | Flag.large | (tag & Flag.objects);
  i32[at + Header.size] = words;
  i32[at + Header.words + Large.block] = block;
  i32[at + Header.words + Large.bytes] = bytes;
  i32[at + Header.words + Large.budget] = writer.budget;
  writer.cursor = at + words;
  writer.adopt(bytes);
}

function isLarge(writer: Writer, words: number, limit: Limit, owner: string): boolean {
  // A writer learns its chunk size with its first chunk.
  if (writer.end === 0) writer.reserve(Header.words, limit, owner);
  return words > writer.largeWords;
}

/** Apart from `put`, whose arguments a closure would otherwise move to the heap on every call. */
function encodeLarge(writer: Writer, words: number, ...what: Parameters<typeof encodeAlone>): void {
  putLarge(writer, words * 4, 'strict', what[0].owner, () => encodeAlone(...what));
}

/** Appends a command to a writer, unpublished. When it throws, nothing was appended. */
export function put(
  writer: Writer,
  command: CommandDefinition,
  slot: number,
  args: never,
  request: number,
): void {
  const words = measureCommand(command, args);
  if (isLarge(writer, words, 'strict', command.owner)) {
    encodeLarge(writer, words, command, slot, args, request);
    return;
  }
  writer.reserve(words, 'strict', command.owner);
  encode(writer.cursor, command, slot, args, request);
  writer.cursor += i32[writer.cursor + Header.size];
}

/** Appends a command from `encodeAlone`, and takes over its block. It was accepted earlier, so it always fits. */
export function putEncoded(writer: Writer, block: Address, owner: string): void {
  const words = i32[block + Header.size];
  if (isLarge(writer, words, 'accepted', owner)) {
    putLarge(writer, words * 4, 'accepted', owner, () => block);
    return;
  }
  writer.reserve(words, 'accepted', owner);
  i32.copyWithin(writer.cursor, block, block + words);
  writer.cursor += words;
  free(block);
}
