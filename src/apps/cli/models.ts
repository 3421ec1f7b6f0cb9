import { loadModel, type Model } from '../../scene/index.js';
import { type Cast, castOf } from '../setup/setup.js';
import type { SceneFlags } from './flags.js';

/** `inputs` are the models' own files and all that they name, none of which an output may replace. */
export async function readModels(
  paths: readonly string[],
  flags: SceneFlags,
): Promise<{ cast: Cast; inputs: string[] }> {
  const models: Model[] = [];
  // The base colour view is exact without the extensions for lighting.
  const plainMaterials = flags.plainMaterials || flags.view === 'base-color';
  for (const path of paths) models.push(await loadModel(path, { plainMaterials, root: flags.root }));
  return {
    cast: await castOf(models, flags),
    inputs: [...paths, ...models.flatMap(({ files = [] }) => files)],
  };
}
