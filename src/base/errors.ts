/**
 * The error codes. These are the ones that any layer may throw, and each layer adds its own in its `error-codes.ts`.
 * Codes are stable. Messages are for people, and may change.
 *
 * @example
 * declare module 'renderpipe' {
 *   interface ErrorCodes {
 *     GAME_BAD_LEVEL: true;
 *   }
 * }
 */
export interface ErrorCodes {
  /** The call needs a running runtime. */
  RP_NOT_STARTED: true;
  /** The runtime was closed. */
  RP_CLOSED: true;
  /** A setting is unknown, out of range, or fixed at start. */
  RP_BAD_SETTING: true;
  /** A command, task, pipe, table or type is declared wrongly or twice. */
  RP_BAD_DEFINITION: true;
  /** An argument does not fit its type. */
  RP_BAD_ARGUMENT: true;
  /** The call is not allowed where it was made. */
  RP_WRONG_THREAD: true;
  /** A frame, scope or transaction is misused. */
  RP_BAD_SCOPE: true;
}

/** The `code` of a `RenderpipeError`. */
export type ErrorCode = keyof ErrorCodes;

/** What a compiler says about one place in a shader. Lines and columns count from 1, and only `\n` ends a line. */
export interface CompilerMessage {
  readonly line: number;
  readonly column?: number;
  readonly length?: number;
  readonly text: string;
}

/**
 * The one error class. Its message starts with its code, names what is involved and says what to do.
 *
 * @example
 * try {
 *   await flush();
 * } catch (error) {
 *   if (error instanceof RenderpipeError && error.code === 'RP_BODY_THREW') console.log(error.command);
 * }
 */
export class RenderpipeError extends Error {
  override readonly name: string = 'RenderpipeError';
  /** Says what kind of error it is, and stays the same between releases. */
  readonly code: ErrorCode;
  /** The command or task that was running, when the error comes from a body. */
  declare command?: string;
  /** The pipe that the command was sent to, if any. */
  declare pipe?: string;
  /** The name of the thread that ran the body. */
  declare thread?: string;
  /** Where the command was enqueued. Present with the `checks` setting on. */
  declare enqueueStack?: string;
  /** The handle of the resource that could not be built, when that is the error. */
  declare resource?: number;
  /** What the compiler said, when a shader does not compile. */
  declare compilerMessages?: readonly CompilerMessage[];
  /** Further errors that were waiting when this one rejected a wait. */
  declare others?: RenderpipeError[];

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    // A message may contain a library's words about a file, which no call of `quote` has seen.
    super(printableLines(`${code}: ${message}`), options);
    this.code = code;
  }
}

/** What can move a terminal's cursor, or reorder the text around it. Joiners, which scripts and emoji need, cannot. */
const CONTROLS = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** The text on one line, with each control character as an escape such as `\u009b`. */
export function printable(text: string): string {
  return text.replace(CONTROLS, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Like `printable`, but it keeps line ends and tabs. */
export function printableLines(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(/[^\n\t]+/g, printable);
}

/** A user's name or label, quoted so that it stays text on one line of a message. */
export function quote(name: string): string {
  return printable(String(JSON.stringify(name)));
}
