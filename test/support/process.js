import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';

/**
 * Calls the export `name` of the module at the URL `programs` in a process of its own, with `args` passed as JSON.
 * `flags` are Node's. Resolves to the exit status, or the signal, and what the process printed.
 */
export function inProcess(programs, name, { args = [], flags = [], timeout = 50_000 } = {}) {
  const main = fileURLToPath(new URL('./process-main.js', import.meta.url));
  return new Promise((resolve) => {
    execFile(
      process.execPath,
      [...flags, main, programs.href, name, JSON.stringify(args)],
      { timeout, killSignal: 'SIGKILL' },
      (error, stdout, stderr) =>
        resolve({ status: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
  });
}
