// Translation replays streams into the driver's encoder, which makes a command buffer of them. It can run on any
// thread.
//
// A job is a heap block that describes one command buffer. Only its translator touches it, until that stores the
// command buffer in it. The executor polls that word of a primary's job, and is woken when it is set. A secondary's is
// read only by tasks that have the secondary's task as a prerequisite.
import { RenderpipeError } from '../../base/errors.js';
import { setting } from '../../base/settings/values.js';
import { free } from '../../memory/heap.js';
import { loadText } from '../../memory/text.js';
import { type Address, i32, layout } from '../../memory/views.js';
import { atomics } from '../../platform/atomics.js';
import { t } from '../../schema/types.js';
import { defineTask, launch } from '../../tasks/define.js';
import type { TaskEvent } from '../../tasks/events.js';
import { reportError, serializeCause } from '../../tasks/faults.js';
import { allocateReserved, storeReservedText } from '../../threads/reserved.js';
import { failRuntime, ring } from '../../threads/table.js';
import { Mark, mark } from '../../trace/marks.js';
import { rhiContext } from '../context.js';
import type { Barrier, CommandBuffer, Queue } from '../driver/driver.js';
import { passCodec } from '../pass-codec.js';
import { Shared } from '../shared-state.js';
import { primarySpan, secondarySpan } from '../spans.js';

/**
 * `items` counts the words that follow: a primary's instructions, or a secondary's streams. Only a secondary has a
 * `pass`.
 */
const Job = layout('commandBuffer', 'queue', 'pass', 'weight', 'failures', 'items');
/** A link in a job's chain of the streams that were left out. `cause` is the address of a serialized error. */
const FailedStream = layout('next', 'stream', 'cause');

/** An instruction is one of these, the number of words that follow, and those words. */
export const Instruction = {
  /** Rows of `BarrierWords`. */
  barriers: 0,
  streams: 1,
  /** The pass's description, and then its streams or the jobs of its secondaries. */
  wholePass: 2,
  splitPass: 3,
} as const;

export const BarrierWords = layout(
  'resource',
  'isTexture',
  'before',
  'after',
  'baseMipLevel',
  'mipLevelCount',
  'baseArrayLayer',
  'arrayLayerCount',
);

export interface Secondary {
  readonly job: Address;
  readonly event: TaskEvent;
}

export function canTranslateOnWorkers(): boolean {
  const { workers, device } = rhiContext();
  return workers > 0 && device.threaded && !setting('bypass');
}

export function secondariesAllowed(): boolean {
  return canTranslateOnWorkers() && setting('rhi.secondaries');
}

const USUAL_CHUNK = 1024;

export function minDrawsPerChunk(): number {
  return setting('rhi.minDrawsPerChunk') || (rhiContext().device.minDrawsPerChunk ?? USUAL_CHUNK);
}

export function currentFrame(): number {
  return atomics.load(i32, rhiContext().shared + Shared.frame);
}

/** Gives what a driver threw a code, where it has none. */
export function driverError(error: unknown, doing: string): RenderpipeError {
  if (error instanceof RenderpipeError) return error;
  const cause = error instanceof Error ? error.message : String(error);
  return new RenderpipeError('RP_API_FAILED', `the back end failed while ${doing}: ${cause}`, {
    cause: error,
  });
}

export function createJob(queue: number, pass: Address, weight: number, items: ArrayLike<number>): Address {
  const job = allocateReserved((Job.words + items.length) * 4);
  i32[job + Job.queue] = queue;
  i32[job + Job.pass] = pass;
  i32[job + Job.weight] = weight;
  i32[job + Job.items] = items.length;
  i32.set(items, job + Job.words);
  return job;
}

/** 0 until the job has been translated. */
export function commandBufferOf(job: Address): CommandBuffer {
  return atomics.load(i32, job + Job.commandBuffer);
}

export function launchSecondary(pass: Address, streams: readonly Address[], draws: number): Secondary {
  const job = createJob(0, pass, draws, streams);
  return { job, event: launch(translateJob, { job }, { priority: 'high' }) };
}

export function launchPrimary(job: Address, after: TaskEvent[]): TaskEvent {
  return launch(translateJob, { job }, { after, priority: 'high' });
}

const translateJob = defineTask({
  name: 'RHI translate',
  args: { job: t.i32 },
  run({ job }) {
    try {
      if (i32[job + Job.pass] !== 0) return translateSecondary(job);
      translatePrimary(job);
      ring(rhiContext().duties.executorThread);
    } catch (error) {
      failRuntime(driverError(error, 'recording a command buffer'));
    }
  },
});

