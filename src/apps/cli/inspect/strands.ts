// Follows a trace's marks in their order, and so finds each frame's work and the longest path through it.
// src/trace/marks.ts says what the marks mean. Time that a thread spends in a strand lengthens that strand's path, and
// the order in which a thread happened to run two strands links nothing.
import { traceMarks } from '../../../trace/index.js';
import { Activity } from './activity.js';
import { isFrame } from './measures.js';
import { EventPaths, longer, NO_FRAME, type Part, type Path } from './paths.js';
import type { Mark, Span, Trace } from './read.js';

const { kinds: Kind, strands } = traceMarks;
const GAME = 'Game';

const ownPart = (name: string): Part => ({ name, category: 'thread' });
const GAME_PART = ownPart('Game thread, in the frame');
export const BETWEEN_FRAMES = ownPart('Game thread, between frames');
const TASK_PART = ownPart('Running tasks');
const STRAND_PARTS = new Map<number, Part>([
  [strands.renderQueue, ownPart('Render queue')],
  [strands.planning, ownPart('RHI planning')],
  [strands.submission, ownPart('RHI submission')],
  [strands.creation, ownPart('RHI creation')],
]);

/** What the marks tell of one frame. */
export interface FrameWork {
  readonly workMs: Map<Part, number>;
  longest: Path;
  /** What the game thread did, for any frame, from the end of the frame before to the end of this one. */
  gameThreadMs: number;
  /** No mark is missing from the frame's beginning until this time. */
  markedUntil: number;
}

interface Strand {
  path: Path;
  /** What its time counts as outside the spans that began in it. */
  readonly part: Part;
  /** The mark that began it. The game thread's own strand has none. */
  readonly opening?: Mark;
  /** How many blocking waits it is in. */
  waits: number;
}

interface Thread {
  readonly name: string;
  /** The innermost comes last. */
  readonly strands: Strand[];
  /** How far its time has been counted. */
  time: number;
  signalled: number;
}

/** Whether the trace says when threads were off their cores. Every thread sleeps at times, so it then has such marks. */
export const hasProcessorTime = ({ marks }: Trace): boolean =>
  marks.some(({ kind }) => kind === Kind.offCore);

class Walk {
  readonly frames = new Map<number, FrameWork>();
  readonly #activity: Activity;
  readonly #hasProcessorTime: boolean;
  readonly #parts = new Map<string, Part>();
  /** The beginnings and ends of the game thread's frames that are still to come, the next one last. */
  readonly #edges: { time: number; frame: number; opens: boolean }[];
  // These start afresh after a gap in the marks.
  #threads = new Map<string, Thread>();
  #events = new EventPaths();
  #sent = new Map<number, Path>();
  #game: Strand = { path: NO_FRAME, part: GAME_PART, waits: 0 };
  #isFrameOpen = false;
  #begun: FrameWork[] = [];

  constructor(trace: Trace) {
    const { threads, spans } = trace;
    this.#hasProcessorTime = hasProcessorTime(trace);
    this.#activity = new Activity(threads, spans);
    this.#edges = spans
      .filter((span) => isFrame(span) && span.thread === GAME)
      .flatMap(({ begin, end, count = 0 }) => [
        { time: begin, frame: count, opens: true },
        { time: end, frame: count + 1, opens: false },
      ])
      .reverse();
  }

