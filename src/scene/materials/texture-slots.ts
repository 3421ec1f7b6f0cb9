// Gives a material's textures their bindings. WebGPU promises a shader 16 textures and 16 samplers, some of which are the
// scene's own, and glTF has 19 maps. So past the limit, maps share what is the same, and then the layers of arrays.
import { quote, RenderpipeError, type SamplerHandle } from '../../core.js';
import type { ModelSampler } from '../../model/index.js';
import type { TexturePlace } from '../shaders/textures.js';
import { MaterialBinding } from './program.js';
import { type AddedTexture, type BoundTexture, handleOf } from './texture.js';

/** What is left by the shadows, the environment and the backdrop. */
export const MAX_BOUND_TEXTURES = 13;
const MAX_BOUND_SAMPLERS = 13;

export interface WantedTexture {
  readonly texture: BoundTexture;
  readonly sampler: SamplerHandle;
  /** The material's code names its bindings, so it must have its own. */
  readonly isPinned: boolean;
}

/** The place of a texture that shares nothing, if it is the material's nth. */
export function ownPlace(index: number): TexturePlace {
  const texture = MaterialBinding.textures + 2 * index;
  return { texture, sampler: texture + 1 };
}

/** What one binding holds: a texture, or with several an array of them. */
interface Slot {
  readonly textures: BoundTexture[];
  readonly canPack: boolean;
}

/** The layers of an array all have its size, which is that of the widest and of the tallest. */
export const sizeToHold = (layers: readonly AddedTexture[]): [number, number] => [
  Math.max(...layers.map(({ width }) => width)),
  Math.max(...layers.map(({ height }) => height)),
];

/** What packing adds to the textures themselves, which stay. */
function texelsOf(textures: readonly BoundTexture[]): number {
  const [width, height] = sizeToHold(textures as AddedTexture[]);
  return textures.length > 1 ? width * height * textures.length : 0;
}

const isSrgb = ({ textures }: Slot): boolean => (textures[0] as AddedTexture).isSrgb;

/** Joins the two slots for which that takes the least memory. Returns whether any could be joined. */
function joinCheapest(slots: Slot[]): boolean {
  let best: { readonly kept: Slot; readonly joined: Slot; readonly cost: number } | undefined;
  const packable = slots.filter(({ canPack }) => canPack);
  for (const [index, kept] of packable.entries()) {
    for (const joined of packable.slice(index + 1)) {
      if (isSrgb(kept) !== isSrgb(joined)) continue;
      const cost =
        texelsOf([...kept.textures, ...joined.textures]) -
        texelsOf(kept.textures) -
        texelsOf(joined.textures);
      if (best === undefined || cost < best.cost) best = { kept, joined, cost };
    }
  }
  if (best === undefined) return false;
  best.kept.textures.push(...best.joined.textures);
  slots.splice(slots.indexOf(best.joined), 1);
  return true;
}

function tooMany(label: string, count: number, what: string, limit: number, advice: string): never {
  throw new RenderpipeError(
    'RP_UNSUPPORTED',
    `material ${quote(label)} needs ${count} ${what}, and the limit is ${limit}. ${advice}`,
  );
}

/** In the order in which they are given up. With the last, only the nine ways to wrap are left. */
const COMMON_FILTERS: readonly Partial<ModelSampler>[] = [
  { minFilter: 'linear', mipmapFilter: 'linear' },
  { magFilter: 'linear' },
];

/** While there are more samplers than bindings, the last maps give up their own filters. None changes how it wraps. */
export function withFewerSamplers(
  wanted: readonly WantedTexture[],
  changed: (sampler: SamplerHandle, change: Partial<ModelSampler>) => SamplerHandle,
): WantedTexture[] {
  const fewer = [...wanted];
  const count = (): number => new Set(fewer.map((each) => (each.isPinned ? each : each.sampler))).size;
  for (const filters of COMMON_FILTERS) {
    for (let index = fewer.length - 1; index >= 0 && count() > MAX_BOUND_SAMPLERS; index--) {
      const each = fewer[index];
      if (!each.isPinned) fewer[index] = { ...each, sampler: changed(each.sampler, filters) };
    }
  }
  return fewer;
}

export interface SharedSlots {
  /** For each texture that was wanted. */
  readonly places: readonly TexturePlace[];
  /** By their bindings. A binding with several textures is for an array with those layers. */
  readonly textures: ReadonlyMap<number, readonly BoundTexture[]>;
  readonly samplers: ReadonlyMap<number, SamplerHandle>;
}

/** For a material with more than `MAX_BOUND_TEXTURES`. */
export function shareSlots(label: string, wanted: readonly WantedTexture[]): SharedSlots {
  const pinned = wanted.filter(({ isPinned }) => isPinned);
  const others = wanted.filter(({ isPinned }) => !isPinned);
  const images = new Map(others.map(({ texture }) => [handleOf(texture), texture]));
  // A copy of what a view or the user's own code draws would go stale.
  const slots = [...images.values()].map((texture) => ({
    textures: [texture],
    canPack: typeof texture !== 'number' && texture.isUploaded,
  }));
  while (pinned.length + slots.length > MAX_BOUND_TEXTURES) {
    if (joinCheapest(slots)) continue;
    const advice =
      'Only images from `addTexture` or a model, read with their `sample` functions, can share a binding.';
    tooMany(label, pinned.length + slots.length, 'bindings for textures', MAX_BOUND_TEXTURES, advice);
  }
  const shared = [...new Set(others.map(({ sampler }) => sampler))];
  if (pinned.length + shared.length > MAX_BOUND_SAMPLERS)
    tooMany(
      label,
      pinned.length + shared.length,
      'samplers',
      MAX_BOUND_SAMPLERS,
      'Give some maps the same wrapping.',
    );

  const firstSlot = ownPlace(pinned.length).texture;
  const firstSampler = firstSlot + slots.length;
  const textures = new Map(slots.map((slot, index) => [firstSlot + index, slot.textures]));
  const samplers = new Map(shared.map((sampler, index) => [firstSampler + index, sampler]));
  const places = wanted.map((each): TexturePlace => {
    if (each.isPinned) {
      const place = ownPlace(pinned.indexOf(each));
      textures.set(place.texture, [each.texture]);
      samplers.set(place.sampler, each.sampler);
      return place;
    }
    const image = images.get(handleOf(each.texture)) as BoundTexture;
    const index = slots.findIndex((slot) => slot.textures.includes(image));
    const layers = slots[index].textures;
    return {
      texture: firstSlot + index,
      sampler: firstSampler + shared.indexOf(each.sampler),
      isShared: true,
      ...(layers.length > 1 && { layer: layers.indexOf(image) }),
    };
  });
  return { places, textures, samplers };
}
