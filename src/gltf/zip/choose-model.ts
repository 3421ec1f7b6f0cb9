// Which file of a zip is the model.
import { quote } from '../../core.js';
import { ModelFault, unreadable } from '../faults.js';
import type { Archive, ZipFile } from './archive.js';
import { cleanPath, isHidden } from './names.js';

/** Words in a path that say how a model is stored, as in `glTF-Binary/Duck.glb`. */
const CONTAINER_WORDS = /^(gltf2?|glb|binary|embedded|separate)$/;
/** The same, for forms that may have lost detail. */
const LOSSY_WORDS =
  /^(draco|meshopt|ext|quantized|compressed|ktx2?|basisu|webp|avif|jpg|png|pbrspecularglossiness)$/;
const MOST_LISTED = 20;

const extensionOf = (path: string) => /\.[^./]+$/.exec(path)?.[0].toLowerCase() ?? '';
const wordsOf = (text: string) => text.toLowerCase().split(/[-_./ ()]+/);

function visibleFiles(archive: Archive, ...extensions: string[]): ZipFile[] {
  const files = archive.files.filter(({ path }) => !isHidden(path));
  return extensions.length > 0 ? files.filter(({ path }) => extensions.includes(extensionOf(path))) : files;
}

/** What the forms of one model have in common: their path, without the words for formats. */
function identityOf({ path }: ZipFile): string {
  const isName = (word: string) => word !== '' && !CONTAINER_WORDS.test(word) && !LOSSY_WORDS.test(word);
  const segments = path.replace(/\.(gltf|glb|zip)(?=\/|$)/gi, '').split('/');
  const names = segments.map((segment) => wordsOf(segment).filter(isName).join(' '));
  // A file that is called draco.glb is a dragon.
  names[names.length - 1] ||= segments[segments.length - 1].toLowerCase();
  return names.filter((name, index) => name !== '' && name !== names[index + 1]).join('/');
}

/** One file for each model: its least lossy form, and then a GLB, which can lack no file. */
function distinctModels(archive: Archive): ZipFile[] {
  const rankOf = ({ path }: ZipFile) =>
    2 * wordsOf(path).filter((word) => LOSSY_WORDS.test(word)).length + Number(extensionOf(path) !== '.glb');
  const best = new Map<string, ZipFile>();
  for (const file of visibleFiles(archive, '.gltf', '.glb').sort((a, b) => (a.path < b.path ? -1 : 1))) {
    const identity = identityOf(file);
    const other = best.get(identity);
    if (!other || rankOf(file) < rankOf(other)) best.set(identity, file);
  }
  return [...best.values()];
}

/** The files with that path, or else with a path that ends in it, in any letter case. */
function filesNamed(archive: Archive, entry: string): ZipFile[] {
  const wanted = cleanPath(entry);
  const exact = archive.files.filter(({ path }) => path === wanted);
  const ending = `/${wanted.toLowerCase()}`;
  const files = exact.length > 0 ? exact : visibleFiles(archive);
  return files.filter(({ path }) => `/${path.toLowerCase()}`.endsWith(ending));
}

function listed(items: readonly string[]): string {
  const more = items.length > MOST_LISTED ? `, and ${items.length - MOST_LISTED} more` : '';
  return items.slice(0, MOST_LISTED).join(', ') + more;
}

const pathsOf = (files: readonly ZipFile[]) => listed(files.map(({ path }) => quote(path)));

function noModelIn(archive: Archive): ModelFault {
  const stray = archive.strays.find((path) => /\.(gltf|glb)$/i.test(path));
  if (stray)
    return unreadable(`the entry ${quote(stray)} leads outside the zip, and is not read. Zip it again.`);
  const kinds = [...new Set(visibleFiles(archive).map(({ path }) => extensionOf(path)))].filter(Boolean);
  const others = kinds.length > 0 ? `, only ${listed(kinds.sort().map(quote))}` : '';
  return new ModelFault(
    'RP_UNSUPPORTED_MODEL',
    `the zip has no .gltf or .glb file${others}. Download the model as glTF, or convert it.`,
  );
}

/** `entry` is the caller's choice. Zips within the zip are opened only while no model has been found. */
export async function findModels(archive: Archive, entry?: string): Promise<ZipFile[]> {
  const find = () => (entry === undefined ? distinctModels(archive) : filesNamed(archive, entry));
  const inner = visibleFiles(archive, '.zip');
  // A shop may put each format in a zip of its own, and those of FBX and OBJ are large.
  const isLikely = ({ path }: ZipFile) => /gl(tf|b)/i.test(path);
  let found = find();
  for (const zips of [inner.filter(isLikely), inner.filter((zip) => !isLikely(zip))]) {
    if (found.length > 0) break;
    for (const zip of zips) await archive.openInner(zip);
    found = find();
  }
  return found;
}

export async function chooseModel(archive: Archive, entry: string | undefined): Promise<ZipFile> {
  const found = await findModels(archive, entry);
  if (found.length === 1) return found[0];
  if (found.length > 1) {
    throw new ModelFault(
      'RP_AMBIGUOUS_MODEL',
      `the zip has ${found.length} models: ${pathsOf(found)}. Choose one with --entry or the option \`entry\`.`,
    );
  }
  const models = visibleFiles(archive, '.gltf', '.glb');
  if (entry === undefined || models.length === 0) throw noModelIn(archive);
  throw unreadable(`the zip has no entry ${quote(entry)}. It has ${pathsOf(models)}.`);
}
