import { quote, RenderpipeError } from '../core.js';

type FaultCode =
  | 'RP_FILE_UNREADABLE'
  | 'RP_BAD_MODEL'
  | 'RP_UNSUPPORTED_MODEL'
  | 'RP_AMBIGUOUS_MODEL'
  | 'RP_MODEL_TOO_LARGE'
  | 'RP_BAD_IMAGE';

/** What is wrong with a model. The parts of the importer give the cause, and `loadModel` adds the file. */
export class ModelFault extends Error {
  readonly code: FaultCode;

  constructor(code: FaultCode, cause: string) {
    super(cause);
    this.code = code;
  }

  in(file: string): RenderpipeError {
    return new RenderpipeError(this.code, `${quote(file)}: ${this.message}`);
  }
}

export function unreadable(cause: string): ModelFault {
  return new ModelFault('RP_FILE_UNREADABLE', cause);
}

export function damaged(cause: string): ModelFault {
  return new ModelFault('RP_BAD_MODEL', `${cause}. Export or copy the model again.`);
}

/** The first line of what a library threw. It may echo the file, so control characters are dropped. */
export function reasonOf(error: unknown): string {
  const [line] = String(error instanceof Error ? error.message : error).split('\n');
  return line.replace(/\p{Cc}/gu, ' ').replace(/[.:\s]+$/, '');
}

/** How messages name a part of the file: `mesh 3 ("Wheel")`. */
export function describe(kind: string, index: number, { name }: { name: string }): string {
  return name ? `${kind} ${index} (${quote(name)})` : `${kind} ${index}`;
}

/** Looks up an index that one part of the file gives for another, and refuses one that is out of range. */
export function follow<Item>(items: readonly Item[], index: number, kind: string, from: string): Item {
  if (index < items.length) return items[index];
  throw damaged(`${from} refers to ${kind} ${index}, but there are only ${items.length}`);
}
