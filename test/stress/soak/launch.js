import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const main = fileURLToPath(new URL('./main.js', import.meta.url));

/**
 * Runs the soak in a process of its own, since a game thread that hangs would take the test runner with it.
 * `counts` are the fields of its last line.
 */
export function soak(flags, nodeFlags = []) {
  return new Promise((resolve) => {
    execFile(
      process.execPath,
      [...nodeFlags, main, ...flags],
      { timeout: 55_000 },
      (error, stdout, stderr) => {
        const fields = [
          ...stdout
            .trimEnd()
            .split('\n')
            .at(-1)
            .matchAll(/(\w+)=(\d+)/g),
        ];
        const counts = Object.fromEntries(fields.map(([, name, value]) => [name, Number(value)]));
        resolve({ status: error ? (error.code ?? error.signal) : 0, stdout, stderr, counts });
      },
    );
  });
}
