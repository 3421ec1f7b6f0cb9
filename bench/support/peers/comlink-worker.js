import { parentPort } from 'node:worker_threads';
import { expose } from 'comlink';
import nodeEndpoint from 'comlink/dist/esm/node-adapter.mjs';

let sum = 0;

function setTransform(kind, id, matrix) {
  sum += id + matrix[12] + kind;
}

function takeSum() {
  const taken = sum;
  sum = 0;
  return taken;
}

expose({ setTransform, takeSum }, nodeEndpoint(parentPort));
