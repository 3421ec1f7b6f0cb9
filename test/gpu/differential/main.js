// Prints the cases in which renderpipe/gpu differs from Dawn.
//   node test/gpu/differential/main.js [name filter] [--seeds A-B] [--no-layer] [--names] [--show]
// The filter is a regular expression. `--names` leaves out the details, and `--show` adds Dawn's steps and notes.
import { parseArgs } from 'node:util';
import { CASES } from './cases/index.js';
import { showStep } from './harness/compare.js';
import { Pair } from './harness/pair.js';
import { randomCases } from './random/program.js';

const MOST_PROBLEMS = 4;
const flag = { type: 'boolean' };
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { seeds: { type: 'string' }, 'no-layer': flag, names: flag, show: flag },
});
const filter = new RegExp(positionals.join(' '), 'i');
const [first, last = first] = values.seeds?.split('-').map(Number) ?? [];
const chosen = values.seeds ? randomCases(first, last) : CASES.filter(({ name }) => filter.test(name));

function print(name, { dawn, problems }) {
  console.log(`${problems.length > 0 ? 'DIFFERS' : 'same'} ${name}`);
  if (values.show && !dawn.failure) {
    for (const step of dawn.steps) console.log(`  | ${step.label}: ${showStep(step)}`);
    for (const { label, value } of dawn.notes) console.log(`  | ${label} = ${JSON.stringify(value)}`);
  }
  if (values.names) return;
  for (const problem of problems.slice(0, MOST_PROBLEMS)) console.log(`  ${problem.slice(0, 1200)}`);
  if (problems.length > MOST_PROBLEMS) console.log(`  and ${problems.length - MOST_PROBLEMS} more`);
}

const pair = new Pair({ validate: !values['no-layer'] });
let differing = 0;
try {
  await pair.start();
  for (const item of chosen) {
    const result = await pair.compare(item);
    if (result.problems.length > 0) differing++;
    if (result.problems.length > 0 || values.show) print(item.name, result);
  }
  console.log(`${differing} of ${chosen.length} differ, in ${process.uptime().toFixed(1)} s`);
} finally {
  const problems = await pair.close();
  for (const problem of problems) console.log(problem);
  if (differing + problems.length > 0 || chosen.length === 0) process.exitCode = 1;
}
