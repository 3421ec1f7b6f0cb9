// The lint's own checks, of imports and of doc comments, on made-up checkouts.
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { startProgram } from '../apps/cli/command.js';
import { folderWith } from '../gltf/fixtures.js';

const exports = { '.': './dist/index.js', './package.json': './package.json' };
const imports = { '#host': { browser: './dist/gltf/browser.js', default: './dist/gltf/node.js' } };

async function problemsIn(files, check = 'check-imports') {
  const script = fileURLToPath(new URL(`../../scripts/${check}.js`, import.meta.url));
  const sources = Object.entries(files).map(([name, text]) => [`src/${name}`, text]);
  const cwd = folderWith({
    'package.json': JSON.stringify({ exports, imports }),
    ...Object.fromEntries(sources),
  });
  const { status, stderr } = await startProgram(process.execPath, [script], { cwd }).done;
  const problems = stderr.split('\n').filter(Boolean);
  expect(status).toBe(problems.length === 0 ? 0 : 1);
  return problems;
}

const FORMS = [
  "import { a } from 'PATH';",
  "import type { B } from 'PATH';",
  "import 'PATH';",
  "export { c } from 'PATH';",
  "export type * from 'PATH';",
  "const load = () => import('PATH');",
  "type D = import('PATH').D;",
  "declare module 'PATH' {}",
];
const everyForm = (path) => FORMS.join('\n').replaceAll('PATH', path);

test('a layer may import those before it, public files and its own packages', async () => {
  const files = {
    'memory/a.ts': everyForm('../base/a.js'),
    'backends/vulkan/a.ts': "import '../../memory/a.js'; import 'koffi'; import 'node:fs';",
    'scene/a.ts': "import '../core.js'; import '../backends/null/index.js'; import '#host';",
    'scene/settings.ts': "declare module '../base/settings.js' {}",
    'three/a.ts': "import 'three/webgpu'; // import 'sharp';",
  };
  expect(await problemsIn(files)).toEqual([]);
});

test('ropes, hair and particles may import only what users can', async () => {
  const files = {
    'index.ts': "export * from './core.js';",
    'scene/index.ts': "export * from './components/index.js';",
    'scene/built-in/a.ts': "import '../../core.js'; import '../components/index.js'; import './b.js';",
  };
  expect(await problemsIn(files)).toEqual([]);
  expect(await problemsIn({ ...files, 'scene/built-in/b.ts': "import '../components/host.js';" })).toEqual([
    expect.stringContaining('scene/built-in/ may use only what users can import'),
  ]);
  expect(
    await problemsIn({ ...files, 'scene/index.ts': "export { a } from './components/index.js';" }),
  ).toEqual([expect.stringContaining('scene/index.ts does not export all of that')]);
});

test('no form of import reaches a later layer', async () => {
  expect(await problemsIn({ 'base/a.ts': everyForm('../memory/a.js') })).toEqual(
    FORMS.map((_, line) =>
      expect.stringContaining(`src/base/a.ts:${line + 1} imports '../memory/a.js', but memory/ comes after`),
    ),
  );
});

test('a later "#" name, an inner file, a package not listed and an unknown folder are refused', async () => {
  const problems = await problemsIn({
    'apps/viewer/a.ts': "import 'node:fs';",
    'extra/a.ts': '',
    'model/a.ts': "import '#host';",
    'scene/a.ts': "import '../base/errors.js';\nimport '../backends/vulkan/driver.js';",
    'studio/a.ts': "declare module '../core.js' {}",
    'three/a.ts': "import 'three-extra';\nimport '../../test/a.js';",
  });
  expect(problems).toEqual(
    [
      "src/apps/viewer/a.ts:1 imports 'node:fs', but that is not among the packages of apps/",
      'src/extra/a.ts is in no layer',
      "src/model/a.ts:1 imports '#host', but gltf/ comes after model/",
      "src/scene/a.ts:1 imports '../base/errors.js', but scene/ may use only the public files",
      "src/scene/a.ts:2 imports '../backends/vulkan/driver.js', but scene/ may use only the public files",
      "src/studio/a.ts:1 imports '../core.js', but `declare module` must name the file that declares",
      "src/three/a.ts:1 imports 'three-extra', but that is not among the packages of three/",
      "src/three/a.ts:2 imports '../../test/a.js', but that is in no layer",
    ].map((text) => expect.stringContaining(text)),
  );
});

test('a circle is found through every form of import, and through a "#" name', async () => {
  const files = { 'gltf/a.ts': "import '#host';", 'gltf/node.ts': "import './a.js';" };
  const names = FORMS.map((_, index) => `src/rhi/${index}.ts`);
  FORMS.forEach((form, index) => {
    files[`rhi/${index}.ts`] = form.replace('PATH', `./${(index + 1) % FORMS.length}.js`);
  });
  expect(await problemsIn(files)).toEqual([
    'A circle of imports: src/gltf/a.ts -> src/gltf/node.ts -> src/gltf/a.ts',
    `A circle of imports: ${[...names, names[0]].join(' -> ')}`,
  ]);
});

test('an exported name needs a doc comment on its declaration, however it is re-exported', async () => {
  const files = {
    'index.ts': `import { imported } from './a.js';
      /** This one is not shown. */
      export { bare as renamed, overloaded, linted } from './a.js';
      export type * from './b.js';
      export { platform } from '#host';
      export { imported };
      export default function main() {}`,
    'a.ts': `/** It belongs to another name. */
      export const unexported = 0;
      // Not a doc comment.
      export const bare = 1;
      export class imported {}
      /** Documented. */
      export function overloaded(): void;
      export function overloaded() {}
      /** Documented. */
      // biome-ignore lint: a reason
      export const linted = 2;`,
    'b.ts': '/** */ export interface Empty {}',
    'gltf/browser.ts': 'export const { platform } = scope;',
    'gltf/node.ts': '/** Documented. */ export const platform = {};',
  };
  expect(await problemsIn(files, 'check-doc-comments')).toEqual([
    'src/a.ts:4 exports renamed with no doc comment.',
    'src/b.ts:1 exports Empty with no doc comment.',
    'src/gltf/browser.ts:1 exports platform with no doc comment.',
    'src/a.ts:5 exports imported with no doc comment.',
    'src/index.ts:7 exports default with no doc comment.',
  ]);
});
