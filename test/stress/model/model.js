// The ordering rules, as a walk over a program on one thread. It knows nothing of how the runtime works.
//
// The walk turns steps into *posts*: commands, gates, joins and fences, each of which takes its place in the stream
// at some moment between two ticks of the history. Racing producers make the exact moment unknowable, so the model
// claims an order only where it holds for every moment in those spans. check.js compares the claims with the facts.
import { ALL_PIPES, RENDER } from './programs.js';

const maskOf = (pipes) => [...pipes].reduce((mask, pipe) => mask | (1 << pipe), 0);

class Model {
  /** Commands that must run once. No other may run. */
  commands = [];
  /** Launch steps that must run once. */
  tasks = [];
  /** `{ pipe, gate, join }` */
  windows = [];
  /** Fences, flushes, frame syncs and cleanups: `{ step, mark, covered?, done }`. */
  barriers = [];
  /** For each step of the game thread, the mask of the pipes that record when it ends. */
  recordingAfter = new Map();
  /** The masks that stop listeners get, the empty ones left out. */
  stops = [];
  /** `{ step, inBody, isRecorded }` for each step that found no room. */
  refusals = [];

  #history;
  #pipesCanRun;
  #pipeMode;
  #frameLag;
  #enabled = new Set(ALL_PIPES);
  #open = new Map();
  #frameEnds = [];
  #publications = [];
  #game = { kind: 'game', posts: 0, nestedIn: [] };

  constructor(program, history, { threads, workers }) {
    this.#history = history;
    this.#pipesCanRun = threads !== 'none' && workers > 0;
    this.#pipeMode = program.pipeMode;
    this.#frameLag = program.frameLag;
    this.#walk(program.steps, { actor: this.#game });
    this.#stop(null, history.ending, history.ended);
    for (const command of this.commands) this.#place(command);
  }

  /** `where.actor` takes the steps. `where.recorded` gathers commands for a list or transaction, if one is open. */
  #walk(steps, where) {
    for (const step of steps) {
      const facts = this.#history.steps[step.id];
      if (facts.refused)
        this.refusals.push({ step, inBody: where.actor.inBody, isRecorded: where.recorded !== undefined });
      this.#take(step, facts, where);
      if (where.actor === this.#game && !where.recorded)
        this.recordingAfter.set(step, maskOf(this.#open.keys()));
    }
  }

  #take(step, facts, where) {
    const { began, entered, left, ended } = facts;
    switch (step.kind) {
      case 'send':
        return facts.refused || this.#deliver([{ step, notBefore: began }], where, began, ended);
      case 'transaction': {
        const recorded = [];
        this.#walk(step.steps, { actor: where.actor, recorded });
        return (
          step.end === 'commit' && !facts.refused && this.#deliver(after(left, recorded), where, left, ended)
        );
      }
      case 'list':
        return this.#list(step, facts, where);
      case 'loop': {
        const recorded = [];
        this.#walk(step.indices.flat(), { actor: { ...where.actor, kind: 'task' }, recorded });
        return facts.refused || this.#submit(recorded, where, began, ended);
      }
      case 'launch':
        return this.#walk(step.steps, {
          actor: this.#launch(step, where.actor, began, Math.min(entered, ended)),
        });
      case 'start':
        return this.#start(step.pipes, began, ended);
      case 'stop':
        return this.#stop(step.pipes, began, ended);
      case 'scope':
      case 'bundle': {
        const stopped = this.#stop(step.pipes, began, entered);
        this.#walk(step.steps, where);
        return this.#start(stopped, left, ended);
      }
      case 'block the pool':
        return this.#walk(step.steps, where);
      case 'frame':
        return this.#frame(step, facts, where);
      case 'switch':
        return step.on ? this.#enabled.add(step.pipe) : this.#enabled.delete(step.pipe);
      case 'mode':
        if (step.pipeMode !== this.#pipeMode) this.#stop(null, began, ended);
        this.#pipeMode = step.pipeMode;
        return undefined;
      case 'fence':
        if (!where.recorded) return this.#barrier(step, began, facts.done);
        this.barriers.push({ step, covered: where.recorded.map((item) => item.step), done: facts.done });
        return step.wait && this.#submit(where.recorded.splice(0), { actor: where.actor }, began, ended);
      case 'flush':
        if (where.recorded) this.#submit(where.recorded.splice(0), { actor: where.actor }, began, ended);
        this.#stop(null, began, ended);
        return this.#barrier(step, began, ended);
      case 'cleanup':
        return this.#barrier(step, began, facts.done);
      case 'wait for tasks':
        return undefined;
      default:
        throw new Error(`The model has no rule for "${step.kind}".`);
    }
  }

