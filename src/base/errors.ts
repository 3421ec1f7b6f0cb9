/** Every error code, with what it means. Codes are stable; messages are for people and may change. */
export const errorCodes = {
  RP_ALREADY_STARTED: 'This thread already has a runtime.',
  RP_NOT_STARTED: 'The call needs a running runtime.',
  RP_CLOSED: 'The runtime was closed.',
  RP_BAD_SETTING: 'A setting is unknown, out of range, or fixed at start.',
  RP_BAD_DEFINITION: 'A command, task, pipe, table or type is declared wrongly or twice.',
  RP_UNKNOWN_DEFINITION: 'Some thread has not imported a command, task or pipe.',
  RP_BAD_ARGUMENT: 'An argument does not fit its type.',
  RP_WRONG_THREAD: 'The call is not allowed where it was made.',
  RP_BAD_SCOPE: 'A frame, scope or transaction is misused.',
  RP_CROSS_PIPE: "A pipe's body sent a command to another pipe.",
  RP_IMMEDIATE_ON_PIPE: 'A command that needs the immediate list was sent to a pipe.',
  RP_OBJECT_ARGUMENT: 'A cloned or transferred object was sent where it cannot go.',
  RP_QUEUE_FULL: 'Queue memory is at its limit, and this producer cannot wait.',
  RP_COMMAND_TOO_LARGE: 'A command can never fit the limit.',
  RP_LIST_STATE: 'A command list is bound, closed or submitted at the wrong time.',
  RP_WOULD_DEADLOCK: 'A wait depends on something that only the waiting thread can do.',
  RP_CANNOT_BLOCK: 'A blocking wait was called on a page.',
  RP_NEEDS_ISOLATION: 'The call needs shared memory, and the page is not cross-origin isolated.',
  RP_ABORTED: 'The command was dropped, so it has no result.',
  RP_BODY_THREW: 'A command, task or listener threw.',
  RP_TABLE_OWNER: "A pipe's table was touched from outside while the pipe was replaying.",
  RP_TABLE_FULL: 'A table or handle pool has no free row.',
  RP_STALE_HANDLE: 'A handle names something that was freed, or nothing.',
  RP_HEAP_FULL: 'The shared heap has no room.',
  RP_THREAD_FAILED: 'A thread failed to start, exited or ran out of heap, or close gave up on it.',

  RP_NO_BACKEND: 'The call needs a back end, and none was given.',
  RP_BAD_DESCRIPTOR: 'A descriptor is malformed or contradicts itself.',
  RP_OUT_OF_BOUNDS: 'A range lies outside its resource, or is misaligned.',
  RP_WRONG_USAGE: 'A resource is used in a way that it was not created for.',
  RP_UNBOUND: 'A draw or dispatch lacks a pipeline, bind group or buffer.',
  RP_INCOMPATIBLE: 'A pipeline, bind group or attachment does not match where it is used.',
  RP_RHI_LIST_STATE: 'An RHI list is finished, in use by another task, or has something left open.',
  RP_BAD_SHADER: 'A shader does not compile, or does not match its pipeline.',
  RP_BAD_GRAPH: 'A render graph is malformed.',
  RP_NO_DRIVER: 'There is no graphics library or driver.',
  RP_NO_DEVICE: 'No device fits the choice or the requirements.',
  RP_UNSUPPORTED: 'The device or back end lacks a feature, or a limit of it is exceeded.',
  RP_OUT_OF_MEMORY: 'The device has no memory left, or the heap cannot be reserved.',
  RP_DEVICE_LOST: 'The device was lost.',
  RP_API_FAILED: 'A graphics API call failed.',
  RP_NO_WINDOW: 'A window cannot be opened or presented to.',

  RP_FILE_UNREADABLE: 'A file is missing or cannot be read.',
  RP_FILE_UNWRITABLE: 'A file cannot be written.',
  RP_BAD_MODEL: 'A model is damaged or breaks the rules of glTF.',
  RP_UNSUPPORTED_MODEL: 'A model needs a glTF version or extension that is not supported.',
  RP_MODEL_TOO_LARGE: 'A model is past a stated limit.',
  RP_UNKNOWN_ANIMATION: 'The model has no such animation.',
  RP_BAD_TRACE: 'A file is not a trace that this version can read, or is cut off or too large.',
  RP_BAD_FLAG: 'A command-line flag is unknown or has a bad value.',
} as const;

export type ErrorCode = keyof typeof errorCodes;

/** The one error class. Its message starts with its code, names what is involved and says what to do. */
export class RenderpipeError extends Error {
  override readonly name: string = 'RenderpipeError';
  readonly code: ErrorCode;
  /** The command or task that was running, when the error comes from a body. */
  declare command?: string;
  declare pipe?: string;
  declare thread?: string;
  /** Where the command was enqueued. Present with the `checks` setting on. */
  declare enqueueStack?: string;
  /** Further errors that were waiting when this one rejected a wait. */
  declare others?: RenderpipeError[];

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    // A message may hold a library's words about a file, which no call of `quote` has seen.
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
