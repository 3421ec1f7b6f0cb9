// The controls that choose what is shown: the model, its clip and variant, the camera, and the number of copies.
import { printable } from '../../../index.js';
import type { Axis } from '../../../studio/api.js';
import type { ModelSource } from '../contents.js';
import { element, Menu } from '../dom.js';
import type { ViewerFlags } from '../manifest.js';
import { listParts, type Part, type PartFlag } from '../parts.js';
import type { PageState } from './state.js';

const MOST_CLIPS_IN_SIGHT = 7;
const AXES: readonly Axis[] = ['y', 'z', 'x', '-y', '-z', '-x'];

export interface ModelActions {
  showModels(models: readonly ModelSource[]): void;
  /** Changes flags that concern the models which are shown now. */
  restage(change: Partial<ViewerFlags>): void;
  showCopies(copies: number): void;
}

export class ModelPanel {
  readonly #models: Menu<readonly ModelSource[]>;
  readonly #parts: ReadonlyMap<PartFlag, Menu<Part['value']>>;
  readonly #projection: Menu<boolean>;
  readonly #up: Menu<Axis>;
  readonly #copies = element<HTMLInputElement>('copies');
  #isTyping = false;
  /** The lists change only with the plan, and not for each move of a slider. */
  #listed: { readonly plan: PageState['plan']; readonly parts: ReadonlyMap<PartFlag, Part[]> } | undefined;

  constructor({ showModels, restage, showCopies }: ModelActions) {
    this.#models = new Menu('model', showModels);
    this.#parts = new Map(
      (['animation', 'variant', 'camera'] as const).map((flag) => [
        flag,
        new Menu<Part['value']>(flag, (value) => restage({ [flag]: value })),
      ]),
    );
    this.#projection = new Menu('projection', (orthographic) =>
      restage({ orthographic, fov: undefined, halfHeight: undefined }),
    );
    this.#up = new Menu('up', (up) => restage({ up }));
    for (const type of ['input', 'change', 'blur'])
      this.#copies.addEventListener(type, () => {
        this.#isTyping = type === 'input';
      });
    this.#copies.addEventListener('change', () => showCopies(this.#copies.valueAsNumber));
  }

  show(state: PageState): void {
    this.#showModels(state);
    this.#showParts(state);
    this.#showFraming(state);
    if (!this.#isTyping) this.#copies.value = String(state.plan.copies);
  }

  #showModels({ sources: { models }, contents }: PageState): void {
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
  }

  #showParts({ plan, contents }: PageState): void {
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
  }

  #showFraming({ contents: { models, flags } }: PageState): void {
    const { orthographic, halfHeight, camera, up = 'y' } = flags;
    const isFlat = orthographic === true || halfHeight !== undefined;
    const projections = [
      { label: 'Perspective', value: false, isChosen: !isFlat },
      { label: 'Orthographic', value: true, isChosen: isFlat },
    ];
    const axes = AXES.map((value) => ({ label: value.toUpperCase(), value, isChosen: value === up }));
    this.#projection.show(camera === undefined ? projections : []);
    this.#up.show(models.length > 0 ? axes : []);
  }
}