  /** Takes marks that have no gap in their numbers. */
  follow(marks: readonly Mark[]): void {
    this.#threads = new Map();
    this.#events = new EventPaths();
    this.#sent = new Map();
    this.#game = { path: NO_FRAME, part: GAME_PART, waits: 0 };
    this.#isFrameOpen = false;
    this.#begun = [];
    const [from, until] = [marks[0].time, marks[marks.length - 1].time];
    // A frame that began before these marks may lack its first ones.
    while ((this.#edges.at(-1)?.time ?? Infinity) < from) this.#edges.pop();
    for (const mark of marks) {
      const thread = this.#threadOf(mark);
      const ranUntil = mark.time - (mark.kind === Kind.offCore ? mark.id : 0);
      if (thread.name === GAME) this.#passFrameEdges(thread, ranUntil);
      if (mark.kind !== Kind.woke || this.#hasProcessorTime) this.#spend(thread, ranUntil);
      thread.time = mark.time;
      this.#apply(thread, mark);
    }
    const game = this.#threads.get(GAME);
    if (game !== undefined) this.#passFrameEdges(game, until);
    for (const frame of this.#begun) frame.markedUntil = until;
  }

  #threadOf({ thread: name }: Mark): Thread {
    let thread = this.#threads.get(name);
    if (thread === undefined) {
      thread = { name, strands: name === GAME ? [this.#game] : [], time: -Infinity, signalled: 0 };
      this.#threads.set(name, thread);
    }
    return thread;
  }

  #frame(frame: number): FrameWork {
    let work = this.frames.get(frame);
    if (work === undefined) {
      work = { workMs: new Map(), longest: NO_FRAME, gameThreadMs: 0, markedUntil: -Infinity };
      this.frames.set(frame, work);
    }
    return work;
  }

  /** What the game thread starts between two frames belongs to the second. */
  #passFrameEdges(game: Thread, time: number): void {
    for (let edge = this.#edges.at(-1); edge !== undefined && edge.time <= time; edge = this.#edges.at(-1)) {
      // On a coarse clock, a frame's last marks have the time of its end.
      if (!edge.opens && edge.time === time) return;
      this.#edges.pop();
      this.#spend(game, edge.time);
      this.#isFrameOpen = edge.opens;
      this.#game.path = longer(this.#game.path, { frame: edge.frame, lengthMs: 0 });
      if (edge.opens) this.#begun.push(this.#frame(edge.frame));
    }
  }

  #partOf({ name, category }: Span): Part {
    const key = `${category}:${name}`;
    if (!this.#parts.has(key)) this.#parts.set(key, { name, category });
    return this.#parts.get(key) as Part;
  }

  /** Counts the thread's time up to `until`. */
  #spend(thread: Thread, until: number): void {
    const strand = thread.strands.at(-1);
    const from = thread.time;
    thread.time = Math.max(from, until);
    if (strand === undefined || strand.waits > 0 || from === -Infinity) return;
    const isBetweenFrames = strand === this.#game && !this.#isFrameOpen;
    // Wall time cannot tell the game's own code from an idle event loop.
    if (isBetweenFrames && !this.#hasProcessorTime) return;
    const { frame } = strand.path;
    const work = this.#frame(frame);
    for (let time = from; time < until; ) {
      const { span, end } = this.#activity.after(thread.name, time);
      const isOwn = span !== undefined && span.begin >= (strand.opening?.time ?? -Infinity);
      const part = isBetweenFrames ? BETWEEN_FRAMES : isOwn ? this.#partOf(span) : strand.part;
      const ms = Math.min(end, until) - time;
      work.workMs.set(part, (work.workMs.get(part) ?? 0) + ms);
      strand.path = { frame, lengthMs: strand.path.lengthMs + ms, part, before: strand.path };
      if (thread.name === GAME) this.#frame(this.#game.path.frame).gameThreadMs += ms;
      time = end;
    }
    work.longest = longer(work.longest, strand.path);
  }

  #apply(thread: Thread, mark: Mark): void {
    const { kind, id } = mark;
    const strand = thread.strands.at(-1);
    const path = strand?.path ?? NO_FRAME;
    switch (kind) {
      case Kind.begin:
        thread.strands.push({ path: this.#events.pathTo(-id), part: TASK_PART, opening: mark, waits: 0 });
        break;
      case Kind.resume: {
        const part = STRAND_PARTS.get(id) ?? TASK_PART;
        thread.strands.push({ path: this.#sent.get(id) ?? NO_FRAME, part, opening: mark, waits: 0 });
        break;
      }
      case Kind.block:
        if (strand !== undefined) strand.waits++;
        break;
      case Kind.end:
        if (strand !== undefined) this.#end(thread, strand);
        break;
      case Kind.signal:
        this.#events.signal(id, path);
        thread.signalled = id;
        break;
      case Kind.needs:
        this.#events.addPrerequisite(thread.signalled, id);
        break;
      case Kind.after: {
        // Waiting for a later frame's work does not move a strand into that frame.
        const other = this.#events.pathTo(id);
        if (strand !== undefined && other.frame === path.frame) strand.path = longer(path, other);
        break;
      }
      case Kind.send:
        this.#sent.set(id, path);
        break;
      case Kind.receive:
        if (strand !== undefined) strand.path = longer(path, this.#sent.get(id));
    }
  }

  #end(thread: Thread, strand: Strand): void {
    const { opening, path } = strand;
    if (strand.waits > 0) strand.waits--;
    else if (opening !== undefined) {
      thread.strands.pop();
      if (opening.kind === Kind.begin) this.#events.signal(opening.id, path);
      else this.#sent.set(opening.id, path);
    }
  }
}

/** By frame number. */
export function followStrands(trace: Trace): ReadonlyMap<number, FrameWork> {
  const { marks } = trace;
  if (marks.length === 0) return new Map();
  const walk = new Walk(trace);
  for (let first = 0, end = 1; first < marks.length; first = end++) {
    while (end < marks.length && ((marks[end].number - marks[end - 1].number) | 0) === 1) end++;
    walk.follow(marks.slice(first, end));
  }
  return walk.frames;
}
