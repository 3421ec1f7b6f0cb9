// `renderpipe render`: draws frames to files, and reports where the time went.
import { resolve } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { openModel } from '../../gltf/index.js';
import { device, fence, flush, RenderpipeError, type Runtime } from '../../index.js';
import type { Scene } from '../../scene/index.js';
import { scaleDown } from '../../studio/encode-picture.js';
import { textureFitter } from '../../studio/fit-textures.js';
import { momentOf } from '../../studio/moments.js';
import { warmUpMaterials, warmUpPasses } from '../../studio/warm-up.js';
import type { BuiltScene, ScenePlan } from '../setup/api.js';
import { withFile } from '../setup/scene-plan.js';
import { checkNoClash } from './clashes.js';
import { compareModes } from './compare.js';
import { checkWritable } from './files.js';
import type { RenderFlags } from './flags.js';
import { extensionOf, STANDARD_STREAM } from './formats.js';
import { forOnePicture, prepareToStart, printNotices, withScene } from './launch.js';
import { readModels } from './models.js';
import { type Output, openOutput } from './output.js';
import { startProgress } from './progress.js';
import { formatReport, type Report } from './summary.js';
import { note, print, printJson, warn } from './terminal.js';
import { workBetween } from './work.js';

/** Pictures that may be on their way from the GPU to the disk while later frames are drawn. */
const PICTURES_IN_FLIGHT = 4;
const MS_BETWEEN_TURNS = 50;

export async function render(paths: string[], flags: RenderFlags): Promise<void> {
  // These runs are for their timings, so they write a picture only when asked to.
  const isForTimings = flags.backend === 'null' || flags.compareModes;
  const path = flags.output ?? (isForTimings ? undefined : `render${extensionOf(flags.format)}`);
  const output = path === undefined ? undefined : openOutput(path, flags);
  try {
    const report = await drawTo(output, path === STANDARD_STREAM ? undefined : path, paths, flags);
    if (flags.json) printJson(report);
    else if (path !== STANDARD_STREAM) print(formatReport(report));
  } finally {
    await output?.close?.();
  }
}

/** What has been read and checked. */
interface Input {
  readonly plan: ScenePlan;
  readonly warnings: readonly string[];
  readonly ms: number;
}

async function readInput(
  output: Output | undefined,
  outputPath: string | undefined,
  paths: readonly string[],
  flags: RenderFlags,
): Promise<Input> {
  const began = performance.now();
  const { plan, inputs } = await readModels(paths, flags, openModel);
  const ms = performance.now() - began;
  checkNoClash(inputs, [
    { flag: '--output', path: outputPath, sequence: output?.sequence },
    { flag: '--trace', path: flags.trace },
  ]);
  const warnings = [...plan.warnings, ...(output?.warning ? [output.warning] : [])];
  if (flags.strict && warnings.length > 0) throw new RenderpipeError('RP_STRICT', warnings.join(' '));
  await output?.start?.();
  return { plan, warnings, ms };
}

/** Fills the scene and draws every frame. The times that it returns count from the start of the process. */
async function drawInput(
  runtime: Runtime,
  scene: Scene,
  input: Input,
  output: Output | undefined,
  flags: RenderFlags,
) {
  const built = input.plan.build(scene);
  if (forOnePicture(flags)) await warmUpMaterials(runtime, built, momentOf(flags, 0), flags);
  const warnings = [...input.warnings];
  const fitTextures = textureFitter(built, flags, (text, { name }) => {
    const warning = withFile(text, name);
    if (flags.strict) throw new RenderpipeError('RP_STRICT', warning);
    warnings.push(warning);
    warn(warning);
  });
  const uploadFirst = await fitTextures(momentOf(flags, 0));
  uploadFirst();
  const uploadFor = async (frame: number) =>
    frame === 0 ? uploadFirst : fitTextures(momentOf(flags, frame));
  const drawAll = (to?: Output) => drawFrames(runtime, built, uploadFor, to, flags);
  await printNotices(input.warnings);
  if (output?.note) note(output.note);

  const [started, before] = [performance.now(), runtime.statistics()];
  await drawAll(output);
  const [drawn, after] = [performance.now(), runtime.statistics()];
  const { backend, name, type } = device.info;
  const facts = { device: { backend, name, type }, mode: runtime.mode, ...workBetween(before, after) };
  const modes = flags.compareModes && (await compareModes(runtime, flags.frames, () => drawAll()));
  return { started, drawn, compared: performance.now(), facts: { ...facts, modes }, warnings };
}

async function drawTo(
  output: Output | undefined,
  outputPath: string | undefined,
  paths: readonly string[],
  flags: RenderFlags,
): Promise<Report> {
  if (flags.trace) checkWritable('--trace', flags.trace);
  let reading: Promise<Input> | undefined;
  const readOnce = () => (reading ??= readInput(output, outputPath, paths, flags));
  const startsFirst = await prepareToStart(paths, flags);
  if (!startsFirst) await readOnce();
  const { result, leaks } = await withScene(forOnePicture(flags) ?? flags, async (runtime, scene) => {
    if (startsFirst) await warmUpPasses(runtime, scene, flags);
    return drawInput(runtime, scene, await readOnce(), output, flags);
  }).catch(async (error) => {
    // A fault in the input comes before one of the device, whichever was met first.
    await readOnce();
    throw error;
  });
  await output?.finish?.();

  const { started, drawn, compared, facts, warnings } = result;
  const { ms: load } = await readOnce();
  return {
    frames: flags.frames,
    ...flags.size,
    ms: {
      load,
      start: started - load,
      draw: drawn - started,
      finish: performance.now() - compared,
    },
    msPerFrame: (drawn - started) / flags.frames,
    ...facts,
    output: outputPath ? resolve(outputPath) : null,
    trace: flags.trace ? resolve(flags.trace) : null,
    warnings,
    leaks,
  };
}

async function drawFrames(
  runtime: Runtime,
  built: BuiltScene,
  uploadFor: (frame: number) => Promise<() => void>,
  output: Output | undefined,
  flags: RenderFlags,
) {
  const { scene } = built;
  const bar = startProgress(flags.frames, 'frames');
  const pictures: Promise<void>[] = [];
  let turnedAt = -Infinity;
  try {
    for (let frame = 0; frame < flags.frames; frame++) {
      const upload = await uploadFor(frame);
      await runtime.frame(() => {
        upload();
        built.seek(momentOf(flags, frame));
        scene.render();
      });
      if (output?.wants(frame)) {
        const picture = scene.readPixels().then((drawn) => scaleDown(drawn, flags.supersample));
        const taken = output.take(frame, picture);
        // It is awaited in its turn below; until then a failure must not count as unhandled.
        taken.catch(() => {});
        pictures.push(taken);
      }
      if (pictures.length > PICTURES_IN_FLIGHT) await pictures.shift();
      if (performance.now() - turnedAt < MS_BETWEEN_TURNS) continue;
      bar.update(frame + 1);
      // If no frame had to wait, the event loop would otherwise never run, and signals and the progress bar need it.
      await nextTurn();
      turnedAt = performance.now();
    }
    bar.update(flags.frames);
    await flush();
    await fence({ depth: 'gpu' }).wait();
    await Promise.all(pictures);
  } finally {
    bar.stop();
  }
}
