import { loadEnvironment, loadModel, type Model } from '../../scene/index.js';
import { planScene, type ScenePlan } from '../setup/scene-plan.js';
import type { ModelFlags } from './flags.js';

/**
 * Loads the models and plans their scene. `inputs` are the environment, the models' own files and all that they name, none of which
 * an output may replace.
 */
export async function readModels(
  paths: readonly string[],
  flags: ModelFlags,
  load: typeof loadModel = loadModel,
): Promise<{ plan: ScenePlan; inputs: string[] }> {
  const models: Model[] = [];
  for (const path of paths) models.push(await load(path, { root: flags.root }));
  const { environment } = flags;
  const image = environment === undefined ? undefined : await loadEnvironment(environment);
  return {
    plan: await planScene(models, flags, image),
    inputs: [
      ...paths,
      ...(environment === undefined ? [] : [environment]),
      ...models.flatMap(({ files = [] }) => files),
    ],
  };
}
