// All that the commands print goes through here, so that text from a file cannot act on the terminal.
import { printableLines } from '../../index.js';
import { aboveProgress } from './progress.js';

export function print(text: string): void {
  console.log(printableLines(text));
}

/** The escapes that `print` adds are also JSON's, so a parser reads every name as it was. */
export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

export function printToStderr(text: string): void {
  aboveProgress(() => console.error(printableLines(text)));
}

export function warn(message: string): void {
  printToStderr(`warning: ${message}`);
}

export function note(message: string): void {
  printToStderr(`note: ${message}`);
}

/** What a write fails with when its pipe, socket, terminal or descriptor is closed. */
const CLOSED = ['EPIPE', 'ECONNRESET', 'ENOTCONN', 'EIO', 'EBADF'];

export const isClosed = (error: unknown): boolean =>
  CLOSED.includes((error as NodeJS.ErrnoException).code ?? '');

/**
 * Node ends the process when a write to a standard stream fails. After this call the work goes on instead. A stream
 * that its reader closed, as `head` does, is ignored. Any other failure of standard output, such as a full disk, calls
 * `onLost`, once.
 */
export function surviveStreamErrors(onLost: (error: unknown) => void): void {
  let isLost = false;
  process.stderr.on('error', () => {});
  process.stdout.on('error', (error) => {
    if (isLost || isClosed(error)) return;
    isLost = true;
    onLost(error);
  });
}
