// Vitest's timeouts need the event loop, which a test that is stuck in a blocking wait never returns to. Another
// thread ends such a test's process, which fails the run.
import { Worker } from 'node:worker_threads';
import { beforeEach } from 'vitest';

const GRACE_MS = 70_000;

const watchdog = new Worker(new URL('./watchdog-thread.js', import.meta.url), { execArgv: [] });
watchdog.unref();

beforeEach(({ task, onTestFinished }) => {
  watchdog.postMessage({ name: task.name, ms: task.timeout + GRACE_MS });
  onTestFinished(() => watchdog.postMessage({}));
});
