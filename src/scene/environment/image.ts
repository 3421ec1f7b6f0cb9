// An EnvironmentImage is one array of words, so that the disk cache can keep it as it is.
import { refuse } from '../game/checks.js';
import type { EnvironmentImage, EnvironmentTexels } from './api.js';
import { ATLAS_HEIGHT, ATLAS_WIDTH } from './atlas.js';

const Word = { scaleExponent: 0, backgroundWidth: 1, backgroundHeight: 2, atlas: 4 } as const;
const BACKGROUND = Word.atlas + ATLAS_WIDTH * ATLAS_HEIGHT;

/** The words of a black image, whose `scale` is 2 to the power of `scaleExponent`. */
export function allocateImage(scaleExponent: number, width: number, height: number): Uint32Array {
  const words = new Uint32Array(BACKGROUND + width * height);
  words[Word.scaleExponent] = scaleExponent;
  words[Word.backgroundWidth] = width;
  words[Word.backgroundHeight] = height;
  return words;
}

export function imageIn(words: Uint32Array): EnvironmentImage {
  const texelsAt = (start: number, width: number, height: number): EnvironmentTexels =>
    Object.freeze({ width, height, texels: words.subarray(start, start + width * height) });
  return Object.freeze({
    scale: 2 ** (words[Word.scaleExponent] | 0),
    atlas: texelsAt(Word.atlas, ATLAS_WIDTH, ATLAS_HEIGHT),
    background: texelsAt(BACKGROUND, words[Word.backgroundWidth], words[Word.backgroundHeight]),
  });
}

const isWhole = (part: EnvironmentTexels | undefined): boolean =>
  part?.texels instanceof Uint32Array && part.texels.length === part.width * part.height;

/** Refuses what `loadEnvironment` did not make. A copy that `postMessage` made passes. */
export function checkEnvironmentImage(name: string, image: EnvironmentImage): EnvironmentImage {
  const fits =
    isWhole(image?.atlas) &&
    isWhole(image.background) &&
    image.atlas.width === ATLAS_WIDTH &&
    image.atlas.height === ATLAS_HEIGHT &&
    Number.isFinite(image.scale);
  return fits ? image : refuse(name, image, 'the result of `await loadEnvironment(source)`');
}
