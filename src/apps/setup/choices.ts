// Flags that pick a part of a model by index or by name.
import { quote, RenderpipeError } from '../../base/errors.js';
import type { Model, ModelCamera } from '../../scene/index.js';

type Named = readonly { readonly name: string }[];

/** Digits are an index, unless there are not that many parts and one has them as its name. */
function find(parts: Named, choice: string): number | undefined {
  if (/^\d+$/.test(choice) && Number(choice) < parts.length) return Number(choice);
  const index = parts.findIndex(({ name }) => name === choice);
  return index < 0 ? undefined : index;
}

function offered(model: Model, parts: Named): string {
  const list = parts.map(({ name }, index) => (name ? `${index} ${quote(name)}` : `${index} (unnamed)`));
  return `${quote(model.name)} has ${list.join(', ') || 'none'}`;
}

/** The clip of each model, or null where it has no such clip. At least one model must have it. */
export function chooseClips(models: readonly Model[], choice: string | undefined): (number | null)[] {
  const clips = models.map((model) =>
    choice === 'none' ? null : (find(model.clips, choice ?? '0') ?? null),
  );
  if (choice === undefined || choice === 'none' || clips.some((clip) => clip !== null)) return clips;
  const lists = models.map((model) => offered(model, model.clips)).join('; ');
  throw new RenderpipeError(
    'RP_UNKNOWN_ANIMATION',
    `--animation ${quote(choice)} matches no animation. ${lists}.`,
  );
}

export interface FileCamera {
  readonly model: number;
  readonly node: number;
  readonly lens: ModelCamera;
}

/** Cameras are counted as the scene's nodes carry them, and answer to their own name or their node's. */
export function chooseFileCamera(models: readonly Model[], choice: string): FileCamera {
  const mounted = models.map(({ nodes, cameras }, model) =>
    nodes
      .flatMap(({ camera, name }, node) =>
        camera === undefined ? [] : [{ model, node, camera, lens: cameras[camera], nodeName: name }],
      )
      .sort((a, b) => a.camera - b.camera)
      .map((mount) => ({ ...mount, name: mount.lens.name || mount.nodeName })),
  );
  for (const cameras of mounted) {
    const found = cameras[find(cameras, choice) ?? cameras.findIndex(({ nodeName }) => nodeName === choice)];
    if (found) return found;
  }
  const lists = models.map((model, index) => offered(model, mounted[index])).join('; ');
  throw new RenderpipeError('RP_BAD_FLAG', `--camera ${quote(choice)} matches no camera. ${lists}.`);
}
