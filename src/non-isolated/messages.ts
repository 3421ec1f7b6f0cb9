// A page without cross-origin isolation has no shared memory, so it and its one worker each run the core in a
// memory of their own, and these messages stand in for what they would have shared.
//
// The page's render queue is consumed by a forwarder, which copies the commands into a packet. The worker adds them
// to its own queue as they are. Whatever the page did before it sent a command (rows, blocks, resources, events,
// settings) is in the same packet or an earlier one, and is applied first. Likewise a reply that ends a wait or
// carries a result has all that the worker wrote before. So a program without races sees what it would have seen.

import { platform } from '#platform';
import { context } from '../base/context.js';
import { RenderpipeError } from '../base/errors.js';
import type { Port } from '../platform/platform.js';
import type { NameKind } from '../threads/names.js';
import { asFatal, failRuntime } from '../threads/table.js';
import type { DeviceCall } from './device.js';
import type { Changes } from './mirrors.js';
import type { ForwardedTrace } from './trace.js';

export interface Packet {
  /** Counts from 1. */
  serial: number;
  /** The words of the live settings. */
  settings: Int32Array;
  changes: Changes;
  deviceCalls: DeviceCall[];
  /** The page's events that the worker is to have a proxy for, and those of them that are now done. */
  openedEvents: number[];
  doneEvents: number[];
  /** Already with the worker's ids and slots. */
  commands: Int32Array;
  /** Where in `commands` there is a fence, and a command with the stack of its enqueue. */
  fences: number[];
  stacks: [at: number, stack: string][];
  /** The event to trigger once the RHI has shut down, when it is time for that. */
  shutDown?: number;
}

/** Something that the worker has declared. */
export interface Declared {
  kind: NameKind;
  name: string;
  signature: number;
  id: number;
  slot: number;
}

/** The words of a value or an error, or the bytes of a readback. */
export interface ForwardedAnswer {
  request: number;
  kind: number;
  /** The words of a value or an error, or what `takeReadback` gave. */
  data: Int32Array | Uint8Array | string[];
}

export interface Reply {
  declared: Declared[];
  /** In the first reply, when there is a back end. */
  device?: string;
  changes?: Changes;
  freedResources: number[];
  doneEvents: number[];
  answers: ForwardedAnswer[];
  errors: string[];
  trace: ForwardedTrace;
  frames: number[][];
  leaks: string[];
  /** The last packet whose commands have all run. */
  finished: number;
  /** The last packet received, when the worker will do nothing more until the next; otherwise -1. */
  idleAfter: number;
  waitingFor: string | undefined;
  commands: number;
  progress: number;
  devicePolls: number;
  idleMs: number;
  /** When the worker ran out of work, or 0 while it has some. */
  idleSince: number;
}

/** A message that cannot be dealt with leaves the two sides out of step, so it ends the runtime. */
export function listenTo<Message>(port: Port, receive: (message: Message) => void): void {
  const inbox = platform.openInbox(port, () => {
    try {
      const message = inbox.take();
      if (message === null)
        throw new RenderpipeError('RP_THREAD_FAILED', 'a message between threads was lost.');
      receive(message as Message);
    } catch (error) {
      failRuntime(asFatal(error, context.threadName));
    }
  });
}
