// Follows failed work to the readbacks that depend on it, so that they reject and never deliver wrong bytes.
//
// A step that did not run leaves damage in what it would have written. A step that reads damage passes it on to what
// it writes, and a sound step that overwrites damage removes it. A transfer can fail as late as on the GPU, so the
// planner only notes what each step does, and the notes are followed in submit order once the GPU is done.
import { type Address, i32, layout } from '../../memory/views.js';
import { Access, WRITES } from '../driver/driver.js';
import { failReadback } from '../readback-block.js';
import { ALL_TEXELS, EDGE, Step, Use } from '../record/list-row.js';
import { type Box, type Damage, isKnown, overlap, without } from './poison.js';
import type { Submission } from './timelines.js';
import type { Tracked } from './tracked-resource.js';
import { Words } from './word-buffer.js';

const Effect = {
  /** A shader or draw reads somewhere in the range. */
  read: 0,
  /** A copy reads all of it. */
  copy: 1,
  replace: 2,
  /** Draws over what is there. */
  blend: 3,
  /** A shader writes somewhere in the range. Nothing tells where, so it is trusted to mend damage once that is known. */
  store: 4,
} as const;

const Entry = layout('effect', 'start', 'end', 'texelsStart', 'texelsEnd');
const Note = layout('entriesEnd', 'stream', 'readback');
/** A simulation that fails in every frame would otherwise gather them without end. */
const MAX_FAILURES = 16;

interface Touch extends Box {
  readonly tracked: Tracked;
  readonly effect: number;
}

function effectOf(access: number, isExact: boolean): number {
  if ((access & WRITES) === 0) return isExact ? Effect.copy : Effect.read;
  if (isExact) return Effect.replace;
  return access === Access.storageWrite ? Effect.store : Effect.blend;
}

/** Whether the step's output is wrong because of this damage. */
function dependsOn(touch: Touch, damage: Damage): boolean {
  if (touch.effect === Effect.replace || !overlap(touch, damage)) return false;
  if (touch.effect === Effect.store) return !isKnown(damage);
  return !(touch.effect === Effect.read && touch.tracked.levels === 0 && damage.isRemainder);
}

/** For a resource whose first contents never arrived. */
export function damageWhole(tracked: Tracked, cause: string): void {
  const failures = [{ causes: [cause], isKnown: false }];
  tracked.damage = [{ low: [0, 0, 0], high: [tracked.extent, EDGE, EDGE], failures }];
}

/** What the steps of one list read and write. It is used again for later lists, so that noting makes no garbage. */
export class Journal {
  private readonly notes = new Words();
  private readonly entries = new Words();
  /** For each entry. */
  private readonly resources: Tracked[] = [];
  /** For each note: where its step went, or the causes for which it was skipped. */
  private readonly outcomes: (Submission | readonly string[])[] = [];

  /** Notes one use of the step that `endStep` will name. */
  addUse(tracked: Tracked, use: Address): void {
    const access = i32[use + Use.access];
    if (access === Access.none) return;
    const start = i32[use + Use.start];
    const count = i32[use + Use.count];
    const { layers } = tracked;
    if (tracked.levels === 0) {
      const isExact = (access & (Access.copySource | Access.copyTarget)) !== 0;
      this.addEntry(tracked, use, effectOf(access, isExact), start, isExact ? start + count : tracked.extent);
      return;
    }
    const effect = effectOf(access, i32[use + Use.texelsEnd] !== 0);
    const layerCount = i32[use + Use.layerCount];
    const levelsAtOnce = layerCount === layers ? count : 1;
    for (let level = start; level < start + count; level += levelsAtOnce) {
      const first = level * layers + i32[use + Use.firstLayer];
      this.addEntry(tracked, use, effect, first, first + levelsAtOnce * layerCount);
    }
  }

  endStep(step: Address, outcome: Submission | readonly string[]): void {
    const at = this.notes.extend(Note.words);
    const { data } = this.notes;
    data[at + Note.entriesEnd] = this.entries.length;
    data[at + Note.stream] = i32[step + Step.stream];
    data[at + Note.readback] = i32[step + Step.readback];
    this.outcomes[at / Note.words] = outcome;
  }

  /** Call it when the GPU has finished the list, after doing so for all earlier lists. It empties the journal. */
  follow(): void {
    const { data, length } = this.notes;
    for (let at = 0, first = 0; at < length; first = data[at + Note.entriesEnd], at += Note.words) {
      const outcome = this.outcomes[at / Note.words];
      const causes = 'queue' in outcome ? outcome.causesFor(data[at + Note.stream]) : outcome;
      const end = data[at + Note.entriesEnd];
      if (causes !== undefined || this.meetsDamage(first, end))
        followStep(this.touches(first, end), causes, data[at + Note.readback]);
    }
    this.notes.length = this.entries.length = 0;
  }

  private addEntry(tracked: Tracked, use: Address, effect: number, start: number, end: number): void {
    if (start === end) return;
    const at = this.entries.extend(Entry.words);
    const { data } = this.entries;
    data[at + Entry.effect] = effect;
    data[at + Entry.start] = start;
    data[at + Entry.end] = end;
    data[at + Entry.texelsStart] = i32[use + Use.texelsStart];
    data[at + Entry.texelsEnd] = i32[use + Use.texelsEnd] || ALL_TEXELS;
    this.resources[at / Entry.words] = tracked;
  }

  private meetsDamage(first: number, end: number): boolean {
    for (let at = first; at < end; at += Entry.words)
      if (this.resources[at / Entry.words].damage.length > 0) return true;
    return false;
  }

  private touches(first: number, end: number): Touch[] {
    const { data } = this.entries;
    const corner = (index: number, texel: number): number[] => [index, texel & EDGE, texel >>> 16];
    return Array.from({ length: (end - first) / Entry.words }, (_, place) => {
      const at = first + place * Entry.words;
      return {
        tracked: this.resources[at / Entry.words],
        effect: data[at + Entry.effect],
        low: corner(data[at + Entry.start], data[at + Entry.texelsStart]),
        high: corner(data[at + Entry.end], data[at + Entry.texelsEnd]),
      };
    });
  }
}

function followStep(
  touches: readonly Touch[],
  causes: readonly string[] | undefined,
  readback: Address,
): void {
  const met = touches.flatMap((touch) => touch.tracked.damage.filter((damage) => dependsOn(touch, damage)));
  const all = new Set(met.flatMap((damage) => damage.failures));
  if (causes !== undefined) all.add({ causes, isKnown: false });
  const failures = [...all].sort((a, b) => Number(a.isKnown) - Number(b.isKnown)).slice(0, MAX_FAILURES);
  for (const { tracked, effect, low, high } of touches) {
    if (effect === Effect.read || effect === Effect.copy) continue;
    tracked.damage = without(tracked.damage, { low, high });
    if (failures.length > 0) tracked.damage.push({ low, high, failures });
  }
  if (readback === 0 || failures.length === 0) return;
  failReadback(readback, [...new Set(failures.flatMap((failure) => failure.causes))]);
  for (const failure of failures) failure.isKnown = true;
}
