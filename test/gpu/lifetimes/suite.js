// A program's name is its promise. It runs in a child process, which must exit by itself and print nothing else.
import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { beforeAll, describe, expect, test } from 'vitest';

const DEADLINE_MS = 50_000;
/** A collection that V8 starts in an idle process would wake it, and hide that it hangs. */
const FLAGS = ['--expose-gc', '--no-memory-reducer'];

function run(url, names) {
  const main = fileURLToPath(new URL('./main.js', import.meta.url));
  return new Promise((resolve) => {
    execFile(
      process.execPath,
      [...FLAGS, main, url.href, ...names],
      { timeout: DEADLINE_MS, killSignal: 'SIGKILL' },
      (error, stdout, stderr) =>
        resolve({ status: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
  });
}

async function load(file) {
  const url = new URL(`./programs/${file}.js`, import.meta.url);
  return { url, names: Object.keys((await import(url)).programs) };
}

/** Each program has a process to itself. */
export async function testApart(file) {
  const { url, names } = await load(file);
  describe(file, () => {
    for (const name of names)
      test(name, async () =>
        expect(await run(url, [name])).toEqual({ status: 0, stdout: `${name}\n`, stderr: '' }),
      );
  });
}

/** The programs share a process, which saves starting threads for each. */
export async function testTogether(file) {
  const { url, names } = await load(file);
  describe(file, () => {
    let outcome;
    beforeAll(async () => {
      outcome = await run(url, names);
    });
    for (const name of names) test(name, () => expect(outcome.stdout, outcome.stderr).toContain(`${name}\n`));
    test('the process then exits, and has printed nothing', () =>
      expect(outcome).toMatchObject({ status: 0, stderr: '' }));
  });
}
