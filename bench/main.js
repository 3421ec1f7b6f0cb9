// Runs the benchmarks. Each file beside this one exports some, and each measures us beside a peer in one run.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const { values: options } = parseArgs({ options: { only: { type: 'string' }, json: { type: 'boolean' } } });
const self = fileURLToPath(import.meta.url);

const files = readdirSync(new URL('.', import.meta.url)).filter(
  (file) => file.endsWith('.js') && file !== 'main.js',
);
const modules = await Promise.all(files.map((file) => import(`./${file}`)));
const benchmarks = modules.flatMap((module) => module.default);
const names = options.only?.split(',') ?? benchmarks.map(({ name }) => name);

const unknown = names.find((name) => !benchmarks.some((benchmark) => benchmark.name === name));
if (unknown !== undefined) {
  console.error(
    `There is no benchmark "${unknown}". There are: ${benchmarks.map(({ name }) => name).join(', ')}.`,
  );
  process.exit(2);
}

const shorten = (_key, value) => (typeof value === 'number' ? Number(value.toPrecision(4)) : value);

/** In a process of its own, so that no benchmark inherits another's compiled code or heap. */
function runApart(name) {
  const args = [self, '--only', name, '--json'];
  const { status, stdout } = spawnSync(process.execPath, args, {
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  if (status === 0) return JSON.parse(stdout.trim().split('\n').at(-1));
  process.exitCode = 1;
  return { name, failed: true };
}

function printRow({ name, ratio, ours, peer, unit, ...rest }) {
  const cells = [
    name.padEnd(22),
    `${ratio}x`.padStart(9),
    `${ours}`.padStart(9),
    `${peer}`.padStart(9),
    ` ${unit}`,
  ];
  console.log(cells.join(' '));
  console.log(`    ${benchmarks.find((benchmark) => benchmark.name === name).description}`);
  if (Object.keys(rest).length > 0) console.log(`    ${JSON.stringify(rest)}`);
}

if (options.json && names.length === 1) {
  const result = await benchmarks.find(({ name }) => name === names[0]).run();
  console.log(JSON.stringify({ name: names[0], ...result }, shorten));
} else if (options.json) {
  for (const name of names) console.log(JSON.stringify(runApart(name)));
} else {
  console.log(
    `${'name'.padEnd(22)} ${'ratio'.padStart(9)} ${'ours'.padStart(9)} ${'peer'.padStart(9)}  unit`,
  );
  for (const name of names) printRow(runApart(name));
}
