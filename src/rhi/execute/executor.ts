// The executor: the RHI thread's work. It takes messages in submit order, has the planner turn RHI lists into command
// buffers, submits those, and retires resources when the GPU is done with them.
//
// Nothing here blocks. A message that cannot be processed yet stays at the front, and delays those behind it. Only the
// creator's results skip that order, through a mailbox of their own.
import { context } from '../../base/context.js';
import { setting } from '../../base/settings/values.js';
import { indexOf } from '../../memory/handles.js';
import { free } from '../../memory/heap.js';
import { type Address, i32 } from '../../memory/views.js';
import { atomics } from '../../platform/atomics.js';
import { NO_EVENT, signal, type TaskEvent } from '../../tasks/events.js';
import { noteDeviceAtWork, noteProgress } from '../../tasks/stall.js';
import { retract } from '../../tasks/wait.js';
import { intern } from '../../threads/names.js';
import { Thread, threadRecord } from '../../threads/table.js';
import { Mark, mark, Strand } from '../../trace/marks.js';
import { rhiContext } from '../context.js';
import type { ResourceKind } from '../driver/descriptions.js';
import { stringsCodec } from '../heap-codec.js';
import { type Message, MessageKind } from '../mailbox.js';
import { freeReadback } from '../readback-block.js';
import { Use } from '../record/list-row.js';
import { dropReference, processDeletions, takeDeletions } from '../resources/lifetime.js';
import { dependenciesOf } from '../resources/resource.js';
import { describe, Row, resourceOf, rowOf } from '../resources/table.js';
import { Shared } from '../shared-state.js';
import { type Created, type CreatedResource, createdCodec, EVICTED } from './creator.js';
import { poisonWhole } from './journal.js';
import { Planner } from './planner.js';
import { reached, Timelines } from './timelines.js';
import { TrackedResource } from './tracked-resource.js';
import { TrackedTexture } from './tracked-texture.js';

const POLL_MS = 0.5;
/**
 * The poll interval while waiting for something that will wake this thread anyway. It is finite, because a thread that
 * sleeps with no limit counts as having no work.
 */
export const idlePollMs = (): number => Math.min(250, setting('stallMs') / 4 || Infinity);
/**
 * The executor translates a job itself if no worker has begun it after this long. One that also renders waits longer.
 */
const STEAL_AFTER_MS = { alone: 1, rendering: 4 };
/** Without frames, command pools still have to change now and then so that the old ones can be reset. */
const MAX_PRIMARIES_PER_FRAME = 256;
/** The kinds of resource that refer to others. */
const DESTROYED_FIRST: readonly ResourceKind[] = [
  'bindGroup',
  'renderPipeline',
  'computePipeline',
  'renderBundle',
];

function startTracking({ handle, kind, size, access, failure }: CreatedResource): TrackedResource {
  if (kind === 'texture') return new TrackedTexture(handle, failure ?? null, access);
  const tracked = new TrackedResource(handle, failure ?? null, access, size);
  if (kind === 'renderBundle') {
    const { uses, useCount } = describe(handle, kind);
    tracked.usesStart = uses;
    tracked.usesEnd = uses + useCount * Use.words;
  }
  return tracked;
}

export class Executor {
  private readonly timelines = new Timelines(rhiContext().driver);
  private readonly tracked: (TrackedResource | undefined)[] = new Array(rhiContext().resources.length);
  private readonly planner = new Planner(this.timelines, this.tracked);
  private readonly stealAfterMs = rhiContext().duties.render
    ? STEAL_AFTER_MS.rendering
    : STEAL_AFTER_MS.alone;
  /** The message at the front, while it cannot be processed yet. */
  private message: Message | null = null;
  /** Deleted resources that the GPU may still be using. Each comes before those that it refers to. */
  private retiring: TrackedResource[] = [];
  private mayDestroySome = false;
  private creationsAnswered = 0;
  /** Each waits until the creator has finished the creations that were requested before it. */
  private readonly flushes: { creations: number; event: TaskEvent }[] = [];

