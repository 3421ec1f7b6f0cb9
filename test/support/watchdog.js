// Vitest's timeouts need the event loop, which a test that is stuck in a blocking wait never returns to. This
// thread ends such a test's process, which fails the run.
import { Worker } from 'node:worker_threads';
import { beforeEach } from 'vitest';

const GRACE_MS = 70_000;

const watchdog = new Worker(
  `const { writeSync } = require('node:fs');
  let timer;
  require('node:worker_threads').parentPort.on('message', ({ name, ms }) => {
    clearTimeout(timer);
    if (name === undefined) return;
    timer = setTimeout(() => {
      writeSync(2, 'Stuck past its deadline: ' + name + '\\n');
      process.kill(process.pid, 'SIGKILL');
    }, ms);
  });`,
  { eval: true, execArgv: [] },
);
watchdog.unref();

beforeEach(({ task, onTestFinished }) => {
  watchdog.postMessage({ name: task.name, ms: task.timeout + GRACE_MS });
  onTestFinished(() => watchdog.postMessage({}));
});
