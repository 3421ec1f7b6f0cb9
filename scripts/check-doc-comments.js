// Checks that every name which an entry point of the package exports has a doc comment. The comment belongs on the
// declaration, since an editor does not show one that is on a re-export.
import { report, Sources, sourceOf } from './sources.js';

const sources = new Sources('.');

const nameOf = (node) => node.name ?? node.value;

/** The names that a variable's pattern binds, or the one name of any other declaration. */
function namesIn(node) {
  if (!node) return [];
  if (node.type === 'Identifier') return [node.name];
  const parts = node.declarations ?? node.properties ?? node.elements;
  return parts ? parts.flatMap(namesIn) : namesIn(node.id ?? node.argument ?? node.left ?? node.value);
}

const statementsOf = (file) => sources.parse(file).program.body;

const exportsFrom = (file, { source }) => sources.resolve(source.value, file).flatMap(exportsOf);

/** Follows a name in a file to the statements that declare it. There are none for a name from another package. */
function declarationsOf(file, name) {
  return statementsOf(file).flatMap((statement) => {
    if (statement.type !== 'ImportDeclaration')
      return namesIn(statement.declaration ?? statement).includes(name) ? [{ file, statement }] : [];
    const specifier = statement.specifiers.find(({ local }) => local.name === name);
    if (specifier === undefined) return [];
    return named(exportsFrom(file, statement), specifier.imported ? nameOf(specifier.imported) : 'default');
  });
}

const named = (exports, wanted) => exports.filter(({ name }) => name === wanted);

/** A file's exports, as `{ name, file, statement }`: once for each overload, and each platform, of a name. */
function exportsOf(file) {
  return statementsOf(file).flatMap((statement) => {
    const { type, declaration, exported, source, specifiers } = statement;
    const as = (name, declarations = [{ file, statement }]) =>
      declarations.map((each) => ({ ...each, name }));
    if (type === 'ExportDefaultDeclaration')
      return as(
        'default',
        declaration.type === 'Identifier' ? declarationsOf(file, declaration.name) : undefined,
      );
    if (type === 'ExportAllDeclaration')
      return exported ? as(nameOf(exported)) : exportsFrom(file, statement);
    if (type !== 'ExportNamedDeclaration') return [];
    if (declaration) return namesIn(declaration).flatMap((name) => as(name));
    const theirs = source && exportsFrom(file, statement);
    return specifiers.flatMap(({ local, exported }) =>
      as(nameOf(exported), theirs ? named(theirs, nameOf(local)) : declarationsOf(file, local.name)),
    );
  });
}

function hasDocComment({ file, statement }) {
  const { text, comments } = sources.parse(file);
  let next = statement.start;
  // Other comments, such as a directive to the linter, may come between.
  for (const { type, value, start, end } of comments.filter(({ end }) => end <= next).reverse()) {
    if (text.slice(end, next).trim() !== '') return false;
    if (type === 'Block' && value.startsWith('*')) return /\w/.test(value);
    next = start;
  }
  return false;
}

const entries = Object.values(sources.manifest.exports).filter((path) => path.endsWith('.js'));
const exports = entries.map(sourceOf).flatMap(exportsOf);
const isDocumented = ({ file, name }) =>
  named(exports, name).some((each) => each.file === file && hasDocComment(each));
const missing = exports.filter((each) => !isDocumented(each));
report([
  ...new Set(
    missing.map(
      ({ file, statement, name }) =>
        `${sources.locate(file, statement)} exports ${name} with no doc comment.`,
    ),
  ),
]);
