// Makes an EnvironmentImage from a panorama's rows: the background, and every tile of the atlas.
import type { EnvironmentImage, Panorama } from '../api.js';
import { roughnessOf, SHELVES } from '../atlas.js';
import type { PanoramaRows } from '../formats/rows.js';
import { allocateImage, imageIn } from '../image.js';
import { fromSeries, toSeries } from './fourier.js';
import { analyze, synthesize } from './harmonics.js';
import { DEGREES, ggxGains } from './lobes.js';
import { LARGEST_TEXEL, packTile } from './pack.js';
import { Resampler, resample } from './resample.js';
import { emptySeries, type RowSeries, TERM } from './series.js';

/** 32 MiB of texels. */
const MAX_BACKGROUND = { width: 4096, height: 2048 } as const;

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

/** Sums over rows are a little off near the poles. Dividing by what they make of white keeps a constant constant. */
function normalize({ height, orders, terms }: RowSeries, white: RowSeries): void {
  for (let y = 0; y < height; y++) {
    const gain = 1 / white.terms[y * TERM];
    for (let at = y * orders * TERM; at < (y + 1) * orders * TERM; at++) terms[at] *= gain;
  }
}

function fillAtlas({ atlas, scale }: EnvironmentImage, panorama: Panorama): void {
  const [{ rows: height }, ...lobeShelves] = SHELVES;
  const mirror = resample(panorama, 2 * height, height);
  packTile(mirror, 1 / scale, atlas, 0, 0);

  const white = emptySeries(height, 1);
  white.terms.fill(1);
  const [harmonics, whiteHarmonics] = [analyze(toSeries(mirror, DEGREES), DEGREES), analyze(white, DEGREES)];
  // Tiles of one size share their Legendre functions.
  for (const { first, count, top, rows, pitch } of lobeShelves) {
    const gains = ggxGains(Array.from({ length: count }, (_, column) => roughnessOf(first + column) ** 2));
    const whites = synthesize(whiteHarmonics, rows, gains);
    for (const [column, series] of synthesize(harmonics, rows, gains).entries()) {
      normalize(series, whites[column]);
      packTile(fromSeries(series), 1 / scale, atlas, column * pitch, top);
    }
  }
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
  fillAtlas(image, background);
  return words;
}
