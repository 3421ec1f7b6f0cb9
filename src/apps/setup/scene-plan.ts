// Turns the models and flags of a command line into a scene, in two steps. Planning needs no runtime, so bad input is
// refused before any thread starts. Building then fills a scene.
import { quote, RenderpipeError } from '../../index.js';
import type {
  Bounds,
  Camera,
  EnvironmentImage,
  Instance,
  Model,
  Scene,
  SceneModel,
  SceneOptions,
} from '../../scene/index.js';
import { unionOf, yawFor } from '../../studio/framing.js';
import { layOutGrid, phaseOf } from '../../studio/grid.js';
import { cameraOn, chooseCamera } from './camera.js';
import { chooseClips, chooseFileCamera, chooseVariants, type FileCamera } from './choices.js';
import { MAX_COPIES, type SceneFlags } from './flags.js';

/** More copies than this show nearly every pose of their clip, so the clip is measured once and not each copy. */
const MAX_MEASURED_COPIES = 256;

/** A scene that has been filled from a plan. */
export interface BuiltScene {
  readonly scene: Scene;
  /** Where the camera starts. */
  readonly camera: Camera;
  /** Moves everything to a time, whatever the time was before. */
  seek(time: number): void;
}

/** Models and flags that have been checked against each other. */
export interface ScenePlan {
  readonly warnings: readonly string[];
  readonly copies: number;
  /** Fills an empty scene. `wholeClip` overrides the flag of that name. */
  build(scene: Scene, wholeClip?: boolean): BuiltScene;
}

function lookOf(flags: SceneFlags, image: EnvironmentImage | undefined): SceneOptions {
  const { background, exposure, toneMapping, environmentRotation: rotation, shadow = 'soft' } = flags;
  const shadows: SceneOptions = shadow === 'none' ? { shadows: false } : { floorShadow: shadow };
  return { background, exposure, toneMapping, environment: { image, rotation }, ...shadows };
}

/** With no models, plans the demo scene. */
export async function planScene(
  models: readonly Model[],
  flags: SceneFlags,
  image?: EnvironmentImage,
): Promise<ScenePlan> {
  if (models.length === 0) return planDemo(flags, image);
  if ((flags.copies ?? 1) * models.length > MAX_COPIES) {
    throw new RenderpipeError(
      'RP_BAD_FLAG',
      `--copies of all the models must come to ${MAX_COPIES} at most.`,
    );
  }
  const clips = chooseClips(models, flags.animation);
  const variants = chooseVariants(models, flags.variant);
  const fileCamera = flags.camera === undefined ? undefined : chooseFileCamera(models, flags.camera);
  return {
    warnings: models.flatMap(({ name, warnings }) => warnings.map((warning) => withFile(warning, name))),
    copies: flags.copies ?? 1,
    build(scene, wholeClip = flags.wholeClip) {
      scene.set(lookOf(flags, image));
      return buildModels(scene, models, { clips, variants, fileCamera }, { ...flags, wholeClip });
    },
  };
}

/** Puts the file's name after a warning's code, where an error has it. */
function withFile(warning: string, name: string): string {
  return warning.replace(': ', () => `: ${quote(name)}: `);
}

async function planDemo(flags: SceneFlags, image: EnvironmentImage | undefined): Promise<ScenePlan> {
  if (flags.camera !== undefined) {
    throw new RenderpipeError('RP_BAD_FLAG', '--camera needs a model. In the demo, use --eye and --target.');
  }
  if (flags.variant !== undefined) throw new RenderpipeError('RP_BAD_FLAG', '--variant needs a model.');
  const { createDemo, DEFAULT_RUNNERS } = await import('../demo/index.js');
  const demo = createDemo();
  const [clip] = chooseClips([{ ...demo.runner, name: 'demo' }], flags.animation);
  const camera = chooseCamera(flags, { preset: demo.camera });
  const copies = flags.copies ?? DEFAULT_RUNNERS;
  return {
    warnings: [],
    copies,
    build(scene) {
      const { environment, ...look } = lookOf(flags, image);
      scene.set({ ...demo.look, camera });
      scene.set({ ...look, ...(image && { environment, lights: [] }) });
      const moveRunners = demo.populate(scene, copies, clip);
      const seek = (time: number) => {
        scene.time = time;
        moveRunners(time);
      };
      return { scene, camera, seek };
    },
  };
}

function startOf(copy: number, model: Model, clip: number): number {
  return phaseOf(copy) * model.clips[clip].duration;
}

/**
 * The box that the camera frames. With `wholeClip` it is the same whichever frames are drawn, so parts of a sequence
 * match.
 */
function boundsToFrame(added: SceneModel, clip: number | null, flags: SceneFlags): Bounds | undefined {
  const { wholeClip, time, copies = 1 } = flags;
  if (clip === null) return added.bounds();
  if (wholeClip || copies > MAX_MEASURED_COPIES) return added.bounds(clip);
  return unionOf(
    Array.from({ length: copies }, (_, copy) => added.bounds(clip, startOf(copy, added.model, clip) + time)),
  );
}

/** What the flags pick: of each model a clip and a variant, and of one a camera. */
interface Choices {
  readonly clips: readonly (number | null)[];
  readonly variants: readonly (number | null)[];
  readonly fileCamera: FileCamera | undefined;
}

function buildModels(
  scene: Scene,
  models: readonly Model[],
  { clips, variants, fileCamera }: Choices,
  flags: SceneFlags,
): BuiltScene {
  const added = models.map((model) => scene.addModel(model));
  const box = unionOf(added.map((model, index) => boundsToFrame(model, clips[index], flags)));
  const { copies = 1 } = flags;
  const grid = box && copies > 1 ? layOutGrid(box, copies * models.length) : undefined;

  const firstCopies: Instance[] = [];
  for (let cell = 0; cell < copies * models.length; cell++) {
    const [copy, index] = [Math.floor(cell / models.length), cell % models.length];
    const instance = scene.add(added[index], { position: grid?.offsetOf(cell), variant: variants[index] });
    const clip = clips[index];
    if (clip !== null) instance.play(clip, { time: startOf(copy, models[index], clip) });
    if (copy === 0) firstCopies.push(instance);
  }

  const modelCamera = fileCamera && (() => cameraOn(firstCopies[fileCamera.model], fileCamera));
  const defaults = { bounds: grid?.bounds ?? box, yaw: box && yawFor(box, grid ? 'grid' : 'single') };
  const camera = modelCamera?.() ?? chooseCamera(flags, defaults);
  scene.set({ camera, floor: box?.min[1] ?? null });
  const seek = (time: number) => {
    scene.time = time;
    if (modelCamera) scene.set({ camera: modelCamera() });
  };
  return { scene, camera, seek };
}
