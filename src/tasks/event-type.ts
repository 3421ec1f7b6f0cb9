import { locals } from '../base/locals.js';
import { doubleOf } from '../schema/scalar-types.js';
import type { TaskEvent } from './node.js';

const plain = doubleOf<TaskEvent>('event');

/** `t.event`. An event contains an address, and so needs translating on its way to another memory. */
export const eventType: typeof plain = {
  ...plain,
  write(at, event) {
    const { peer } = locals;
    return plain.write(
      at,
      peer !== null && typeof event === 'number' ? (peer.writeEvent(event) as TaskEvent) : event,
    );
  },
  reader(fresh) {
    const read = plain.reader(fresh);
    return () => (locals.peer === null ? read() : (locals.peer.readEvent(read()) as TaskEvent));
  },
};
