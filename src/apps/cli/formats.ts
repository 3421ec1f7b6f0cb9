// Which format a command writes, and whether that can hold what the flags ask for.
import { extname } from 'node:path';
import { quote, RenderpipeError } from '../../core.js';
import type { OutputFormat, StudioLimits } from '../../studio/api.js';
import { type Encoding, planEncoding } from '../../studio/encoding.js';
import { type CheckedOptions, drawnSize } from '../../studio/options.js';

/** In place of a file's name: standard input, or standard output. */
export const STANDARD_STREAM = '-';

export function checkStandardInputOnce(paths: readonly string[]): void {
  if (paths.indexOf(STANDARD_STREAM) !== paths.lastIndexOf(STANDARD_STREAM))
    throw new RenderpipeError('RP_BAD_FLAG', 'standard input holds one model. Give "-" only once.');
}

const EXTENSIONS: Record<OutputFormat, readonly string[]> = {
  png: ['.png'],
  jpeg: ['.jpg', '.jpeg'],
  webp: ['.webp'],
  gif: ['.gif'],
  mp4: ['.mp4'],
};

export function badOutput(path: string, cause: string): RenderpipeError {
  return new RenderpipeError('RP_BAD_FLAG', `--output ${quote(path)} ${cause}.`);
}

export const KNOWN_EXTENSIONS: readonly string[] = Object.values(EXTENSIONS).flat();

export const extensionOf = (format: OutputFormat): string => EXTENSIONS[format][0];

/** The format that a file name's extension stands for, in any letter case. */
export function formatOf(path: string): OutputFormat | undefined {
  const extension = extname(path).toLowerCase();
  return (Object.keys(EXTENSIONS) as OutputFormat[]).find((each) => EXTENSIONS[each].includes(extension));
}

/** What the file's name says, or else `--format`. With no name to go by, a turntable is an animation. */
export function chooseFormat(
  path: string | undefined,
  { format, turntable }: { format?: OutputFormat; turntable?: number },
): OutputFormat {
  if (path === undefined || path === STANDARD_STREAM) return format ?? (turntable ? 'webp' : 'png');
  const named = formatOf(path);
  if (named && format && named !== format)
    throw badOutput(
      path,
      `is no name for --format ${format}. Leave --format out, or end it in ${extensionOf(format)}`,
    );
  const chosen = named ?? format;
  if (chosen) return chosen;
  throw badOutput(
    path,
    'has no known format. End the name in .png, .jpg, .webp, .gif or .mp4, or use --format',
  );
}

export const isAnimated = ({ format }: Pick<CheckedOptions, 'format'>): boolean =>
  format !== 'png' && format !== 'jpeg';

export function needsFrameNumber(path: string): RenderpipeError {
  return badOutput(path, 'can hold only one frame. Put {frame} in the name, or use .webp, .gif or .mp4');
}

/** Throws for what the output cannot hold. With `isOneFrame`, each of its files has one frame. */
export function checkEncoding(
  path: string,
  flags: CheckedOptions & { readonly limit?: StudioLimits },
  isOneFrame: boolean,
): Encoding {
  const { format, background, limit: { pixels = Infinity } = {} } = flags;
  if (format === 'jpeg' && background === 'transparent')
    throw badOutput(path, 'cannot hold a transparent background. Use .png or .webp');
  if (isOneFrame && (format === 'gif' || format === 'mp4'))
    throw badOutput(
      path,
      'holds all the frames. Take the number out of the name, or use .png, .jpg or .webp',
    );
  const { width, height } = drawnSize(flags);
  if (width * height > pixels)
    throw new RenderpipeError(
      'RP_BAD_FLAG',
      `${width}x${height} is over --limit pixels=${pixels}. Lower --size.`,
    );
  return planEncoding({ ...flags, frame: isOneFrame ? 0 : undefined });
}
