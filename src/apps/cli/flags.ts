// The flags of `render` and `view`, in the groups that --help shows.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { parseSetting, RenderpipeError, type Settings, settingsTable } from '../../index.js';
import { type CheckedOptions, MAX_COPIES } from '../../studio/options.js';
import { background, filePath, folderPath, numberFrom, oneOf, point, size, wholeFrom } from './values.js';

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

export interface ModelFlags extends CheckedOptions {
  /** The folder within which models may read files. By default, each model's own. */
  readonly root?: string;
}

export interface RenderFlags extends ModelFlags, RuntimeFlags {
  readonly output?: string;
  readonly json?: true;
  readonly compareModes?: true;
}

export interface ViewFlags extends ModelFlags, RuntimeFlags {
  readonly web?: true;
  readonly port?: number;
}

export const DEFAULT_OUTPUT = 'render.png';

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
      `the last frame as .png or .jpg; with %04d in the name, every frame; .webp, an animation (default: ${DEFAULT_OUTPUT})`,
      filePath,
    ),
    option('--frames <n>', 'how many frames to draw', wholeFrom(1, 10_000_000)).default(1),
    option('--fps <n>', 'frames for each second of animation', numberFrom(0.02, 1000)).default(30),
    new Option('--compare-modes', 'time the frames (by default 30) in pipe modes 0, 1 and 2')
      .conflicts(['pipeMode', 'trace'])
      .implies({ frames: 30 }),
    new Option('--json', 'print statistics as JSON, and nothing else, on standard output'),
  ].map((item) => item.helpGroup('Output:'));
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
    option('--size <WxH>', 'in pixels', size).default({ width: 1280, height: 720 }, '1280x720'),
    option('--samples <1|4>', 'samples for each pixel', oneOf(1, 4)).default(4),
    option('--background <color>', 'transparent, environment or #rrggbb (default: a gradient)', background),
    option(
      '--view <name>',
      'lit, or base-color with no light or tone mapping',
      oneOf('lit', 'base-color'),
    ).default('lit'),
    option(
      '--root <dir>',
      "the folder within which models may read files (default: each model's own)",
      folderPath,
    ),
    option('--time <seconds>', 'the time of the first frame (default: 0)', numberFrom(-1e9, 1e9)),
    new Option('--animation <clip>', 'an index, a name or none (default: the first)'),
    new Option('--variant <variant>', "one of the model's material variants, by name or index"),
    option('--copies <n>', 'a grid of copies, each at its own phase', wholeFrom(1, MAX_COPIES)),
    option('--eye <x,y,z>', 'where the camera is (default: where it frames the scene)', point),
    option('--target <x,y,z>', 'what the camera looks at', point),
    option('--fov <degrees>', 'the vertical field of view (default: 35)', numberFrom(0.01, 179)),
    new Option('--camera <camera>', "one of the model's cameras, by index or name").conflicts([
      'eye',
      'target',
      'fov',
    ]),
  ].map((item) => item.helpGroup('Scene:'));
}

export function lightOptions(): Option[] {
  return [
    option('--environment <file>', 'an .hdr or .exr panorama, in place of the studio and its sun', filePath),
    option(
      '--environment-rotation <degrees>',
      'turns it counter-clockwise, as seen from above',
      numberFrom(-1e6, 1e6),
    ),
    option('--exposure <factor>', 'multiplies all light (default: 1)', numberFrom(1e-12, 1e12)),
    option(
      '--tone-mapping <name>',
      'neutral, aces, agx or none (default: neutral)',
      oneOf('neutral', 'aces', 'agx', 'none'),
    ),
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
    new Option('--device <device>', 'an index, or part of a name (default: the best)'),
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
