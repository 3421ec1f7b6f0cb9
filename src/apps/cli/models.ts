import { loadEnvironment, loadModel, type Model } from '../../scene/index.js';
import type { ScenePlan } from '../setup/api.js';
import { planScene } from '../setup/scene-plan.js';
import type { ModelFlags } from './flags.js';
import { STANDARD_STREAM } from './formats.js';
import { readStandardInput, STANDARD_INPUT_NAME } from './standard-streams.js';

export function loadOptionsOf({ root, entry, limit: { pixels: _, ...limits } = {} }: ModelFlags) {
  return { root, entry, limits };
}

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
  const options = loadOptionsOf(flags);
  for (const path of paths) {
    if (path !== STANDARD_STREAM) models.push(await load(path, options));
    else {
      const bytes = await readStandardInput(options.limits.fileBytes);
      models.push(await load(bytes, { ...options, name: STANDARD_INPUT_NAME, folder: options.root }));
    }
  }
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
