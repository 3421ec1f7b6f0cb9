// Turns the models and options of a command line into a scene, in two steps. Planning needs no runtime, so bad input is
// refused before any thread starts. Building then fills a scene.
import { quote } from '../../index.js';
import type { EnvironmentImage, Model, Scene } from '../../scene/index.js';
import { chooseViewpoint } from '../../studio/camera.js';
import { choose, chooseClips } from '../../studio/choices.js';
import type { Moment } from '../../studio/moments.js';
import { badOption, type CheckedOptions, MAX_COPIES } from '../../studio/options.js';
import { addModel, lookOf, Staging } from '../../studio/staging.js';
import { boxSubject } from '../../studio/subject.js';

/** A scene that has been filled from a plan. The demo has no `models`. */
export type BuiltScene = Pick<Staging, 'scene' | 'models' | 'variants' | 'seek' | 'cameraAt' | 'shotsOf'>;

/** Models and options that have been checked against each other. */
export interface ScenePlan {
  readonly warnings: readonly string[];
  readonly copies: number;
  /** Fills an empty scene. */
  build(scene: Scene): BuiltScene;
}

/** With no models, plans the demo scene. */
export async function planScene(
  models: readonly Model[],
  options: CheckedOptions,
  image?: EnvironmentImage,
): Promise<ScenePlan> {
  if (models.length === 0) return planDemo(options, image);
  const { copies = 1 } = options;
  if (copies * models.length > MAX_COPIES)
    throw badOption(`\`copies\` of all the models must come to ${MAX_COPIES} at most.`);
  const choices = choose(models, options);
  return {
    warnings: models.flatMap(({ name, warnings }) => warnings.map((warning) => withFile(warning, name))),
    copies,
    build(scene) {
      const added = models.map((model) => addModel(scene, model));
      const staging = new Staging(scene, added, choices, options, image);
      staging.enter();
      return staging;
    },
  };
}

/** Puts the file's name after a warning's code, where an error has it. */
export function withFile(warning: string, name: string): string {
  return warning.replace(': ', () => `: ${quote(name)}: `);
}

async function planDemo(options: CheckedOptions, image: EnvironmentImage | undefined): Promise<ScenePlan> {
  if (options.camera !== undefined)
    throw badOption('`camera` needs a model. In the demo, use `eye` and `target`.');
  for (const name of ['variant', 'orbit', 'margin', 'up'] as const)
    if (options[name] !== undefined) throw badOption(`\`${name}\` needs a model.`);
  const { createDemo, DEFAULT_RUNNERS } = await import('../demo/index.js');
  const demo = createDemo();
  const [clip] = chooseClips([{ ...demo.runner, name: 'demo' }], options.animation);
  const { eye = demo.camera.eye, target = demo.camera.target, fov = demo.camera.fov } = options;
  const viewpoint = chooseViewpoint({ ...options, eye, target, fov }, boxSubject(demo.track), [0, 0]);
  const { copies = DEFAULT_RUNNERS, environmentRotation: rotation } = options;
  const cameraAt = ({ turn }: Moment) => viewpoint.cameraAt(turn);
  return {
    warnings: [],
    copies,
    build(scene) {
      scene.set(demo.look);
      scene.set({ ...lookOf(options), ...(image && { environment: { image, rotation }, lights: [] }) });
      const moveRunners = demo.populate(scene, copies, clip);
      const seek = (moment: Moment): void => {
        scene.time = moment.time;
        scene.set({ camera: cameraAt(moment) });
        moveRunners(moment.time);
      };
      return { scene, models: [], variants: [], seek, cameraAt, shotsOf: () => [] };
    },
  };
}