  pump(): boolean {
    let moved = this.plan();
    if (this.planner.primariesClosed > MAX_PRIMARIES_PER_FRAME) this.nextFrame();
    moved = this.continueFlushes() || moved;
    if (this.timelines.advance()) moved = this.mayDestroySome = true;
    if (this.timelines.gpuBusy) noteDeviceAtWork();
    if (moved) noteProgress();
    this.destroyFinished();
    this.publishWait();
    return moved || this.stealTranslation();
  }

  pollDelay(): number {
    if (this.timelines.gpuBusy) return rhiContext().device.ringsWhenDone ? idlePollMs() : POLL_MS;
    return this.timelines.translating ? this.stealAfterMs : Infinity;
  }

  /**
   * Shows stall reports what the planner waits for, unless this thread also renders and so has waits of its own to
   * show.
   */
  private publishWait(): void {
    const { blockedOn } = this.planner;
    const { render, executorThread } = rhiContext().duties;
    if (!render)
      i32[threadRecord(executorThread) + Thread.waitingFor] =
        blockedOn === null ? 0 : intern('label', blockedOn);
  }

  private stealTranslation(): boolean {
    const { awaited } = this.planner;
    // A thread that is blocked has nothing better to do.
    const stealAfterMs = context.waits > 0 ? 0 : this.stealAfterMs;
    return (awaited !== NO_EVENT && retract(awaited)) || this.timelines.stealTranslation(stealAfterMs);
  }

  private plan(): boolean {
    const { creations, submissions } = rhiContext();
    // A look at the GPU's progress is no part of a frame's work.
    if (this.message === null && submissions.isEmpty && creations.isEmpty) return false;
    mark(Mark.resume, Strand.planning);
    let moved = this.receiveCreations();
    moved = this.readMessages() || moved;
    this.planner.closePrimary();
    mark(Mark.end);
    return moved;
  }

  private receiveCreations(): boolean {
    const { creations } = rhiContext();
    // The open primary may go on to use these resources, so their first contents must not be queued behind it.
    if (this.planner.hasOpenPrimary) return false;
    let moved = false;
    for (let message = creations.take(); message !== null; message = creations.take()) {
      this.track(createdCodec.load(message.value));
      free(message.value);
      moved = true;
    }
    return moved;
  }

  /** Starts to track newly created resources, and queues the primary that writes their first contents. */
  private track({ resources, queue, commandBuffer }: Created): void {
    const submission = commandBuffer === 0 ? null : this.timelines.reserve(queue);
    if (submission !== null) submission.commandBuffer = commandBuffer;
    const contents: Address[] = [];
    const filled: TrackedResource[] = [];
    for (const created of resources) {
      const { handle, kind } = created;
      const row = rowOf(handle);
      const tracked = startTracking(created);
      if (submission !== null && (kind === 'buffer' || kind === 'texture' || kind === 'querySet')) {
        tracked.noteChange(queue, submission.value, submission.waits);
        filled.push(tracked);
      }
      if (kind !== 'shader' && i32[row + Row.contents] !== 0) contents.push(i32[row + Row.contents]);
      this.tracked[indexOf(handle)] = tracked;
      dropReference(row);
    }
    if (submission !== null) {
      this.timelines.whenCompleted(() => {
        if (submission.failure !== null)
          for (const tracked of filled) poisonWhole(tracked, submission.failure);
      });
    }
    if (contents.length > 0) {
      this.timelines.whenSubmitted(() => contents.forEach(free));
      this.timelines.whenCompleted(() => rhiContext().requests.send(MessageKind.trim, 0));
    }
    this.creationsAnswered = (this.creationsAnswered + resources.length) | 0;
  }

  private readMessages(): boolean {
    const { submissions } = rhiContext();
    let moved = false;
    for (;;) {
      this.message ??= submissions.take();
      if (this.message === null || !this.process(this.message)) return moved;
      this.message = null;
      moved = true;
    }
  }

