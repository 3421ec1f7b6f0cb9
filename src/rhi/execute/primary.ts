import { onDetach } from '../../base/context.js';
import type { Address } from '../../memory/views.js';
import type { TaskEvent } from '../../tasks/graph.js';
import type { StepUses } from './step-uses.js';
import type { Submission } from './timelines.js';
import { createJob, Instruction, type Secondary } from './translation.js';
import { Words } from './words.js';

let groupsBegun = 0;

// One primary is open at a time, so all share these. `barriers` and `streams` are those of the open group.
const program = new Words();
const barriers = new Words();
const streams = new Words();
const stepBarriers = new Words();

onDetach(() => {
  for (const words of [program, barriers, streams, stepBarriers]) words.length = 0;
});

/**
 * The primary that the executor is filling. Steps that do not depend on each other form a group, whose barriers all
 * come first and in one call, so a thousand uploads cost one barrier call rather than a thousand.
 */
export class Primary {
  readonly submission: Submission;
  readonly prerequisites: TaskEvent[] = [];
  weight = 0;
  private group = ++groupsBegun;

  constructor(submission: Submission) {
    this.submission = submission;
  }

  /** Orders the next step after earlier uses of its resources: by barriers, and on other queues by waits. */
  synchronise({ resources, count }: StepUses): void {
    const { queue, value, waits } = this.submission;
    let dependsOnGroup = false;
    for (let place = 0; place < count; place++) {
      const tracked = resources[place];
      const before = stepBarriers.length;
      tracked.transition(stepBarriers);
      const hasBarrier = stepBarriers.length > before;
      dependsOnGroup ||= hasBarrier && tracked.group === this.group;
      if (hasBarrier || tracked.writes()) {
        for (let other = 0; other < waits.length; other++)
          waits[other] = Math.max(waits[other], tracked.usedAt[other]);
        tracked.changedOn = queue;
        tracked.changedAt = value;
      } else waits[tracked.changedOn] = Math.max(waits[tracked.changedOn], tracked.changedAt);
      tracked.usedAt[queue] = value;
    }
    waits[queue] = 0;
    if (dependsOnGroup) this.endGroup();
    for (let place = 0; place < count; place++) resources[place].group = this.group;
    barriers.drain(stepBarriers);
  }

  addStream(stream: Address): void {
    streams.push(stream);
  }

  /** Barriers of later steps stay behind the pass, where they do not hold it up. */
  addWholePass(pass: Address, draws: readonly Address[]): void {
    this.endGroup();
    appendPass(Instruction.wholePass, pass, draws);
  }

  addSplitPass(pass: Address, secondaries: readonly Secondary[]): void {
    const jobs = secondaries.map(({ job }) => job);
    this.endGroup();
    appendPass(Instruction.splitPass, pass, jobs);
    this.submission.secondaryJobs.push(...jobs);
    this.prerequisites.push(...secondaries.map(({ event }) => event));
  }

  createJob(): Address {
    this.endGroup();
    this.submission.job = createJob(
      this.submission.queue,
      0,
      this.weight,
      program.data.subarray(0, program.length),
    );
    program.length = 0;
    return this.submission.job;
  }

  private endGroup(): void {
    append(Instruction.barriers, barriers);
    append(Instruction.streams, streams);
    this.group = ++groupsBegun;
  }
}

function append(instruction: number, words: Words): void {
  if (words.length === 0) return;
  program.push(instruction);
  program.push(words.length);
  program.drain(words);
}

function appendPass(instruction: number, pass: Address, items: readonly Address[]): void {
  for (const word of [instruction, 1 + items.length, pass, ...items]) program.push(word);
}
