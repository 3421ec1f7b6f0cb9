// Replaces each use of a record's layout, such as `Node.state`, by its number. The field names then drop out of a page's
// bundle, where they are a twentieth of the core (test: a page that only sends commands).
import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { parseAst } from 'rolldown/parseAst';
import { applyEdits } from './local-constants.js';

function layoutDeclarations({ body }) {
  return body
    .map((statement) => statement.declaration ?? statement)
    .flatMap(({ kind, declarations }) => (kind === 'const' ? declarations : []))
    .filter(({ init }) => init?.type === 'CallExpression' && init.callee.name === 'layout')
    .filter(({ init }) => init.arguments.every(({ type }) => type === 'Literal'));
}

/** The layouts that a module declares or imports, by their names there. `layout` is the function that makes one. */
function layoutsIn(program, file, layout) {
  const declaredIn = (module) =>
    new Map(
      layoutDeclarations(module).map(({ id, init }) => [
        id.name,
        layout(...init.arguments.map(({ value }) => value)),
      ]),
    );
  const layouts = declaredIn(program);
  for (const { type, source, specifiers } of program.body) {
    if (type !== 'ImportDeclaration' || !source.value.startsWith('.')) continue;
    const theirs = declaredIn(parseAst(readFileSync(resolve(dirname(file), source.value), 'utf8')));
    for (const { imported, local } of specifiers)
      if (theirs.has(imported?.name)) layouts.set(local.name, theirs.get(imported.name));
  }
  return layouts;
}

function* nodesIn(node) {
  if (typeof node !== 'object' || node === null) return;
  yield node;
  for (const child of Object.values(node)) yield* nodesIn(child);
}

export const foldLayouts = (layout) => ({
  name: 'fold-layouts',
  transform(code, file) {
    const program = parseAst(code);
    const layouts = layoutsIn(program, file, layout);
    const edits = layoutDeclarations(program).map(({ init: { start } }) => ({
      start,
      end: start,
      replacement: '/* @__PURE__ */ ',
    }));
    for (const { type, computed, object, property, start, end } of nodesIn(program)) {
      const offset =
        type === 'MemberExpression' && !computed ? layouts.get(object.name)?.[property.name] : undefined;
      if (offset !== undefined) edits.push({ start, end, replacement: String(offset) });
    }
    return applyEdits(code, edits);
  },
});
