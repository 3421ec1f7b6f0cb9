// The controls of light and colour.
import { printable } from '../../../index.js';
import type { Lighting } from '../../../studio/staging.js';
import type { PanoramaSource } from '../contents.js';
import { element, Menu, setText } from '../dom.js';
import type { PageState } from './state.js';

/** For each flag, its values by their labels. The first is the default. */
const MENUS = {
  toneMapping: { Neutral: 'neutral', ACES: 'aces', AgX: 'agx', None: 'none' },
  background: {
    Default: undefined,
    Environment: 'environment',
    White: [1, 1, 1],
    Black: [0, 0, 0],
    Transparent: 'transparent',
  },
  shadow: { Soft: 'soft', Hard: 'hard', None: 'none' },
  view: { Lit: 'lit', 'Base colour': 'base-color' },
} as const satisfies { [Name in keyof Lighting]: Record<string, Lighting[Name]> };

type MenuFlag = keyof typeof MENUS;

export interface LightActions {
  showPanorama(panorama: PanoramaSource | undefined): void;
  relight(lighting: Lighting): void;
}

export class LightPanel {
  readonly #panoramas: Menu<PanoramaSource | undefined>;
  readonly #menus: ReadonlyMap<MenuFlag, Menu<unknown>>;
  readonly #exposure = element<HTMLInputElement>('exposure');
  readonly #rotation = element<HTMLInputElement>('rotation');
  /** A colour from the command line, which stays on offer. */
  #ownBackground: unknown;

  constructor({ showPanorama, relight }: LightActions) {
    this.#panoramas = new Menu('environment', showPanorama);
    this.#menus = new Map(
      (Object.keys(MENUS) as MenuFlag[]).map((flag) => [
        flag,
        new Menu(flag, (value) => relight({ [flag]: value })),
      ]),
    );
    // The slider is in stops, and the flag a factor.
    this.#exposure.addEventListener('input', () =>
      relight({ exposure: Number((2 ** this.#exposure.valueAsNumber).toPrecision(3)) }),
    );
    this.#rotation.addEventListener('input', () =>
      relight({ environmentRotation: this.#rotation.valueAsNumber }),
    );
  }

  show({ sources, contents: { models, panorama, flags } }: PageState): void {
    const shown = panorama?.source;
    const isDemo = models.length === 0;
    this.#panoramas.show([
      { label: isDemo ? 'Daylight' : 'Studio', value: undefined, isChosen: shown === undefined },
      ...sources.panoramas.map((value) => ({
        label: printable(value.label),
        value,
        isChosen: value.path === shown?.path,
      })),
    ]);
    for (const [flag, menu] of this.#menus) {
      const choices: [string, unknown][] = Object.entries(MENUS[flag]);
      const isChosen = (value: unknown) => String(value) === String(flags[flag] ?? choices[0][1]);
      if (!choices.some(([, value]) => isChosen(value))) this.#ownBackground = flags.background;
      if (flag === 'background' && this.#ownBackground) choices.push(['Your colour', this.#ownBackground]);
      menu.show(choices.map(([label, value]) => ({ label, value, isChosen: isChosen(value) })));
    }

    const { exposure = 1, environmentRotation = 0, view } = flags;
    this.#exposure.valueAsNumber = Math.log2(exposure);
    this.#rotation.valueAsNumber = environmentRotation - 360 * Math.floor(environmentRotation / 360);
    this.#rotation.disabled = isDemo && shown === undefined;
    setText('exposure-value', `×${exposure}`);
    setText('rotation-value', `${environmentRotation}°`);
    element<HTMLFieldSetElement>('lit').disabled = view === 'base-color';
  }
}
