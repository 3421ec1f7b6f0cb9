// The clips, variants and cameras of the models that are shown, each with the flag's value that picks it.
import { printable } from '../../index.js';
import { placedCamerasOf } from '../../model/index.js';
import type { Model } from '../../scene/index.js';
import { type Choices, choose, chooseClips } from '../../studio/choices.js';
import type { Item } from './dom.js';
import type { ViewerFlags } from './manifest.js';
import type { Motion } from './playback.js';

export type PartFlag = 'animation' | 'variant' | 'camera';
export type Part = Item<string | undefined>;

interface Kind {
  /** The item that picks none. */
  readonly none: Omit<Part, 'isChosen'>;
  partsOf(model: Model): readonly { readonly name: string; readonly duration?: number }[];
  /** Whether those choices have a model's part of that index. */
  has(choices: Choices, models: readonly Model[], model: number, index: number): boolean;
}

const KINDS: Record<PartFlag, Kind> = {
  animation: {
    none: { label: 'None', value: 'none' },
    partsOf: ({ clips }) => clips,
    has: ({ clips }, _, model, index) => clips[model] === index,
  },
  variant: {
    none: { label: 'Default', value: undefined },
    partsOf: ({ variants = [] }) => variants.map((name) => ({ name })),
    has: ({ variants }, _, model, index) => variants[model] === index,
  },
  camera: {
    none: { label: 'Automatic', value: undefined },
    partsOf: placedCamerasOf,
    has: ({ fileCamera }, models, model, index) =>
      fileCamera?.model === model && fileCamera.node === placedCamerasOf(models[model])[index].node,
  },
};

/** Finding a part's value searches all the others, so a file with thousands would block the page. */
const MOST_LISTED = 1000;

/** To `render`, `all` means every variant. */
const isUsable = (name: string): boolean => printable(name) === name && !/^\s*(all)?\s*$/i.test(name);

export function listParts(flag: PartFlag, models: readonly Model[], flags: ViewerFlags): Part[] {
  const { none, partsOf, has } = KINDS[flag];
  const chosen = choose(models, flags);
  const parts = new Map<string, Part>();
  models.forEach((model, place) => {
    for (const [index, { name, duration }] of partsOf(model).slice(0, MOST_LISTED).entries()) {
      // A name reads best in the command, but it may be repeated, or look like another part's index.
      const value = [...(isUsable(name) ? [name] : []), String(index)].find((tried) =>
        has(choose(models, { ...flags, [flag]: tried }), models, place, index),
      );
      if (value === undefined || parts.has(value)) continue;
      const length = duration === undefined ? '' : ` (${Number(duration.toFixed(2))} s)`;
      const label = (printable(name) || `Unnamed ${index}`) + length;
      parts.set(value, { label, value, isChosen: has(chosen, models, place, index) });
    }
  });
  const listed = [...parts.values()];
  return [{ ...none, isChosen: !listed.some(({ isChosen }) => isChosen) }, ...listed];
}

export function motionOf(models: readonly Model[], { animation }: ViewerFlags, isDemo: boolean): Motion {
  const durations = chooseClips(models, animation).flatMap((clip, model) =>
    clip === null ? [] : models[model].clips[clip].duration,
  );
  return { duration: Math.max(0, ...durations), outlastsClip: isDemo || new Set(durations).size > 1 };
}
