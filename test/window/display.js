import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

export const DEADLINE_MS = 150_000;

/** Runs a scenario of a file in this folder as a process, and resolves to what it printed. */
export async function runScenario(file, name, options, DISPLAY, { flags = [], timeout = DEADLINE_MS } = {}) {
  const env = { ...process.env, DISPLAY, WAYLAND_DISPLAY: undefined };
  const args = [...flags, fileURLToPath(new URL(file, import.meta.url)), name, JSON.stringify(options)];
  const { stdout } = await promisify(execFile)(process.execPath, args, {
    env,
    timeout,
    killSignal: 'SIGKILL',
  });
  // A validation layer prints here too.
  return JSON.parse(stdout.match(/\{.*\}$/m)[0]);
}

/** Starts an X server of its own, on a free display number. Returns that display's name and a way to stop it. */
export async function startDisplay(...flags) {
  const server = spawn(
    'Xvfb',
    ['-displayfd', '1', '-screen', '0', '640x480x24', '-nolisten', 'tcp', '-noreset', ...flags],
    {
      stdio: ['ignore', 'pipe', 'ignore'],
    },
  );
  const failed = once(server, 'exit').then(
    ([status]) => Promise.reject(new Error(`Xvfb ended with status ${status}.`)),
    (cause) =>
      Promise.reject(new Error('Window tests need Xvfb: sudo apt-get install xvfb libglfw3', { cause })),
  );
  const [number] = await Promise.race([once(server.stdout, 'data'), failed]);
  return {
    name: `:${Number.parseInt(number, 10)}`,
    async stop() {
      server.kill();
      await failed.catch(() => {});
    },
  };
}
