// Runs real threads in lock step, so that a seed decides their interleaving.
//
// Exactly one thread holds the baton, and only it runs, reads or writes the board. At each atomic operation it
// asks the policy who goes next, and if that is another thread, hands the baton over and sleeps until it is back.
// A thread sleeps until it is notified, so a lost wake-up ends as a deadlock. Only a poll of the GPU times out.

export const MAX_ACTORS = 6;
/** No schedule of ours comes near this, so one that does is spinning. */
const MAX_STEPS = 2_000_000;

/** A sleep no longer than this is a poll. Longer timeouts are safety nets, which would hide what we look for. */
const LONGEST_POLL_MS = 1;
/** It divides no round number, so that rounding never decides whether a time limit has passed. */
const STEP_MS = 0.0137;

const Board = {
  random: 0,
  steps: 1,
  switches: 2,
  trace: 3,
  byPriority: 4,
  odds: 5,
  lowest: 6,
  verdict: 7,
  stuck: 8,
  words: 16,
};
/** `awaited` is the word that it sleeps on. `promised` is that of its promise wait, which it need not sleep in. */
const Actor = { baton: 0, state: 1, awaited: 2, promised: 3, priority: 4, words: 16 };
const State = { absent: 0, runnable: 1, asleep: 2 };
const NOTHING = -1;
/** Not a word: what the first thread sleeps on while the others leave. */
const DEPARTURE = -2;
const Verdict = { none: 0, deadlock: 1, livelock: 2 };
const VERDICTS = [
  undefined,
  'Deadlock: every thread is asleep.',
  `Livelock: no end after ${MAX_STEPS} steps.`,
];

/**
 * One step in `odds` is an upset. Without priorities an upset picks a thread at random: 1 is the uniform policy, and
 * more is sticky. With them the highest runnable thread always runs, and an upset drops it below all others, which
 * holds one thread still for long stretches.
 */
export const POLICIES = [
  ...[1, 4, 16, 16, 64].map((odds) => ({ byPriority: false, odds })),
  ...[8, 24, 24, 64, 64, 200, 1000].map((odds) => ({ byPriority: true, odds })),
];

export const createBoard = () => new SharedArrayBuffer((Board.words + MAX_ACTORS * Actor.words) * 4);

const recordOf = (actor) => Board.words + actor * Actor.words;

/** One thread's view of the board. */
export class Scheduler {
  #board;
  #self;
  #onStuck;
  #resolvePromise;

  /** When no end can come, every thread of the schedule calls `onStuck(reason, threads)` and sleeps for good. */
  constructor(board, self, onStuck) {
    this.#board = new Int32Array(board);
    this.#self = self;
    this.#onStuck = onStuck;
  }

  /** Begins a schedule of the first `actors` threads, with the baton here. Threads run until they sleep. */
  open(seed, actors) {
    const board = this.#board;
    board.fill(0, 0, Board.words);
    board[Board.random] = seed;
    for (let actor = 0; actor < actors; actor++) {
      board[recordOf(actor) + Actor.state] = State.runnable;
      board[recordOf(actor) + Actor.promised] = NOTHING;
      board[recordOf(actor) + Actor.priority] = 1 + this.random(1000);
    }
  }

  /** From now on, threads may be switched at every step. */
  usePolicy({ byPriority, odds }) {
    this.#board[Board.byPriority] = Number(byPriority);
    this.#board[Board.odds] = odds;
  }

  /** `trace` is a hash of which thread did what to which word, step by step. */
  get outcome() {
    const board = this.#board;
    return { steps: board[Board.steps], switches: board[Board.switches], trace: board[Board.trace] };
  }

