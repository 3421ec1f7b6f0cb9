// Kills the process when the test that watchdog.js last named outlives its deadline.
import { writeSync } from 'node:fs';
import { parentPort } from 'node:worker_threads';

let timer;

parentPort.on('message', ({ name, ms }) => {
  clearTimeout(timer);
  if (name === undefined) return;
  timer = setTimeout(() => {
    writeSync(2, `Stuck past its deadline: ${name}\n`);
    process.kill(process.pid, 'SIGKILL');
  }, ms);
});
