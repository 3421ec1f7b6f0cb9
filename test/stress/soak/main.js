// npm run soak. See docs/internals/testing.md.
import { writeSync } from 'node:fs';
import { Command, InvalidArgumentError, Option } from 'commander';
import { explore, setups } from '../model/explore.js';
import { runSchedules } from '../schedules/threads.js';
import { flood } from './volume.js';

const DEFAULT_SECONDS = 60;
const MODEL_SHARE = 0.7;
const PROGRAMS_FOR_EACH_RUNTIME = 400;

function whole(text) {
  if (/^\d+$/.test(text) && Number.isSafeInteger(Number(text))) return Number(text);
  throw new InvalidArgumentError('Give a whole number.');
}

const options = new Command('soak')
  .option('--seconds <N>', `run the model and the volume soak this long (default: ${DEFAULT_SECONDS})`, whole)
  .option('--seed <N>', 'the first seed (default: from the clock)', whole)
  .option('--programs <N>', 'check this many programs against the model', whole)
  .addOption(new Option('--setup <name>', 'give the model only this setup').choices(Object.keys(setups)))
  .option('--commands <N>', 'send this many commands in the volume soak', whole)
  .option('--schedules <N>', 'run this many seeded schedules', whole)
  .parse()
  .opts();

const { seed = Date.now() % 1e9, programs, commands, schedules } = options;
const seconds = options.seconds ?? ((programs ?? commands ?? schedules) === undefined ? DEFAULT_SECONDS : 0);
const counts = {
  programs: 0,
  commands: 0,
  inWindows: 0,
  refused: 0,
  orderings: 0,
  syncPoints: 0,
  schedules: 0,
  switches: 0,
};

function end(violations) {
  const fields = Object.entries({ seed, ...counts, violations }).map(([name, value]) => `${name}=${value}`);
  writeSync(1, `${fields.join(' ')}\n`);
  // A runtime that failed may never close.
  process.exit(violations);
}

function fail(report, flags) {
  writeSync(2, `${report}\nTo run it again: npm run soak -- ${flags}\n`);
  end(1);
}

/** With a count, time is never up. */
function timer(count, share) {
  const deadline = performance.now() + seconds * share * 1000;
  return () => count === undefined && performance.now() >= deadline;
}

async function soakModel() {
  const names = options.setup ? [options.setup] : Object.keys(setups);
  const isTimeUp = timer(programs, MODEL_SHARE);
  for (let round = 0, left = programs ?? Infinity; left > 0 && !isTimeUp(); round++) {
    const run = {
      setup: names[round % names.length],
      seed: seed + round,
      count: Math.min(left, PROGRAMS_FOR_EACH_RUNTIME),
    };
    const onHang = (report) =>
      fail(report, `--setup=${run.setup} --seed=${run.seed} --programs=${run.count}`);
    await explore({ ...run, counts, onHang }).catch((error) => onHang(error.message));
    left -= run.count;
  }
}

async function soakVolume() {
  const onHang = (report) =>
    fail(report, `--seed=${seed} ${commands ? `--commands=${commands}` : `--seconds=${seconds}`}`);
  const run = { seed, count: commands ?? Infinity, isTimeUp: timer(commands, 1 - MODEL_SHARE), onHang };
  const { early, late, ...done } = await flood(run).catch((error) => onHang(error.stack));
  for (const [name, amount] of Object.entries(done)) counts[name] += amount;
  const inMiB = (key) => [early, late].map((sample) => (sample[key] / 2 ** 20).toFixed(1)).join(' -> ');
  writeSync(1, `Memory in MiB, early -> late: shared heap ${inMiB('heap')}, resident ${inMiB('rss')}\n`);
}

async function soakSchedules() {
  const failure = await runSchedules({ seed, count: schedules }, (outcome) => {
    for (const [name, amount] of Object.entries({ schedules: 1, ...outcome.counts })) counts[name] += amount;
  });
  if (failure) fail(failure.report, `--schedules=1 --seed=${failure.seed}`);
}

if (programs ?? seconds) await soakModel();
if (commands ?? seconds) await soakVolume();
if (schedules) await soakSchedules();
end(0);
