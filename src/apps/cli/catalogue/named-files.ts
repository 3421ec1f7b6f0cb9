// Finds the files that a model names, without loading it. A model that will not load has textures to protect too.
import { type FileHandle, open, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { HIGHEST_LIMITS } from '../../../gltf/model-limits.js';

const GLB = { magic: 'glTF', jsonLengthAt: 12, jsonAt: 20 };
/** The most that one read takes, and more than the loader accepts. */
const MAX_BYTES = 2 ** 31 - 1;
/** A JSON string, but not a data URI, after the key `uri`. */
const URI = /"uri"\s*:\s*("(?!data:)(?:[^"\\]|\\.){1,8192}")/gi;

async function jsonIn(file: FileHandle, size: number): Promise<string> {
  const read = async (position: number, length: number) => {
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(length), 0, length, position);
    return buffer.subarray(0, bytesRead);
  };
  const header = await read(0, GLB.jsonAt);
  if (header.toString('latin1').startsWith(GLB.magic)) {
    return (await read(GLB.jsonAt, Math.min(size, header.readUInt32LE(GLB.jsonLengthAt)))).toString();
  }
  // A zip holds all its files.
  return /^\s*(\{|$)/.test(header.toString()) ? (await read(0, size)).toString() : '';
}

async function urisIn(path: string): Promise<string[]> {
  const status = await stat(path);
  if (!status.isFile() || status.size > MAX_BYTES) return [];
  const file = await open(path);
  const json = await jsonIn(file, status.size).finally(() => file.close());
  return Array.from(json.matchAll(URI), ([, text]) => JSON.parse(text));
}

/** The paths of those that exist. A model that cannot be read names none, and fails when it is drawn. */
export async function filesNamedBy(path: string, root: string | undefined): Promise<string[]> {
  const uris = await urisIn(path).catch(() => []);
  if (uris.length === 0) return [];
  const [{ diskFolder }, { ModelFiles }] = await Promise.all([
    import('../../../gltf/disk.js'),
    import('../../../gltf/files.js'),
  ]);
  return new ModelFiles(await diskFolder(dirname(path), root), HIGHEST_LIMITS).pathsOnDisk(uris);
}