  random(bound) {
    this.#board[Board.random] += 0x9e3779b9;
    let bits = this.#board[Board.random];
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) % bound;
  }

  #actorsWhere(test) {
    const found = [];
    for (let actor = 0; actor < MAX_ACTORS; actor++) if (test(recordOf(actor))) found.push(actor);
    return found;
  }

  #present() {
    return this.#actorsWhere((record) => this.#board[record + Actor.state] !== State.absent);
  }

  #runnable() {
    return this.#actorsWhere((record) => this.#board[record + Actor.state] === State.runnable);
  }

  #choose() {
    const runnable = this.#runnable();
    if (runnable.length === 0) this.#giveUp(Verdict.deadlock);
    if (!this.#board[Board.byPriority]) return runnable[this.random(runnable.length)];
    const priority = (actor) => this.#board[recordOf(actor) + Actor.priority];
    return runnable.reduce((best, actor) => (priority(actor) > priority(best) ? actor : best));
  }

  #handTo(actor) {
    this.#board[Board.switches]++;
    Atomics.store(this.#board, recordOf(actor) + Actor.baton, 1);
    Atomics.notify(this.#board, recordOf(actor) + Actor.baton);
  }

  awaitBaton() {
    const baton = recordOf(this.#self) + Actor.baton;
    while (Atomics.exchange(this.#board, baton, 0) === 0) Atomics.wait(this.#board, baton, 0);
    if (this.#board[Board.verdict] !== Verdict.none) this.#giveUp(this.#board[Board.verdict]);
  }

  #switchTo(actor) {
    if (actor === this.#self) return;
    this.#handTo(actor);
    this.awaitBaton();
  }

  /** Passes the baton down the line, so that each thread can say where it stands. */
  #giveUp(verdict) {
    const board = this.#board;
    board[recordOf(this.#self) + Actor.state] = State.absent;
    const others = this.#present();
    if (board[Board.verdict] === Verdict.none) board[Board.stuck] = others.length + 1;
    board[Board.verdict] = verdict;
    const [next] = others;
    this.#onStuck(VERDICTS[verdict], board[Board.stuck]);
    if (next !== undefined) this.#handTo(next);
    for (;;) Atomics.wait(board, Board.verdict, verdict);
  }

  /** A place where another thread may take over. */
  step(at = 0) {
    const board = this.#board;
    board[Board.trace] = Math.imul(board[Board.trace] ^ (at * MAX_ACTORS + this.#self), 0x01000193);
    if (++board[Board.steps] > MAX_STEPS) this.#giveUp(Verdict.livelock);
    if (board[Board.odds] === 0) return;
    const isUpset = this.random(board[Board.odds]) === 0;
    if (isUpset) board[recordOf(this.#self) + Actor.priority] = --board[Board.lowest];
    if (isUpset || board[Board.byPriority]) this.#switchTo(this.#choose());
  }

  #sleepOn(at) {
    this.#board[recordOf(this.#self) + Actor.state] = State.asleep;
    this.#board[recordOf(this.#self) + Actor.awaited] = at;
    this.#switchTo(this.#choose());
  }

  #notify(at, count) {
    const board = this.#board;
    const promised = this.#actorsWhere((record) => board[record + Actor.promised] === at);
    for (const actor of promised) board[recordOf(actor) + Actor.promised] = NOTHING;
    const sleepers = this.#actorsWhere(
      (record) => board[record + Actor.state] === State.asleep && board[record + Actor.awaited] === at,
    );
    let woken = 0;
    for (; woken < count && sleepers.length > 0; woken++) {
      const [actor] = sleepers.splice(this.random(sleepers.length), 1);
      board[recordOf(actor) + Actor.state] = State.runnable;
    }
    return woken;
  }

  /** Stands for a turn of this thread's event loop with nothing to do: sleeps until its promise wait ends. */
  idle() {
    const promised = this.#board[recordOf(this.#self) + Actor.promised];
    if (promised !== NOTHING) this.#sleepOn(promised);
    this.#resolvePromise();
  }

  /** Stands for a stretch of real time: some other thread gets to run, if any can. */
  yield() {
    this.#board[recordOf(this.#self) + Actor.priority] = --this.#board[Board.lowest];
    this.#switchTo(this.#choose());
  }

  /** Sleeps until all the other threads have left. */
  awaitOthers() {
    while (this.#present().length > 1) this.#sleepOn(DEPARTURE);
  }

  leave() {
    this.#board[recordOf(this.#self) + Actor.state] = State.absent;
    this.#notify(DEPARTURE, 1);
    this.#handTo(this.#choose());
  }

  /** Replaces the methods of the runtime's `atomics`, and this thread's clock. */
  takeOver(atomics) {
    performance.now = () => 1 + this.#board[Board.steps] * STEP_MS;
    atomics.load = (words, at) => {
      this.step(at);
      return words[at];
    };
    // A switch after a write too, so that the plain accesses that follow are not one step with it.
    for (const name of ['store', 'add', 'and', 'or', 'exchange', 'compareExchange']) {
      atomics[name] = (words, at, first, second) => {
        this.step(at);
        const result = Atomics[name](words, at, first, second);
        this.step(at);
        return result;
      };
    }
    atomics.notify = (_, at, count) => {
      this.step(at);
      return this.#notify(at, count);
    };
    atomics.wait = (words, at, expected, timeoutMs) => {
      this.step(at);
      if (words[at] !== expected) return;
      if (timeoutMs <= LONGEST_POLL_MS) this.yield();
      else this.#sleepOn(at);
    };
    atomics.waitAsync = (words, at, expected) => {
      this.step(at);
      if (words[at] !== expected) return Promise.resolve();
      this.#board[recordOf(this.#self) + Actor.promised] = at;
      return new Promise((resolve) => {
        this.#resolvePromise = resolve;
      });
    };
  }
}
