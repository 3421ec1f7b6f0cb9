// Writes the reference pages that follow from tables in the source, and the chart. Run it after a build.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { settingsTable } from '../dist/index.js';
import { performanceChart } from './performance-chart.js';

const table = (head, rows) =>
  [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |\n`).join('');

const settingRows = Object.entries(settingsTable).map(([name, setting]) => [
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
  'settings.md': `${generated}
# Settings

Give them to \`start({ settings })\`, or to the command line as \`--set name=value\`. A live one can be changed at any
time with \`runtime.set(name, value)\`. \`setting(name)\` reads one on any thread, and \`settingsTable\` is this table.
[Performance](performance.md) says how the defaults were chosen.

${table(['Name', 'Default', 'Values', 'Live', 'Meaning'], settingRows)}`,

  'errors.md': `${generated}
# Errors

Every error is a \`RenderpipeError\`. Its \`code\` is stable. Its message names what is involved and says what to do,
and may change.

${table(['Code', 'Meaning'], errorRows)}`,

  'images/performance.svg': performanceChart(
    readFileSync(new URL('../docs/performance.md', import.meta.url), 'utf8'),
  ),
};

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const [name, text] of Object.entries(pages))
    writeFileSync(new URL(`../docs/${name}`, import.meta.url), text);
}
