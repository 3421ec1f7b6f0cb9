// Loaded before the soak, to show that it notices: the game thread's 500th send to a pipe does nothing.
import { isMainThread } from 'node:worker_threads';
import { PipeDefinition } from '../../../dist/commands/define/pipe.js';

const { enqueue } = PipeDefinition.prototype;
let sends = 0;

PipeDefinition.prototype.enqueue = function (...sent) {
  return isMainThread && ++sends === 500 ? undefined : enqueue.apply(this, sent);
};
