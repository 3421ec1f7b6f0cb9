// Gives each picture of a catalogue a name of its own, and the same one in every run.
//
// When two pictures would share a name, neither keeps it: each gets a tag that depends only on its own model or variant.
// A number such as "-2", or letting the first keep the name, would pass a name from one model to another as files come
// and go, and a resumed run would then take one's picture for the other's.
import { join, relative, sep } from 'node:path';
import { namesIn } from '../files.js';
import { badOutput } from '../formats.js';
import type { FoundModel } from './find-models.js';
import { folded, safeName, TAG, tagOf } from './safe-name.js';
import type { Template } from './template.js';

/** A model, and the names of the variants of it that are drawn. */
export interface Subject extends Pick<FoundModel, 'path' | 'label'> {
  readonly variants: readonly string[];
}

/** One of the pictures that every variant gets. */
export interface Shot {
  readonly angle: string;
  readonly frame: number;
}

export interface Names {
  /** What `{model}` became, if it needed a tag. */
  readonly tagged?: string;
  /** The paths within the folder, by variant and then by shot. */
  readonly paths: readonly (readonly string[])[];
}

interface Label {
  readonly plain: string;
  readonly tagged: string;
  isTagged: boolean;
}

const textOf = ({ plain, tagged, isTagged }: Label) => (isTagged ? tagged : plain);

/** Returns a function that says whether the folder has a path, but for the digits of its tags. */
function searchForTags(folder: string): (path: string) => boolean {
  const masked = (name: string) => folded(name.replace(TAG, '~'));
  const listings = new Map<string, Set<string>>();
  return (path) => {
    const names = path.split(sep);
    const at = names.findIndex((name) => name.match(TAG));
    const parent = join(folder, ...names.slice(0, at));
    if (!listings.has(parent)) {
      listings.set(parent, new Set(namesIn(parent).flatMap((name) => (name.match(TAG) ? masked(name) : []))));
    }
    return listings.get(parent)?.has(masked(names[at])) === true;
  };
}

/** `folder` is the template's, as an absolute path. */
export function nameOutputs(
  template: Template,
  folder: string,
  subjects: readonly Subject[],
  shots: readonly Shot[],
): Names[] {
  const labelOf = (text: string, identity: string): Label => ({
    plain: safeName(text, template.room),
    tagged: safeName(text, template.room, tagOf(identity)),
    isTagged: false,
  });
  const rows = subjects.map(({ path, label, variants }) => {
    const counts = new Map<string, number>();
    return {
      // The way from the pictures to the model is the same from any working folder, and after both have moved.
      model: labelOf(label, relative(folder, path).replaceAll(sep, '/').normalize()),
      variants: variants.map((name) => {
        counts.set(name, (counts.get(name) ?? 0) + 1);
        return labelOf(name, `${counts.get(name)} ${name}`);
      }),
    };
  });
  const pathsOf = (model: string, variant: Label) =>
    shots.map((shot) => template.fill({ model, variant: textOf(variant), ...shot }));

  /** Tags what shares a name, and says whether anything did. */
  function tagClashes(): boolean {
    const owners = new Map<string, { model: Label; variant: Label }>();
    const clashing = new Set<Label>();
    for (const { model, variants } of rows) {
      for (const variant of variants) {
        for (const key of pathsOf(textOf(model), variant).map(folded)) {
          const other = owners.get(key);
          if (!other) owners.set(key, { model, variant });
          else if (other.model === model) clashing.add(variant).add(other.variant);
          else clashing.add(model).add(other.model);
        }
      }
    }
    if (clashing.size === 0) return false;
    if ([...clashing].every(({ isTagged }) => isTagged)) {
      throw badOutput(template.text, 'gives two pictures one name. Put a - between its fields');
    }
    for (const label of clashing) label.isTagged = true;
    return true;
  }

  while (tagClashes());
  // A name that an earlier run found shared stays tagged, since the plain one may hold another model's picture.
  const hasTaggedFile = searchForTags(folder);
  for (const { model, variants } of template.has('model') ? rows : []) {
    model.isTagged ||=
      model.plain !== model.tagged &&
      variants.some((variant) => pathsOf(model.tagged, variant).some(hasTaggedFile));
  }
  while (tagClashes());

  return rows.map(({ model, variants }) => ({
    tagged: model.isTagged ? model.tagged : undefined,
    paths: variants.map((variant) => pathsOf(textOf(model), variant)),
  }));
}
