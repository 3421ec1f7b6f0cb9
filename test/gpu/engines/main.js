// Runs scenes on both sides, prints their differences and errors, and writes their pictures.
//   node test/gpu/engines/main.js [--out FOLDER] [--no-validation] [--timeout SECONDS] [--list] [ENGINE[/SCENE]...]
import { mkdirSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { PNG } from 'pngjs';
import { describeDifference, difference, sceneFaults } from './compare.js';
import { runBothSides } from './sides.js';

const ENGINES = ['three', 'babylon', 'typegpu'];

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    out: { type: 'string', default: join(tmpdir(), 'renderpipe-engines') },
    timeout: { type: 'string', default: '240' },
    'no-validation': { type: 'boolean' },
    list: { type: 'boolean' },
  },
});

function refuse(kind, name, known) {
  console.error(`There is no ${kind} "${name}". There are: ${known.join(', ')}.`);
  process.exit(2);
}

/** The names of the scenes to run, by engine. */
async function chooseScenes(paths) {
  const chosen = new Map();
  for (const path of paths) {
    const [engine, name] = path.split('/');
    if (!ENGINES.includes(engine)) refuse('engine', engine, ENGINES);
    const known = Object.keys((await import(`./${engine}/index.js`)).scenes);
    if (name && !known.includes(name)) refuse('scene', name, known);
    chosen.set(engine, [...new Set([...(chosen.get(engine) ?? []), ...(name ? [name] : known)])]);
  }
  return chosen;
}

function savePictures(stem, pictures) {
  mkdirSync(options.out, { recursive: true });
  for (const [side, picture] of Object.entries(pictures)) {
    if (!picture) continue;
    const png = PNG.sync.write({ ...picture, data: Buffer.from(picture.data) });
    writeFileSync(join(options.out, `${stem}.${side}.png`), png);
  }
}

function report(title, faults, details) {
  console.log(`${faults.length > 0 ? 'FAIL' : 'ok  '} ${title.padEnd(28)} ${details.join('; ')}`);
  for (const fault of faults) console.log(fault.replace(/^/gm, '       '));
  if (faults.length > 0) process.exitCode = 1;
}

async function compareEngine(engine, names) {
  const validate = !options['no-validation'];
  const sides = await runBothSides(engine, names, { validate, timeout: options.timeout * 1000 });
  for (const name of names) {
    const [ours, dawn] = [sides.ours.scenes[name], sides.dawn.scenes[name]];
    const details = [`${ours.ms?.toFixed() ?? '-'} ms, Dawn ${dawn.ms?.toFixed() ?? '-'} ms`];
    if (ours.picture && dawn.picture)
      details.push(describeDifference(difference(ours.picture, dawn.picture)));
    report(`${engine}/${name}`, sceneFaults(ours, dawn), details);
    savePictures(`${engine}-${name}`, { ours: ours.picture, dawn: dawn.picture, control: dawn.control });
  }
  const faults = Object.entries(sides)
    .filter(([, { status }]) => status !== 0)
    .map(([side, { status }]) => `The status of ${side} is: ${status}.`);
  if (validate && !sides.ours.wasValidated) faults.push('The validation layer did not run.');
  report(engine, faults, [`pictures in ${options.out}`]);
}

for (const [engine, names] of await chooseScenes(positionals.length > 0 ? positionals : ENGINES)) {
  if (options.list) console.log(names.map((name) => `${engine}/${name}`).join('\n'));
  else await compareEngine(engine, names);
}
