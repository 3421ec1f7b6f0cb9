// Preloaded into a Node process, to end its output with the most kilobytes that it had resident.
import { existsSync, readFileSync, writeSync } from 'node:fs';
import { isMainThread } from 'node:worker_threads';

const STATUS = '/proc/self/status';

// On Linux, maxRSS starts from the size of the process that forked this one.
const peak = () =>
  existsSync(STATUS)
    ? readFileSync(STATUS, 'utf8').match(/VmHWM:\s*(\d+)/)[1]
    : process.resourceUsage().maxRSS;

if (isMainThread) process.on('exit', () => writeSync(1, `\npeak ${peak()}`));
