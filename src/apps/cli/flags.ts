// The flags of `render` and `view`, in the groups that --help shows.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { parseSetting, RenderpipeError, type Settings, settingsTable } from '../../index.js';
import { TONE_MAPPINGS } from '../../scene/tone-mappings.js';
import type { PictureOptions, StudioLimits } from '../../studio/api.js';
import { type CheckedOptions, MAX_COPIES, MAX_FRAMES, resolvePicture } from '../../studio/options.js';
import { chooseFormat } from './formats.js';
import {
  angles,
  asOption,
  DEGREES,
  filePath,
  folderPath,
  limits,
  margin,
  type NamedAngle,
  numberFrom,
  oneOf,
  orbit,
  point,
  SECONDS,
  size,
  timeout,
  wholeFrom,
} from './values.js';

export interface RuntimeFlags {
  readonly backend: 'vulkan' | 'webgpu' | 'null';
  readonly device?: string;
  readonly skin?: Settings['scene.skin'];
  readonly threads?: Settings['threads'];
  readonly pipeMode?: Settings['pipeMode'];
  readonly workers?: number;
  readonly set?: Partial<Settings>;
  readonly trace?: string;
  readonly validate?: true;
}

interface InputFlags {
  /** The folder within which models may read files. By default, each model's own. */
  readonly root?: string;
  readonly entry?: string;
  readonly limit?: StudioLimits;
}

export interface ModelFlags extends CheckedOptions, InputFlags {}

interface RunFlags extends RuntimeFlags {
  readonly output?: string;
  readonly json?: true;
  readonly compareModes?: true;
  readonly strict?: true;
  /** In milliseconds. */
  readonly timeout?: number;
  readonly each?: true;
  readonly angles?: readonly NamedAngle[];
  readonly skipExisting?: true;
  readonly queue?: string;
}

/** The flags of `render`, each read alone. */
export interface GivenFlags
  extends Omit<PictureOptions, 'format'>,
    Partial<Pick<CheckedOptions, 'format'>>,
    InputFlags,
    RunFlags {}

/** The same, checked against each other. */
export interface RenderFlags extends ModelFlags, RunFlags {}

export interface ViewFlags extends ModelFlags, RuntimeFlags {
  readonly web?: true;
  readonly port?: number;
}

/** Settles the format for an output's name, and checks the picture's flags against each other. */
export function withFormat(flags: GivenFlags, output: string | undefined): RenderFlags {
  return { ...flags, ...resolvePicture({ ...flags, format: chooseFormat(output, flags) }) } as RenderFlags;
}

export function wantsAllVariants({ variant }: Pick<PictureOptions, 'variant'>): boolean {
  return String(variant).trim().toLowerCase() === 'all';
}

function option<Value>(
  flags: string,
  description: string,
  read: (text: string, earlier: Value) => Value,
): Option {
  return new Option(flags, description).argParser(read);
}

function mostWorkers(): number {
  let most = 0;
  while (settingsTable.workers.accepts(most + 1)) most++;
  return most;
}

function addSetting(text: string, earlier?: Partial<Settings>): Partial<Settings> {
  const [, name, value] = text.match(/^([^=]+)=(.*)$/s) ?? [];
  if (name === undefined)
    throw new InvalidArgumentError('Use NAME=VALUE; `renderpipe doctor` lists the names.');
  try {
    return { ...earlier, [name]: parseSetting(name, value) };
  } catch (error) {
    if (!(error instanceof RenderpipeError)) throw error;
    const cause = error.message.slice(`${error.code}: `.length);
    throw new InvalidArgumentError(cause[0].toUpperCase() + cause.slice(1));
  }
}

export function renderOptions(): Option[] {
  return [
    option(
      '-o, --output <file>',
      'a .png, .jpg or .webp picture; a .webp, .gif or .mp4 animation; with {frame} in the name, every frame; - for standard output (default: render.png)',
      filePath,
    ),
    option('--format <name>', "png, jpeg, webp, gif or mp4 (default: by the output's name)", (text) =>
      asOption('format', 'Use png, jpeg, webp, gif or mp4.')(text.replace(/^\./, '')),
    ),
    option('--quality <1-100>', 'of JPEG, WebP and MP4 (default: 90)', wholeFrom(1, 100, { '%': 1 })),
    option(
      '--supersample <1-4>',
      'draw this many times as large, and scale down (default: 1)',
      wholeFrom(1, 4, { x: 1 }),
    ),
    option('--frames <n>', 'how many frames to draw (default: 1)', wholeFrom(1, MAX_FRAMES)),
    option('--turntable <n>', 'go once around the model, in this many frames', wholeFrom(1, MAX_FRAMES)),
    option('--fps <n>', 'frames for each second of animation', numberFrom(0.02, 1000, { fps: 1 })).default(
      30,
    ),
    new Option('--strict', 'fail where there would be a warning, and write no picture'),
    option(
      '--timeout <time>',
      'give up after 30s, 500ms or 2m, say; in a catalogue, on one picture',
      timeout,
    ),
    new Option('--json', 'print the report as JSON, and nothing else, on standard output'),
    new Option('--compare-modes', 'time the frames (by default 30) in pipe modes 0, 1 and 2')
      .conflicts(['pipeMode', 'trace', 'turntable'])
      .implies({ frames: 30 }),
  ].map((item) => item.helpGroup('Output:'));
}

export function catalogueOptions(): Option[] {
  return [
    new Option('--each', 'draw each model alone, and search folders for models'),
    option('--angles <list>', 'a picture from each: names as for --orbit, or azimuths', angles).conflicts([
      'orbit',
      'eye',
      'camera',
    ]),
    new Option('--skip-existing', 'keep the pictures that are there, to resume a run'),
    new Option('--queue <url>', 'have `renderpipe work` draw them, through the Redis server at redis://HOST'),
  ].map((item) => item.helpGroup('Catalogue (-o may have {model}, {variant}, {angle} and {frame}):'));
}

