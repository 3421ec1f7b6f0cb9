// The values that single instances of one model have for one material. Each slot up to the last that has any gets a
// record, with room for just the parameters that were ever overridden, and shaders read only those from here.
import { type BufferHandle, BufferUsage, device, enqueue } from '../../core.js';
import { MAX_WORDS_PER_COMMAND } from '../limits.js';
import { Records } from '../records.js';
import { writeParameters } from './commands.js';
import type { DefinedMaterial } from './define.js';
import type { Uploads } from './library.js';
import { overrideRecord } from './make-program.js';
import { type Value, WORDS, writeValue } from './parameters.js';
import type { Program } from './program.js';

const FEWEST_SLOTS = 16;

/** The word before a field says who has set it. A program's value wins over a clip's. */
const SetBy = { none: 0, program: 1, clip: 2 } as const;

export class Overrides implements Uploads {
  readonly record: Program['overrides'];
  readonly buffer: BufferHandle;
  /** Not counting the last record, which stays empty. */
  readonly slots: number;
  private readonly values: Records;
  private firstChanged = Infinity;
  private changedEnd = 0;

  /** Has all of `old`, and room for those names at that slot too. */
  constructor(
    definition: DefinedMaterial,
    names: readonly string[],
    slot: number,
    old: Overrides | undefined,
  ) {
    const oldFields = old?.record.fields ?? [];
    this.record = overrideRecord(definition, new Set([...oldFields.map(({ name }) => name), ...names]));
    this.slots = Math.max(old?.slots ?? FEWEST_SLOTS, 2 ** Math.ceil(Math.log2(slot + 1)));
    this.values = new Records((this.slots + 1) * this.record.words);
    if (old) this.copy(old);
    this.buffer = device.createBuffer({
      label: `${definition.name}: instances' parameters`,
      usage: BufferUsage.STORAGE | BufferUsage.COPY_DST,
      contents: this.values.words.subarray(0, (this.slots + 1) * this.record.words),
    });
  }

  get isChanged(): boolean {
    return this.changedEnd > 0;
  }

  has(name: string): boolean {
    return this.record.fields.some((field) => field.name === name);
  }

  fits(names: readonly string[], slot: number): boolean {
    return slot < this.slots && names.every((name) => this.has(name));
  }

  set(slot: number, values: Readonly<Record<string, Value>>): void {
    const start = this.change(slot);
    for (const { name, type, at } of this.record.fields) {
      if (!Object.hasOwn(values, name)) continue;
      this.values.words[start + at - 1] = SetBy.program;
      writeValue(this.values, start + at, type, values[name]);
    }
  }

  /** Gives the field at the word `at` a clip's value, which is `count` floats. */
  animate(slot: number, at: number, values: Float32Array, from: number, count: number): void {
    const { words, floats } = this.values;
    const first = slot * this.record.words + at;
    if (words[first - 1] === SetBy.program) return;
    this.change(slot);
    words[first - 1] = SetBy.clip;
    for (let i = 0; i < count; i++) floats[first + i] = values[from + i];
  }

  stopAnimating(slot: number, at: number): void {
    const { words } = this.values;
    if (words[slot * this.record.words + at - 1] === SetBy.clip)
      words[this.change(slot) + at - 1] = SetBy.none;
  }

  /** The values that a program has given a slot. */
  get(slot: number): Record<string, Value> {
    const { words, floats } = this.values;
    const values: Record<string, Value> = {};
    for (const field of slot < this.slots ? this.record.fields : []) {
      const { name, type } = field;
      const at = slot * this.record.words + field.at;
      if (words[at - 1] !== SetBy.program) continue;
      if (WORDS[type] > 1) values[name] = [...floats.subarray(at, at + WORDS[type])];
      else
        values[name] =
          { i32: words[at], u32: words[at] >>> 0, bool: words[at] !== 0 }[type as string] ?? floats[at];
    }
    return values;
  }

  clear(slot: number): void {
    if (slot >= this.slots) return;
    const start = this.change(slot);
    this.values.words.fill(0, start, start + this.record.words);
  }

  send(all: boolean): void {
    const { buffer, values, record } = this;
    const end = (all ? this.slots + 1 : this.changedEnd) * record.words;
    for (let at = all ? 0 : this.firstChanged * record.words; at < end; at += MAX_WORDS_PER_COMMAND) {
      const words = values.words.subarray(at, Math.min(at + MAX_WORDS_PER_COMMAND, end));
      enqueue(writeParameters, { buffer, offset: at * 4, words });
    }
    this.firstChanged = Infinity;
    this.changedEnd = 0;
  }

  /** Returns the record's first word. */
  private change(slot: number): number {
    this.firstChanged = Math.min(this.firstChanged, slot);
    this.changedEnd = Math.max(this.changedEnd, slot + 1);
    return slot * this.record.words;
  }

  private copy({ record, values, slots }: Overrides): void {
    for (const { name, type, at } of record.fields) {
      const to = this.record.fields.find((field) => field.name === name)?.at as number;
      for (let slot = 0; slot < slots; slot++) {
        for (let i = -1; i < WORDS[type]; i++)
          this.values.words[slot * this.record.words + to + i] = values.words[slot * record.words + at + i];
      }
    }
  }
}
