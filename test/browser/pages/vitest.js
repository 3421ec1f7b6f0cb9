// Stands in for "vitest" in a page, with Vitest's own matchers, so that a test file runs there as it is.
import { JestAsymmetricMatchers, JestChaiExpect, JestExtend } from '@vitest/expect';
import * as chai from 'chai';

for (const plugin of [JestExtend, JestChaiExpect, JestAsymmetricMatchers]) chai.use(plugin);

export const { expect } = chai;

const tests = [];
let finishers = [];

export const test = (name, body) => tests.push({ name, source: String(body), run: body });
test.each = (cases) => (name, body) => {
  // A browser is slow to start workers, so of the seven modes it gets only one for each value of "threads".
  const chosen = cases.length > 3 ? cases.slice(2, 5) : cases;
  for (const each of chosen) {
    const filled = name.replace(/%\w/, JSON.stringify(each));
    tests.push({ name: filled, source: String(body), run: () => body(...[each].flat()) });
  }
};

export const onTestFinished = (finish) => finishers.push(finish);

/** Runs the file's tests, but for those whose source matches `blocking`. */
export async function runFile(file, blocking) {
  await import(/* @vite-ignore */ file);
  const outcome = { passed: 0, leftOut: [], failures: [] };
  for (const { name, source, run } of tests.splice(0)) {
    if (new RegExp(blocking).test(source)) {
      outcome.leftOut.push(name);
      continue;
    }
    finishers = [];
    const errors = [];
    await run().catch((error) => errors.push(error));
    for (const finish of finishers.reverse()) await finish().catch((error) => errors.push(error));
    if (errors.length === 0) outcome.passed++;
    else outcome.failures.push(`${name}: ${errors[0].stack}`);
  }
  return outcome;
}
