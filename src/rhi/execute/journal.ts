// Follows failed work to the readbacks that depend on it, so that they reject and never deliver wrong bytes.
//
// A step that did not run poisons what it would have written. A step that reads poison spreads it to what it writes,
// and a good step that overwrites poison clears it. A transfer can fail as late as on the GPU. So the planner only
// journals what each step reads and writes, and the poison is worked out from that, in submit order, once the GPU is
// done. An optional pass cannot wait that long to learn whether it reads poison, so it gets a forecast from the failures
// that are known by then.
import { type Address, i32, layout } from '../../memory/views.js';
import { Access, WRITES } from '../driver/driver.js';
import { mipSize } from '../formats.js';
import { failReadback } from '../readback-block.js';
import { ALL_TEXELS, EDGE, Step, Use } from '../record/list-row.js';
import { type Box, isReported, overlap, type Poison, without } from './poison.js';
import { Submission } from './timelines.js';
import type { TrackedResource } from './tracked-resource.js';
import { TrackedTexture } from './tracked-texture.js';
import { WordBuffer } from './word-buffer.js';

const Effect = {
  /** A shader or draw reads somewhere in the range. */
  read: 0,
  /** A copy reads all of it. */
  copy: 1,
  /** A copy or clear overwrites all of it. */
  replace: 2,
  /** Draws over what is there. */
  blend: 3,
  /**
   * A shader writes somewhere in the range. Nothing tells where, so it is trusted to clear poison once that is
   * reported.
   */
  store: 4,
} as const;

const UseRecord = layout('effect', 'start', 'end', 'texelsStart', 'texelsEnd');
const StepRecord = layout('usesEnd', 'stream', 'readback');
/**
 * The most failed steps that poison remembers. A simulation that fails in every frame would gather them without end.
 */
const MAX_FAILURES = 16;

interface AccessedBox extends Box {
  readonly tracked: TrackedResource;
  readonly effect: number;
}

/** The poison that resources will have once some journals are propagated, where it differs from what they have now. */
export type Forecast = Map<TrackedResource, Poison[]>;

function effectOf(access: number, isExact: boolean): number {
  if ((access & WRITES) === 0) return isExact ? Effect.copy : Effect.read;
  if (isExact) return Effect.replace;
  return access === Access.storageWrite ? Effect.store : Effect.blend;
}

/** Whether the step's output is wrong because of this poison. */
function dependsOn(box: AccessedBox, poison: Poison): boolean {
  if (box.effect === Effect.replace || !overlap(box, poison)) return false;
  if (box.effect === Effect.store) return !isReported(poison);
  return !(box.effect === Effect.read && poison.isRemainder && !(box.tracked instanceof TrackedTexture));
}

function willDependOnPoison(box: AccessedBox, forecast: Forecast): boolean {
  return (forecast.get(box.tracked) ?? box.tracked.poison).some((poison) => dependsOn(box, poison));
}

/** How often poison has been added to a resource. While this stays the same, those that had none still have none. */
let poisonings = 0;

function addPoison(tracked: TrackedResource, poison: Poison): void {
  tracked.poison = [...tracked.poison, poison];
  poisonings++;
}

/** For a new resource whose first contents never arrived. */
export function poisonWhole(tracked: TrackedResource, cause: string): void {
  const failures = [{ causes: [cause], isReported: false }];
  tracked.poison = [];
  addPoison(tracked, { low: [0, 0, 0], high: [tracked.extent, EDGE, EDGE], failures });
}

/** What the steps of one list read and write. It is reused for later lists, so that journalling makes no garbage. */
export class Journal {
  /** Whether it is already known that a step was skipped, or uses something with poison. */
  movesPoison = false;
  /** The value of `poisonings` before its first step. */
  private poisoningsBefore = 0;
  private readonly steps = new WordBuffer();
  private readonly uses = new WordBuffer();
  /** The resource of each use. */
  private readonly resources: TrackedResource[] = [];
  /** For each step: the submission that it went into, or the errors for which it was skipped. */
  private readonly outcomes: (Submission | readonly string[])[] = [];

  begin(): void {
    this.steps.length = this.uses.length = 0;
    this.movesPoison = false;
    this.poisoningsBefore = poisonings;
  }

  /** Records one use of the step that `endStep` will name. */
  addUse(tracked: TrackedResource, use: Address): void {
    const access = i32[use + Use.access];
    if (access === Access.none) return;
    this.movesPoison ||= tracked.poison.length > 0;
    const start = i32[use + Use.start];
    const count = i32[use + Use.count];
    if (!(tracked instanceof TrackedTexture)) {
      const isExact = (access & (Access.copySource | Access.copyTarget)) !== 0;
      this.addRecord(
        tracked,
        use,
        effectOf(access, isExact),
        start,
        isExact ? start + count : tracked.extent,
      );
      return;
    }
    const effect = effectOf(access, i32[use + Use.texelsEnd] !== 0);
    const { slices, isVolume } = tracked;
    const sliceCount = i32[use + Use.sliceCount];
    const levelsAtOnce = sliceCount === slices && !isVolume ? count : 1;
    for (let level = start; level < start + count; level += levelsAtOnce) {
      const first = level * slices + i32[use + Use.firstSlice];
      const length = isVolume ? Math.min(sliceCount, mipSize(slices, level)) : levelsAtOnce * sliceCount;
      this.addRecord(tracked, use, effect, first, first + length);
    }
  }

