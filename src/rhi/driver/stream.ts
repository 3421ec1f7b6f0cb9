// Encodes and decodes streams. A stream is a sequence of the commands in commands.ts, as words in shared memory. A
// command is a header, `op | words << 8` with the header counted, and then its fields. A stream runs until `end`, and
// follows each `jump` to another block of memory.
import { type Address, f32, i32, u32 } from '../../memory/views.js';
import { type CommandName, type CommandSink, commandTable } from './commands.js';

const names = Object.keys(commandTable) as CommandName[];
const fieldTypes = names.map((name) => Object.values(commandTable[name]));

/** Each command's opcode, by name. */
export const Op = Object.fromEntries([...names, 'jump', 'end'].map((name, op) => [name, op])) as Readonly<
  Record<CommandName | 'jump' | 'end', number>
>;

export const OP_BITS = 8;
const OP_MASK = (1 << OP_BITS) - 1;

export function header(op: number, words: number): number {
  return op | (words << OP_BITS);
}

/** Words in a command, header included. */
export function wordsOf(op: number): number {
  return 1 + fieldTypes[op].length;
}

/** Writes a command at `at`, and returns the address after it. */
export function encode(at: Address, op: number, values: ArrayLike<number>): Address {
  const types = fieldTypes[op];
  i32[at] = header(op, 1 + types.length);
  for (let field = 0; field < types.length; field++) {
    if (types[field] === 'f32') f32[at + 1 + field] = values[field];
    else i32[at + 1 + field] = values[field];
  }
  return at + 1 + types.length;
}

function decode(at: Address, op: number, sink: CommandSink): void {
  const values = fieldTypes[op].map(
    (type, field) => (type === 'f32' ? f32 : type === 'i32' ? i32 : u32)[at + 1 + field],
  );
  (sink[names[op]] as (...values: number[]) => void)(...values);
}

/**
 * Calls `sink` for the command at `at`, and returns the address after it. Not for `setBindGroup`, whose length varies.
 */
export function replayOne(at: Address, sink: CommandSink): Address {
  const op = i32[at] & OP_MASK;
  decode(at, op, sink);
  return at + wordsOf(op);
}

const { setBindGroup, drawIndexed, draw, setVertexBuffer, setIndexBuffer, setRenderPipeline, jump, end } = Op;
const { drawIndirect, drawIndexedIndirect, executeBundle } = Op;

/** Calls `sink` for each command of a stream. Those that come with every draw are decoded without garbage. */
export function replay(stream: Address, sink: CommandSink): void {
  const words = i32;
  for (let at = stream; ; ) {
    const op = words[at] & OP_MASK;
    const length = words[at] >> OP_BITS;
    if (op === setBindGroup) sink.setBindGroup(words[at + 1], words[at + 2], length - 3, at + 3);
    else if (op === drawIndexed)
      sink.drawIndexed(words[at + 1], words[at + 2], words[at + 3], words[at + 4], words[at + 5]);
    else if (op === draw) sink.draw(words[at + 1], words[at + 2], words[at + 3], words[at + 4]);
    else if (op === setVertexBuffer) sink.setVertexBuffer(words[at + 1], words[at + 2], words[at + 3]);
    else if (op === setIndexBuffer) sink.setIndexBuffer(words[at + 1], words[at + 2], words[at + 3]);
    else if (op === setRenderPipeline) sink.setRenderPipeline(words[at + 1]);
    else if (op === drawIndirect) sink.drawIndirect(words[at + 1], words[at + 2]);
    else if (op === drawIndexedIndirect) sink.drawIndexedIndirect(words[at + 1], words[at + 2]);
    else if (op === executeBundle) sink.executeBundle(words[at + 1]);
    else if (op === end) return;
    else if (op !== jump) decode(at, op, sink);
    at = op === jump ? words[at + 1] : at + length;
  }
}

/** Calls `visit` with the address, opcode and length of each command of a stream. */
export function forEachCommand(
  stream: Address,
  visit: (at: Address, op: number, words: number) => void,
): void {
  for (let at = stream; ; ) {
    const op = i32[at] & OP_MASK;
    const length = i32[at] >> OP_BITS;
    if (op === end) return;
    if (op !== jump) visit(at, op, length);
    at = op === jump ? i32[at + 1] : at + length;
  }
}
