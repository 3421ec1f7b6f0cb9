// Options that pick a part of a model by index or by name.
import { type ErrorCode, quote, RenderpipeError } from '../core.js';
import { type Model, placedCamerasOf } from '../model/index.js';
import type { CheckedOptions } from './options.js';

type Choice = string | number;
/** What a `Model` and its `ModelInfo` both have. */
interface Described extends Pick<Model, 'name' | 'variants'> {
  readonly clips: readonly { readonly name: string }[];
}
/** Messages list no more of a model's parts than this. */
const MAX_LISTED = 50;

const folded = (name: string): string => name.trim().normalize().toLowerCase();

/** Letter case counts only between names that differ in nothing else. */
function byName(names: readonly string[], choice: Choice): number | undefined {
  if (typeof choice === 'number') return undefined;
  if (names.includes(choice)) return names.indexOf(choice);
  const alike = names.filter((name) => folded(name) === folded(choice));
  return new Set(alike).size === 1 ? names.indexOf(alike[0]) : undefined;
}

function byIndex(names: readonly string[], choice: Choice): number | undefined {
  return /^\d+$/.test(String(choice)) && Number(choice) < names.length ? Number(choice) : undefined;
}

function noMatch<Subject extends Described>(
  code: ErrorCode,
  option: string,
  choice: Choice,
  models: readonly Subject[],
  namesOf: (model: Subject) => readonly string[],
): RenderpipeError {
  const offers = models.map((model) => {
    const names = namesOf(model);
    const entries = names.slice(0, MAX_LISTED).map((name, at) => `${at} ${name ? quote(name) : '(unnamed)'}`);
    if (names.length > MAX_LISTED) entries.push(`and ${names.length - MAX_LISTED} more`);
    return `${quote(model.name)} has ${entries.join(', ') || 'none'}`;
  });
  const problem = `\`${option}\` ${quote(String(choice))} matches no ${option}. ${offers.join('; ')}.`;
  return new RenderpipeError(code, problem);
}

const clipNames = ({ clips }: Described): string[] => clips.map(({ name }) => name);
const variantNames = ({ variants = [] }: Described): readonly string[] => variants;

/** The clip of each model, or null where it has no such clip. At least one model must have it. */
export function chooseClips(models: readonly Described[], choice: Choice | undefined): (number | null)[] {
  const isNone = folded(String(choice)) === 'none';
  const clips = models.map(clipNames).map((names) => {
    return choice === 'none' ? null : (byIndex(names, choice ?? 0) ?? byName(names, choice ?? 0) ?? null);
  });
  if (choice === undefined || isNone || clips.some((clip) => clip !== null)) return clips;
  throw noMatch('RP_UNKNOWN_ANIMATION', 'animation', choice, models, clipNames);
}

/** The variant of each model, or null where it has no such variant. At least one model must have it. */
export function chooseVariants(models: readonly Described[], choice: Choice | undefined): (number | null)[] {
  if (choice === undefined) return models.map(() => null);
  // Products have variants that are named by numbers, so a name comes before an index.
  const chosen = models.map(variantNames).map((names) => byName(names, choice) ?? byIndex(names, choice));
  if (chosen.some((variant) => variant !== undefined)) return chosen.map((variant) => variant ?? null);
  throw noMatch('RP_UNKNOWN_VARIANT', 'variant', choice, models, variantNames);
}

/** A camera in a model's file: the indices of the model and of the node that carries it. */
export interface FileCamera {
  readonly model: number;
  readonly node: number;
}

/** A camera is found by its own name or by its node's. */
function chooseFileCamera(models: readonly Model[], choice: Choice): FileCamera {
  const namesOf = (model: Model): string[] => placedCamerasOf(model).map(({ name }) => name);
  for (const [index, model] of models.entries()) {
    const cameras = placedCamerasOf(model);
    const names = cameras.map(({ name }) => name);
    const nodeNames = cameras.map(({ nodeName }) => nodeName);
    const found = byIndex(names, choice) ?? byName(names, choice) ?? byName(nodeNames, choice);
    if (found !== undefined) return { model: index, node: cameras[found].node };
  }
  throw noMatch('RP_BAD_ARGUMENT', 'camera', choice, models, namesOf);
}

/** What the options pick: of each model a clip and a variant, and of one a camera. */
export interface Choices {
  readonly clips: readonly (number | null)[];
  readonly variants: readonly (number | null)[];
  readonly fileCamera: FileCamera | undefined;
}

export function choose(models: readonly Model[], { animation, variant, camera }: CheckedOptions): Choices {
  return {
    clips: chooseClips(models, animation),
    variants: chooseVariants(models, variant),
    fileCamera: camera === undefined ? undefined : chooseFileCamera(models, camera),
  };
}
