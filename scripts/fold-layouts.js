// Replaces each use of a record's layout or an enumeration, such as `Node.state`, by its number. The names then drop out
// of a page's bundle, where they are a twentieth of the core (test: a page that only sends commands).
import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import MagicString from 'magic-string';
import { parseAst } from 'rolldown/parseAst';
import { Visitor } from 'rolldown/utils';

function constantsOf({ body }) {
  return body
    .map((statement) => statement.declaration ?? statement)
    .flatMap(({ kind, declarations }) => (kind === 'const' ? declarations : []));
}

function layoutDeclarations(program) {
  return constantsOf(program)
    .filter(({ init }) => init?.type === 'CallExpression' && init.callee.name === 'layout')
    .filter(({ init }) => init.arguments.every(({ type }) => type === 'Literal'));
}

/** Objects of plain numbers that never change: those with a capitalised name, and the heap's `regions`. */
function enumerations(program) {
  const isNumber = ({ computed, value }) => computed === false && typeof value.value === 'number';
  return constantsOf(program)
    .filter(({ id, init }) => /^([A-Z][a-z]|regions$)/.test(id.name) && init?.properties?.every(isNumber))
    .map(({ id, init }) => [
      id.name,
      new Map(init.properties.map(({ key, value }) => [key.name, value.value])),
    ]);
}

/** `layout` is the function that makes one. */
export function foldLayouts(layout) {
  const byFile = new Map();

  function declaredIn(file, program) {
    if (!byFile.has(file)) {
      const parsed = program ?? parseAst(readFileSync(file, 'utf8'));
      const layouts = layoutDeclarations(parsed).map(({ id, init }) => [
        id.name,
        new Map(Object.entries(layout(...init.arguments.map(({ value }) => value)))),
      ]);
      byFile.set(file, new Map([...layouts, ...enumerations(parsed)]));
    }
    return byFile.get(file);
  }

  /** The layouts that a module declares or imports, by their names there. */
  function layoutsIn(program, file) {
    const layouts = new Map(declaredIn(file, program));
    for (const { type, source, specifiers } of program.body) {
      if (type !== 'ImportDeclaration' || !source.value.startsWith('.')) continue;
      const theirs = declaredIn(resolve(dirname(file), source.value));
      for (const { imported, local } of specifiers)
        if (theirs.has(imported?.name)) layouts.set(local.name, theirs.get(imported.name));
    }
    return layouts;
  }

  return {
    name: 'fold-layouts',
    transform(code, file) {
      const program = parseAst(code);
      const layouts = layoutsIn(program, file);
      if (layouts.size === 0) return null;
      const text = new MagicString(code);
      for (const { init } of layoutDeclarations(program)) text.appendLeft(init.start, '/* @__PURE__ */ ');
      new Visitor({
        MemberExpression({ computed, object, property, start, end }) {
          const offset = computed ? undefined : layouts.get(object.name)?.get(property.name);
          if (offset !== undefined) text.update(start, end, String(offset));
        },
      }).visit(program);
      return { code: text.toString(), map: text.generateMap({ hires: 'boundary' }) };
    },
  };
}
