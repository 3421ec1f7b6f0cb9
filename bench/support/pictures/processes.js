// Runs a program as a new container would: with an empty home folder, and so with every cache empty. Linux only.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const SAMPLE_MS = 2;

/** `watch` gets the process's id, and returns the function that stops it. Resolves to the wall time in milliseconds. */
async function runCold([program, ...args], watch) {
  const home = mkdtempSync(join(tmpdir(), 'renderpipe-home-'));
  // Node would read that file's certificates at its start, on either side.
  const { NODE_EXTRA_CA_CERTS: _, ...inherited } = process.env;
  const env = { ...inherited, HOME: home, XDG_CACHE_HOME: join(home, '.cache') };
  const began = performance.now();
  const child = spawn(program, args, { env, stdio: ['ignore', 'ignore', 'pipe'] });
  const said = child.stderr.toArray();
  const stop = watch?.(child.pid);
  try {
    const [status] = await once(child, 'exit');
    const ms = performance.now() - began;
    if (status !== 0) throw new Error(`${program} ${args.join(' ')} failed:\n${Buffer.concat(await said)}`);
    return ms;
  } finally {
    stop?.();
    rmSync(home, { recursive: true });
  }
}

/** The wall time from the program's start to its exit, in milliseconds. */
export const timeCold = (command) => runCold(command);

/** The resident memory of a process and of each of its descendants, in MB: now, and the most so far. */
function readTree(id) {
  try {
    const status = readFileSync(`/proc/${id}/status`, 'utf8');
    const [now, most] = ['VmRSS', 'VmHWM'].map((name) => status.split(`${name}:`)[1]?.match(/\d+/)[0] / 1024);
    const children = readdirSync(`/proc/${id}/task`).flatMap(
      (thread) => readFileSync(`/proc/${id}/task/${thread}/children`, 'utf8').match(/\d+/g) ?? [],
    );
    return [...(now ? [{ now, most }] : []), ...children.flatMap(readTree)];
  } catch {
    // The process, or one of its threads, has just ended.
    return [];
  }
}

/** The peak resident memory in MB, of all the program's processes together, and of the largest alone. */
export async function peakMemoryCold(command) {
  const peak = { tree: 0, largest: 0 };
  await runCold(command, (id) => {
    const timer = setInterval(() => {
      const processes = readTree(id);
      const total = processes.reduce((sum, { now }) => sum + now, 0);
      peak.largest = Math.max(peak.largest, ...processes.map(({ most }) => most));
      peak.tree = Math.max(peak.tree, total, peak.largest);
    }, SAMPLE_MS);
    return () => clearInterval(timer);
  });
  return peak;
}
