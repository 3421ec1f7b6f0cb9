// Cloned and transferred arguments. Each such command posts one message before it is published, and takes one
// when it runs. Only one thread posts to each port and commands keep their order, so the two stay in step.
import { context, onDetach } from '../base/context.js';
import { RenderpipeError } from '../base/errors.js';
import { parcel } from '../memory/object-types.js';
import { type Port, receiveNow, sendNow } from '../platform/ports.js';

/** This thread's ends of the two channels: game to render, and render to RHI. */
export interface ParcelPorts {
  toRender?: Port;
  fromGame?: Port;
  toRhi?: Port;
  fromRender?: Port;
}

let ports: ParcelPorts = {};

onDetach(() => {
  for (const port of Object.values(ports)) port?.close();
  ports = {};
  discardParcel();
});

export function useParcelPorts(given: ParcelPorts): void {
  ports = given;
}

export function discardParcel(): void {
  parcel.values = [];
  parcel.transfer = [];
}

export function sendParcel(owner: string): void {
  const { values, transfer } = parcel;
  discardParcel();
  try {
    sendNow((context.scope.role === 'game' ? ports.toRender : ports.toRhi) as Port, values, transfer);
  } catch (cause) {
    throw new RenderpipeError(
      'RP_BAD_ARGUMENT',
      `an argument of ${owner} cannot be cloned or transferred: ${(cause as Error).message}`,
      { cause },
    );
  }
}

export function receiveParcel(): void {
  parcel.values = receiveNow(
    (context.scope.role === 'rhi' ? ports.fromRender : ports.fromGame) as Port,
  ) as unknown[];
}

export function objectsCannotGo(owner: string, where: string): RenderpipeError {
  return new RenderpipeError(
    'RP_OBJECT_ARGUMENT',
    `${owner} has a cloned or transferred argument, so it cannot go ${where}. Such commands go only from the game ` +
      'thread straight to the render thread.',
  );
}
