// Cloned and transferred arguments. Each such command posts one message before it is published, and takes one
// when it runs. Only one thread posts to each port and commands keep their order, so the two stay in step.
// In a browser the message comes only through the event loop, so the consumer stops at such a command until it has.

import { platform } from '#platform';
import { context } from '../../base/context.js';
import { RenderpipeError } from '../../base/errors.js';
import { locals } from '../../base/locals.js';
import type { Inbox, Port } from '../../platform/platform.js';
import { createEvent, NO_EVENT, signal, type TaskEvent, watch } from '../../tasks/events.js';

/** This thread's ends of the two channels: game to render, and render to RHI. One within a thread has no ports. */
export interface TransferPorts {
  toRender?: Port;
  fromGame?: Port;
  toRhi?: Port;
  fromRender?: Port;
}

/** One channel, as this thread sees it. */
class TransferChannel {
  /** Set while a command waits for its message. */
  arrival = NO_EVENT;
  readonly #sender: Port | undefined;
  readonly #receiver: Port | undefined;
  readonly #local: unknown[] = [];
  readonly #inbox: Inbox = { isReady: () => true, take: () => this.#local.shift() };

  constructor(sender?: Port, receiver?: Port) {
    this.#sender = sender;
    this.#receiver = receiver;
    if (receiver === undefined) return;
    this.#inbox = platform.openInbox(receiver, () => {
      const { arrival } = this;
      this.arrival = NO_EVENT;
      if (arrival !== NO_EVENT) signal(arrival);
    });
  }

  send(values: unknown[], transfer: never[]): void {
    if (this.#sender === undefined) this.#local.push(structuredClone(values, { transfer }));
    else this.#sender.postMessage(values, transfer);
  }

  /** The event after which `take` can be called. This thread is rung for it. */
  next(): TaskEvent {
    if (this.#inbox.isReady()) return NO_EVENT;
    if (this.arrival === NO_EVENT) this.arrival = createEvent();
    watch(this.arrival);
    return this.arrival;
  }

  take(): unknown {
    return this.#inbox.take();
  }

  close(): void {
    this.arrival = NO_EVENT;
    this.#sender?.close();
    this.#receiver?.close();
  }
}

/** This thread's view of the two channels. */
export class Transfers {
  readonly toRender: TransferChannel;
  readonly toRhi: TransferChannel;

  constructor({ toRender, fromGame, toRhi, fromRender }: TransferPorts) {
    this.toRender = new TransferChannel(toRender, fromGame);
    this.toRhi = new TransferChannel(toRhi, fromRender);
  }

  /** Whether a command is waiting for its message. */
  get isAwaited(): boolean {
    return this.toRender.arrival !== NO_EVENT || this.toRhi.arrival !== NO_EVENT;
  }

  close(): void {
    this.toRender.close();
    this.toRhi.close();
  }
}

declare module '../../base/locals.js' {
  interface Locals {
    transfers: Transfers;
  }
}

export function clearObjects(): void {
  locals.objectArguments = { values: [], transfer: [] };
}

/** Posts the objects that writing a command's arguments has collected. */
export function sendObjects(owner: string): void {
  const { values, transfer } = locals.objectArguments;
  clearObjects();
  try {
    (context.scope.role === 'game' ? locals.transfers.toRender : locals.transfers.toRhi).send(
      values,
      transfer as never[],
    );
  } catch (cause) {
    throw new RenderpipeError(
      'RP_BAD_ARGUMENT',
      `an argument of ${owner} cannot be cloned or transferred: ${(cause as Error).message}`,
      { cause },
    );
  }
}

/** Takes the next message, for the command whose arguments are about to be read. */
export function receiveObjects(): void {
  const values = (context.scope.role === 'rhi' ? locals.transfers.toRhi : locals.transfers.toRender).take();
  if (!Array.isArray(values)) {
    throw new RenderpipeError(
      'RP_OBJECT_ARGUMENT',
      'a cloned or transferred argument could not be rebuilt on this thread. Send its data instead.',
    );
  }
  locals.objectArguments.values = values;
}

export function objectsCannotGo(owner: string, where: string): RenderpipeError {
  return new RenderpipeError(
    'RP_OBJECT_ARGUMENT',
    `${owner} has a cloned or transferred argument, so it cannot go ${where}. Such commands go only from the game ` +
      'thread straight to the render thread.',
  );
}
