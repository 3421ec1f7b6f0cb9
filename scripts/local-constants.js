// V8 keeps an exported or imported binding in a cell, which optimised code loads and checks at every use. It folds a
// constant that is local to its module, with the fields of that constant, so `Header.size` compiles to 1. This plugin
// therefore has each chunk export and import its constants under other names (benchmarks: enqueue-postmessage, draws-c).
import { posix } from 'node:path';
import { parseAst } from 'rolldown/parseAst';

const constantsIn = ({ body }) =>
  new Set(
    body.flatMap(({ kind, declarations }) => (kind === 'const' ? declarations.map(({ id }) => id.name) : [])),
  );

function exportedConstants(program) {
  const constants = constantsIn(program);
  return program.body
    .flatMap(({ type, source, specifiers }) =>
      type === 'ExportNamedDeclaration' && !source ? specifiers : [],
    )
    .filter(({ local }) => constants.has(local.name));
}

export function applyEdits(code, edits) {
  return edits
    .toSorted((a, b) => b.start - a.start)
    .reduce(
      (text, { start, end, replacement }) => text.slice(0, start) + replacement + text.slice(end),
      code,
    );
}

export const keepConstantsLocal = () => ({
  name: 'keep-constants-local',
  generateBundle(_options, bundle) {
    const programs = new Map(
      Object.values(bundle)
        .filter(({ fileName }) => fileName.startsWith('chunks/'))
        .map(({ fileName, code }) => [fileName, parseAst(code)]),
    );
    for (const [fileName, program] of programs) {
      const edits = [];
      const rebound = [];
      const imports = program.body.filter(({ type }) => type === 'ImportDeclaration');
      for (const { source, specifiers } of imports) {
        // Chunks form no cycle, so another chunk's constants have their values by now.
        const from = programs.get(posix.join('chunks', source.value));
        const constants = new Set(from && exportedConstants(from).map(({ exported }) => exported.name));
        for (const { imported, local, start, end } of specifiers) {
          if (!constants.has(imported?.name)) continue;
          edits.push({ start, end, replacement: `${imported.name} as ${local.name}$imported` });
          rebound.push(`\nconst ${local.name} = ${local.name}$imported;`);
        }
      }
      const afterImports = imports.at(-1)?.end ?? 0;
      edits.push({ start: afterImports, end: afterImports, replacement: rebound.join('') });
      const aliases = exportedConstants(program).map(({ local, exported, start, end }) => {
        edits.push({ start, end, replacement: `${exported.name}$exported as ${exported.name}` });
        return `const ${exported.name}$exported = ${local.name};\n`;
      });
      bundle[fileName].code = applyEdits(bundle[fileName].code, edits) + aliases.join('');
    }
  },
});
