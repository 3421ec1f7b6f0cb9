import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { expect, test } from 'vitest';
import { pages } from '../../scripts/generate-docs.js';
import { filesIn, ROOT, read } from './pages.js';

const DOCS = filesIn('docs', /\.md$/);
const PAGES = ['README.md', 'CONTRIBUTING.md', 'CHANGELOG.md', ...DOCS];

const exists = (path) => existsSync(join(ROOT, path));
const proseOf = (page) => read(page).replace(/^ *```.*?^ *```/gms, '');

/** Each link of a page that stays in the project, with its path taken from the project's root. */
const linksOf = (page) =>
  [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, target, anchor]) => ({
    path: target === '' ? page : posix.join(posix.dirname(page), target),
    anchor,
  }));

/** The anchors that GitHub gives a page's headings. */
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

const leadsSomewhere = ({ path, anchor }) => exists(path) && (!anchor || anchorsOf(path).includes(anchor));

test('the reference pages match the tables in the source', () => {
  for (const [name, text] of Object.entries(pages))
    expect(read(`docs/${name}`), 'run npm run generate:docs').toBe(text);
});

test('every test that a guarantee names exists, in the folder that it gives', () => {
  const [, ...tables] = read('docs/reference/guarantees.md').split('| Rule | Test in `test/');
  const named = tables.flatMap((table) =>
    [...table.matchAll(/\*([^*]+)\*(?: \(([\w/-]+)\))?/g)].map(([, name, folder]) => ({
      name,
      folder: folder ?? table.slice(0, table.indexOf('`')),
    })),
  );
  const folders = new Set(named.map(({ folder }) => folder));
  const sources = new Map(
    [...folders].map((folder) => [folder, filesIn(`test/${folder}`, /\.js$/).map(read).join('')]),
  );
  expect(named.length).toBeGreaterThan(80);
  expect(named.filter(({ name, folder }) => !sources.get(folder).includes(name))).toEqual([]);
});

test('every link leads to a file, and to a heading of it', () => {
  const links = PAGES.flatMap((page) => linksOf(page).map((link) => ({ page, ...link })));
  expect(links.length).toBeGreaterThan(100);
  expect(links.filter((link) => !leadsSomewhere(link))).toEqual([]);
});

test('the index lists every page, and some page shows every picture', () => {
  const listed = linksOf('docs/README.md').map(({ path }) => path);
  expect(DOCS.filter((page) => !listed.includes(page))).toEqual(['docs/README.md']);
  const shown = PAGES.flatMap(linksOf).map(({ path }) => path);
  expect(filesIn('docs/images', /./).filter((picture) => !shown.includes(picture))).toEqual([]);
});

test('the index lists every entry point', () => {
  const entries = Object.keys(JSON.parse(read('package.json')).exports).filter(
    (entry) => !entry.endsWith('.json'),
  );
  const index = read('docs/README.md');
  expect(entries.filter((entry) => !index.includes(`\`renderpipe${entry.slice(1)}\``))).toEqual([]);
});

test('every path of the project that a page names exists', () => {
  const PATH = /(?<![\w./-])(?:src|test|bench|scripts|examples|docs|dist)\/[\w./-]*\w/g;
  // The changelog also speaks of what is gone.
  const named = PAGES.filter((page) => page !== 'CHANGELOG.md').flatMap((page) =>
    [...read(page).matchAll(PATH)].map(([path]) => ({ page, path })),
  );
  expect(named.length).toBeGreaterThan(40);
  expect(named.filter(({ path }) => !exists(path))).toEqual([]);
});

test('every page that the code names exists', () => {
  const code = ['src', 'test', 'bench', 'scripts', 'examples'].flatMap((folder) =>
    filesIn(folder, /\.(ts|m?js|html)$/),
  );
  const named = code.flatMap((file) =>
    [...read(file).matchAll(/\b(docs\/[\w./-]+\.md)(?:#([\w-]+))?/g)].map(([, path, anchor]) => ({
      file,
      path,
      anchor,
    })),
  );
  expect(named.length).toBeGreaterThan(3);
  expect(named.filter((link) => !leadsSomewhere(link))).toEqual([]);
});
