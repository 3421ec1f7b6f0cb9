// From the URI of a buffer or an image to the names that its file may have.
import { quote } from '../core.js';
import { unreadable } from './faults.js';

/** A scheme of two letters or more (one is a Windows drive), or a host's share. */
const REMOTE = /^([a-z][a-z\d+.-]+:|\/\/)/i;
const LOCAL_FILE_SCHEME = /^file:(\/\/(localhost)?(?=\/)|(?=\/[^/]))(\/(?=[a-z]:))?/i;
const ABSOLUTE = /^([a-z]:\/?|\/)/i;

/** Linux's limit for a path. It also bounds the work of following one. */
const LONGEST_URI = 4096;

/** One way to read a URI. */
export interface FileName {
  /** With forward slashes, and `..` at its start alone. */
  readonly path: string;
  /** With its question mark, or empty. Only a server has a use for it. */
  readonly query: string;
}

export function isDataUri(uri: string): boolean {
  return /^data:/i.test(uri);
}

export function isAbsolute(path: string): boolean {
  return ABSOLUTE.test(path);
}

/** Unlike `decodeURIComponent`, it leaves a stray % as it is. */
export function percentDecode(text: string): string {
  return text.replace(/(%[\da-f]{2})+/gi, (escapes) =>
    new TextDecoder().decode(Uint8Array.from(escapes.split('%').slice(1), (hex) => Number.parseInt(hex, 16))),
  );
}

/** The segments of a path, with no `.`, and no `..` after the first name. */
export function segmentsOf(path: string): string[] {
  const segments: string[] = [];
  for (const segment of path.split('/')) {
    if (segment === '..' && segments.length > 0 && segments.at(-1) !== '..') segments.pop();
    else if (segment !== '' && segment !== '.') segments.push(segment);
  }
  return segments;
}

function resolveDotDot(path: string): string {
  if (!path.split('/').includes('..')) return path;
  const start = ABSOLUTE.exec(path)?.[0] ?? '';
  const segments = segmentsOf(path.slice(start.length));
  return start + segments.filter((segment) => !start || segment !== '..').join('/');
}

/**
 * The likeliest first. Exporters often forget to escape a literal %, ? or #, and macOS stores accents as
 * separate characters.
 */
export function fileNamesOf(uri: string, owner: string): FileName[] {
  if (uri.length > LONGEST_URI) {
    throw unreadable(`${owner} has a URI of ${uri.length} characters, longer than any path. Check the path.`);
  }
  const whole = uri.replaceAll('\\', '/').replace(LOCAL_FILE_SCHEME, '');
  const decode = (text: string) => percentDecode(text).replaceAll('\\', '/');
  if (REMOTE.test(whole) || decode(whole).startsWith('//')) {
    throw unreadable(
      `${owner} is at the URL ${quote(uri)}, and nothing is fetched from the network. ` +
        'Save it beside the model and refer to it by a relative path.',
    );
  }
  const spell = (text: string, query: string): FileName[] => {
    const paths = [decode(text), text].flatMap((path) => [
      path,
      path.normalize('NFC'),
      path.normalize('NFD'),
    ]);
    return [...new Set(paths.map(resolveDotDot))].map((path) => ({ path, query }));
  };
  const [, path, query = ''] = /^([^?#]*)(\?[^#]*)?/.exec(whole) as RegExpExecArray;
  return [...spell(whole, ''), ...(path && path !== whole ? spell(path, query) : [])];
}
