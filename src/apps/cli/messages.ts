import { RenderpipeError } from '../../index.js';
import { flagOf } from '../flag-names.js';

/** A text in quotes, which is a user's and stays as it is, or an option's name in backticks. */
const QUOTED_OR_OPTION = /"(?:[^"\\]|\\.)*"|`([a-zA-Z]+)`/g;
const NAMES_OPTIONS = /^RP_(BAD_ARGUMENT|UNKNOWN_ANIMATION|UNKNOWN_VARIANT|TIMEOUT|STRICT): /;

/** The studio's messages name its options. Each of those is a flag here, and a bad one a bad flag. */
export function messageInTermsOfFlags(message: string): string {
  if (!NAMES_OPTIONS.test(message)) return message;
  return message
    .replace(/^RP_BAD_ARGUMENT/, 'RP_BAD_FLAG')
    .replace(QUOTED_OR_OPTION, (text, option?: string) => (option ? flagOf(option) : text));
}

export function inTermsOfFlags(error: unknown): unknown {
  if (!(error instanceof RenderpipeError && NAMES_OPTIONS.test(error.message))) return error;
  const problem = messageInTermsOfFlags(error.message).replace(/^\w+: /, '');
  return new RenderpipeError(error.code === 'RP_BAD_ARGUMENT' ? 'RP_BAD_FLAG' : error.code, problem);
}
