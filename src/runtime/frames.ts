// Frames. The game thread sends a marker at each end of one, and opens a window for all the pipes between the two.

import { RenderpipeError } from '../base/errors.js';
import { locals } from '../base/locals.js';
import { setting } from '../base/settings/values.js';
import { requireSyncPoint, startRecording, stopRecording } from '../commands/pipes/window.js';
import { sendSystem } from '../commands/queue/render-queue.js';
import { pipeMode } from '../commands/queue/slots.js';
import { type Consumer, System } from '../commands/queue/system.js';
import { fenceCleanups, runDueCleanups } from '../commands/sync/cleanup.js';
import { beginFrameLog, logFrame } from '../commands/sync/frame-log.js';
import { StreamFence } from '../commands/sync/stream-fence.js';
import { throwIfFailed } from '../memory/fatal-error.js';
import { f64, layout } from '../memory/views.js';
import { now } from '../platform/clock.js';
import { isDone, NO_EVENT, type TaskEvent, whenAll } from '../tasks/events.js';
import { Mark as TraceMark, mark as traceMark } from '../trace/marks.js';
import { defineSpan } from '../trace/spans.js';
import { gameBusyMs } from './statistics.js';
import { eventOfNextTurn } from './work-loop.js';

const frameSpan = defineSpan('frame', 'Frame');
const pipeModeCounter = defineSpan('frame', 'Pipe mode');
export const frameSyncSpan = defineSpan('sync', 'Frame sync');

declare module '../base/locals.js' {
  interface Locals {
    /** On the render thread, for the trace. */
    renderFrameBegan: number;
  }
}

/** The numbers that both frame marks carry from the game thread. */
const Mark = layout('frame', 'openedAt', 'gameBusyMs', 'hasEnded');

export function runBeginFrame(mark: number): TaskEvent {
  if (f64[mark + Mark.frame] === 0) beginFrameLog(f64[mark + Mark.gameBusyMs]);
  locals.renderFrameBegan = frameSpan.begin();
  locals.rhi?.beginFrame();
  return NO_EVENT;
}

export function runEndFrame(mark: number, consumer: Consumer): TaskEvent {
  if (f64[mark + Mark.hasEnded] === 1) return NO_EVENT;
  f64[mark + Mark.hasEnded] = 1;
  const roomInFlight = locals.rhi?.endFrame() ?? NO_EVENT;
  // With no render thread, the game's own span covers this frame.
  if (setting('threads') !== 'none') frameSpan.end(locals.renderFrameBegan, f64[mark + Mark.frame]);
  logFrame(f64[mark + Mark.frame], f64[mark + Mark.openedAt], f64[mark + Mark.gameBusyMs]);
  consumer.waitsFor = 'the RHI thread or the GPU to finish an earlier frame';
  // A canvas shows what was drawn only once its thread has been back to the event loop.
  const goOn = whenAll([roomInFlight, eventOfNextTurn()].filter((event) => !isDone(event)));
  return isDone(goOn) ? NO_EVENT : goOn;
}

/** The game thread's side of frames. */
export class Frames {
  count = 0;
  /** The time from the beginning to the end of each frame so far. */
  openMs = 0;
  #openedAt = 0;
  #isOpen = false;
  #began = 0;
  /** The ends of the frames that frame sync has not yet waited for, oldest first. */
  readonly #ends: StreamFence[] = [];

  begin(): void {
    requireSyncPoint('A frame');
    throwIfFailed();
    if (this.#isOpen) {
      throw new RenderpipeError(
        'RP_BAD_SCOPE',
        'a frame was begun inside another. Await each frame before the next.',
      );
    }
    runDueCleanups();
    this.#isOpen = true;
    this.#openedAt = now();
    // Shows a reader that no mark of this frame was forgotten.
    traceMark(TraceMark.runs);
    this.#began = frameSpan.begin();
    sendSystem(System.beginFrame, this.count, this.#openedAt, this.count === 0 ? gameBusyMs(0) : 0);
    startRecording();
    // In each frame, since a trace that never ends forgets its oldest events.
    pipeModeCounter.sample(this.#began, pipeMode());
  }

  /** Does nothing when close has ended the frame already. */
  end(): void {
    if (!this.#isOpen) return;
    this.#isOpen = false;
    stopRecording();
    const busyMs = gameBusyMs(this.openMs + now() - this.#openedAt);
    sendSystem(System.endFrame, this.count, this.#openedAt, busyMs, 0);
    const fence = StreamFence.begin('render');
    fenceCleanups(fence.event);
    this.#ends.push(fence);
    frameSpan.end(this.#began, this.count++);
    this.openMs += now() - this.#openedAt;
  }

  /** For a runtime that has failed: the body of its open frame may go on until another runtime has started. */
  abandon(): void {
    this.#isOpen = false;
  }

  /** What the game thread must wait for, to be no more than `frameLag` frames ahead. */
  takeSyncFence(): StreamFence {
    const due = this.#ends.splice(0, Math.max(this.#ends.length - setting('frameLag'), 0));
    return due.at(-1) ?? new StreamFence(NO_EVENT);
  }
}
