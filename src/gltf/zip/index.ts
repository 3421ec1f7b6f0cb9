// A zip as a model's file and its folder. Nothing outside the zip can be reached from it.
import { memoize } from '../../model/index.js';
import { unreadable } from '../faults.js';
import { type Folder, indexFiles } from '../folder.js';
import { HIGHEST_LIMITS, type ResolvedLimits } from '../model-limits.js';
import { type FileName, isAbsolute } from '../uris.js';
import { Archive, type ZipFile } from './archive.js';
import { chooseModel, findModels } from './choose-model.js';
import { CODE_PAGES, type CodePage, cleanPath, leadsOutside, pathOf } from './names.js';

export interface ZippedModel {
  /** The path of the model's own file in the zip. */
  readonly entry: string;
  readonly bytes: Uint8Array;
  readonly folder: Folder;
}

export async function openZip(
  zip: Uint8Array,
  entry: string | undefined,
  limits: ResolvedLimits,
): Promise<ZippedModel> {
  const archive = new Archive(zip, limits);
  const model = await chooseModel(archive, entry);
  return { entry: model.path, bytes: await archive.read(model), folder: zipFolder(archive, model) };
}

/** The path of each model in a zip, in one of its forms. */
export async function modelsInZip(zip: Uint8Array): Promise<string[]> {
  return (await findModels(new Archive(zip, HIGHEST_LIMITS))).map(({ path }) => path);
}

function zipFolder(archive: Archive, model: ZipFile): Folder {
  const pathIn = (codePage: CodePage, { within, entry }: ZipFile) => within + pathOf(entry.name, codePage);
  const finderFor = memoize((codePage: CodePage) =>
    indexFiles(archive.files, (file) => pathIn(codePage, file)),
  );
  const resolve = ({ path }: FileName, from: string) => cleanPath(`${from}/../${path}`);
  const isInside = (name: FileName) => !isAbsolute(name.path) && !leadsOutside(resolve(name, model.path));
  // Sketchfab keeps the author's upload in source/, and moves its images to textures/ beside that.
  const top = /^(|.*?\/)source\//.exec(model.path)?.[1];
  const places = [
    resolve,
    ...(top === undefined
      ? []
      : [({ path }: FileName) => cleanPath(`${top}textures/${path.split('/').at(-1)}`)]),
  ];

  function find(names: readonly FileName[]): { name: FileName; file: ZipFile } | undefined {
    for (const placeOf of places) {
      for (const codePage of CODE_PAGES) {
        for (const name of names) {
          const file = finderFor(codePage)(placeOf(name, pathIn(codePage, model)));
          if (file) return { name, file };
        }
      }
    }
    return undefined;
  }

  const counted = new Set<ZipFile>();
  return {
    async read(names, what, checkSize) {
      const found = find(names.filter(isInside));
      if (!found) {
        const cause = names.every(isInside) ? 'is not in the zip' : 'leads outside the zip, and is not read';
        throw unreadable(`${what} ${cause}. Zip the model with all its files.`);
      }
      const { name, file } = found;
      if (!counted.has(file)) checkSize(file.entry.size);
      counted.add(file);
      return { name, bytes: await archive.read(file) };
    },
  };
}
