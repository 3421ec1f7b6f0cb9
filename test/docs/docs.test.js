import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { pages } from '../../scripts/generate-docs.js';

const root = new URL('../../', import.meta.url);
const read = (path) => readFileSync(new URL(path, root), 'utf8');
const filesIn = (folder, ending) =>
  readdirSync(new URL(folder, root), { recursive: true })
    .filter((name) => name.endsWith(ending))
    .map((name) => `${folder}/${name}`);

test('the reference pages match the tables in the source', () => {
  for (const [name, text] of Object.entries(pages))
    expect(read(`docs/${name}`), 'run npm run generate:docs').toBe(text);
});

test('every test that a guarantee names exists', () => {
  const named = [...read('docs/guarantees.md').matchAll(/\*([^*]+)\*(?: \((\w+)\))?/g)];
  const sourceOf = (folder) => filesIn(`test/${folder}`, '.js').map(read).join('');
  expect(named.length).toBeGreaterThan(80);
  expect(
    named.filter(([, name, folder = 'core']) => !sourceOf(folder).includes(name)).map(([all]) => all),
  ).toEqual([]);
});

test('every link between the pages leads somewhere, and the README lists them all', () => {
  const docs = filesIn('docs', '.md');
  const broken = ['README.md', ...docs].flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]+)/g)]
      .filter(([, target]) => !existsSync(new URL(target, new URL(page, root))))
      .map(([, target]) => `${page}: ${target}`),
  );
  expect(broken).toEqual([]);
  expect(docs.filter((page) => !read('README.md').includes(`(${page})`))).toEqual([]);
});
