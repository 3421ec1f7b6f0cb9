import { RenderpipeError } from '../../index.js';

/** A text in quotes, which is a user's and stays as it is, or an option's name in backticks. */
const QUOTED_OR_OPTION = /"(?:[^"\\]|\\.)*"|`([a-zA-Z]+)`/g;
const CODES = ['RP_BAD_ARGUMENT', 'RP_UNKNOWN_ANIMATION', 'RP_UNKNOWN_VARIANT', 'RP_TIMEOUT'];

/** The studio's errors name its options. Each of those is a flag here, and a bad one a bad flag. */
export function inTermsOfFlags(error: unknown): unknown {
  if (!(error instanceof RenderpipeError && CODES.includes(error.code))) return error;
  const problem = error.message
    .slice(`${error.code}: `.length)
    .replace(QUOTED_OR_OPTION, (text, option?: string) =>
      option ? `--${option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}` : text,
    );
  return new RenderpipeError(error.code === 'RP_BAD_ARGUMENT' ? 'RP_BAD_FLAG' : error.code, problem);
}
