// Reads a checkout's TypeScript, for the checks of `npm run lint`. A file is named by its path inside src/.
import { readdirSync, readFileSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import { parseSync } from 'rolldown/utils';

/** The source of a file that package.json names, such as "./dist/index.js". */
export const sourceOf = (built) => built.replace(/^\.\/dist\/(.*)\.(?:js|d\.ts)$/, '$1.ts');

export class Sources {
  #root;
  #parsed = new Map();

  constructor(root) {
    this.#root = root;
    this.manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
    this.files = readdirSync(join(root, 'src'), { recursive: true })
      .filter((file) => /\.[cm]?[jt]sx?$/.test(file))
      .map((file) => file.replaceAll(sep, '/'))
      .sort();
  }

  /** The file's text, syntax tree and comments. */
  parse(file) {
    if (!this.#parsed.has(file)) {
      const text = readFileSync(join(this.#root, 'src', file), 'utf8');
      const { program, comments, errors } = parseSync(file, text);
      if (errors.length > 0) throw new Error(`src/${file}: ${errors[0].message}`);
      this.#parsed.set(file, { text, program, comments });
    }
    return this.#parsed.get(file);
  }

  /** Where a node is, as an editor takes it. */
  locate(file, node) {
    return `src/${file}:${this.parse(file).text.slice(0, node.start).split('\n').length}`;
  }

  /** The files that an import stands for: one for a path, one for each platform for a "#" name, none for a package. */
  resolve(specifier, importer) {
    if (specifier.startsWith('.'))
      return [posix.join(posix.dirname(importer), specifier).replace(/\.js$/, '.ts')];
    const targets = (value) => (typeof value === 'string' ? [value] : Object.values(value).flatMap(targets));
    const mapped = this.manifest.imports?.[specifier] ?? {};
    // A file that the build generates has only its types in src/.
    if (mapped.types?.startsWith('./src/')) return [posix.relative('src', mapped.types)];
    return [...new Set(targets(mapped).map(sourceOf))];
  }
}

export function report(problems) {
  for (const problem of problems) console.error(problem);
  if (problems.length > 0) process.exitCode = 1;
}
