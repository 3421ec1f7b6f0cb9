// The only part of the importer that touches the file system. Nothing here opens a connection.
import { readFile, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { getSystemErrorMap } from 'node:util';
import { damaged, ModelFault, quote, reasonOf } from './faults.js';
import { Allowance, checkLimit, LIMITS } from './limits.js';

/** A scheme of two letters or more (one is a Windows drive), or a host's share. */
const REMOTE = /^([a-z][a-z\d+.-]+:|\/\/)/i;

function unreadable(cause: string): ModelFault {
  return new ModelFault('RP_FILE_UNREADABLE', cause);
}

/** Reads a model's own file, and the buffers and images that it names. */
export class ModelFiles {
  readonly #folder: string | undefined;
  readonly #allowance = new Allowance('the size of all files in bytes', LIMITS.bytesOfAllFiles);

  /** With no folder, only embedded data can be read. */
  constructor(folder: string | undefined) {
    this.#folder = folder;
  }

  async readPath(path: string, what: string): Promise<Uint8Array> {
    try {
      const status = await stat(path);
      // Reading a pipe or a device could wait for ever.
      if (!status.isFile()) {
        throw unreadable(
          `${what} is ${status.isDirectory() ? 'a folder' : 'not a regular file'}. Check the path.`,
        );
      }
      checkLimit(`the size of ${what} in bytes`, status.size, LIMITS.fileBytes);
      this.#allowance.spend(status.size);
      return await readFile(path);
    } catch (error) {
      if (error instanceof ModelFault) throw error;
      const { code, errno = 0 } = error as NodeJS.ErrnoException;
      if (code === 'ENOENT') throw unreadable(`${what} does not exist. Check the path.`);
      throw unreadable(`${what} cannot be read: ${getSystemErrorMap().get(errno)?.[1] ?? reasonOf(error)}.`);
    }
  }

  async readUri(uri: string, owner: string): Promise<Uint8Array> {
    if (/^data:/i.test(uri)) return decodeDataUri(uri, owner);
    const slashed = uri.replaceAll('\\', '/');
    const decoded = percentDecode(slashed).replaceAll('\\', '/');
    if (REMOTE.test(slashed) || decoded.startsWith('//')) {
      throw unreadable(
        `${owner} is at the URL ${quote(uri)}, and nothing is fetched from the network. ` +
          'Save it beside the model and refer to it by a relative path.',
      );
    }
    const folder = this.#folder;
    if (folder === undefined) {
      throw unreadable(`${owner} is in the file ${quote(uri)}. Give \`folder\` with the bytes, or embed it.`);
    }

    // Exporters often forget to escape a literal %, and macOS stores accents as separate characters.
    const spellings = [decoded, slashed].flatMap((name) => [
      name,
      name.normalize('NFC'),
      name.normalize('NFD'),
    ]);
    const what = `the file ${quote(decoded)} of ${owner}`;
    for (const path of new Set(spellings.map((name) => resolve(folder, name)))) {
      if (await stat(path).catch(() => null)) return this.readPath(path, what);
    }
    return this.readPath(resolve(folder, decoded), what);
  }
}

function decodeDataUri(uri: string, owner: string): Uint8Array {
  const comma = uri.indexOf(',');
  if (!/;base64$/i.test(uri.slice(0, Math.max(comma, 0)))) {
    throw damaged(`the data URI of ${owner} is not base64`);
  }
  return Buffer.from(percentDecode(uri.slice(comma + 1)), 'base64');
}
