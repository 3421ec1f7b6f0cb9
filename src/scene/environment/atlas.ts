// Where the filtered panoramas lie in the one texture that lit shaders read.
//
//   tiles 0-1     512 rows   a mirror, and GGX with alpha 1/128
//   tiles 2-5     256 rows   GGX from alpha 1/64, each tile's alpha being √2 times the last one's
//   tiles 6-9     128 rows
//   tiles 10-24    64 rows   GGX up to alpha 1, and then sheen
//
// A mip chain would halve the size at each step, which leaves too few steps to blend between and too few texels for a
// rough highlight. Each tile is equirectangular, and has a border of one texel that continues it around the sphere.

/** The first tile of the series of GGX lobes, and the last. */
export const FIRST_GGX = 2;
export const LAST_GGX = 14;
export const FIRST_SHEEN = 15;
export const LAST_SHEEN = 24;

/** Both series start at this alpha. Below it, the tiles are evenly spaced in alpha, down to 0. */
export const FIRST_ALPHA = 1 / 64;
export const GGX_TILES_PER_OCTAVE = (LAST_GGX - FIRST_GGX) / -Math.log2(FIRST_ALPHA);
export const SHEEN_TILES_PER_OCTAVE = (LAST_SHEEN - FIRST_SHEEN - 1) / -Math.log2(FIRST_ALPHA);

export const MIRROR_ROWS = 512;
export const ATLAS_WIDTH = 2056;
export const ATLAS_HEIGHT = 968;

/** The corner of a tile's border, and the rows inside it. `imageTile` in shaders.ts does the same sums. */
export function placeOf(tile: number): { left: number; top: number; rows: number } {
  const shelf = Math.min(Math.floor((tile + 2) / 4), 3);
  const rows = MIRROR_ROWS >> shelf;
  const column = tile - Math.max(4 * shelf - 2, 0);
  return { left: column * (2 * rows + 2), top: 2 * (MIRROR_ROWS - rows + shelf), rows };
}
