// The flags of `work`.
import { Option } from 'commander';
import { limitOption, runtimeOptions } from '../flags.js';
import { filePath, folderPath, timeout, wholeFrom } from '../values.js';

const MAX_JOBS = 256;

export function workOptions(): Option[] {
  const own = [
    new Option('--root <dir>', 'the folder outside which no job may read or write')
      .argParser(folderPath)
      .default('.', 'the working folder'),
    new Option('--alias <dir>', 'the path at which a submitter has that folder; may be repeated').argParser(
      (text, earlier: string[] = []) => [...earlier, filePath(text)],
    ),
    new Option('--jobs <n>', 'how many to have in flight (default: 4, or 8 with --device all)').argParser(
      wholeFrom(1, MAX_JOBS),
    ),
    new Option('--timeout <time>', 'the most that one job may take, whatever it asks for').argParser(timeout),
    limitOption(),
  ];
  return [
    ...own.map((item) => item.helpGroup('Jobs:')),
    ...runtimeOptions().filter((item) => item.long !== '--trace'),
  ];
}
