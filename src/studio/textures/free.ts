// Frees full-size pixels at once. Left to V8, several images' worth pile up, and each then costs a full collection.
import { setImmediate } from 'node:timers/promises';

/** Less is not worth loading Node's streams for. */
const LEAST_BYTES = 2 ** 21;

/** `pixels` must have their buffer to themselves, and are empty afterwards. */
export async function free(pixels: Uint8Array): Promise<void> {
  if (pixels.length < LEAST_BYTES) return;
  // A port refuses an addon's buffer. A byte stream takes it, and hands its memory on in an ordinary one.
  const stream = new ReadableStream({
    type: 'bytes',
    start: (controller) => controller.enqueue(pixels as Uint8Array<ArrayBuffer>),
  });
  const { value } = await stream.getReader().read();
  const { port1: closed } = new MessageChannel();
  closed.close();
  closed.postMessage(null, [(value as Uint8Array<ArrayBuffer>).buffer]);
  // Node gives the memory back to the addon in the next turn.
  await setImmediate();
}
