// npm run soak:service [-- COUNT]: sends examples/service good and bad uploads, checks every answer, and shows its memory.
import { execFileSync } from 'node:child_process';
import { load, startService } from './load.js';

const count = Number(process.argv[2] ?? 1000);
const { child, url } = await startService();

/** The service's resident megabytes, and those of each process that it has started. */
function memory() {
  const rows = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,rss='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => line.trim().split(/\s+/).map(Number));
  const own = rows.filter(([pid, parent]) => pid === child.pid || parent === child.pid);
  return own.map(([pid, , kilobytes]) => `${Math.round(kilobytes / 1024)} MB in process ${pid}`).join(', ');
}

let answered = 0;
const began = performance.now();
try {
  const problems = await load(url, count, () => {
    if (++answered % Math.ceil(count / 10) === 0) console.log(`${answered} uploads: ${memory()}`);
  });
  const seconds = ((performance.now() - began) / 1000).toFixed(0);
  console.log([...problems, `${problems.length} wrong answers of ${count}, in ${seconds} s`].join('\n'));
  process.exitCode = problems.length > 0 ? 1 : 0;
} finally {
  child.kill();
}
