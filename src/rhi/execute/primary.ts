import type { Address } from '../../memory/views.js';
import type { TaskEvent } from '../../tasks/graph.js';
import type { Submission } from './timelines.js';
import type { Tracked } from './tracked.js';
import { createJob, Instruction, type Secondary } from './translation.js';

let groupsBegun = 0;

/**
 * The primary that the executor is filling. Steps that do not depend on each other form a group, whose barriers all
 * come first and in one call, so a thousand uploads cost one barrier call rather than a thousand.
 */
export class Primary {
  readonly submission: Submission;
  readonly prerequisites: TaskEvent[] = [];
  weight = 0;
  private readonly program: number[] = [];
  private group = ++groupsBegun;
  private barriers: number[] = [];
  private streams: Address[] = [];

  constructor(submission: Submission) {
    this.submission = submission;
  }

  /** Orders the next step after earlier uses of its resources: by barriers, and on other queues by waits. */
  synchronise(resources: readonly Tracked[]): void {
    const { queue, value, waits } = this.submission;
    const barriers: number[] = [];
    let dependsOnGroup = false;
    for (const tracked of resources) {
      const before = barriers.length;
      tracked.transition(barriers);
      const hasBarrier = barriers.length > before;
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
    for (const tracked of resources) tracked.group = this.group;
    for (const word of barriers) this.barriers.push(word);
  }

  addStream(stream: Address): void {
    this.streams.push(stream);
  }

  /** Barriers of later steps stay behind the pass, where they do not hold it up. */
  addWholePass(pass: Address, streams: readonly Address[]): void {
    this.endGroup();
    this.append(Instruction.wholePass, [pass, ...streams]);
  }

  addSplitPass(pass: Address, secondaries: readonly Secondary[]): void {
    const jobs = secondaries.map(({ job }) => job);
    this.endGroup();
    this.append(Instruction.splitPass, [pass, ...jobs]);
    this.submission.secondaryJobs.push(...jobs);
    this.prerequisites.push(...secondaries.map(({ event }) => event));
  }

  createJob(): Address {
    this.endGroup();
    this.submission.job = createJob(this.submission.queue, 0, this.weight, this.program);
    return this.submission.job;
  }

  private endGroup(): void {
    if (this.barriers.length > 0) this.append(Instruction.barriers, this.barriers);
    if (this.streams.length > 0) this.append(Instruction.streams, this.streams);
    this.barriers = [];
    this.streams = [];
    this.group = ++groupsBegun;
  }

  private append(instruction: number, words: readonly number[]): void {
    this.program.push(instruction, words.length);
    for (const word of words) this.program.push(word);
  }
}
