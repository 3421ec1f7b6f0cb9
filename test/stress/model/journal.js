// One run's shared record: the program, a clock that every thread ticks, and the facts of each step.
// It uses the native atomics, so that keeping it adds no step to the code under test.
import { heap } from 'renderpipe';
import { stepsOf } from './programs.js';

/**
 * Ticks: `began` and `ended` around the call; `entered` and `left` around what it encloses (a body, a task, a
 * scope); `submitting` and `submitted` around a list's submit; `done` once a fence or cleanup was seen complete.
 * `answer` is what a command's promise gave, and `reports` counts the times that its error reached `onError`.
 */
export const FACTS = [
  ...['began', 'ended', 'entered', 'left', 'submitting', 'submitted', 'done'],
  ...['runs', 'refused', 'damaged', 'place', 'recording', 'asked', 'answer', 'reports'],
];
const HEADER = { serial: 0, clock: 1, textLength: 2, words: 3 };

let serials = 0;
let current;

export class Journal {
  #words;
  #firstFact;

  static create(program) {
    const text = JSON.stringify(program);
    const factWords = [...stepsOf(program)].length * FACTS.length;
    const block = heap.allocate(Int32Array, HEADER.words + text.length + factWords);
    const words = heap.view(block);
    words[HEADER.serial] = ++serials;
    words[HEADER.textLength] = text.length;
    words.set(new TextEncoder().encode(text), HEADER.words);
    return Journal.open(block);
  }

  /** On any thread. The program is parsed once there. */
  static open(block) {
    const words = heap.view(block);
    if (current?.serial !== words[HEADER.serial]) current = new Journal(block, words);
    return current;
  }

  constructor(block, words) {
    this.block = block;
    this.serial = words[HEADER.serial];
    this.#words = words;
    this.#firstFact = HEADER.words + words[HEADER.textLength];
    const text = new TextDecoder().decode(Uint8Array.from(words.subarray(HEADER.words, this.#firstFact)));
    this.program = JSON.parse(text);
    this.steps = [...stepsOf(this.program)];
  }

  paddingOf(step) {
    return step.padding + this.program.bulk;
  }

  #indexOf(step, fact) {
    return this.#firstFact + step.id * FACTS.length + FACTS.indexOf(fact);
  }

  tick() {
    return Atomics.add(this.#words, HEADER.clock, 1) + 1;
  }

  note(step, fact, value = this.tick()) {
    Atomics.store(this.#words, this.#indexOf(step, fact), value);
  }

  count(step, fact) {
    Atomics.add(this.#words, this.#indexOf(step, fact), 1);
  }

  /** Notes when `body` was entered and left. */
  around(step, body) {
    this.note(step, 'entered');
    try {
      body();
    } finally {
      this.note(step, 'left');
    }
  }

  /** The facts of every step, by id. */
  read() {
    return this.steps.map((step) =>
      Object.fromEntries(FACTS.map((fact) => [fact, Atomics.load(this.#words, this.#indexOf(step, fact))])),
    );
  }
}
