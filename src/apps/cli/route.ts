// `renderpipe render` is a single run in this process, or a catalogue. Only the one that is needed is loaded.
import { quote, RenderpipeError } from '../../core.js';
import { isFolder } from './files.js';
import { type GivenFlags, wantsAllVariants, withFormat } from './flags.js';
import { checkStandardInputOnce, STANDARD_STREAM } from './formats.js';

/** A field, or a folder in place of a file. A single run numbers its own files, but not their folders. */
const CATALOGUE_OUTPUT = /\{(model|variant|angle)\}|\{frame\}.*[\\/]|\/$/is;

function isCatalogue(flags: GivenFlags): boolean {
  const { each, angles, queue, skipExisting, device, output = '' } = flags;
  return (
    (each ?? angles ?? queue ?? skipExisting) !== undefined ||
    wantsAllVariants(flags) ||
    device?.toLowerCase() === 'all' ||
    CATALOGUE_OUTPUT.test(output)
  );
}

export async function routeRender(paths: string[], given: GivenFlags): Promise<void> {
  const folder = given.each ? undefined : paths.find((path) => path !== STANDARD_STREAM && isFolder(path));
  if (folder !== undefined)
    throw new RenderpipeError(
      'RP_BAD_FLAG',
      `${quote(folder)} is a folder. To draw each model in it, add --each.`,
    );
  checkStandardInputOnce(paths);
  if (isCatalogue(given)) return (await import('./catalogue/index.js')).renderCatalogue(paths, given);

  const flags = withFormat(given, given.output);
  if (flags.timeout !== undefined) {
    const { isWatched, runWithDeadline } = await import('./deadline.js');
    if (!isWatched()) return runWithDeadline(paths, flags, flags.timeout);
  }
  return (await import('./render.js')).render(paths, flags);
}
