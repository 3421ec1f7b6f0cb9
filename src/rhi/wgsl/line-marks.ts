// Words a compiler's errors by the lines that the user wrote. In generated WGSL, `//#line 3 "name"` says that the next
// line is line 3 of `name`.
import { type CompilerMessage, printable, quote, RenderpipeError } from '../../base/errors.js';

const MARK = /^\/\/#line (\d+) (".*")\r?$/;

function markIn(line: string): { name: string; first: number } | null {
  const match = MARK.exec(line);
  try {
    return match && { name: JSON.parse(match[2]), first: Number(match[1]) };
  } catch {
    return null;
  }
}

function placeOf(lines: readonly string[], line: number): string | null {
  for (let above = line - 1; above >= 1; above--) {
    const mark = markIn(lines[above - 1] ?? '');
    if (mark) return `${printable(mark.name)}, line ${mark.first + line - above - 1}`;
  }
  return null;
}

/** `report` is the compiler's own wording of `messages`, which serves when none of them is about a marked line. */
export function compileError(
  { label, source }: { label: string; source: string },
  report: string,
  messages: readonly CompilerMessage[],
  options?: ErrorOptions,
): RenderpipeError {
  const lines = source.split('\n');
  const places = messages.map(({ line }) => placeOf(lines, line));
  const reworded = messages.map(
    ({ line, text }, index) =>
      `${places[index] ?? `line ${line}`}: ${text.trim()}\n    ${lines[line - 1]?.trim() ?? ''}`,
  );
  const problem = places.some((place) => place !== null) ? reworded.join('\n') : report;
  const message = `shader ${quote(label)} does not compile:\n${problem}`;
  return Object.assign(new RenderpipeError('RP_BAD_SHADER', message, options), {
    compilerMessages: messages,
  });
}
