// The peer's consumer: the same sum, from messages.
import { parentPort } from 'node:worker_threads';

let sum = 0;

const add = ({ kind, id, matrix }) => {
  sum += id + matrix[12] + kind;
};

parentPort.on('message', (message) => {
  if (message === 'take') {
    parentPort.postMessage(sum);
    sum = 0;
  } else if (Array.isArray(message)) message.forEach(add);
  else add(message);
});
