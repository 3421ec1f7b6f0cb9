// `renderpipe info`. It starts no runtime, and needs no device.
import { printable, RenderpipeError } from '../../index.js';
import { type ModelInfo, readModelInfo } from '../../scene/index.js';
import { summaryOf } from '../model-summary.js';
import { checkStandardInputOnce, STANDARD_STREAM } from './formats.js';
import { readStandardInput, STANDARD_INPUT_NAME } from './standard-streams.js';
import { formatTable } from './table.js';
import { print, printJson, printToStderr } from './terminal.js';

export interface InfoFlags {
  readonly json?: true;
  readonly root?: string;
  readonly entry?: string;
}

function format(info: ModelInfo): string {
  const { facts, sections } = summaryOf(info);
  return [
    printable(info.name),
    ...formatTable(facts),
    ...sections.flatMap(({ heading, count, rows }) => [
      '',
      `${heading} (${count})`,
      ...formatTable(rows),
      ...(count > rows.length ? [`  and ${count - rows.length} more, which --json lists`] : []),
    ]),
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
