// The consumer of the page's render queue. It runs nothing: it copies each command, whose words mean the same at any
// address, and puts the worker's id and slot in its tag. Lists arrive here already flattened.
import { RENDER_THREAD } from '../base/context.js';
import { quote, RenderpipeError } from '../base/errors.js';
import {
  Extra,
  extraOf,
  Flag,
  Header,
  idIn,
  RENDER_SLOT,
  releaseExtras,
  slotIn,
  tagOf,
} from '../commands/queue/format.js';
import { slotFor } from '../commands/queue/slots.js';
import { System } from '../commands/queue/system.js';
import { loadText } from '../memory/text.js';
import { type Address, f64, i32 } from '../memory/views.js';
import { intern, NameEntry, nameEntry } from '../threads/names.js';
import type { Declared, Packet } from './messages.js';

const FIRST_CAPACITY_WORDS = 4096;
const FLAGS = Flag.extra | Flag.objects;

export class Forwarder {
  /** The words gathered since the last `take`. */
  length = 0;
  #words = new Int32Array(FIRST_CAPACITY_WORDS);
  #fences: Packet['fences'] = [];
  #stacks: Packet['stacks'] = [];
  /** The worker's, by the page's. */
  readonly #ids: number[] = [];
  readonly #slots = [RENDER_SLOT];
  readonly #shareEvent: (event: number) => void;

  constructor(shareEvent: (event: number) => void) {
    this.#shareEvent = shareEvent;
  }

  /** Notes a name as the worker would have itself, had it shared this memory. */
  learn({ kind, name, signature, id, slot }: Declared): void {
    const ownId = intern(kind, name);
    const entry = nameEntry(ownId);
    i32[entry + NameEntry.signature] ||= signature;
    if (i32[entry + NameEntry.signature] !== signature) {
      throw new RenderpipeError(
        'RP_BAD_DEFINITION',
        `${kind} ${quote(name)} is declared differently on the page than in its worker. Declare it once, in a ` +
          'module that both import.',
      );
    }
    i32[entry + NameEntry.knownBy] |= 1 << RENDER_THREAD;
    this.#ids[ownId] = id;
    if (kind === 'pipe') this.#slots[slotFor(ownId)] = slot;
  }

  ownSlot(workersSlot: number): number {
    return Math.max(this.#slots.indexOf(workersSlot), RENDER_SLOT);
  }

  #append(at: Address): number {
    const index = this.length;
    const size = i32[at + Header.size];
    this.length += size;
    if (this.length > this.#words.length) {
      const larger = new Int32Array(this.length * 2);
      larger.set(this.#words);
      this.#words = larger;
    }
    const words = this.#words;
    // A view for each small command would cost more than the copy.
    if (size > 64) words.set(i32.subarray(at, at + size), index);
    else for (let word = 0; word < size; word++) words[index + word] = i32[at + word];
    return index;
  }

  add(at: Address): void {
    if (i32[at + Header.tag] & Flag.system) this.#addSystem(at);
    else this.#addCommand(at);
  }

  #addCommand(at: Address): void {
    const tag = i32[at + Header.tag];
    const index = this.#append(at);
    this.#words[index + Header.tag] = tagOf(this.#ids[idIn(tag)], this.#slots[slotIn(tag)]) | (tag & FLAGS);
    const stack = extraOf(at, Extra.enqueueStack);
    if (stack === 0) return;
    this.#stacks.push([index, loadText(stack)]);
    releaseExtras(at);
  }

  #addSystem(at: Address): void {
    const index = this.#append(at);
    if (idIn(i32[at + Header.tag]) !== System.fence) return;
    this.#fences.push(index);
    this.#shareEvent(f64[(at + Header.words) >> 1]);
  }

  take(): Pick<Packet, 'commands' | 'fences' | 'stacks'> {
    const taken = { commands: this.#words.slice(0, this.length), fences: this.#fences, stacks: this.#stacks };
    // One large command must not keep its room for ever.
    if (this.#words.length > Math.max(this.length * 64, FIRST_CAPACITY_WORDS))
      this.#words = new Int32Array(this.#words.length >> 1);
    this.length = 0;
    this.#fences = [];
    this.#stacks = [];
    return taken;
  }
}
