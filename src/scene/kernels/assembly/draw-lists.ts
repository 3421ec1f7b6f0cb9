// Turns the rows that passed a cull into a `DrawList` and its draws. Segments are in draw order already, so only
// blended rows are sorted.
import { PassBit, RowFlag } from '../constants.js';
import { Draw, DrawList, Frustum, RowBounds, Segment, SortItem } from '../layouts.js';
import { groupOf } from './rows.js';
import { VECTOR } from './vector.js';

/**
 * Adds draws for the list's next rows, which are written already.
 * @inline
 */
function addDraws(list: usize, draws: usize, key: u32, count: u32, merges: bool): void {
  const first = load<u32>(list + DrawList.rowCount);
  const drawCount = load<u32>(list + DrawList.drawCount);
  let draw = draws + drawCount * Draw.length;
  store<u32>(list + DrawList.rowCount, first + count);
  if (merges && drawCount > 0 && load<u32>(draw - Draw.length + Draw.key) === key) {
    draw -= Draw.length;
    store<u32>(draw + Draw.instanceCount, load<u32>(draw + Draw.instanceCount) + count);
    return;
  }
  const added: u32 = merges ? 1 : count;
  for (let index: u32 = 0; index < added; index++, draw += Draw.length) {
    store<u32>(draw + Draw.key, key);
    store<u32>(draw + Draw.firstInstance, first + index);
    store<u32>(draw + Draw.instanceCount, merges ? count : 1);
  }
  store<u32>(list + DrawList.drawCount, drawCount + added);
}

/**
 * Lists the rows of a segment that passed and wind one way. Returns whether any that passed is mirrored. It may write one
 * row past those that it counts.
 * @inline
 */
function listSegment(
  segment: usize,
  passed: usize,
  mirrored: u32,
  merges: bool,
  list: usize,
  draws: usize,
): bool {
  const mask = RowFlag.live | RowFlag.mirrored;
  const wanted = RowFlag.live | (mirrored * RowFlag.mirrored);
  const first = list + DrawList.length + load<u32>(list + DrawList.rowCount) * 4;
  let out = first;
  let all: i32 = 0;
  let row = load<u32>(segment + Segment.row);
  const end = row + load<u32>(segment + Segment.rowCount);
  while (row < end) {
    // Neighbours are mostly all seen or all unseen.
    if (row + 16 <= end) {
      const flags = v128.and(v128.load(passed + row), i8x16.splat(<i8>mask));
      if (!v128.any_true(flags)) {
        row += 16;
        continue;
      }
      if (i8x16.all_true(i8x16.eq(flags, i8x16.splat(<i8>wanted)))) {
        let rows = i32x4.add(i32x4.splat(row), i32x4(0, 1, 2, 3));
        for (const last = out + 4 * VECTOR; out < last; out += VECTOR) {
          v128.store(out, rows);
          rows = i32x4.add(rows, i32x4.splat(4));
        }
        row += 16;
        continue;
      }
    }
    for (const stop = min<u32>(row + 16, end); row < stop; row++) {
      const flags = <i32>load<u8>(passed + row);
      store<u32>(out, row);
      out += <u32>((flags & mask) === wanted) * 4;
      all |= flags;
    }
  }
  if (out > first)
    addDraws(list, draws, load<u32>(segment + Segment.batch) * 2 + mirrored, (out - first) / 4, merges);
  return (all & RowFlag.mirrored) !== 0;
}

/** @inline */
function clearList(list: usize): void {
  store<u32>(list + DrawList.rowCount, 0);
  store<u32>(list + DrawList.drawCount, 0);
}

/** Lists the rows of the opaque or the shadow pass. With `merges`, the copies of a mesh share an instanced draw. */
export function listRows(
  segments: usize,
  count: u32,
  pass: i32,
  passed: usize,
  merges: bool,
  list: usize,
  draws: usize,
): void {
  clearList(list);
  for (let segment = segments; segment < segments + count * Segment.length; segment += Segment.length) {
    if ((load<i32>(segment + Segment.passes) & pass) === 0) continue;
    if (listSegment(segment, passed, 0, merges, list, draws))
      listSegment(segment, passed, 1, merges, list, draws);
  }
}

