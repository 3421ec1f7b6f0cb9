import { spawn } from 'node:child_process';
import { once } from 'node:events';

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
