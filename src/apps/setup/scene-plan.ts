// Turns the models and options of a command line into a scene, in two steps. Planning needs no runtime, so bad input is
// refused before any thread starts. Building then fills a scene.
import { quote } from '../../index.js';
import type { EnvironmentImage, Model } from '../../scene/index.js';
import { choose } from '../../studio/choices.js';
import { badOption, type CheckedOptions, MAX_COPIES } from '../../studio/options.js';
import { addModel, Staging } from '../../studio/staging.js';
import type { ScenePlan } from './api.js';

/** With no models, plans the demo scene. */
export async function planScene(
  models: readonly Model[],
  options: CheckedOptions,
  image?: EnvironmentImage,
): Promise<ScenePlan> {
  if (models.length === 0) return (await import('./demo-plan.js')).planDemo(options, image);
  const { copies = 1 } = options;
  if (copies * models.length > MAX_COPIES)
    throw badOption(`\`copies\` of all the models must come to ${MAX_COPIES} at most.`);
  const choices = choose(models, options);
  return {
    subjects: models,
    warnings: models.flatMap(({ name, warnings }) => warnings.map((warning) => withFile(warning, name))),
    copies,
    build(scene) {
      const added = models.map((model) => addModel(scene, model));
      const staging = new Staging(scene, added, choices, options, image);
      staging.enter();
      return staging;
    },
    takeOver(built) {
      const staging = new Staging(built.scene, built.models, choices, options, image);
      (built as Staging).leave();
      staging.enter();
      return staging;
    },
  };
}

/** Puts the file's name after a warning's code, where an error has it. */
export function withFile(warning: string, name: string): string {
  return warning.replace(': ', () => `: ${quote(name)}: `);
}
