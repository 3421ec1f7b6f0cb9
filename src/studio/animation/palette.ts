// The colours of a GIF. A palette made anew for each frame flickers, and one made from the first frame lacks the colours
// of the model's back. So one palette lasts, and an entry gives way only to a colour that is needed far more.

/** Colours, each as `0xBBGGRR`, with how many pixels have it. */
export type Histogram = ReadonlyMap<number, number>;

/** The last of a GIF's 256 indices is kept for transparency. */
export const MAX_COLORS = 255;
const MAX_ROUNDS = 24;
/** A new entry must remove this many times the error that the loss of an old one adds. */
const HYSTERESIS = 3;
const GREEN_WEIGHT = 4;

const red = (color: number) => color & 255;
const green = (color: number) => (color >> 8) & 255;
const blue = (color: number) => color >> 16;

/** Squared, and weighted by how well the eye tells each channel's steps apart. */
export function distance(a: number, b: number): number {
  const r = red(a) - red(b);
  const g = green(a) - green(b);
  const l = blue(a) - blue(b);
  return 3 * r * r + GREEN_WEIGHT * g * g + 2 * l * l;
}

/** The mean of some colours. */
class Centroid {
  private red = 0;
  private green = 0;
  private blue = 0;
  count = 0;

  add(color: number, count: number): void {
    this.red += red(color) * count;
    this.green += green(color) * count;
    this.blue += blue(color) * count;
    this.count += count;
  }

  get color(): number {
    const mean = (sum: number) => Math.round(sum / this.count);
    return mean(this.red) | (mean(this.green) << 8) | (mean(this.blue) << 16);
  }
}

/** The colours of a frame that are nearest to one entry. */
class Cell {
  readonly colors: number[] = [];
  readonly counts: number[] = [];
  /** The error that the frame would gain without the entry. */
  worth = 0;

  /** The mean of the colours that are nearer to `color` than to `rival`. */
  meanNear(color: number, rival?: number): number {
    const centroid = new Centroid();
    this.colors.forEach((each, at) => {
      if (rival === undefined || distance(each, color) < distance(each, rival))
        centroid.add(each, this.counts[at]);
    });
    return centroid.count > 0 ? centroid.color : color;
  }

  /** A second entry for this cell, and the error that it would remove. */
  split(entry: number): { color: number; gain: number } {
    let [color, worst, gain] = [entry, 0, 0];
    this.colors.forEach((each, at) => {
      const error = this.counts[at] * distance(each, entry);
      if (error > worst) [color, worst] = [each, error];
    });
    color = this.meanNear(this.meanNear(color, entry), entry);
    this.colors.forEach((each, at) => {
      gain += this.counts[at] * Math.max(0, distance(each, entry) - distance(each, color));
    });
    return { color, gain };
  }
}

export class Palette {
  readonly colors: number[] = [];
  /** The entries' indices in the order of their green, and for each green where that order reaches it. */
  #byGreen: number[] = [];
  readonly #startOf = new Uint8Array(256);

  /** The index of the entry that is nearest to the colour, other than `except`. With no other, it is `except`. */
  nearest(color: number, except = -1): number {
    const { colors } = this;
    const byGreen = this.#byGreen;
    const start = this.#startOf[green(color)];
    let best = except;
    let least = 1 << 29;
    for (let direction = 1; direction >= -1; direction -= 2) {
      for (let at = direction > 0 ? start : start - 1; at >= 0 && at < byGreen.length; at += direction) {
        const index = byGreen[at];
        const gap = green(colors[index]) - green(color);
        if (GREEN_WEIGHT * gap * gap >= least) break;
        const away = distance(colors[index], color);
        if (away >= least || index === except) continue;
        least = away;
        best = index;
      }
    }
    return best;
  }

  /** Fits the palette to a frame, by splitting its worst cells. Returns whether an entry changed. */
  adapt(histogram: Histogram): boolean {
    if (histogram.size === 0) return false;
    const { colors } = this;
    // No frame has shown these entries, so they may still move to the middle of their cells, as in k-means.
    const fresh = new Set<number>();
    if (colors.length === 0) fresh.add(colors.push(histogram.keys().next().value as number) - 1);
    for (let round = 0, isSettled = false; round < MAX_ROUNDS && !isSettled; round++) {
      this.#sort();
      const cells = this.#cellsOf(histogram);
      for (const index of fresh) colors[index] = cells[index].meanNear(colors[index]);
      isSettled = !this.#split(cells, fresh);
    }
    this.#sort();
    return fresh.size > 0;
  }

  #sort(): void {
    const greenOf = (index: number) => green(this.colors[index]);
    this.#byGreen = [...this.colors.keys()].sort((a, b) => greenOf(a) - greenOf(b));
    for (let level = 0, at = 0; level < 256; level++) {
      while (at < this.colors.length && greenOf(this.#byGreen[at]) < level) at++;
      this.#startOf[level] = at;
    }
  }

  #cellsOf(histogram: Histogram): Cell[] {
    const { colors } = this;
    const cells = colors.map(() => new Cell());
    histogram.forEach((count, color) => {
      const index = this.nearest(color);
      const cell = cells[index];
      cell.colors.push(color);
      cell.counts.push(count);
      cell.worth +=
        count * (distance(color, colors[this.nearest(color, index)]) - distance(color, colors[index]));
    });
    return cells;
  }

  /** Gives the worst cells a second entry, in a free place or in that of an entry of little worth. */
  #split(cells: Cell[], fresh: Set<number>): boolean {
    const { colors } = this;
    const splits = cells.map((cell, index) => ({ index, ...cell.split(colors[index]) }));
    splits.sort((a, b) => b.gain - a.gain);
    const cheapestLast = [...cells.keys()].sort((a, b) => cells[b].worth - cells[a].worth);
    // The gains and worths of this round count on these entries.
    const needed = new Set<number>();
    const changes = new Map<number, number>();
    for (const { index, color, gain } of splits) {
      // A far smaller gain waits, since the halves of the worst cells may need the place more.
      if (gain === 0 || 4 * gain < splits[0].gain) break;
      if (changes.has(index)) continue;
      needed.add(index);
      let place: number | undefined = colors.length + changes.size;
      if (place >= MAX_COLORS) {
        do place = cheapestLast.pop();
        while (place !== undefined && needed.has(place));
        if (place === undefined || gain <= HYSTERESIS * cells[place].worth) break;
        needed.add(this.nearest(colors[place], place));
      }
      changes.set(place, color);
    }
    for (const [place, color] of changes) {
      colors[place] = color;
      fresh.add(place);
    }
    return changes.size > 0;
  }
}