  #post(actor, from, until) {
    return { actor, turn: actor.posts++, from, until };
  }

  #barrier(step, began, done) {
    this.barriers.push({ step, mark: this.#post(this.#game, began, done), done });
  }

  /** A task launched by anything but the game thread is nested: its launcher is not finished before it is. */
  #launch(step, launcher, began, ended) {
    if (launcher === this.#game) this.#publications.push({ from: began, until: ended });
    if (step.kind === 'launch') this.tasks.push(step);
    for (const command of launcher.nestedIn) command.nested.push(step);
    return { kind: 'task', posts: 0, inBody: launcher.inBody, nestedIn: launcher.nestedIn };
  }

  #list(step, facts, where) {
    const recorded = [];
    const handedOver = step.style === 'hand over';
    const actor = handedOver ? this.#launch(step, where.actor, facts.submitted, facts.ended) : where.actor;
    this.#walk(step.steps, { actor, recorded });
    this.#submit(after(facts.left, recorded), where, facts.submitting, facts.submitted);
    this.#walk(step.meanwhile ?? [], where);
  }

  /** Only the order within a slot survives. Slots go in pipe order, and the render thread's goes last. */
  #submit(recorded, where, from, until) {
    const publishes = where.actor === this.#game && !where.recorded && recorded.length > 0;
    if (publishes) this.#publications.push({ from, until });
    const bySlot = recorded.toSorted((a, b) => a.step.to - b.step.to);
    this.#deliver(bySlot, where, from, until);
  }

  #deliver(items, { actor, recorded }, from, until) {
    if (recorded) {
      recorded.push(...items);
      return;
    }
    for (const { step, notBefore } of items) {
      const atOnce = actor.address === step.to;
      const command = { ...this.#post(actor, from, until), step, notBefore, atOnce, nested: [] };
      // The render thread runs a command that a pipe turns away at once, unless earlier ones are in the way.
      command.mayJump = actor.address === RENDER;
      this.commands.push(command);
      const nestedIn = atOnce ? [command, ...actor.nestedIn] : [command];
      this.#walk(step.steps, { actor: { kind: 'body', address: step.to, posts: 0, inBody: true, nestedIn } });
    }
  }

  #start(pipes, from, until) {
    if (!this.#pipesCanRun || this.#pipeMode !== 2) return;
    const gate = this.#post(this.#game, from, until);
    for (const pipe of pipes ?? ALL_PIPES) {
      if (!this.#enabled.has(pipe) || this.#open.has(pipe)) continue;
      this.#open.set(pipe, { pipe, gate });
      this.windows.push(this.#open.get(pipe));
      this.#publications.push(gate);
    }
  }

  #stop(pipes, from, until) {
    const stopped = (pipes ?? ALL_PIPES).filter((pipe) => this.#open.has(pipe));
    const join = this.#post(this.#game, from, until);
    for (const pipe of stopped) {
      this.#open.get(pipe).join = join;
      this.#open.delete(pipe);
    }
    if (stopped.length > 0) this.stops.push(maskOf(stopped));
    this.#publications.push(join);
    return stopped;
  }

  #frame(step, { began, entered, left, ended }, where) {
    this.#stop(null, began, entered);
    this.#start(null, began, entered);
    this.#walk(step.steps, where);
    this.#stop(null, left, ended);
    this.#frameEnds.push(this.#post(this.#game, left, ended));
    const mark = this.#frameEnds.at(-1 - this.#frameLag);
    if (mark) this.barriers.push({ step, mark, done: ended });
  }

  /** Works out where a command may have gone: into any of `windows`, or if `mayQueue` to the render thread. */
  #place(command) {
    const own = this.windows.filter(({ pipe }) => pipe === command.step.to);
    command.windows = own.filter(({ gate, join }) => !precedes(command, gate) && !precedes(join, command));
    command.mayQueue = !own.some(({ gate, join }) => precedes(gate, command) && precedes(command, join));
    if (command.actor !== this.#game || !command.mayQueue) return;
    // The game thread may hold it back, so other threads can count on it only from the next publication.
    const later = this.#publications.filter(({ from }) => from >= command.until);
    command.until = Math.min(...later.map(({ until }) => until));
  }
}

const after = (tick, items) => items.map((item) => ({ ...item, notBefore: Math.max(item.notBefore, tick) }));

/** Whether post `a` certainly took its place before post `b`. */
export function precedes(a, b) {
  return a.actor === b.actor ? a.turn < b.turn : a.until < b.from;
}

/** The rule, if any, by which command `a` must be over before command `b` starts. */
export function ruleBetween(a, b) {
  if (!precedes(a, b)) return undefined;
  const sameAddress = a.step.to === b.step.to;
  if (a.atOnce || b.atOnce) return sameAddress && a.actor === b.actor ? 'order' : undefined;
  if (b.mayJump) return sameAddress && (a.mayJump || !a.mayQueue) ? 'order' : undefined;
  if (sameAddress) return 'order';
  // In the render thread's stream, a command in a window lies somewhere between its gate and its join.
  const latest = [...a.windows.map(({ join }) => join), ...(a.mayQueue ? [a] : [])];
  const earliest = [...b.windows.map(({ gate }) => gate), ...(b.mayQueue ? [b] : [])];
  if (!latest.every((end) => earliest.every((start) => precedes(end, start)))) return undefined;
  if (a.windows.length > 0) return 'join';
  return b.windows.length > 0 ? 'gate' : 'order';
}

/** What the rules demand of `program`, given when its calls were made and which of them were refused. */
export function predict(program, history, mode) {
  return new Model(program, history, mode);
}
