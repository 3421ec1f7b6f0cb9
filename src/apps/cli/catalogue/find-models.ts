// From the files and folders on the command line to the models of a catalogue.
import { type Dirent, existsSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join, parse, resolve, sep } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { quote, RenderpipeError } from '../../../core.js';
import { isFolder, realPath } from '../files.js';

export interface FoundModel {
  /** As the user would write it, for messages. */
  readonly name: string;
  /** Absolute. */
  readonly path: string;
  /** What `{model}` stands for, before it is made fit for a file's name. */
  readonly label: string;
  /** Set for a file or folder that is out of reach. */
  readonly error?: RenderpipeError;
}

const MODEL_FILE = /\.(glb|gltf|zip)$/i;

const isSkipped = (name: string) => name.startsWith('.') || name === '__MACOSX';
const byName = (a: Dirent, b: Dirent) => (a.name < b.name ? -1 : 1);

/** Unlike `resolve`, it takes `link/..` for the parent of the link's target, as the system does. */
export function absolute(path: string): string {
  const up = path.split(/[\\/]/).lastIndexOf('..');
  if (up < 0) return resolve(path);
  const length = path.split(/[\\/]/, up + 1).join(sep).length;
  return resolve(realPath(path.slice(0, length)), `.${path.slice(length)}`);
}

/** The folders are a part of it, since marketplaces call every model scene.gltf. chair/chair.gltf is just `chair`. */
function labelOf(folders: readonly string[], file: string): string {
  const { name } = parse(file);
  return [...folders, ...(folders.at(-1) === name ? [] : [name])].join('-');
}

function modelAt(name: string, label: string): FoundModel {
  const model = { name, path: absolute(name), label };
  if (existsSync(model.path)) return model;
  // Node puts this character in the place of bytes that are not UTF-8, and the name then leads nowhere.
  const cause = name.includes('\ufffd')
    ? 'its name is not UTF-8. Rename it'
    : 'it does not exist, or cannot be reached. Check the path';
  return { ...model, error: new RenderpipeError('RP_FILE_UNREADABLE', `${quote(name)}: ${cause}.`) };
}

function searchFolder(top: string, searched: Set<string>): FoundModel[] {
  const found: FoundModel[] = [];
  // Links wait for the real folders, so that a folder with two names goes by its own.
  const links: string[][] = [[]];

  function search(folders: string[]): void {
    const folder = [top.replace(/\/+$/, ''), ...folders, ''].join('/');
    let real: string;
    let entries: Dirent[];
    try {
      real = realpathSync.native(folder);
      if (searched.has(real)) return;
      searched.add(real);
      entries = readdirSync(real, { withFileTypes: true });
    } catch (cause) {
      const reason = getSystemErrorMap().get((cause as NodeJS.ErrnoException).errno ?? 0)?.[1];
      const message = `${quote(folder)}: the folder cannot be read: ${reason}.`;
      const error = new RenderpipeError('RP_FILE_UNREADABLE', message, { cause });
      found.push({ name: folder, path: absolute(folder), label: folders.join('-'), error });
      return;
    }
    for (const entry of entries.filter(({ name }) => !isSkipped(name)).sort(byName)) {
      const name = folder + entry.name;
      if (entry.isDirectory()) search([...folders, entry.name]);
      else if (entry.isSymbolicLink() && isFolder(name)) {
        const leadsUp = (real + sep).startsWith(join(realPath(name), sep));
        if (!leadsUp) links.push([...folders, entry.name]);
      } else if (MODEL_FILE.test(entry.name)) {
        found.push(modelAt(name, labelOf(folders, entry.name)));
      }
    }
  }

  for (const folders of links) search(folders);
  return found;
}

/** In the order of the arguments, and within a folder by name. A file that is reached twice is listed once. */
export function findModels(paths: readonly string[]): FoundModel[] {
  const searched = new Set<string>();
  const models = new Map<string, FoundModel>();
  for (const path of paths) {
    const found = isFolder(path) ? searchFolder(path, searched) : [modelAt(path, labelOf([], path))];
    for (const model of found) {
      // A link to a file is a model of its own, since it has its own name and folder.
      const place = join(realPath(dirname(model.path)), basename(model.path));
      if (!models.has(place)) models.set(place, model);
    }
  }
  if (models.size > 0) return [...models.values()];
  throw new RenderpipeError(
    'RP_FILE_UNREADABLE',
    `there is no .glb, .gltf or .zip file in ${paths.map(quote).join(' or ')}. Check the path.`,
  );
}
