// From a catalogue's models to its pictures. Nothing is drawn or written here.
import { type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import { quote, RenderpipeError } from '../../../core.js';
import type { ModelInfo } from '../../../gltf/index.js';
import type { CallOptions } from '../../../studio/api.js';
import { chooseClips, chooseVariants } from '../../../studio/choices.js';
import { checkNoClash } from '../clashes.js';
import { wantsAllVariants } from '../flags.js';
import { badOutput } from '../formats.js';
import { startProgress } from '../progress.js';
import type { FoundModel } from './find-models.js';
import { type Failure, failureOf, type Job } from './job.js';
import { filesNamedBy } from './named-files.js';
import { nameOutputs } from './names.js';
import { checkCount, type Request } from './request.js';

type InfoOutcome = ModelInfo | { readonly error: Failure };

/** Calls `report` once for each model. */
export type ReadInfo = (
  models: readonly { readonly path: string; readonly options: CallOptions }[],
  report: (index: number, outcome: InfoOutcome) => void,
) => Promise<void>;

export interface PlannedPicture {
  readonly model: PlannedModel;
  /** Null for the model's own materials. */
  readonly variant: string | null;
  readonly angle: string;
  readonly job: Job;
  /** The output's path as the user would write it. */
  readonly name: string;
  /** With --skip-existing, when its file is there. It is stale if the model has changed since. */
  readonly existing?: 'fresh' | 'stale';
}

export interface PlannedModel extends Omit<FoundModel, 'error'> {
  /** Empty for a model that is drawn with its own materials. */
  variants: readonly { readonly name: string; readonly index: number }[];
  /** A clip's index, or `none`. */
  animation?: number | 'none';
  /** What `{model}` is, if its plain name was shared. */
  tagged?: string;
  readonly warnings: string[];
  /** Why it has no pictures. */
  failure?: Failure;
}

export interface Plan {
  readonly models: readonly PlannedModel[];
  readonly pictures: readonly PlannedPicture[];
}

const NO_VARIANT = 'default';

async function readInfos(models: readonly PlannedModel[], request: Request, readInfo: ReadInfo) {
  const readable = models.filter(({ failure }) => !failure);
  const outcomes: InfoOutcome[] = [];
  const bar = startProgress(readable.length, 'models read');
  let done = 0;
  const sources = readable.map(({ path, name }) => ({ path, options: { ...request.reading, name } }));
  await readInfo(sources, (index, outcome) => {
    outcomes[index] = outcome;
    bar.update(++done);
  }).finally(() => bar.stop());
  const infos = new Map<PlannedModel, ModelInfo>();
  outcomes.forEach((outcome, index) => {
    if ('error' in outcome) readable[index].failure = outcome.error;
    else infos.set(readable[index], outcome);
  });
  return infos;
}

/** A model that lacks the variant or clip is drawn without it, and has a warning. That none has it is a mistake. */
function chooseForEach(
  infos: Map<PlannedModel, ModelInfo>,
  option: 'variant' | 'animation',
  { flags }: Request,
): void {
  const refusals: RenderpipeError[] = [];
  for (const [model, info] of infos) {
    try {
      if (option === 'animation') model.animation = chooseClips([info], flags.animation)[0] ?? 'none';
      else {
        const [index] = chooseVariants([info], flags.variant);
        model.variants = index === null ? [] : [{ name: info.variants[index], index }];
      }
    } catch (error) {
      if (!(error instanceof RenderpipeError)) throw error;
      refusals.push(error);
      if (option === 'animation') model.animation = 'none';
      if (flags.strict) model.failure = failureOf(new RenderpipeError('RP_STRICT', error.message));
      else model.warnings.push(`${error.message} It is drawn without one.`);
    }
  }
  if (infos.size === 0 || refusals.length < infos.size) return;
  const [{ code, message }] = refusals;
  const others = infos.size > 1 ? ' No other model has it either.' : '';
  throw new RenderpipeError(code, message.slice(`${code}: `.length) + others);
}

async function chooseParts(
  models: readonly PlannedModel[],
  request: Request,
  readInfo: ReadInfo,
): Promise<void> {
  const { flags, template } = request;
  if (!needsInfo(request)) return;
  const infos = await readInfos(models, request, readInfo);
  if (flags.animation !== undefined) chooseForEach(infos, 'animation', request);
  if (!wantsAllVariants(flags)) {
    if (flags.variant !== undefined) chooseForEach(infos, 'variant', request);
    return;
  }
  for (const [model, { variants }] of infos) {
    model.variants = variants.map((name, index) => ({ name, index }));
    if (variants.length > 1 && !template.has('variant'))
      throw badOutput(
        template.text,
        `gives every variant of ${quote(model.name)} the same name. Put {variant} in it`,
      );
  }
}

function needsInfo({ flags: { variant, animation = 'none' } }: Request): boolean {
  return variant !== undefined || animation !== 'none';
}

function statusOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Only a file that exists can be an input, so a run into a new folder reads no model for this. */
async function protectInputs({ models, pictures }: Plan, { options }: Request): Promise<void> {
  const inputs = [...models.map(({ path }) => path), options.environment ?? []].flat();
  if (pictures.some(({ job }) => statusOf(job.output)))
    for (const { path } of models) inputs.push(...(await filesNamedBy(path, options.root)));
  checkNoClash(
    inputs,
    pictures.map(({ name }) => ({ flag: '--output', path: name })),
  );
}

function existingOf(output: string, model: string): PlannedPicture['existing'] {
  const status = statusOf(output);
  // An empty file is what a crash of the machine can leave.
  if (!status?.isFile() || status.size === 0) return undefined;
  return status.mtimeMs < (statusOf(model)?.mtimeMs ?? 0) ? 'stale' : 'fresh';
}

export async function planCatalogue(
  found: readonly FoundModel[],
  request: Request,
  readInfo: ReadInfo,
): Promise<Plan> {
  const { flags, template, folder, shots, options } = request;
  if (found.length > 1 && !template.has('model'))
    throw badOutput(template.text, 'gives every model the same name. Put {model} in it');
  const models = found.map(
    ({ error, ...model }): PlannedModel => ({
      ...model,
      variants: [],
      animation: flags.animation === undefined ? undefined : 'none',
      warnings: [],
      failure: error && failureOf(error),
    }),
  );
  await chooseParts(models, request, readInfo);

  // A model that has failed still counts, so that mending it changes no other's names.
  const subjects = models.map(({ path, label, variants }) => ({
    path,
    label,
    variants: variants.length > 0 ? variants.map(({ name }) => name) : [NO_VARIANT],
  }));
  checkCount(subjects.reduce((count, { variants }) => count + variants.length * shots.length, 0));
  const pictures = nameOutputs(template, folder, subjects, shots).flatMap(({ tagged, paths }, at) => {
    const model = Object.assign(models[at], { tagged });
    const { name, animation, variants, failure } = model;
    return (failure ? [] : paths).flatMap((ofVariant, variantAt) =>
      ofVariant.map((path, shotAt): PlannedPicture => {
        const [variant, shot, output] = [variants.at(variantAt), shots[shotAt], join(folder, path)];
        return {
          model,
          variant: variant?.name ?? null,
          angle: shot.angle,
          job: {
            model: model.path,
            options: { ...options, ...shot.options, name, animation, variant: variant?.index },
            output,
          },
          name: template.folder + path,
          existing: flags.skipExisting && existingOf(output, model.path),
        };
      }),
    );
  });
  await protectInputs({ models, pictures }, request);
  return { models, pictures };
}