  endStep(step: Address, outcome: Submission | readonly string[]): void {
    const at = this.steps.extend(StepRecord.words);
    const { data } = this.steps;
    data[at + StepRecord.usesEnd] = this.uses.length;
    data[at + StepRecord.stream] = i32[step + Step.stream];
    data[at + StepRecord.readback] = i32[step + Step.readback];
    this.outcomes[at / StepRecord.words] = outcome;
    this.movesPoison ||= !(outcome instanceof Submission);
  }

  /** Call it when the GPU has finished the list, after doing so for all earlier lists. */
  propagatePoison(): void {
    const { data, length } = this.steps;
    for (let at = 0, first = 0; at < length; first = data[at + StepRecord.usesEnd], at += StepRecord.words) {
      const outcome = this.outcomes[at / StepRecord.words];
      const causes =
        outcome instanceof Submission ? outcome.causesFor(data[at + StepRecord.stream]) : outcome;
      const end = data[at + StepRecord.usesEnd];
      const mayMeetPoison = this.movesPoison || poisonings !== this.poisoningsBefore;
      if (causes !== undefined || (mayMeetPoison && this.meetsPoison(first, end)))
        propagateThroughStep(this.boxes(first, end), causes, data[at + StepRecord.readback]);
    }
  }

  /** Adds to `forecast` what `propagatePoison` will do, unless more steps fail. */
  addTo(forecast: Forecast): void {
    const { data, length } = this.steps;
    for (let at = 0, first = 0; at < length; first = data[at + StepRecord.usesEnd], at += StepRecord.words) {
      const outcome = this.outcomes[at / StepRecord.words];
      const boxes = this.boxes(first, data[at + StepRecord.usesEnd]);
      const fails =
        !(outcome instanceof Submission) || boxes.some((box) => willDependOnPoison(box, forecast));
      for (const { tracked, effect, low, high } of boxes) {
        if (effect === Effect.read || effect === Effect.copy) continue;
        const poison = without(forecast.get(tracked) ?? tracked.poison, { low, high });
        if (fails) poison.push({ low, high, failures: [{ causes: [], isReported: false }] });
        forecast.set(tracked, poison);
      }
    }
  }

  /** Whether any of its uses would depend on poison. */
  readsPoison(forecast: Forecast): boolean {
    return this.boxes(0, this.uses.length).some((box) => willDependOnPoison(box, forecast));
  }

  private addRecord(
    tracked: TrackedResource,
    use: Address,
    effect: number,
    start: number,
    end: number,
  ): void {
    if (start === end) return;
    const at = this.uses.extend(UseRecord.words);
    const { data } = this.uses;
    data[at + UseRecord.effect] = effect;
    data[at + UseRecord.start] = start;
    data[at + UseRecord.end] = end;
    data[at + UseRecord.texelsStart] = i32[use + Use.texelsStart];
    data[at + UseRecord.texelsEnd] = i32[use + Use.texelsEnd] || ALL_TEXELS;
    this.resources[at / UseRecord.words] = tracked;
  }

  private meetsPoison(first: number, end: number): boolean {
    for (let at = first; at < end; at += UseRecord.words)
      if (this.resources[at / UseRecord.words].poison.length > 0) return true;
    return false;
  }

  private boxes(first: number, end: number): AccessedBox[] {
    const { data } = this.uses;
    const corner = (index: number, texel: number): number[] => [index, texel & EDGE, texel >>> 16];
    return Array.from({ length: (end - first) / UseRecord.words }, (_, index) => {
      const at = first + index * UseRecord.words;
      return {
        tracked: this.resources[at / UseRecord.words],
        effect: data[at + UseRecord.effect],
        low: corner(data[at + UseRecord.start], data[at + UseRecord.texelsStart]),
        high: corner(data[at + UseRecord.end], data[at + UseRecord.texelsEnd]),
      };
    });
  }
}

function propagateThroughStep(
  boxes: readonly AccessedBox[],
  causes: readonly string[] | undefined,
  readback: Address,
): void {
  const met = boxes.flatMap((box) => box.tracked.poison.filter((poison) => dependsOn(box, poison)));
  const all = new Set(met.flatMap((poison) => poison.failures));
  if (causes !== undefined) all.add({ causes, isReported: false });
  const failures = [...all]
    .sort((a, b) => Number(a.isReported) - Number(b.isReported))
    .slice(0, MAX_FAILURES);
  for (const { tracked, effect, low, high } of boxes) {
    if (effect === Effect.read || effect === Effect.copy) continue;
    tracked.poison = without(tracked.poison, { low, high });
    if (failures.length > 0) addPoison(tracked, { low, high, failures });
  }
  if (readback === 0 || failures.length === 0) return;
  failReadback(readback, [...new Set(failures.flatMap((failure) => failure.causes))]);
  for (const failure of failures) failure.isReported = true;
}
