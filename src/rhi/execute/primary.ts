import type { Address } from '../../memory/views.js';
import type { TaskEvent } from '../../tasks/events.js';
import type { StepUses } from './step-uses.js';
import type { Submission } from './timelines.js';
import { createJob, Instruction, type Secondary } from './translation.js';
import { WordBuffer } from './word-buffer.js';

/** Working memory that each primary of a planner uses in turn, since only one is open at a time. */
export class PrimaryScratch {
  /** The instructions so far. */
  readonly program = new WordBuffer();
  /** The barriers and streams of the open barrier group. */
  readonly barriers = new WordBuffer();
  readonly streams = new WordBuffer();
  /** The id of the open barrier group. */
  group = 1;

  /** Moves the open group into the program, and opens the next, which gets the barriers from `barriersEnd` on. */
  endGroup(barriersEnd = this.barriers.length): void {
    this.append(Instruction.barriers, this.barriers, barriersEnd);
    this.append(Instruction.streams, this.streams, this.streams.length);
    this.group++;
  }

  appendPass(instruction: number, pass: Address, items: readonly Address[]): void {
    this.endGroup();
    for (const word of [instruction, 1 + items.length, pass, ...items]) this.program.push(word);
  }

  private append(instruction: number, words: WordBuffer, count: number): void {
    if (count === 0) return;
    this.program.push(instruction);
    this.program.push(count);
    this.program.take(words, count);
  }
}

/**
 * The plan of the primary command buffer that is open. Steps that do not depend on each other form a barrier group,
 * whose barriers all come first and in one call. So a thousand uploads cost one barrier call, not a thousand.
 */
export class Primary {
  readonly submission: Submission;
  /** The tasks that translate its secondaries, which must finish before it can be translated. */
  readonly prerequisites: TaskEvent[] = [];
  /** What translating it will cost, counted in draws. */
  weight = 0;
  private readonly scratch: PrimaryScratch;
  private readonly minWeightForWorker: number;

  constructor(submission: Submission, scratch: PrimaryScratch, minWeightForWorker: number) {
    this.minWeightForWorker = minWeightForWorker;
    this.scratch = scratch;
    this.submission = submission;
  }

  get isWorthAWorker(): boolean {
    return this.weight >= this.minWeightForWorker;
  }

  /** Orders the next step after earlier uses of its resources: by barriers, and on other queues by waits. */
  synchronise({ resources, count }: StepUses): void {
    const { queue, value, waits } = this.submission;
    const { scratch } = this;
    const { barriers, group } = scratch;
    const barriersOfGroup = barriers.length;
    let dependsOnGroup = false;
    for (let index = 0; index < count; index++) {
      const tracked = resources[index];
      const before = barriers.length;
      tracked.transition(barriers);
      const hasBarrier = barriers.length > before;
      dependsOnGroup ||= hasBarrier && tracked.group === group;
      tracked.group = group;
      if (hasBarrier || tracked.writes()) tracked.noteChange(queue, value, waits);
      else tracked.noteRead(queue, value, waits);
    }
    waits[queue] = 0;
    if (!dependsOnGroup) return;
    scratch.endGroup(barriersOfGroup);
    for (let index = 0; index < count; index++) resources[index].group = scratch.group;
  }

  addStream(stream: Address): void {
    this.scratch.streams.push(stream);
  }

  /** A pass ends the barrier group, so that the barriers of later steps do not delay it. */
  addWholePass(pass: Address, draws: readonly Address[]): void {
    this.scratch.appendPass(Instruction.wholePass, pass, draws);
  }

  addSplitPass(pass: Address, secondaries: readonly Secondary[]): void {
    const jobs = secondaries.map(({ job }) => job);
    this.scratch.appendPass(Instruction.splitPass, pass, jobs);
    this.submission.secondaryJobs.push(...jobs);
    this.prerequisites.push(...secondaries.map(({ event }) => event));
  }

  createJob(): Address {
    const { program } = this.scratch;
    this.scratch.endGroup();
    this.submission.job = createJob(
      this.submission.queue,
      0,
      this.weight,
      program.data.subarray(0, program.length),
    );
    program.length = 0;
    return this.submission.job;
  }
}
