// Reads the manual's pages, and the programs that they show.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

export const read = (path) => readFileSync(join(ROOT, path), 'utf8');

/** The paths, from the project's root, of the files under `folder` whose names match. */
export const filesIn = (folder, pattern) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter((name) => pattern.test(name))
    .map((name) => `${folder}/${name.replaceAll('\\', '/')}`);

export const codeBlocks = (page) =>
  [...read(page).matchAll(/^```\w*\n(.*?)^```$/gms)].map(([, code]) => code);

function theOnly(matches, what) {
  if (matches.length !== 1) throw new Error(`${what} appears ${matches.length} times, and not once`);
  return matches[0];
}

/** The code block of `page` whose first line is the comment `// ${title}`, without that line. */
export function listing(page, title) {
  const heading = `// ${title}\n`;
  const blocks = codeBlocks(page).filter((code) => code.startsWith(heading));
  return theOnly(blocks, `the listing "${title}" of ${page}`).slice(heading.length);
}

/** The shell command of `page` that starts with `start`, without its comment. */
export function commandLine(page, start) {
  const lines = codeBlocks(page).flatMap((code) => code.split('\n').filter((line) => line.startsWith(start)));
  return theOnly(lines, `the command "${start}" of ${page}`).replace(/\s+#.*/, '');
}
