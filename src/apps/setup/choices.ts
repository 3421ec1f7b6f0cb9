// Flags that pick a part of a model by index or by name.
import { quote, RenderpipeError } from '../../index.js';
import type { Model } from '../../scene/index.js';

type Named = readonly { readonly name: string }[];

/** Digits are an index, unless there are not that many parts and one has them as its name. */
function find(parts: Named, choice: string): number | undefined {
  if (/^\d+$/.test(choice) && Number(choice) < parts.length) return Number(choice);
  const index = parts.findIndex(({ name }) => name === choice);
  return index < 0 ? undefined : index;
}

/** The part of an error that says what there is to choose from. */
function describeParts(model: Model, parts: Named): string {
  const entries = parts.map(({ name }, index) => (name ? `${index} ${quote(name)}` : `${index} (unnamed)`));
  return `${quote(model.name)} has ${entries.join(', ') || 'none'}`;
}

/** The clip of each model, or null where it has no such clip. At least one model must have it. */
export function chooseClips(models: readonly Model[], choice: string | undefined): (number | null)[] {
  const clips = models.map((model) =>
    choice === 'none' ? null : (find(model.clips, choice ?? '0') ?? null),
  );
  if (choice === undefined || choice === 'none' || clips.some((clip) => clip !== null)) return clips;
  const choices = models.map((model) => describeParts(model, model.clips)).join('; ');
  throw new RenderpipeError(
    'RP_UNKNOWN_ANIMATION',
    `--animation ${quote(choice)} matches no animation. ${choices}.`,
  );
}

/** The variant of each model, or null where it has no such variant. At least one model must have it. */
export function chooseVariants(models: readonly Model[], choice: string | undefined): (number | null)[] {
  if (choice === undefined) return models.map(() => null);
  const variantsOf = ({ variants = [] }: Model): Named => variants.map((name) => ({ name }));
  // Products have variants that are named by numbers, so a name comes before an index.
  const chosen = models.map((model) => {
    const named = model.variants?.indexOf(choice) ?? -1;
    return named >= 0 ? named : (find(variantsOf(model), choice) ?? null);
  });
  if (chosen.some((variant) => variant !== null)) return chosen;
  const choices = models.map((model) => describeParts(model, variantsOf(model))).join('; ');
  throw new RenderpipeError(
    'RP_UNKNOWN_VARIANT',
    `--variant ${quote(choice)} matches no variant. ${choices}.`,
  );
}

/** A camera in a model's file: the indices of the model and of the node that carries it. */
export interface FileCamera {
  readonly model: number;
  readonly node: number;
}

/** Only cameras that a node of the scene carries are counted. One is found by its own name or by its node's. */
export function chooseFileCamera(models: readonly Model[], choice: string): FileCamera {
  const camerasOfModels = models.map(({ nodes, cameras }, model) =>
    nodes
      .flatMap(({ camera, name }, node) =>
        camera === undefined
          ? []
          : [{ model, node, camera, name: cameras[camera].name || name, nodeName: name }],
      )
      .sort((a, b) => a.camera - b.camera),
  );
  for (const cameras of camerasOfModels) {
    const found = cameras[find(cameras, choice) ?? cameras.findIndex(({ nodeName }) => nodeName === choice)];
    if (found) return found;
  }
  const choices = models.map((model, index) => describeParts(model, camerasOfModels[index])).join('; ');
  throw new RenderpipeError('RP_BAD_FLAG', `--camera ${quote(choice)} matches no camera. ${choices}.`);
}
