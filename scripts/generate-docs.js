// Writes the reference pages that follow from tables in the source, and the chart. Run it after a build.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { settingsTable } from '../dist/index.js';
import { performanceChart } from './performance-chart.js';

const table = (head, rows) =>
  [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |\n`).join('');

/** By prefix, with the core's plain names first: the order of declaration depends on the order of imports. */
const prefixOf = ([name]) => (name.includes('.') || name === 'trace' ? name.split('.')[0] : '');
const settings = Object.entries(settingsTable).sort(
  (a, b) => prefixOf(a).localeCompare(prefixOf(b), 'en') || a[0].localeCompare(b[0], 'en'),
);

const settingRows = settings.map(([name, setting]) => [
  `\`${name}\``,
  `\`${JSON.stringify(setting.default)}\``,
  setting.expects.replace(/^(one of|a whole number from) /, ''),
  setting.live ? 'yes' : 'no',
  setting.description,
]);

const source = new URL('../src/', import.meta.url);
const errorRows = readdirSync(source, { recursive: true })
  .filter((file) => /(base.errors|error-codes)\.ts$/.test(file))
  .flatMap((file) => [
    ...readFileSync(new URL(file, source), 'utf8').matchAll(/\/\*\* (.*) \*\/\s+(RP_\w+):/g),
  ])
  .map(([, meaning, code]) => [`\`${code}\``, meaning])
  .sort(([a], [b]) => (a < b ? -1 : 1));

const generated = '<!-- Written by scripts/generate-docs.js. -->';

export const pages = {
  'reference/settings.md': `${generated}
# Settings

Settings choose the threads, size the memory, and switch optimisations on and off. This page lists them all.

\`\`\`js
const runtime = await start({ worker, settings: { workers: 4, trace: true } });
runtime.set('pipeMode', 1); // only a live setting can change while the runtime runs
setting('pipeMode'); // reads one, on any thread
\`\`\`

On the command line, write \`--set name=value\`. In code, \`settingsTable\` is this table.
[Performance](performance.md#how-the-defaults-were-chosen) says how the defaults were chosen, and
[Writing a library](../guides/libraries.md#settings) how to add your own.

${table(['Name', 'Default', 'Values', 'Live', 'Meaning'], settingRows)}`,

  'reference/errors.md': `${generated}
# Errors

Every error is a \`RenderpipeError\`, and this page lists the values of its \`code\`. Test the code, which is stable.
The message names what is involved and says what to do, and it may change.

\`\`\`js
try {
  await loadModel(upload);
} catch (error) {
  if (error.code !== 'RP_BAD_MODEL') throw error;
  console.warn(error.message);
}
\`\`\`

[Commands](../guides/commands.md#errors) says how an error on another thread reaches you. Run
\`node --enable-source-maps\`, and stacks name renderpipe's TypeScript source.

${table(['Code', 'Meaning'], errorRows)}
## Warnings

A warning has a code too. [Models](gltf.md#warnings) and [the command line](cli.md#warnings) list theirs, and the runtime
prints these to the console:

${table(
  ['Code', 'Meaning'],
  [
    ['`RP_LEAKED`', '`close()` found resources that were never released'],
    ['`RP_NOT_ISOLATED`', 'The page has no shared memory, and so gets one worker'],
    ['`RP_NOT_MIRRORED`', "The three.js render thread leaves out something of the page's scene"],
    ['`RP_STALLED`', 'A wait has made no progress for `stallMs`'],
  ],
)}`,

  'images/performance.svg': performanceChart(
    readFileSync(new URL('../docs/reference/performance.md', import.meta.url), 'utf8'),
  ),
};

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const [name, text] of Object.entries(pages))
    writeFileSync(new URL(`../docs/${name}`, import.meta.url), text);
}
