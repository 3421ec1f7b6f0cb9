// What the flags ask of each model of a catalogue. All of it is checked before any model is read.
import { basename, sep } from 'node:path';
import { RenderpipeError } from '../../../core.js';
import type { CallOptions, PictureOptions } from '../../../studio/api.js';
import { resolvePicture } from '../../../studio/options.js';
import { isFolder } from '../files.js';
import { type GivenFlags, type RenderFlags, withFormat } from '../flags.js';
import {
  badOutput,
  checkEncoding,
  chooseFormat,
  extensionOf,
  isAnimated,
  needsFrameNumber,
  STANDARD_STREAM,
} from '../formats.js';
import { nameOfAzimuth } from '../values.js';
import { absolute } from './find-models.js';
import type { Job } from './job.js';
import type { Shot } from './names.js';
import { parseTemplate, type Template } from './template.js';

const DEFAULT_FOLDER = 'renders/';
/** The list of a run's pictures is kept in memory, at about 3 kB each. */
const MAX_PICTURES = 250_000;

export interface PlannedShot extends Shot {
  readonly options: Pick<PictureOptions, 'orbit' | 'frame'>;
}

export interface Request {
  readonly flags: RenderFlags;
  readonly template: Template;
  /** The template's, as an absolute path. */
  readonly folder: string;
  readonly shots: readonly PlannedShot[];
  /** How every model is read. */
  readonly reading: Omit<CallOptions, 'signal'>;
  /** What all jobs share. */
  readonly options: Job['options'];
}

export const badFlag = (problem: string): RenderpipeError =>
  new RenderpipeError('RP_BAD_FLAG', `${problem}.`);

export function checkCount(pictures: number): void {
  if (pictures <= MAX_PICTURES) return;
  const [count, limit] = [pictures, MAX_PICTURES].map((number) => number.toLocaleString('en'));
  throw badFlag(`that is ${count} pictures, and the limit for one run is ${limit}. Split the run`);
}

/** An output that is a folder, or none, gets a name with the fields that the flags need. */
function outputOf(flags: GivenFlags): string {
  const { output = DEFAULT_FOLDER, angles, frames = 1 } = flags;
  if (output === STANDARD_STREAM)
    throw badOutput(output, 'takes one picture, not a catalogue. Name its files');
  // Several models cannot go to one file, so with --each a plain word is a folder too.
  const isWord = flags.each && !/[.%{]/.test(basename(output));
  if (!(isWord || output.endsWith('/') || output.endsWith(sep) || isFolder(output))) return output;
  const format = chooseFormat(undefined, flags);
  const isNumbered = (flags.turntable ?? frames) > 1 && !isAnimated({ format });
  const fields = [
    'model',
    flags.variant !== undefined && 'variant',
    angles && 'angle',
    isNumbered && 'frame',
  ];
  const name = fields.flatMap((field) => (field ? `{${field}}` : [])).join('-') + extensionOf(format);
  return output.replace(/[\\/]?$/, (end) => end || sep) + name;
}

/** What `{angle}` is with no `--angles`. */
function nameOfView({ orbit, eye, camera }: GivenFlags): string {
  if (orbit !== undefined)
    return typeof orbit === 'string' ? orbit : `${nameOfAzimuth(orbit[0])}_${Number(orbit[1].toFixed(3))}`;
  return (eye ?? camera) === undefined ? 'three-quarter' : 'default';
}

export function readRequest(given: GivenFlags): Request {
  for (const [name, value] of Object.entries({ trace: given.trace, 'compare-modes': given.compareModes }))
    if (value) throw badFlag(`--${name} is for a single run, not a catalogue. Try it on one model`);
  const output = outputOf(given);
  const template = parseTemplate(output);
  const flags = withFormat(given, output);
  const { frames, angles = [{ name: nameOfView(given), orbit: flags.orbit }] } = flags;

  if (angles.length > 1 && !template.has('angle'))
    throw badOutput(output, 'gives every angle the same name. Put {angle} in it');
  const isNumbered = template.has('frame');
  if (frames > 1 && !isNumbered && !isAnimated(flags)) throw needsFrameNumber(output);
  checkEncoding(output, flags, isNumbered);
  const files = isNumbered ? frames : 1;
  checkCount(angles.length * files);
  const shots = angles.flatMap(({ name, orbit }) =>
    Array.from({ length: files }, (_, frame) => ({
      angle: name,
      frame,
      options: { orbit, frame: isNumbered ? frame : undefined },
    })),
  );

  const { root, entry, timeout, strict, environment } = flags;
  const reading = { root: root && absolute(root), entry, timeout };
  return {
    flags,
    template,
    folder: absolute(template.folder),
    shots,
    reading,
    options: {
      ...resolvePicture(flags),
      ...reading,
      environment: environment && absolute(environment),
      strict,
    },
  };
}
