// Makes an EnvironmentImage from a panorama's rows: the background, and every tile of the atlas.
import type { Panorama } from '../api.js';
import {
  FIRST_ALPHA,
  FIRST_GGX,
  FIRST_SHEEN,
  GGX_TILES_PER_OCTAVE,
  LAST_GGX,
  LAST_SHEEN,
  MIRROR_ROWS,
  placeOf,
  SHEEN_TILES_PER_OCTAVE,
} from '../atlas.js';
import type { PanoramaRows } from '../formats/rows.js';
import { allocateImage, imageIn } from '../image.js';
import { blur } from './blur.js';
import { fromSeries, toSeries } from './fourier.js';
import { analyze, synthesize } from './harmonics.js';
import { DEGREES, Lobes } from './lobes.js';
import { LARGEST_TEXEL, packTile } from './pack.js';
import { Resampler, resample } from './resample.js';
import { emptySeries, type RowSeries, TERM } from './series.js';

/** 32 MiB of texels. */
const MAX_BACKGROUND = { width: 4096, height: 2048 } as const;

/**
 * Tile 1 is too sharp for the harmonics. Its lobe is this share of the next tile's, which has the same tail, and for
 * the rest a Gaussian whose deviation is this many times its alpha.
 */
const GLOSSY = { tailShare: 0.3, deviation: 1.4 } as const;

/** Anything brighter counts as infinite: programs write the largest float for that, and its sums would overflow. */
const BRIGHTEST = 1e30;

/** NaN and negative numbers become 0, and infinity becomes the row's largest number. Returns that. */
function repair(row: Float32Array): number {
  let largest = 0;
  let hasInfinity = false;
  for (let at = 0; at < row.length; at++) {
    const value = row[at];
    if (!(value >= 0)) row[at] = 0;
    else if (value > BRIGHTEST) hasInfinity = true;
    else if (value > largest) largest = value;
  }
  if (hasInfinity) for (let at = 0; at < row.length; at++) row[at] = Math.min(row[at], largest);
  return largest;
}

function gainsOf(lobes: Lobes, tile: number): Float64Array {
  const degrees = Math.min(2 * placeOf(tile).rows, DEGREES);
  if (tile <= LAST_GGX) return lobes.ggx(2 ** ((tile - LAST_GGX) / GGX_TILES_PER_OCTAVE), degrees);
  return lobes.sheen(tile === FIRST_SHEEN ? 0 : 2 ** ((tile - LAST_SHEEN) / SHEEN_TILES_PER_OCTAVE), degrees);
}

/** Sums over rows are a little off near the poles. Dividing by what they make of white keeps a constant constant. */
function normalize({ height, orders, terms }: RowSeries, white: RowSeries): void {
  for (let y = 0; y < height; y++) {
    const gain = 1 / white.terms[y * TERM];
    for (let at = y * orders * TERM; at < (y + 1) * orders * TERM; at++) terms[at] *= gain;
  }
}

/** The tiles from `FIRST_GGX` on. */
function convolve(series: RowSeries): Panorama[] {
  const lobes = new Lobes();
  const white = emptySeries(series.height, 1);
  white.terms.fill(1);
  const [harmonics, whiteHarmonics] = [analyze(series, DEGREES), analyze(white, DEGREES)];
  const tiles = Array.from({ length: LAST_SHEEN + 1 - FIRST_GGX }, (_, index) => FIRST_GGX + index);
  // Tiles of one size share their Legendre functions.
  return [...new Set(tiles.map((tile) => placeOf(tile).rows))].flatMap((rows) => {
    const gains = tiles.filter((tile) => placeOf(tile).rows === rows).map((tile) => gainsOf(lobes, tile));
    const whites = synthesize(whiteHarmonics, rows, gains);
    return synthesize(harmonics, rows, gains).map((result, index) => {
      normalize(result, whites[index]);
      return fromSeries(result);
    });
  });
}

function glossyTile(series: RowSeries, next: Panorama): Panorama {
  const tile = fromSeries(blur(series, (GLOSSY.deviation * FIRST_ALPHA) / 2));
  const { pixels } = tile;
  const tail = resample(next, tile.width, tile.height).pixels;
  for (let at = 0; at < pixels.length; at++) pixels[at] += GLOSSY.tailShare * (tail[at] - pixels[at]);
  return tile;
}

/** Returns the image's words. */
export function filterPanorama(rows: PanoramaRows): Uint32Array {
  const background = new Resampler(
    rows,
    Math.min(rows.width, MAX_BACKGROUND.width),
    Math.min(rows.height, MAX_BACKGROUND.height),
  );
  let largest = 0;
  rows.decode((y, row) => {
    largest = Math.max(largest, repair(row));
    background.addRow(y, row);
  });
  // The brightest texel goes to the top of the format's range, which leaves the most of it for the darkest.
  const scaleExponent = largest > 0 ? Math.ceil(Math.log2(largest / LARGEST_TEXEL)) : 0;
  const words = allocateImage(scaleExponent, background.width + 2, background.height + 2);
  const image = imageIn(words);
  packTile(background, 1 / image.scale, image.background, 0, 0);

  const mirror = resample(background, 2 * MIRROR_ROWS, MIRROR_ROWS);
  const series = toSeries(mirror);
  const convolved = convolve(series);
  for (const [tile, panorama] of [mirror, glossyTile(series, convolved[0]), ...convolved].entries()) {
    const { left, top } = placeOf(tile);
    packTile(panorama, 1 / image.scale, image.atlas, left, top);
  }
  return words;
}
