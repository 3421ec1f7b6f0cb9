import {
  MessageChannel,
  type MessagePort,
  receiveMessageOnPort,
  type Transferable,
} from 'node:worker_threads';

export type Port = MessagePort;

export function createChannel(): [sender: Port, receiver: Port] {
  const { port1, port2 } = new MessageChannel();
  return [port1, port2];
}

export function sendNow(port: Port, message: unknown, transfer: unknown[]): void {
  port.postMessage(message, transfer as Transferable[]);
}

/** Takes a message that is known to have been sent, without a turn of the event loop. */
export function receiveNow(port: Port): unknown {
  return receiveMessageOnPort(port)?.message;
}
