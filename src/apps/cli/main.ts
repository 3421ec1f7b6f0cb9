// The command line's entry: the commands, their flags, and the exit status of each kind of error. A command is imported
// only when it runs, so that help and mistakes in flags answer at once.
import { readFileSync } from 'node:fs';
import { inspect } from 'node:util';
import { Command, CommanderError } from 'commander';
import { RenderpipeError } from '../../index.js';
import { resolvePicture } from '../../studio/options.js';
import { workOptions } from './farm/flags.js';
import { causeOf } from './files.js';
import {
  addOptions,
  cameraOptions,
  catalogueOptions,
  inputOptions,
  lightOptions,
  renderOptions,
  runtimeOptions,
  sceneOptions,
  webOptions,
} from './flags.js';
import { inTermsOfFlags } from './messages.js';
import { routeRender } from './route.js';
import { isEnding } from './signals.js';
import { printToStderr, surviveStreamErrors } from './terminal.js';
import { filePath, folderPath } from './values.js';

const EXIT = { failed: 1, badUsage: 2 };
const USAGE_CODES = ['RP_BAD_FLAG', 'RP_BAD_SETTING', 'RP_UNKNOWN_ANIMATION', 'RP_UNKNOWN_VARIANT'];

const { version, description } = JSON.parse(
  readFileSync(new URL('../../../package.json', import.meta.url), 'utf8'),
);

const program = new Command('renderpipe')
  .description(description)
  .version(version)
  .exitOverride()
  .configureOutput({ outputError: () => {} });

const EXAMPLES = `
Examples:
  renderpipe render chair.glb --size 512 --background white -o chair.jpg
  renderpipe render chair.zip --turntable 36 -o spin.gif
  renderpipe render uploads/ --each --variant all --angles front,side -o 'out/{model}-{variant}-{angle}.png'
  renderpipe render - --format webp -o - < chair.glb > chair.webp`;

const pictureOptions = () =>
  [inputOptions(), sceneOptions(), cameraOptions(), lightOptions(), runtimeOptions()].flat();

const render = program
  .command('render')
  .description('draw models, or the demo scene, to pictures or animations')
  .argument(
    '[model...]',
    'glTF, GLB or zip files; folders, with --each; - for standard input; with none, the demo scene',
  )
  .addHelpText('after', EXAMPLES)
  .action(routeRender);
addOptions(render, renderOptions(), catalogueOptions(), pictureOptions());

const view = program
  .command('view')
  .description('show models, or the demo scene, in a window, or with --web in a browser')
  .argument('[model...]', 'glTF, GLB or zip files; with none, the demo scene')
  .action(async (models, flags) => {
    const show = flags.web ? (await import('./web.js')).viewOnWeb : (await import('./view.js')).view;
    await show(models, { time: 0, ...flags, ...resolvePicture(flags) });
  });
addOptions(view, webOptions(), pictureOptions());

const work = program
  .command('work')
  .description('draw the jobs that `render --queue` submits, until it is stopped')
  .argument('<url>', 'the Redis server, as redis://HOST')
  .action(async (url, flags) => (await import('./farm/command.js')).work(url, flags));
addOptions(work, workOptions());

program
  .command('info')
  .description("show a model's size, triangles, textures, clips, variants, cameras and extensions")
  .argument('<model...>', 'glTF, GLB or zip files, or - for standard input')
  .option('--json', 'print it as JSON: an object, or for several models an array')
  .option(
    '--root <dir>',
    "the folder within which models may read files (default: each model's own)",
    folderPath,
  )
  .option('--entry <path>', 'the model to read from a zip that has several')
  .action(async (models, flags) => (await import('./info.js')).info(models, flags));

program
  .command('inspect')
  .description("say where a trace's frames spent their time")
  .argument('<trace>', 'a file from --trace or runtime.trace()')
  .option(
    '--html [file]',
    "also write a page with the timeline (default: the trace's name, as .html)",
    filePath,
  )
  .option('--json', 'print the analysis as JSON')
  .action(async (trace, flags) => (await import('./inspect/index.js')).inspect(trace, flags));

program
  .command('doctor')
  .description('show devices, queues, CPU topology, settings, and what is missing')
  .option('--json', 'print the report as JSON')
  .action(async (flags) => (await import('./doctor.js')).doctor(flags));

function fail(thrown: unknown): void {
  // What fails after Ctrl-C only follows from it.
  if (isEnding) return;
  const error = inTermsOfFlags(thrown);
  if (error instanceof CommanderError) {
    if (error.exitCode === 0) return;
    process.exitCode = EXIT.badUsage;
    // With no command at all, the help has been shown instead.
    if (error.code === 'commander.help') return;
    printToStderr(`RP_BAD_FLAG: ${error.message.replace(/^error: /, '').replace(/\p{Cc}+/gu, ' ')}`);
  } else if (error instanceof RenderpipeError) {
    // A failure to reserve the heap has the same code, but a smaller picture would not help with that.
    const isPictureTooLarge = error.code === 'RP_OUT_OF_MEMORY' && !error.message.includes('"heap.bytes"');
    const hint = isPictureTooLarge ? ' Try a lower --size, --samples or --copies.' : '';
    printToStderr(error.message + hint);
    process.exitCode = USAGE_CODES.includes(error.code) ? EXIT.badUsage : EXIT.failed;
  } else {
    // Anything else is a defect of ours, and whoever reports it needs the stack.
    printToStderr(inspect(error));
    process.exitCode = EXIT.failed;
  }
}

surviveStreamErrors((error) =>
  fail(new RenderpipeError('RP_FILE_UNWRITABLE', `standard output cannot be written: ${causeOf(error)}.`)),
);

await program.parseAsync().catch(fail);
