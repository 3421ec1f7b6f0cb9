// Performs the steps that any thread may take, through the public API. Every thread imports this module.
import {
  BufferUsage,
  createCommandList,
  defineCommand,
  defineLoop,
  definePipe,
  defineTask,
  device,
  enqueue,
  isParallelRender,
  isRenderThread,
  launch,
  launchRecord,
  parallelRecord,
  t,
  transaction,
  waitSync,
} from 'renderpipe';
import { nullBackend } from 'renderpipe/null';
import { PLACE } from './check.js';
import { Journal } from './journal.js';
import { ALL_PIPES, RENDER } from './programs.js';

export const backend = nullBackend();

// Declared against the order of their names, which is the order that counts.
export const pipes = ALL_PIPES.toReversed()
  .map((pipe) => definePipe(`Pipe ${pipe}`))
  .reverse();

/** How a body passes time. The seeded scheduler puts a switch of threads here instead. */
export const pace = {
  work(microseconds) {
    const until = performance.now() + microseconds / 1000;
    while (performance.now() < until);
  },
};

/** Thrown out of scopes and transactions by the steps that ask for it. */
export const PLANNED = new Error('A planned throw');

const args = { journal: t.block(Int32Array), id: t.u32 };
const paddingByte = (id, index) => (id * 31 + index) & 0xff;

/** One thread's progress through a sequence of steps. */
export class Performer {
  /** The events of the tasks that it launched. */
  launched = [];
  /** Whether its tasks count as part of it. */
  nested = true;

  constructor(journal) {
    this.journal = journal;
  }

  perform(steps) {
    for (const step of steps) {
      this.journal.note(step, 'began');
      try {
        this[step.kind](step);
      } catch (error) {
        if (error.code === 'RP_QUEUE_FULL') this.journal.note(step, 'refused', 1);
        else if (error !== PLANNED) throw error;
      }
      this.finish(step);
    }
  }

  finish(step) {
    this.journal.note(step, 'ended');
  }

  #argsOf({ id }) {
    return { journal: this.journal.block, id };
  }

  commandFor(step) {
    if (this.journal.program.usesRhi && step.id % 2 === 0) return rhiCommand;
    return this.journal.paddingOf(step) === 0 ? fixedCommand : paddedCommand;
  }

  send(step) {
    const padding = Uint8Array.from({ length: this.journal.paddingOf(step) }, (_, index) =>
      paddingByte(step.id, index),
    );
    const call = [this.commandFor(step), { ...this.#argsOf(step), padding }];
    const result = step.to === RENDER ? enqueue(...call) : pipes[step.to].enqueue(...call);
    padding.fill(0);
    return result;
  }

  transaction(step) {
    transaction(({ abort }) => {
      this.journal.around(step, () => this.perform(step.steps));
      if (step.end === 'abort') abort();
      if (step.end === 'throw') throw PLANNED;
    });
  }

  launch(step) {
    const after = step.afterPrevious ? this.launched.slice(-1) : [];
    this.launched.push(
      launch(task, this.#argsOf(step), { after, priority: step.priority, nested: this.nested }),
    );
  }

  list(step) {
    const list = createCommandList({ closeOnSubmit: step.style === 'close on submit' });
    if (!step.meanwhile) this.record(step, list);
    this.journal.note(step, 'submitting');
    list.submit();
    this.journal.note(step, 'submitted');
    if (!step.meanwhile) return;
    this.perform(step.meanwhile);
    if (step.style === 'submit first') this.record(step, list);
    else this.launched.push(launch(recorder, { ...this.#argsOf(step), list }, { nested: this.nested }));
  }

  record(step, list) {
    const onExit = step.style === 'close on submit' ? undefined : 'close';
    list.record(() => this.journal.around(step, () => this.perform(step.steps)), { onExit });
  }

  loop(step) {
    const call = [loop, step.indices.length, this.#argsOf(step), { grain: step.grain, nested: this.nested }];
    if (step.blocking) parallelRecord(...call);
    else this.launched.push(launchRecord(...call));
  }
}

function resume({ journal: block, id }) {
  const journal = Journal.open(block);
  return { journal, step: journal.steps[id], performer: new Performer(journal) };
}

function runCommand(received) {
  const { journal, step, performer } = resume(received);
  journal.count(step, 'runs');
  const place = (isRenderThread() ? PLACE.renderThread : 0) | (isParallelRender() ? PLACE.parallelRender : 0);
  journal.note(step, 'place', place);
  journal.around(step, () => {
    pace.work(step.work);
    performer.perform(step.steps);
  });
  // Read last: the arguments must outlive whatever the body ran at once.
  const { id, padding = [] } = received;
  const intact =
    padding.length === journal.paddingOf(step) && padding.every((byte, at) => byte === paddingByte(id, at));
  if (id !== step.id || !intact) journal.note(step, 'damaged', 1);
  if (step.throws) throw `planned fault ${id}`;
  return id;
}

const commandArgs = { ...args, padding: t.uint8Array };
/** Only a command of fixed size can take the fastest path of an enqueue. */
const fixedCommand = defineCommand({ name: 'FixedStep', args, run: runCommand });
const paddedCommand = defineCommand({ name: 'PaddedStep', args: commandArgs, run: runCommand });

export const question = defineCommand({
  name: 'Question',
  args: commandArgs,
  returns: t.u32,
  run: runCommand,
});

/** The null back end fails the runtime if the buffer is destroyed too early, and close names it if it never is. */
const rhiCommand = defineCommand({
  name: 'RhiStep',
  args: commandArgs,
  needs: 'rhi',
  run(received, rhi) {
    const buffer = device.createBuffer({ size: 16, usage: BufferUsage.COPY_DST });
    rhi.clearBuffer(buffer);
    device.release(buffer);
    runCommand(received);
  },
});

const task = defineTask({
  name: 'Producer',
  args,
  run(received) {
    const { journal, step, performer } = resume(received);
    journal.count(step, 'runs');
    journal.around(step, () => performer.perform(step.steps));
  },
});

export const sleeper = defineTask({
  name: 'Sleeper',
  args: { until: t.event },
  run: ({ until }) => waitSync(until),
});

const recorder = defineTask({
  name: 'Recorder',
  args: { ...args, list: t.commandList },
  run(received) {
    const { step, performer } = resume(received);
    performer.record(step, received.list);
  },
});

const loop = defineLoop({
  name: 'Indices',
  args,
  run(received, begin, end) {
    const { step, performer } = resume(received);
    performer.perform(step.indices.slice(begin, end).flat());
  },
});
