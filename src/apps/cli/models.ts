import { loadModel, type Model } from '../../scene/index.js';
import type { SceneFlags } from '../setup/flags.js';
import { planScene, type ScenePlan } from '../setup/scene-plan.js';

/**
 * Loads the models and plans their scene. `inputs` are the models' own files and all that they name, none of which
 * an output may replace.
 */
export async function readModels(
  paths: readonly string[],
  flags: SceneFlags,
): Promise<{ plan: ScenePlan; inputs: string[] }> {
  const models: Model[] = [];
  for (const path of paths) models.push(await loadModel(path, { root: flags.root }));
  return {
    plan: await planScene(models, flags),
    inputs: [...paths, ...models.flatMap(({ files = [] }) => files)],
  };
}
