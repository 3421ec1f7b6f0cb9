import { readFileSync } from 'node:fs';
import { parentPort, workerData } from 'node:worker_threads';
import { pinThread } from '../../dist/platform/affinity.js';

const onUniformCpu = await pinThread('auxiliary', { ...workerData, efficiencyCpus: [] });
const pinned = await pinThread('auxiliary', workerData);
const [, allowed] = readFileSync('/proc/thread-self/status', 'utf8').match(/Cpus_allowed_list:\s*(.*)/);
parentPort.postMessage({ onUniformCpu, pinned, allowed });
