// A model from standard input, and a picture to standard output.
import { isatty } from 'node:tty';
import { RenderpipeError } from '../../core.js';
import { LIMITS } from '../../gltf/limits.js';
import { causeOf } from './files.js';
import { badOutput, STANDARD_STREAM } from './formats.js';
import { isClosed } from './terminal.js';

export const STANDARD_INPUT_NAME = 'standard input';

/** It stops reading once the input is over the limit. */
export async function readStandardInput(fileBytes = Infinity): Promise<Buffer> {
  if (isatty(0)) {
    throw new RenderpipeError(
      'RP_BAD_FLAG',
      '- reads a model from standard input, which is a terminal. Pipe a file in, or give its name.',
    );
  }
  const limit = Math.min(fileBytes, LIMITS.fileBytes);
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of process.stdin) {
      bytes += chunk.length;
      if (bytes > limit) break;
      chunks.push(chunk);
    }
  } catch (error) {
    throw new RenderpipeError('RP_FILE_UNREADABLE', `standard input cannot be read: ${causeOf(error)}.`);
  }
  if (bytes <= limit) return Buffer.concat(chunks);
  throw new RenderpipeError(
    'RP_MODEL_TOO_LARGE',
    `standard input is over the limit of ${limit.toLocaleString('en')} bytes. Simplify or split the model.`,
  );
}

export function checkStandardOutput(): void {
  if (isatty(1))
    throw badOutput(STANDARD_STREAM, 'would write a picture to the terminal. Redirect it, or name a file');
}

export async function writeStandardOutput(
  chunks: Iterable<Uint8Array> | AsyncIterable<Uint8Array>,
): Promise<void> {
  for await (const chunk of chunks) {
    const error = await new Promise((resolve) => process.stdout.write(chunk, resolve));
    if (!error) continue;
    // `surviveStreamErrors` tells of the others. It lets a report go unread, but a picture is the point of the run.
    if (!isClosed(error)) return;
    throw new RenderpipeError(
      'RP_FILE_UNWRITABLE',
      'standard output was closed before the picture was written.',
    );
  }
}
