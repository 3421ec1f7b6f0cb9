import type { Panorama } from '../api.js';

/** Takes row `y` as RGB. It may change the numbers, and does not keep the array. */
export type RowSink = (y: number, row: Float32Array) => void;

/** A panorama whose size has been checked. It is decoded row by row, so a large one is never in memory whole. */
export interface PanoramaRows {
  readonly width: number;
  readonly height: number;
  /** Gives each row at most once, in any order. A row that it leaves out is black. */
  decode(sink: RowSink): void;
}

export function rowsOf({ width, height, pixels }: Panorama): PanoramaRows {
  const channels = pixels.length / (width * height);
  return {
    width,
    height,
    decode(sink) {
      const row = new Float32Array(width * 3);
      for (let y = 0, from = 0; y < height; y++) {
        for (let to = 0; to < row.length; to += 3, from += channels) {
          row[to] = pixels[from];
          row[to + 1] = pixels[from + 1];
          row[to + 2] = pixels[from + 2];
        }
        sink(y, row);
      }
    },
  };
}