export function limitOption(): Option {
  return option(
    '--limit <name=value>',
    'refuse what is over a limit, as in triangles=5e6, textureSize=8192 or fileBytes=100MB; may be repeated',
    limits,
  );
}

export function inputOptions(): Option[] {
  return [
    option(
      '--root <dir>',
      "the folder within which models may read files (default: each model's own)",
      folderPath,
    ),
    option('--entry <path>', 'the model to read from a zip that has several', filePath),
    limitOption(),
  ].map((item) => item.helpGroup('Input:'));
}

export function webOptions(): Option[] {
  return [
    new Option('--web', 'serve the browser viewer on 127.0.0.1, instead of opening a window').conflicts([
      'backend',
      'device',
      'size',
      'trace',
    ]),
    option('--port <n>', 'the port for --web (default: any that is free)', wholeFrom(0, 65_535)).implies({
      web: true,
    }),
  ].map((item) => item.helpGroup('Browser:'));
}

export function sceneOptions(): Option[] {
  return [
    option('--size <WxH>', 'in pixels; one number for a square', size).default(
      { width: 1280, height: 720 },
      '1280x720',
    ),
    option('--samples <1|4>', 'samples for each pixel', oneOf(1, 4)).default(4),
    option(
      '--background <color>',
      'transparent, environment, or a colour such as white or #369 (default: a gradient)',
      asOption('background', "Use transparent, environment, or an opaque colour such as white or '#336699'."),
    ),
    option(
      '--view <name>',
      'lit, or base-color with no light or tone mapping',
      oneOf('lit', 'base-color'),
    ).default('lit'),
    option('--time <seconds>', 'the time of the first frame (default: 0)', numberFrom(-1e9, 1e9, SECONDS)),
    new Option('--animation <clip>', 'an index, a name or none (default: the first)'),
    new Option(
      '--variant <variant>',
      'a material variant, by name or index; with render, all for a picture of each',
    ),
    option('--copies <n>', 'a grid of copies, each at its own phase', wholeFrom(1, MAX_COPIES)),
  ].map((item) => item.helpGroup('Scene:'));
}

export function cameraOptions(): Option[] {
  return [
    option(
      '--orbit <azimuth,elevation>',
      'degrees to the right of the front and above the horizon; or front, back, left, right, side, top, bottom or three-quarter (the default)',
      orbit,
    ),
    option('--margin <share>', 'what stays free on each side, as in 0.1 or 10% (default: 6%)', margin),
    option(
      '--up <axis>',
      "the model's axis that points up (default: y)",
      asOption('up', 'Use x, y, z, -x, -y or -z.'),
    ),
    new Option('--orthographic', 'keep parallel lines parallel'),
    option(
      '--half-height <length>',
      "an orthographic camera at a fixed scale: half the height that it sees, in the model's units",
      numberFrom(1e-30, 1e30),
    ),
    option('--fov <degrees>', 'the vertical field of view (default: 35)', numberFrom(0.01, 179, DEGREES)),
    option('--eye <x,y,z>', 'where the camera is (default: where it frames the scene)', point),
    option('--target <x,y,z>', 'what the camera looks at', point),
    new Option('--camera <camera>', "one of the model's cameras, by index or name"),
  ].map((item) => item.helpGroup('Camera:'));
}

export function lightOptions(): Option[] {
  return [
    option('--environment <file>', 'an .hdr or .exr panorama, in place of the studio and its sun', filePath),
    option(
      '--environment-rotation <degrees>',
      'turns it counter-clockwise, as seen from above',
      numberFrom(-1e6, 1e6, DEGREES),
    ),
    option('--exposure <factor>', 'multiplies all light (default: 1)', numberFrom(1e-12, 1e12)),
    option('--tone-mapping <name>', 'neutral, aces, agx or none (default: neutral)', oneOf(...TONE_MAPPINGS)),
    option(
      '--shadow <kind>',
      'soft or hard under the model, or none at all (default: soft)',
      oneOf('soft', 'hard', 'none'),
    ),
  ].map((item) => item.helpGroup('Light:'));
}

export function runtimeOptions(): Option[] {
  return [
    option(
      '--backend <name>',
      'vulkan, webgpu, or null to check and time a run with no GPU',
      oneOf('vulkan', 'webgpu', 'null'),
    ).default('vulkan'),
    new Option('--device <device>', 'an index, part of a name, or for a catalogue all (default: the best)'),
    option('--skin <auto|cpu|gpu>', 'where meshes are skinned and morphed', oneOf('auto', 'cpu', 'gpu')),
    option(
      '--threads <which>',
      'none, render or full (default: full, or none for one frame)',
      oneOf('none', 'render', 'full'),
    ),
    option(
      '--pipe-mode <0|1|2>',
      '0: no batches; 1: batches; 2: parallel pipes (default: 2)',
      oneOf(0, 1, 2),
    ),
    option('--workers <n>', 'the size of the pool (default: follows the CPU)', wholeFrom(0, mostWorkers())),
    option('--set <name=value>', 'any setting that `doctor` lists; may be repeated', addSetting),
    option('--trace <file>', "write a trace in Chrome's JSON format, for Perfetto", filePath),
    new Option('--validate', "turn on our own checks and Vulkan's validation layer"),
  ].map((item) => item.helpGroup('Runtime:'));
}

export function addOptions(command: Command, ...groups: Option[][]): void {
  for (const item of groups.flat()) command.addOption(item);
}
