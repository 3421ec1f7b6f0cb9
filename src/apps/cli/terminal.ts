// All that the commands print goes through here, so that text from a file cannot act on the terminal.
import { printableLines } from '../../base/errors.js';

export function print(text: string): void {
  console.log(printableLines(text));
}

/** The escapes that `print` adds are also JSON's, so a parser reads every name as it was. */
export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

export function printToStderr(text: string): void {
  console.error(printableLines(text));
}

export function warn(message: string): void {
  printToStderr(`warning: ${message}`);
}

export function note(message: string): void {
  printToStderr(`note: ${message}`);
}

/** What a write fails with when its pipe, socket, terminal or descriptor is closed. */
const CLOSED = ['EPIPE', 'ECONNRESET', 'ENOTCONN', 'EIO', 'EBADF'];

/**
 * Node ends the process when a write to a standard stream fails. With this the work goes on. A reader that has had
 * enough, such as `head`, is no reason to fail, but `onLost` hears once of a report that a full disk cut short.
 */
export function surviveStreamErrors(onLost: (error: unknown) => void): void {
  let isLost = false;
  process.stderr.on('error', () => {});
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (isLost || CLOSED.includes(error.code ?? '')) return;
    isLost = true;
    onLost(error);
  });
}
