// V8 keeps an exported or imported binding in a cell, which optimised code loads and checks at every use. It folds a
// constant that is local to its module, with the fields of that constant, so `Header.size` compiles to 1. This plugin
// therefore has each chunk export and import its constants under other names (benchmarks: enqueue-postmessage, draws-c).
import { posix } from 'node:path';
import MagicString from 'magic-string';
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

/** `drafts` are the chunks as they come out without this plugin, which sees only one at a time. */
export function keepConstantsLocal(drafts) {
  const constantsOf = new Map(
    drafts.map(({ fileName, code }) => [
      fileName,
      new Set(exportedConstants(parseAst(code)).map(({ exported }) => exported.name)),
    ]),
  );
  return {
    name: 'keep-constants-local',
    renderChunk(code, { fileName }) {
      if (!constantsOf.has(fileName)) return null;
      const program = parseAst(code);
      const text = new MagicString(code);
      const imports = program.body.filter(({ type }) => type === 'ImportDeclaration');
      for (const { source, specifiers } of imports) {
        // Chunks form no cycle, so another chunk's constants have their values by now.
        const constants = constantsOf.get(posix.join(posix.dirname(fileName), source.value));
        for (const { imported, local, start, end } of specifiers) {
          if (!constants?.has(imported?.name)) continue;
          text.update(start, end, `${imported.name} as ${local.name}$imported`);
          text.appendLeft(imports.at(-1).end, `\nconst ${local.name} = ${local.name}$imported;`);
        }
      }
      for (const { local, exported, start, end } of exportedConstants(program)) {
        text.update(start, end, `${exported.name}$exported as ${exported.name}`);
        text.append(`\nconst ${exported.name}$exported = ${local.name};`);
      }
      return { code: text.toString(), map: text.generateMap({ hires: 'boundary' }) };
    },
  };
}
