// Changes what an instance plays. Its record holds one clip of layer 0, or a cross-fade between two. For anything more,
// that layer moves to the instance's extras, and it moves back with the first `play` that fits the record again.
import { Loops, NONE } from '../kernels/constants.js';
import { InstancePlay } from '../kernels/layouts.js';
import type { BlendChange, ClipLayer, LayerChange } from './clip-layer.js';
import type { InstanceStore } from './instance-store.js';

/** The checked arguments of `play`. */
export interface PlayChange {
  readonly clip: number;
  readonly layer: number;
  readonly fade: number;
  readonly loop: boolean;
  time: number;
  speed: number;
}

function isFading({ plays: { doubles } }: InstanceStore, slot: number, now: number): boolean {
  const at = slot * InstancePlay.length;
  const seconds = doubles[(at + InstancePlay.fadeLength) >> 1];
  return seconds > 0 && Math.round((now - doubles[(at + InstancePlay.fadeStart) >> 1]) * 1e6) / 1e6 < seconds;
}

const isInRecord = ({ extras }: InstanceStore, slot: number, layer: number): boolean =>
  layer === 0 && (extras.size === 0 || extras.get(slot)?.findLayer(0) === undefined);

/** Leaves the record with the rest pose. */
function moveOutOfRecord(store: InstanceStore, slot: number, layer: ClipLayer, now: number): void {
  const at = slot * InstancePlay.length;
  const word = (field: number): number => store.plays.words[at + field];
  const double = (field: number): number => store.plays.doubles[(at + field) >> 1];
  const loops = (bit: number): boolean => (word(InstancePlay.flags) & bit) !== 0;
  const start = double(InstancePlay.fadeStart);
  const seconds = isFading(store, slot, now) ? double(InstancePlay.fadeLength) : 0;
  if (seconds > 0) {
    const old = layer.add(
      word(InstancePlay.oldClip),
      double(InstancePlay.oldOrigin),
      double(InstancePlay.oldSpeed),
      loops(Loops.oldClip),
    );
    old.weight.fadeTo(1, start, 0).fadeTo(0, start, seconds);
    old.isLeaving = true;
  }
  layer
    .add(word(InstancePlay.clip), double(InstancePlay.origin), double(InstancePlay.speed), loops(Loops.clip))
    .weight.fadeTo(1, start, seconds);
  store.play(slot, NONE, now, 0, 0, false, 0);
}

function openLayer(store: InstanceStore, slot: number, number: number, now: number): ClipLayer {
  const extras = store.extend(slot);
  const found = extras.findLayer(number);
  if (found) return found;
  const layer = extras.addLayer(number);
  if (number === 0) moveOutOfRecord(store, slot, layer, now);
  return layer;
}

function closeLayer(store: InstanceStore, slot: number, layer: ClipLayer): void {
  if (layer.clips.length === 0 && layer.isPlain) store.extend(slot).removeLayer(layer);
  store.review(slot);
}

export function playClip(store: InstanceStore, slot: number, change: PlayChange, now: number): void {
  const { clip, time, speed, loop, fade } = change;
  if (isInRecord(store, slot, change.layer) && (fade === 0 || !isFading(store, slot, now))) {
    store.play(slot, clip, now, time, speed, loop, fade);
    return;
  }
  const layer = openLayer(store, slot, change.layer, now);
  layer.leave(now, fade);
  const { clips } = layer;
  if (
    layer.number === 0 &&
    layer.isPlain &&
    clips.length <= 1 &&
    clips.every(({ weight }) => weight.from === 1)
  ) {
    const old = clips.pop();
    if (old) store.play(slot, old.clip, 0, old.origin, old.speed, old.loops, 0);
    store.play(slot, clip, now, time, speed, loop, fade);
  } else layer.add(clip, time - speed * now, speed, loop).weight.fadeTo(1, now, fade);
  closeLayer(store, slot, layer);
}

export function blendClip(store: InstanceStore, slot: number, change: BlendChange, now: number): void {
  const layer = openLayer(store, slot, change.layer, now);
  layer.blend(change, now);
  closeLayer(store, slot, layer);
}

export function seekClips(
  store: InstanceStore,
  slot: number,
  number: number,
  time: number,
  now: number,
): void {
  if (isInRecord(store, slot, number)) {
    store.seek(slot, now, time);
    return;
  }
  const layer = openLayer(store, slot, number, now);
  layer.seek(time, now);
  closeLayer(store, slot, layer);
}

export function changeLayer(store: InstanceStore, slot: number, change: LayerChange, now: number): void {
  const layer = openLayer(store, slot, change.layer, now);
  layer.set(change, now);
  closeLayer(store, slot, layer);
}
