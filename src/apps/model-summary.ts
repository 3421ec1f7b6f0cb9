// A model's info in words, which `renderpipe info` and the viewer both show.
import { printable, quote } from '../index.js';
import type { ModelInfo } from '../scene/index.js';
import { counted } from './counted.js';

export interface ModelSummary {
  /** A label and its text in each row. */
  readonly facts: readonly string[][];
  /** The lists that are not empty. Each has its first rows, of `count` in all. */
  readonly sections: readonly {
    readonly heading: string;
    readonly count: number;
    readonly rows: string[][];
  }[];
}

const MOST_ROWS = 200;

const rounded = (value: number) => String(Number(value.toPrecision(4)));
const nameOf = (name: string) => (name ? quote(name) : '(unnamed)');

function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 3);
  return power === 0 ? counted(bytes, 'byte') : `${(bytes / 1000 ** power).toFixed(1)} ${'kMG'[power - 1]}B`;
}

/** Each row starts with the index that a flag takes for it. */
const numbered = (rows: string[][]) => rows.map((row, index) => [String(index), ...row]);

export function summaryOf(info: ModelInfo): ModelSummary {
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
  const lists = {
    Materials: info.materials.map((name) => [nameOf(name)]),
    Textures: info.textures.map((each) => [`${each.width}x${each.height}`, each.format, quote(each.name)]),
    Clips: numbered(info.clips.map(({ name, duration }) => [nameOf(name), `${rounded(duration)} s`])),
    Variants: numbered(info.variants.map((name) => [nameOf(name)])),
    Cameras: numbered(info.cameras.map(({ name, kind }) => [nameOf(name), kind])),
    Extensions: extensions.used.map((name) => [printable(name), remarksOn(name)]),
    Warnings: info.warnings.map((warning) => [warning]),
  };
  return {
    facts: Object.entries(facts).flatMap(([label, text]) => (text ? [[label, text]] : [])),
    sections: Object.entries(lists)
      .filter(([, rows]) => rows.length > 0)
      .map(([heading, rows]) => ({ heading, count: rows.length, rows: rows.slice(0, MOST_ROWS) })),
  };
}
