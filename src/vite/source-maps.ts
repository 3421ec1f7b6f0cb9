// Vite does not read the source maps of a dependency, so an application's maps would end at our built files. This
// plugin hands them over, with the text of our source, which is not among the files that the application deploys.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const DIST = fileURLToPath(new URL('..', import.meta.url));

export const sourceMapPlugin = {
  name: 'renderpipe:source-maps',
  load(id: string): { code: string; map: string } | undefined {
    if (!resolve(id).startsWith(DIST) || !/\.m?js$/.test(id) || !existsSync(`${id}.map`)) return undefined;
    const map: { sources: string[] } = JSON.parse(readFileSync(`${id}.map`, 'utf8'));
    const sourcesContent = map.sources.map((source) => readFileSync(resolve(dirname(id), source), 'utf8'));
    return {
      code: readFileSync(id, 'utf8').replace(/\n\/\/# sourceMappingURL=\S+\s*$/, '\n'),
      map: JSON.stringify({ ...map, sourcesContent }),
    };
  },
};
