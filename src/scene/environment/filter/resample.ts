// Changes a panorama's size and keeps its energy: a texel that is shrunk counts by its solid angle.
import type { Panorama } from '../api.js';

/** What a source texel adds to a target texel, along one axis. */
interface Share {
  readonly source: number;
  readonly target: number;
  readonly weight: number;
}

/** The integrals, up to `x`, of a texel's reconstruction filter. */
const box = (x: number): number => Math.min(Math.max(x + 0.5, 0), 1);
const tent = (x: number): number => (x < 0 ? Math.max(1 + x, 0) ** 2 / 2 : 1 - Math.max(1 - x, 0) ** 2 / 2);

function sharesOf(sources: number, targets: number, axis: 'longitude' | 'latitude'): Share[] {
  const isEnlarged = targets > sources;
  const integral = isEnlarged ? tent : box;
  return Array.from({ length: targets }, (_, target) => {
    const [start, end] = [(target * sources) / targets, ((target + 1) * sources) / targets];
    const shares: Share[] = [];
    for (let at = Math.floor(start) - 1; at <= end + 1; at++) {
      let weight = integral(end - at - 0.5) - integral(start - at - 0.5);
      if (weight <= 0) continue;
      if (axis === 'latitude' && !isEnlarged)
        weight *= Math.sin((Math.PI * (Math.max(at, start) + Math.min(at + 1, end))) / (2 * sources));
      const source = axis === 'longitude' ? (at + sources) % sources : Math.min(Math.max(at, 0), sources - 1);
      shares.push({ source, target, weight });
    }
    const total = shares.reduce((sum, { weight }) => sum + weight, 0);
    return shares.map((share) => ({ ...share, weight: share.weight / total }));
  }).flat();
}

function addScaled(sums: Float32Array, start: number, row: Float32Array, weight: number): void {
  for (let at = 0; at < row.length; at++) sums[start + at] += weight * row[at];
}

/** Builds an RGB panorama from the rows of one of another size, in any order. */
export class Resampler implements Panorama {
  readonly width: number;
  readonly height: number;
  readonly pixels: Float32Array;
  private readonly sources: Int32Array;
  private readonly targets: Int32Array;
  private readonly weights: Float64Array;
  private readonly sharesOfRow: Share[][];
  private readonly resized: Float32Array;

  constructor(source: Pick<Panorama, 'width' | 'height'>, width: number, height: number) {
    this.width = width;
    this.height = height;
    this.pixels = new Float32Array(3 * width * height);
    this.resized = new Float32Array(3 * width);
    const across = source.width === width ? [] : sharesOf(source.width, width, 'longitude');
    this.sources = Int32Array.from(across, (share) => 3 * share.source);
    this.targets = Int32Array.from(across, (share) => 3 * share.target);
    this.weights = Float64Array.from(across, (share) => share.weight);
    this.sharesOfRow = Array.from({ length: source.height }, () => []);
    for (const share of sharesOf(source.height, height, 'latitude'))
      this.sharesOfRow[share.source].push(share);
  }

  addRow(y: number, row: Float32Array): void {
    const resized = row.length === this.resized.length ? row : this.resize(row);
    for (const { target, weight } of this.sharesOfRow[y]) {
      const start = target * resized.length;
      if (weight === 1) this.pixels.set(resized, start);
      else addScaled(this.pixels, start, resized, weight);
    }
  }

  private resize(row: Float32Array): Float32Array {
    const { sources, targets, weights, resized } = this;
    resized.fill(0);
    for (let share = 0; share < weights.length; share++) {
      const from = sources[share];
      const to = targets[share];
      const weight = weights[share];
      resized[to] += weight * row[from];
      resized[to + 1] += weight * row[from + 1];
      resized[to + 2] += weight * row[from + 2];
    }
    return resized;
  }
}

export function resample(panorama: Panorama, width: number, height: number): Panorama {
  if (panorama.width === width && panorama.height === height) return panorama;
  const resampler = new Resampler(panorama, width, height);
  const length = 3 * panorama.width;
  for (let y = 0; y < panorama.height; y++)
    resampler.addRow(y, panorama.pixels.subarray(y * length, (y + 1) * length));
  return resampler;
}
