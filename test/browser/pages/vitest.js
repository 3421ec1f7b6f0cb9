// Stands in for "vitest" in a page, with Vitest's own matchers, so that a test file runs there as it is.
import { JestAsymmetricMatchers, JestChaiExpect, JestExtend } from '@vitest/expect';
import * as chai from 'chai';

for (const plugin of [JestExtend, JestChaiExpect, JestAsymmetricMatchers]) chai.use(plugin);

export const { expect } = chai;

const tests = [];
let finishers = [];

function declarer(isRun) {
  const declare = (name, run) => tests.push({ name, run: isRun && run });
  declare.each = (cases) => (name, body) => {
    for (const each of cases)
      declare(name.replace(/%\w/, JSON.stringify([each].flat()[0])), () => body(...[each].flat()));
  };
  return declare;
}

export const test = Object.assign(declarer(true), { runIf: declarer });
export const onTestFinished = (finish) => finishers.push(finish);

const DEADLINE_MS = 60_000;

/** Resolves to the errors of a test and of its finishers. */
async function runTest(run) {
  finishers = [];
  const errors = [];
  const attempt = (step) => Promise.try(step).catch((error) => errors.push(error));
  await attempt(run);
  for (const finish of finishers.reverse()) await attempt(finish);
  return errors;
}

export async function runFile(file) {
  await import(/* @vite-ignore */ file);
  const outcome = { passed: 0, leftOut: [], failures: [] };
  for (const { name, run } of tests.splice(0)) {
    if (!run) {
      outcome.leftOut.push(name);
      continue;
    }
    const errors = await new Promise((resolve, reject) => {
      setTimeout(() => reject(new Error(`"${name}" did not end`)), DEADLINE_MS);
      runTest(run).then(resolve);
    });
    if (errors.length === 0) outcome.passed++;
    else outcome.failures.push(`${name}: ${errors[0].stack}`);
  }
  return outcome;
}
