import { parentPort } from 'node:worker_threads';

parentPort.postMessage('ready');
// It stays, as the runtime's threads do, so that ending it is not part of the time.
parentPort.on('message', () => {});
