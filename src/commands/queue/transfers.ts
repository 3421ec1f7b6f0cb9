// Cloned and transferred arguments. Each such command posts one message before it is published, and takes one
// when it runs. Only one thread posts to each port and commands keep their order, so the two stay in step.
// In a browser the message comes only through the event loop, so the consumer stops at such a command until it has.
import { platform } from '#platform';
import { context, onDetach } from '../../base/context.js';
import { RenderpipeError } from '../../base/errors.js';
import type { Inbox, Port } from '../../platform/platform.js';
import { parcel } from '../../schema/object-types.js';
import { createEvent, NO_EVENT, signal, type TaskEvent, watch } from '../../tasks/graph.js';

/** This thread's ends of the two channels: game to render, and render to RHI. One within a thread has no ports. */
export interface ParcelPorts {
  toRender?: Port;
  fromGame?: Port;
  toRhi?: Port;
  fromRender?: Port;
}

/** One channel, as this thread sees it. */
class ParcelChannel {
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

export const parcels = { forRender: new ParcelChannel(), forRhi: new ParcelChannel() };

onDetach(() => {
  for (const channel of Object.values(parcels)) channel.close();
  useParcelPorts({});
  discardParcel();
});

export function useParcelPorts({ toRender, fromGame, toRhi, fromRender }: ParcelPorts): void {
  parcels.forRender = new ParcelChannel(toRender, fromGame);
  parcels.forRhi = new ParcelChannel(toRhi, fromRender);
}

export function isAwaitingParcel(): boolean {
  return parcels.forRender.arrival !== NO_EVENT || parcels.forRhi.arrival !== NO_EVENT;
}

export function discardParcel(): void {
  parcel.values = [];
  parcel.transfer = [];
}

export function sendParcel(owner: string): void {
  const { values, transfer } = parcel;
  discardParcel();
  try {
    (context.scope.role === 'game' ? parcels.forRender : parcels.forRhi).send(values, transfer as never[]);
  } catch (cause) {
    throw new RenderpipeError(
      'RP_BAD_ARGUMENT',
      `an argument of ${owner} cannot be cloned or transferred: ${(cause as Error).message}`,
      { cause },
    );
  }
}

export function receiveParcel(): void {
  const values = (context.scope.role === 'rhi' ? parcels.forRhi : parcels.forRender).take();
  if (!Array.isArray(values)) {
    throw new RenderpipeError(
      'RP_OBJECT_ARGUMENT',
      'a cloned or transferred argument could not be rebuilt on this thread. Send its data instead.',
    );
  }
  parcel.values = values;
}

export function objectsCannotGo(owner: string, where: string): RenderpipeError {
  return new RenderpipeError(
    'RP_OBJECT_ARGUMENT',
    `${owner} has a cloned or transferred argument, so it cannot go ${where}. Such commands go only from the game ` +
      'thread straight to the render thread.',
  );
}