/** A number that falls as the centre of a row's box gets farther from the eye. */
function nearnessOf(frustum: usize, bounds: usize, row: u32): u32 {
  const centers = groupOf(bounds, row) + (row & 3) * 8;
  const back = frustum + Frustum.rotation + 24;
  const x = (load<f64>(centers + RowBounds.centerX) - load<f64>(frustum + Frustum.eye)) * load<f32>(back);
  const y =
    (load<f64>(centers + RowBounds.centerY) - load<f64>(frustum + Frustum.eye + 8)) * load<f32>(back + 4);
  const z =
    (load<f64>(centers + RowBounds.centerZ) - load<f64>(frustum + Frustum.eye + 16)) * load<f32>(back + 8);
  // The bits of a float that is not negative rise with its value.
  return 0x7fffffff - reinterpret<u32>(max<f32>(<f32>-(x + y + z), 0));
}

const DIGITS: usize = 256;

/** One round of a radix sort, on a byte of the depth. It is stable, so that ties keep the draw order. */
function sortByDigit(from: usize, to: usize, bytes: usize, digit: usize, starts: usize): void {
  for (let at = starts; at < starts + DIGITS * 4; at += VECTOR) v128.store(at, i32x4.splat(0));
  for (let item = from; item < from + bytes; item += SortItem.length) {
    const start = starts + <usize>load<u8>(item + SortItem.depth + digit) * 4;
    store<u32>(start, load<u32>(start) + SortItem.length);
  }
  for (let at = starts, next = to; at < starts + DIGITS * 4; at += 4) {
    const size = load<u32>(at);
    store<u32>(at, next);
    next += size;
  }
  for (let item = from; item < from + bytes; item += SortItem.length) {
    const start = starts + <usize>load<u8>(item + SortItem.depth + digit) * 4;
    v128.store(load<u32>(start), v128.load(item));
    store<u32>(start, load<u32>(start) + SortItem.length);
  }
}

/** Lists blended rows from back to front. The scratch needs 256 words, and two `SortItem`s for each blended row. */
export function listBlendedRows(
  segments: usize,
  count: u32,
  frustum: usize,
  bounds: usize,
  passed: usize,
  merges: bool,
  list: usize,
  draws: usize,
  scratch: usize,
): void {
  const items = scratch + DIGITS * 4;
  let end = items;
  for (let segment = segments; segment < segments + count * Segment.length; segment += Segment.length) {
    const passes = load<i32>(segment + Segment.passes);
    if ((passes & PassBit.blended) === 0) continue;
    const first = load<u32>(segment + Segment.row);
    for (let row = first; row < first + load<u32>(segment + Segment.rowCount); row++) {
      const flags = <i32>load<u8>(passed + row);
      if (flags === 0) continue;
      store<u32>(end + SortItem.depth, nearnessOf(frustum, bounds, row));
      store<u32>(end + SortItem.row, row);
      store<u32>(
        end + SortItem.key,
        load<u32>(segment + Segment.batch) * 2 + <u32>((flags & RowFlag.mirrored) !== 0),
      );
      store<u32>(end + SortItem.merges, <u32>(merges && (passes & PassBit.drawsTwice) === 0));
      end += SortItem.length;
    }
  }
  for (let digit: usize = 0; digit < 4; digit += 2) {
    sortByDigit(items, end, end - items, digit, scratch);
    sortByDigit(end, items, end - items, digit + 1, scratch);
  }
  clearList(list);
  for (let item = items; item < end; item += SortItem.length) {
    store<u32>(
      list + DrawList.length + load<u32>(list + DrawList.rowCount) * 4,
      load<u32>(item + SortItem.row),
    );
    addDraws(list, draws, load<u32>(item + SortItem.key), 1, load<u32>(item + SortItem.merges) !== 0);
  }
}
