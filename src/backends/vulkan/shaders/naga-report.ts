// naga gives an error only as text, drawn for a terminal. This reads the lines and the words back out of it:
//
//   error: Function [1] 'a' is invalid
//     ┌─ wgsl:2:1
//   2 │ ╭ fn a() {
//   4 │ │   f(v);
//     │ │   ^^^^ invalid function call
//   5 │ │ }
//     │ ╰─^ naga::ir::Function [1]
//     = Call to [0] is invalid
import type { CompilerMessage } from '../../../base/errors.js';
import type { ModuleScope } from '../../../rhi/wgsl/module-scope.js';

const SOURCE_ROW = /^ *(\d+) │([ │]*╭)?/;
/** Underlines part of the row above, or points at the start of a span of several lines. */
const LABEL_ROW = /^ +│[ │]*(?:╭[─│]*)?\^[ ^]*(.*)/;
/** The bars of the spans that are open stand between the row's own bar and the source. */
const UNDERLINE = /^ +│(?: │)* ( *)(\^+)/;
const NOTE_ROW = /^ += (.*)/;
const SUBJECT = /^error: (?:Entry point (\S+) at |[\w ]+ \[\d+\] '(.+)' is invalid)/;

/** Where the source declares what the report's title names. Some faults have no other place. */
function placeOfSubject(title: string, scope: ModuleScope): Omit<CompilerMessage, 'text'> | undefined {
  const [, entryPoint, name = entryPoint] = SUBJECT.exec(title) ?? [];
  const token = scope.get(name)?.tokens.find(({ text }) => text === name);
  if (!token) return undefined;
  const lines = scope.source.slice(0, token.at).split('\n');
  return { line: lines.length, column: lines[lines.length - 1].length + 1, length: name.length };
}

/** The fault comes first, and then the other lines that naga has something to say about. */
export function messagesIn(report: string, scope: ModuleScope): CompilerMessage[] {
  const [title, ...rows] = report.split('\n');
  const labels: CompilerMessage[] = [];
  const notes: string[] = [];
  let line = 0;
  let innermostSpan = 0;
  for (const row of rows) {
    const [source, label, note] = [SOURCE_ROW, LABEL_ROW, NOTE_ROW].map((pattern) => pattern.exec(row));
    if (source) line = Number(source[1]);
    if (source?.[2]) innermostSpan = line;
    const [, indent, carets] = UNDERLINE.exec(row) ?? [];
    const place =
      carets === undefined ? { line } : { line, column: indent.length + 1, length: carets.length };
    if (label) labels.push({ ...place, text: label[1].startsWith('naga::') ? '' : label[1] });
    if (note) notes.push(note[1]);
  }
  // What a fault refers to, such as an argument's declaration, stands before it.
  const fault = labels.pop() ?? {
    line: innermostSpan || line,
    ...(line === 0 && placeOfSubject(title, scope)),
    text: '',
  };
  if (fault.line === 0) return [];
  const words = new Set([title.replace(/^error: /, ''), fault.text, ...notes].filter(Boolean));
  return [{ ...fault, text: [...words].join('; ') }, ...labels.filter(({ text }) => text !== '')];
}
