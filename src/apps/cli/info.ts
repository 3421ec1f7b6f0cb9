// `renderpipe info`. It starts no runtime, and needs no device.
import { printable, quote, RenderpipeError } from '../../index.js';
import { type ModelInfo, readModelInfo } from '../../scene/index.js';
import { counted } from '../counted.js';
import { checkStandardInputOnce, STANDARD_STREAM } from './formats.js';
import { readStandardInput, STANDARD_INPUT_NAME } from './standard-streams.js';
import { formatTable } from './table.js';
import { print, printJson, printToStderr } from './terminal.js';

export interface InfoFlags {
  readonly json?: true;
  readonly root?: string;
  readonly entry?: string;
}

const MOST_ROWS = 200;

const rounded = (value: number) => String(Number(value.toPrecision(4)));
const nameOf = (name: string) => (name ? quote(name) : '(unnamed)');

function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 3);
  return power === 0 ? counted(bytes, 'byte') : `${(bytes / 1000 ** power).toFixed(1)} ${'kMG'[power - 1]}B`;
}

/** A heading with a count, and a row for each item below it. */
function section(heading: string, rows: string[][]): string[] {
  if (rows.length === 0) return [];
  const more = rows.length > MOST_ROWS ? [`  and ${rows.length - MOST_ROWS} more, which --json lists`] : [];
  return ['', `${heading} (${rows.length})`, ...formatTable(rows.slice(0, MOST_ROWS)), ...more];
}

/** Each row starts with the index that a flag takes for it. */
const numbered = (rows: string[][]) => rows.map((row, index) => [String(index), ...row]);

function format(info: ModelInfo): string {
  const { bounds, extensions, entry, generator, copyright } = info;
  const point = (coordinates: readonly number[]) => `(${coordinates.map(rounded).join(', ')})`;
  const count = (amount: number) => amount.toLocaleString('en');
  const facts = {
    Entry: entry && quote(entry),
    File: formatBytes(info.bytes),
    Size: bounds && `${info.size.map(rounded).join(' x ')} m`,
    Bounds: bounds && `${point(bounds.min)} to ${point(bounds.max)}`,
    Triangles: count(info.triangles),
    Lines: info.lines > 0 && count(info.lines),
    Points: info.points > 0 && count(info.points),
    Vertices: count(info.vertices),
    Generator: generator && printable(generator),
    Copyright: copyright && printable(copyright),
  };
  const [required, unsupported] = [new Set(extensions.required), new Set(extensions.unsupported)];
  const remarksOn = (name: string) =>
    [required.has(name) && 'required', unsupported.has(name) && 'not supported'].filter(Boolean).join(', ');
  return [
    printable(info.name),
    ...formatTable(Object.entries(facts).flatMap(([label, text]) => (text ? [[label, text]] : []))),
    ...section(
      'Materials',
      info.materials.map((name) => [nameOf(name)]),
    ),
    ...section(
      'Textures',
      info.textures.map((each) => [`${each.width}x${each.height}`, each.format, quote(each.name)]),
    ),
    ...section(
      'Clips',
      numbered(info.clips.map(({ name, duration }) => [nameOf(name), `${rounded(duration)} s`])),
    ),
    ...section('Variants', numbered(info.variants.map((name) => [nameOf(name)]))),
    ...section('Cameras', numbered(info.cameras.map(({ name, kind }) => [nameOf(name), kind]))),
    ...section(
      'Extensions',
      extensions.used.map((name) => [printable(name), remarksOn(name)]),
    ),
    ...section(
      'Warnings',
      info.warnings.map((warning) => [warning]),
    ),
  ].join('\n');
}

async function read(path: string, { root, entry }: InfoFlags): Promise<ModelInfo> {
  if (path !== STANDARD_STREAM) return readModelInfo(path, { root, entry });
  return readModelInfo(await readStandardInput(), { name: STANDARD_INPUT_NAME, folder: root, entry });
}

/** Goes on past a model that cannot be read, and then exits with status 1. */
export async function info(paths: readonly string[], flags: InfoFlags): Promise<void> {
  checkStandardInputOnce(paths);
  const all: ModelInfo[] = [];
  for (const path of paths) {
    try {
      const info = await read(path, flags);
      if (!flags.json) print((all.length > 0 ? '\n' : '') + format(info));
      all.push(info);
    } catch (error) {
      if (!(error instanceof RenderpipeError)) throw error;
      printToStderr(error.message);
      process.exitCode = 1;
    }
  }
  const json = paths.length > 1 ? all : all[0];
  if (flags.json && json) printJson(json);
}
