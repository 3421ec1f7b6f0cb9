import { peer } from '../memory/peer.js';
import { doubleOf } from '../schema/scalar-types.js';
import type { TaskEvent } from './node.js';

const plain = doubleOf<TaskEvent>('event');

/** An event is an address, and so needs translating on its way to another memory. */
export const eventType: typeof plain = {
  ...plain,
  write: (at, event) =>
    plain.write(
      at,
      peer !== null && typeof event === 'number' ? (peer.writeEvent(event) as TaskEvent) : event,
    ),
  reader(fresh) {
    const read = plain.reader(fresh);
    return () => (peer === null ? read() : (peer.readEvent(read()) as TaskEvent));
  },
};
