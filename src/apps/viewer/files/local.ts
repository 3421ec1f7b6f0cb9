// Finds the models and panoramas among the user's files, and for each model the files that it names.
import { ModelFault } from '../../../gltf/faults.js';
import { indexFiles } from '../../../gltf/folder.js';
import { cleanPath, isHidden, leadsOutside } from '../../../gltf/zip/names.js';
import { isZip } from '../../../gltf/zip/signature.js';
import { quote, RenderpipeError } from '../../../index.js';
import { loadEnvironment, loadModel, readModelInfo } from '../../../scene/index.js';
import type { LoadedModel, ModelSource, PanoramaSource, Sources } from '../contents.js';
import type { LocalFile } from './input.js';

const [MODEL, ZIP, PANORAMA] = [/\.(glb|gltf)$/i, /\.zip$/i, /\.(hdr|exr)$/i];

const isLoose = ({ path }: LocalFile) => !path.includes('/');
const lastNameOf = (path: string) => path.slice(path.lastIndexOf('/') + 1);

/** The loader's messages are for a program or a command line, and some of their advice is no use in a page. */
const reworded = (from: RegExp, to: string) => (error: unknown) => {
  if (error instanceof RenderpipeError) error.message = error.message.replace(from, () => to);
  throw error;
};

async function loadLocal(file: LocalFile, files: readonly LocalFile[], entry?: string): Promise<LoadedModel> {
  const find = indexFiles(files, ({ path }) => path);
  /** The name that each loose file has stood in for. */
  const standsFor = new Map<LocalFile, string>();
  let root: string | undefined;

  // Picked files have no folders, so "maps/wood.png" may be any "wood.png", unless the model has two of those.
  function findLoose(name: string): LocalFile | undefined {
    const found = find(lastNameOf(name));
    if (found === undefined) return undefined;
    const other = standsFor.get(found) ?? name;
    standsFor.set(found, name);
    if (other.toLowerCase() === name.toLowerCase()) return found;
    const problem = `${quote(file.path)} names both ${quote(other)} and ${quote(name)}. Open its folder.`;
    throw new RenderpipeError('RP_FILE_UNREADABLE', problem);
  }
  async function folder(given: string): Promise<Uint8Array | undefined> {
    const name = cleanPath(given);
    const inPlace =
      name.includes('/') || !isLoose(file) ? find(cleanPath(`${file.path}/../${name}`)) : undefined;
    if (inPlace && leadsOutside(name)) root = '.';
    return (inPlace ?? findLoose(name))?.read();
  }

  const bytes = await file.read();
  // The model may ask for any name, since only the files that the user chose can be found.
  const options = { name: lastNameOf(file.path), folder, root: '/', entry };
  const advice = isLoose(file)
    ? 'was not opened with it. Pick or drop the model and its files together, or open its folder.'
    : 'is not in the folder. Open a folder that has the model and all its files.';
  const model = await loadModel(bytes, options).catch(reworded(/does not exist\. Check the path\.$/, advice));
  return { model, info: await readModelInfo(bytes, options), root };
}

/** A zip that has several models gives a source for each. */
async function entriesOf(file: LocalFile): Promise<(string | undefined)[]> {
  const bytes = MODEL.test(file.path) ? undefined : await file.read();
  if (bytes === undefined || !isZip(bytes)) return [undefined];
  const { modelsInZip } = await import('../../../gltf/zip/index.js');
  const entries = await modelsInZip(bytes).catch((error) => {
    // Loading it will give the cause, with the file's name.
    if (error instanceof ModelFault) return [];
    throw error;
  });
  return entries.length > 1 ? entries : [undefined];
}

const panoramaSource = ({ path, read }: LocalFile): PanoramaSource => ({
  label: lastNameOf(path),
  path,
  load: async () => loadEnvironment(await read()).catch(reworded(/loadEnvironment\(\)/, quote(path))),
});

export async function localSources(files: readonly LocalFile[]): Promise<Sources> {
  const visible = files
    .filter((file) => isLoose(file) || !isHidden(file.path.replace(/^[^/]*/, '')))
    .sort((a, b) => a.path.localeCompare(b.path, 'en', { numeric: true }));
  const named = (pattern: RegExp) => visible.filter(({ path }) => pattern.test(path));
  const unzipped = named(MODEL);
  // Beside a model, the zip in a download's folder holds the author's sources.
  const zips = named(ZIP).filter((zip) => isLoose(zip) || unzipped.length === 0);
  const [modelFiles, panoramas] = [[...unzipped, ...zips], named(PANORAMA).map(panoramaSource)];
  if (modelFiles.length + panoramas.length === 0) {
    // A download may have lost its extension, and the loader says best what is wrong with one file.
    if (visible.length === 1) modelFiles.push(visible[0]);
    else
      throw new RenderpipeError('RP_BAD_MODEL', 'none of those files is a .glb, .gltf, .zip, .hdr or .exr.');
  }
  const models: ModelSource[] = [];
  for (const file of modelFiles) {
    const { path } = file;
    for (const entry of await entriesOf(file)) {
      // The name of the dropped folder would take the room of what tells its models apart.
      const label = entry ?? (modelFiles.length === 1 ? lastNameOf(path) : path.slice(path.indexOf('/') + 1));
      models.push({ label, path, entry, load: () => loadLocal(file, files, entry) });
    }
  }
  return { models, panoramas };
}