  /** Returns false if the message has to be tried again later. */
  private process({ kind, value, event }: Message): boolean {
    const { timelines, planner } = this;
    if (kind === MessageKind.list) return planner.plan(value);
    if (kind === MessageKind.deletions) {
      this.delete(value);
      return true;
    }
    planner.closePrimary();
    switch (kind) {
      case MessageKind.call:
        return !timelines.translating && rhiContext().duties.runCall(value);
      case MessageKind.signalSubmitted:
        timelines.whenSubmitted(() => signal(event));
        break;
      case MessageKind.signalDone:
        timelines.whenCompleted(() => signal(event));
        break;
      case MessageKind.freeWhenDone:
        timelines.whenCompleted(() => freeReadback(value));
        break;
      case MessageKind.evict:
        return this.evict(value);
      case MessageKind.endFrame:
        this.nextFrame();
        break;
      case MessageKind.flush:
        this.flushes.push({ creations: value, event });
        break;
      case MessageKind.shutDown:
        return this.shutDown(event);
    }
    return true;
  }

  private evict(handle: number): boolean {
    const tracked = this.tracked[indexOf(handle)];
    if (tracked === undefined) return false;
    tracked.failure ??= EVICTED;
    this.timelines.whenCompleted(() => {
      rhiContext().requests.send(MessageKind.evict, handle);
      dropReference(rowOf(handle));
    });
    return true;
  }

  private nextFrame(): void {
    this.planner.primariesClosed = 0;
    atomics.add(i32, rhiContext().shared + Shared.frame, 1);
  }

  private continueFlushes(): boolean {
    const [flush] = this.flushes;
    if (flush === undefined || ((this.creationsAnswered - flush.creations) | 0) < 0) return false;
    this.flushes.shift();
    // A deletion can free what the deleted resource named.
    for (let chains = takeDeletions(); chains.length > 0; chains = takeDeletions())
      for (const chain of chains) this.delete(chain);
    this.timelines.whenSubmitted(() => {
      this.mayDestroySome = true;
      this.destroyFinished();
      rhiContext().requests.send(MessageKind.trigger, 0, flush.event);
    });
    return true;
  }

  private delete(chain: Address): void {
    for (const { handle, description } of processDeletions(chain)) {
      const tracked = this.tracked[indexOf(handle)] as TrackedResource;
      this.tracked[indexOf(handle)] = undefined;
      this.retiring.push(tracked);
      this.mayDestroySome = true;
      for (const dependency of dependenciesOf(description)) {
        const named = this.tracked[indexOf(dependency)] as TrackedResource;
        for (const [queue, value] of tracked.usedAt.entries()) named.noteUse(queue, value);
        dropReference(rowOf(dependency));
      }
    }
  }

  private destroyFinished(): void {
    if (!this.mayDestroySome) return;
    this.mayDestroySome = false;
    this.retiring = this.retiring.filter(({ handle, usedAt }) => {
      if (!reached(this.timelines.completed, usedAt)) return true;
      rhiContext().requests.send(MessageKind.destroy, handle);
      return false;
    });
  }

  private shutDown(event: TaskEvent): boolean {
    const { shared, requests } = rhiContext();
    const { timelines } = this;
    if (this.creationsAnswered !== atomics.load(i32, shared + Shared.creationsRequested)) return false;
    if (timelines.translating || timelines.gpuBusy || this.flushes.length > 0) return false;
    timelines.advance();
    const left = this.tracked.flatMap((tracked) => (tracked ? resourceOf(tracked.handle) : []));
    const leaks = left.filter(({ row }) => i32[row + Row.userReferences] > 0).map(String);
    i32[shared + Shared.leaks] = stringsCodec.store(leaks);
    this.mayDestroySome = true;
    this.destroyFinished();
    left.sort((a, b) => Number(DESTROYED_FIRST.includes(b.kind)) - Number(DESTROYED_FIRST.includes(a.kind)));
    for (const { handle } of left) requests.send(MessageKind.destroy, handle);
    requests.send(MessageKind.trigger, 0, event);
    return true;
  }
}
