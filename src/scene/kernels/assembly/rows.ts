// Writes rows: their boxes for culling, and their records for the GPU.
import { RowFlag } from '../constants.js';
import { GpuRow, PlacedRow, RowBounds, Transform, WorldBox } from '../layouts.js';
import { storePacked, translationOf } from './transform.js';
import { demote, promoteHigh } from './vector.js';

/** @inline */
export function groupOf(bounds: usize, row: u32): usize {
  return bounds + (row >> 2) * RowBounds.length;
}

/** @inline */
export function storeFlags(bounds: usize, row: u32, flags: i32): void {
  store<i32>(groupOf(bounds, row) + RowBounds.flags + (row & 3) * 4, flags);
}

/** @inline */
export function storeBounds(bounds: usize, row: u32, transform: usize, box: usize, flags: i32): void {
  const doubles = groupOf(bounds, row) + (row & 3) * 8;
  const floats = groupOf(bounds, row) + (row & 3) * 4;
  store<u64>(doubles + RowBounds.centerX, load<u64>(box + WorldBox.center));
  store<u64>(doubles + RowBounds.centerY, load<u64>(box + WorldBox.center + 8));
  store<u64>(doubles + RowBounds.centerZ, load<u64>(box + WorldBox.center + 16));
  store<u32>(floats + RowBounds.extentX, load<u32>(box + WorldBox.extent));
  store<u32>(floats + RowBounds.extentY, load<u32>(box + WorldBox.extent + 4));
  store<u32>(floats + RowBounds.extentZ, load<u32>(box + WorldBox.extent + 8));
  store<i32>(
    floats + RowBounds.flags,
    flags | ((load<i32>(transform + Transform.mirrors) >> 31) & RowFlag.mirrored),
  );
}

/** @inline */
export function storeGpuRow(out: usize, transform: usize, tint: v128, deformer: i32, pose: i32): void {
  const low = translationOf(transform, 0);
  const high = translationOf(transform, 1);
  const rounded = demote(low, high);
  const lost = demote(
    f64x2.sub(low, f64x2.promote_low_f32x4(rounded)),
    f64x2.sub(high, promoteHigh(rounded)),
  );
  const x = v128.load(transform + Transform.x);
  storePacked(out, x, v128.load(transform + Transform.y), v128.load(transform + Transform.z), rounded);
  v128.store(out + GpuRow.remainder, i32x4.replace_lane(lost, 3, deformer));
  v128.store(out + GpuRow.tint, i32x4.replace_lane(tint, 3, pose));
}

/** Writes the rows that components have placed. */
export function placeRows(first: usize, count: u32, bounds: usize, gpuRows: usize, rowNumbers: usize): void {
  for (let index: u32 = 0; index < count; index++) {
    const placed = first + index * PlacedRow.length;
    const row = load<u32>(placed + PlacedRow.row);
    const transform = placed + PlacedRow.transform;
    storeBounds(bounds, row, transform, placed + PlacedRow.box, load<i32>(placed + PlacedRow.flags));
    storeGpuRow(gpuRows + index * GpuRow.length, transform, v128.load(placed + PlacedRow.tint), 0, 0);
    store<u32>(rowNumbers + index * 4, row);
  }
}

/** Takes rows out of use. */
export function clearRows(bounds: usize, first: u32, count: u32): void {
  for (let row = first; row < first + count; row++) storeFlags(bounds, row, 0);
}
