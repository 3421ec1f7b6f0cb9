// The controls that choose what is shown: the model, its clip, variant and camera, and the number of copies.
import { printable } from '../../../index.js';
import type { ModelSource } from '../contents.js';
import { element, Menu } from '../dom.js';
import type { PageState } from '../page.js';
import { listParts, type Part, type PartFlag } from '../parts.js';

const MOST_CLIPS_IN_SIGHT = 7;

export interface ModelActions {
  showModels(models: readonly ModelSource[]): void;
  showPart(flag: PartFlag, value: Part['value']): void;
  showCopies(copies: number): void;
}

export class ModelPanel {
  readonly #models: Menu<readonly ModelSource[]>;
  readonly #parts: ReadonlyMap<PartFlag, Menu<Part['value']>>;
  readonly #copies = element<HTMLInputElement>('copies');
  /** The lists change only with the plan, and not for each move of a slider. */
  #listed: { readonly plan: PageState['plan']; readonly parts: ReadonlyMap<PartFlag, Part[]> } | undefined;

  constructor(actions: ModelActions) {
    this.#models = new Menu('model', actions.showModels);
    this.#parts = new Map(
      (['animation', 'variant', 'camera'] as const).map((flag) => [
        flag,
        new Menu<Part['value']>(flag, (value) => actions.showPart(flag, value)),
      ]),
    );
    this.#copies.addEventListener('change', () => {
      if (this.#copies.reportValidity()) actions.showCopies(this.#copies.valueAsNumber);
    });
  }

  show({ sources: { models }, contents, plan }: PageState): void {
    const isShown = (some: readonly ModelSource[]) =>
      some.length === contents.models.length &&
      contents.models.every(({ source }, at) => source === some[at]);
    const choices = models.map((model) => ({
      label: printable(model.label),
      value: [model] as typeof models,
    }));
    // `render` takes one entry for all its zips.
    if (models.length > 1 && models.every(({ entry }) => entry === models[0].entry))
      choices.push({ label: `All ${models.length}, in one scene`, value: models });
    this.#models.show(choices.map((choice) => ({ ...choice, isChosen: isShown(choice.value) })));

    if (this.#listed?.plan !== plan) {
      const flags = [...this.#parts.keys()];
      this.#listed = {
        plan,
        parts: new Map(flags.map((flag) => [flag, listParts(flag, plan.subjects, contents.flags)])),
      };
    }
    for (const [flag, parts] of this.#listed.parts) this.#parts.get(flag)?.show(parts);
    const clips = element<HTMLSelectElement>('animation');
    clips.size = Math.min(clips.length, MOST_CLIPS_IN_SIGHT);
    this.#copies.value = String(plan.copies);
  }
}