function translateSecondary(job: Address): void {
  const began = secondarySpan.begin();
  const { encoder } = rhiContext().driver;
  encoder.beginSecondary(passCodec.load(i32[job + Job.pass]), currentFrame());
  translateStreams(job + Job.words, job + Job.words + i32[job + Job.items]);
  atomics.store(i32, job + Job.commandBuffer, encoder.end());
  secondarySpan.end(began, i32[job + Job.weight]);
}

export function translatePrimary(job: Address): void {
  const began = primarySpan.begin();
  const { encoder } = rhiContext().driver;
  const weight = i32[job + Job.weight];
  encoder.beginPrimary(i32[job + Job.queue] as Queue, currentFrame());
  for (let at = job + Job.words, last = at + i32[job + Job.items]; at < last; ) {
    const instruction = i32[at];
    const begin = at + 2;
    at = begin + i32[at + 1];
    if (instruction === Instruction.barriers) encoder.barriers(readBarriers(begin, at));
    else if (instruction === Instruction.streams) translateCommands(job, begin, at);
    else translatePass(instruction === Instruction.splitPass, begin, at);
  }
  const commandBuffer = encoder.end();
  mark(Mark.send, job);
  atomics.store(i32, job + Job.commandBuffer, commandBuffer);
  primarySpan.end(began, weight);
}

function translateStreams(begin: Address, end: Address): void {
  const { encoder } = rhiContext().driver;
  for (let at = begin; at < end; at++) encoder.translate(i32[at]);
}

/** Whether the encoder threw this before it recorded anything of a transfer, so that the command buffer can go on. */
export function failsOneTransfer(error: unknown): error is RenderpipeError {
  return error instanceof RenderpipeError && ['RP_OUT_OF_MEMORY', 'RP_UNSUPPORTED'].includes(error.code);
}

/** Translates the streams of steps outside passes, each of which can fail alone. */
function translateCommands(job: Address, begin: Address, end: Address): void {
  const { encoder } = rhiContext().driver;
  for (let at = begin; at < end; at++) {
    try {
      encoder.translate(i32[at]);
    } catch (error) {
      if (!failsOneTransfer(error)) throw error;
      const failure = allocateReserved(FailedStream.words * 4);
      i32[failure + FailedStream.next] = i32[job + Job.failures];
      i32[failure + FailedStream.stream] = i32[at];
      i32[failure + FailedStream.cause] = storeReservedText(serializeCause(error));
      i32[job + Job.failures] = failure;
      reportError(error);
    }
  }
}

/** Frees a translated primary's chain of failed streams, and returns the error of each. */
export function takeFailedStreams(job: Address): Map<Address, string> | null {
  if (i32[job + Job.failures] === 0) return null;
  const causes = new Map<Address, string>();
  for (let failure = i32[job + Job.failures]; failure !== 0; ) {
    const next = i32[failure + FailedStream.next];
    causes.set(i32[failure + FailedStream.stream], loadText(i32[failure + FailedStream.cause]));
    free(i32[failure + FailedStream.cause]);
    free(failure);
    failure = next;
  }
  return causes;
}

function translatePass(split: boolean, begin: Address, end: Address): void {
  const { encoder } = rhiContext().driver;
  encoder.beginRenderPass(passCodec.load(i32[begin]), split);
  if (split) {
    const secondaries = Array.from(i32.subarray(begin + 1, end), commandBufferOf);
    if (secondaries.includes(0)) throw new Error('a secondary command buffer could not be recorded');
    encoder.executeSecondaries(secondaries);
  } else translateStreams(begin + 1, end);
  encoder.endRenderPass();
}

function readBarriers(begin: Address, end: Address): Barrier[] {
  const barriers: Barrier[] = [];
  for (let at = begin; at < end; at += BarrierWords.words) {
    barriers.push({
      resource: i32[at + BarrierWords.resource],
      isTexture: i32[at + BarrierWords.isTexture] !== 0,
      before: i32[at + BarrierWords.before],
      after: i32[at + BarrierWords.after],
      baseMipLevel: i32[at + BarrierWords.baseMipLevel],
      mipLevelCount: i32[at + BarrierWords.mipLevelCount],
      baseArrayLayer: i32[at + BarrierWords.baseArrayLayer],
      arrayLayerCount: i32[at + BarrierWords.arrayLayerCount],
    });
  }
  return barriers;
}
