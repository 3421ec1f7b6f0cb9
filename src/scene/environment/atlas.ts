// Where the filtered panoramas lie in the one texture that lit shaders read.
//
//   tile 0      512 rows   a mirror
//   tiles 1-4   128 rows   GGX from roughness 1/4, each tile's alpha being √2 times the last one's
//   tiles 5-9    64 rows   GGX up to roughness 1
//
// A mip chain would halve the size at each step, which leaves too few steps to blend between and too few texels for a
// rough highlight. Each tile is equirectangular, and has a border of one texel that continues it around the sphere.

/** Tiles of one size lie side by side, on a shelf. */
function shelvesOf(...sizes: { rows: number; count: number }[]) {
  let [first, top] = [0, 0];
  return sizes.map(({ rows, count }) => {
    const shelf = { first, count, top, rows, pitch: 2 * rows + 2 };
    first += count;
    top += rows + 2;
    return shelf;
  });
}

export const SHELVES = shelvesOf({ rows: 512, count: 1 }, { rows: 128, count: 4 }, { rows: 64, count: 5 });
export const ATLAS_WIDTH = Math.max(...SHELVES.map(({ count, pitch }) => count * pitch));
export const ATLAS_HEIGHT = SHELVES.reduce((sum, { rows }) => sum + rows + 2, 0);

export const LAST_TILE = SHELVES.reduce((sum, { count }) => sum + count, -1);
/** That of tile 1. */
export const FIRST_ROUGHNESS = 0.25;
export const TILES_PER_OCTAVE = (LAST_TILE - 1) / -Math.log2(FIRST_ROUGHNESS);

/** For a tile from 1 on. */
export const roughnessOf = (tile: number): number => 2 ** ((tile - LAST_TILE) / TILES_PER_OCTAVE);
