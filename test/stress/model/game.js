// Performs a whole program on the game thread, and returns its history.
import {
  bundleFences,
  createEvent,
  deferCleanup,
  fence,
  flush,
  flushSync,
  heap,
  launch,
  onStop,
  setting,
  settingsTable,
  startRecording,
  stopRecording,
  syncScope,
  trigger,
  wait,
  waitSync,
} from 'renderpipe';
import { Performer, PLANNED, pipes, question, sleeper } from './actions.js';
import { REJECTED } from './check.js';
import { Journal } from './journal.js';
import { BODY_DEPTH } from './programs.js';

const maskOf = (test) => pipes.reduce((mask, pipe, index) => mask | (test(pipe) ? 1 << index : 0), 0);
const chosen = (step) => step.pipes?.map((index) => pipes[index]);

/** The steps that have a promise form return the promise when `step.promise` asks for it. */
class Game extends Performer {
  nested = false;
  /** The fences that have not been seen done. */
  fences = new Map();
  answers = [];

  constructor(journal, runtime) {
    super(journal);
    this.runtime = runtime;
  }

  finish(step) {
    super.finish(step);
    this.journal.note(
      step,
      'recording',
      maskOf((pipe) => pipe.recording),
    );
    this.pollFences();
  }

  pollFences() {
    for (const [step, begun] of this.fences) {
      if (!begun.done) continue;
      this.journal.note(step, 'done');
      this.fences.delete(step);
    }
  }

  #inside(step) {
    return () => {
      this.journal.around(step, () => this.perform(step.steps));
      if (step.throws) throw PLANNED;
    };
  }

  commandFor(step) {
    return step.asks ? question : super.commandFor(step);
  }

  send(step) {
    const result = super.send(step);
    if (!step.asks) return;
    this.journal.note(step, 'asked', 1);
    this.answers.push(
      result.catch(() => REJECTED).then((answer) => this.journal.note(step, 'answer', answer)),
    );
  }

  start(step) {
    startRecording(chosen(step));
  }

  stop(step) {
    stopRecording(chosen(step));
  }

  scope(step) {
    if (step.pipes) syncScope(chosen(step), this.#inside(step));
    else syncScope(this.#inside(step));
  }

  bundle(step) {
    bundleFences(this.#inside(step));
  }

  frame(step) {
    // Due cleanups stop and restart whatever records when a frame begins, and when they are due is a race.
    stopRecording();
    return step.promise ? this.runtime.frame(this.#inside(step)) : this.runtime.frameSync(this.#inside(step));
  }

  'block the pool'(step) {
    const until = createEvent();
    for (let worker = 0; worker < this.runtime.mode.workers; worker++)
      launch(sleeper, { until }, { priority: 'high' });
    this.perform(step.steps);
    trigger(until);
  }

  switch(step) {
    pipes[step.pipe].enabled = step.on;
  }

  mode(step) {
    if (step.pipeMode !== setting('pipeMode')) this.runtime.set('pipeMode', step.pipeMode);
  }

  fence(step) {
    const begun = fence({ depth: step.depth });
    this.fences.set(step, begun);
    return step.wait && (step.promise ? begun.wait() : begun.waitSync());
  }

  flush(step) {
    return step.promise ? flush() : flushSync();
  }

  cleanup(step) {
    deferCleanup(() => {
      this.journal.count(step, 'runs');
      this.journal.note(step, 'done');
    });
  }

  'wait for tasks'(step) {
    return step.promise ? Promise.all(this.launched.map(wait)) : this.launched.forEach(waitSync);
  }

  /** Waits until nothing of the program is left. Each flush reaches one more generation of commands. */
  settle() {
    this.launched.forEach(waitSync);
    for (const begun of [...this.fences.values()]) {
      begun.waitSync();
      this.pollFences();
    }
    for (let generation = 0; generation <= BODY_DEPTH; generation++) flushSync();
  }

  /** Close must finish whatever is still under way. */
  async close() {
    await this.runtime.close();
    this.pollFences();
  }
}

let errors = [];

/** The `onError` of a runtime that performs programs. */
export function collectError(error) {
  errors.push(error);
}

function countReports(journal) {
  const reported = errors;
  errors = [];
  for (const error of reported) {
    const [, id] = error.message.match(/threw planned fault (\d+)$/) ?? [];
    if (id === undefined) throw error;
    journal.count(journal.steps[id], 'reports');
  }
}

/** Leaves the runtime idle and ready for the next program; or with `close`, closes it right after the last step. */
export async function performProgram(runtime, program, { usesRhi, close = false } = {}) {
  runtime.set('pipeMode', program.pipeMode);
  runtime.set('frameLag', program.frameLag);
  runtime.set('queue.limitBytes', program.queueBytes ?? settingsTable['queue.limitBytes'].default);
  runtime.set('lists.limitBytes', program.listBytes ?? settingsTable['lists.limitBytes'].default);
  for (const pipe of pipes) pipe.enabled = true;
  const journal = Journal.create({ ...program, usesRhi });
  const game = new Game(journal, runtime);
  const stops = [];
  const stopListening = onStop(
    (stopped) => stopped.size > 0 && stops.push(maskOf((pipe) => stopped.has(pipe))),
  );

  for (const step of program.steps) {
    if (step.promise) {
      journal.note(step, 'began');
      await game[step.kind](step);
      game.finish(step);
    } else game.perform([step]);
  }
  const ending = journal.tick();
  if (close) await game.close();
  else game.settle();
  await Promise.all(game.answers);
  countReports(journal);

  stopListening();
  const history = { steps: journal.read(), stops, ending, ended: journal.tick() };
  if (!close) heap.free(journal.block);
  return history;
}
