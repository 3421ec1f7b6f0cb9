// Finds the buffers and images that a model names. A model cannot name another host.
import { host } from '#gltf-host';
import { quote } from '../quote.js';
import { damaged, unreadable } from './faults.js';
import { Allowance, checkLimit, LIMITS } from './limits.js';

/** A scheme of two letters or more (one is a Windows drive), or a host's share. */
const REMOTE = /^([a-z][a-z\d+.-]+:|\/\/)/i;

export type FileReader = (name: string) => Promise<Uint8Array | undefined>;

/** Unlike `decodeURIComponent`, it leaves a stray % as it is. */
function percentDecode(text: string): string {
  return text.replace(/(%[\da-f]{2})+/gi, (escapes) =>
    new TextDecoder().decode(Uint8Array.from(escapes.split('%').slice(1), (hex) => Number.parseInt(hex, 16))),
  );
}

/** Reads a model's own file, and the buffers and images that it names. */
export class ModelFiles {
  readonly #source: string | FileReader | undefined;
  readonly #allowance = new Allowance('the size of all files in bytes', LIMITS.bytesOfAllFiles);

  /** With neither a folder nor a reader, only embedded data can be read. */
  constructor(source: string | FileReader | undefined) {
    this.#source = source;
  }

  async readModel(place: string): Promise<Uint8Array> {
    const what = 'the model';
    return (await host.read(place, what, (size) => this.#admit(what, size))) ?? missing(what);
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
    const source = this.#source;
    if (source === undefined) {
      throw unreadable(`${owner} is in the file ${quote(uri)}. Give \`folder\` with the bytes, or embed it.`);
    }

    // Exporters often forget to escape a literal %, and macOS stores accents as separate characters.
    const spellings = [decoded, slashed].flatMap((name) => [
      name,
      name.normalize('NFC'),
      name.normalize('NFD'),
    ]);
    const what = `the file ${quote(decoded)} of ${owner}`;
    for (const name of new Set(spellings)) {
      const bytes = await this.#read(source, name, what);
      if (bytes) return bytes;
    }
    const alike = typeof source === 'string' && (await host.inAnyCase?.(host.resolve(source, decoded)));
    return (alike && (await this.#read(source, alike, what))) || missing(what);
  }

  async #read(source: string | FileReader, name: string, what: string): Promise<Uint8Array | undefined> {
    const admit = (size: number) => this.#admit(what, size);
    if (typeof source === 'string') return host.read(host.resolve(source, name), what, admit);
    const bytes = await source(name);
    if (bytes) admit(bytes.length);
    return bytes;
  }

  #admit(what: string, size: number): void {
    checkLimit(`the size of ${what} in bytes`, size, LIMITS.fileBytes);
    this.#allowance.spend(size);
  }
}

function missing(what: string): never {
  throw unreadable(`${what} does not exist. Check the path.`);
}

function decodeDataUri(uri: string, owner: string): Uint8Array {
  const comma = uri.indexOf(',');
  if (!/;base64$/i.test(uri.slice(0, Math.max(comma, 0)))) {
    throw damaged(`the data URI of ${owner} is not base64`);
  }
  return host.decodeBase64(percentDecode(uri.slice(comma + 1)));
}
