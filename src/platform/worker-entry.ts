// Finds the file that the runtime's threads load, in Node.
import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';

const SCRIPT_EXTENSION = /\.([cm]?)([jt])s$/;

/**
 * The URL of a worker entry that was given as a URL or an absolute path, or undefined when it is neither.
 * `tsc` does not rewrite the name in `new URL('./worker.ts', ...)`, so a TypeScript file that does not exist stands
 * for its compiled sibling, and the other way round.
 */
export function resolveWorkerEntry(given: string): string | undefined {
  const url = isAbsolute(given) ? pathToFileURL(given) : URL.canParse(given) ? new URL(given) : undefined;
  if (url?.protocol !== 'file:' || url.host !== '' || existsSync(url)) return url?.href;
  const sibling = new URL(url);
  sibling.pathname = url.pathname.replace(
    SCRIPT_EXTENSION,
    (_, format, language) => `.${format}${language === 't' ? 'j' : 't'}s`,
  );
  return existsSync(sibling) ? sibling.href : url.href;
}
