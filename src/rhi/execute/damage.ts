// Follows failed work to the readbacks that depend on it, so that they reject and never deliver wrong bytes.
//
// A step that did not run leaves *damage* in what it would have written. A step that reads damage passes it on to what
// it writes, and a sound step that overwrites damage removes it. A transfer can fail as late as on the GPU, so the
// planner only notes what each step does, and the notes are followed in submit order once the GPU is done.
import { type Address, i32 } from '../../memory/views.js';
import { Access, WRITES } from '../driver/driver.js';
import { failReadback } from '../readback.js';
import { Step, Use } from '../record/list-row.js';
import type { Submission } from './timelines.js';
import type { Tracked } from './tracked.js';
import { Words } from './words.js';

/** One step that did not run. */
interface Failure {
  /** From `serializeCause`. */
  readonly causes: readonly string[];
  /** Whether a readback has rejected with it, so that the program knows. */
  isKnown: boolean;
}

/** A range of a buffer's bytes, or of a texture's layers, counted level by level. */
export interface Damage {
  readonly start: number;
  readonly end: number;
  readonly failures: readonly Failure[];
  /** What is left of known damage after a write to part of it. A shader that reads the buffer is trusted to avoid it. */
  readonly isRemainder?: boolean;
}

const Effect = {
  /** Somewhere in the range. */
  read: 0,
  /** All of the range. */
  copy: 1,
  replace: 2,
  /** Draws over what is there. */
  blend: 3,
  /** Writes somewhere in the range. Nothing tells whether that mends damage, so it is trusted to once that is known. */
  patch: 4,
} as const;

const Entry = { effect: 0, start: 1, end: 2, words: 3 } as const;
const Note = { entriesEnd: 0, stream: 1, readback: 2, words: 3 } as const;
/** A simulation that fails in every frame would otherwise gather them without end. */
const MAX_FAILURES = 16;

function effectOf(access: number, replaces: boolean): number {
  if ((access & WRITES) === 0) return access === Access.copySource ? Effect.copy : Effect.read;
  if (replaces) return Effect.replace;
  return access & (Access.colorAttachment | Access.depthWrite) ? Effect.blend : Effect.patch;
}

function without(damage: readonly Damage[], start: number, end: number): Damage[] {
  return damage.flatMap((part) => {
    if (part.end <= start || part.start >= end) return part;
    const isRemainder = isKnown(part);
    return [
      { ...part, end: start, isRemainder },
      { ...part, start: end, isRemainder },
    ].filter((rest) => rest.start < rest.end);
  });
}

function isKnown({ failures }: Damage): boolean {
  return failures.every((failure) => failure.isKnown);
}

/** For a resource whose first contents never arrived. */
export function damageWhole(tracked: Tracked, cause: string): void {
  tracked.damage = [{ start: 0, end: tracked.extent, failures: [{ causes: [cause], isKnown: false }] }];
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
      this.addEntry(tracked, effectOf(access, isExact), start, isExact ? start + count : tracked.extent);
      return;
    }
    const effect = effectOf(access, i32[use + Use.replaces] === 1);
    const layerCount = i32[use + Use.layerCount];
    const levelsAtOnce = layerCount === layers ? count : 1;
    for (let level = start; level < start + count; level += levelsAtOnce) {
      const first = level * layers + i32[use + Use.firstLayer];
      this.addEntry(tracked, effect, first, first + levelsAtOnce * layerCount);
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
        this.followStep(first, end, causes, data[at + Note.readback]);
    }
    this.notes.length = this.entries.length = 0;
  }

  private addEntry(tracked: Tracked, effect: number, start: number, end: number): void {
    if (start === end) return;
    const at = this.entries.extend(Entry.words);
    const { data } = this.entries;
    data[at + Entry.effect] = effect;
    data[at + Entry.start] = start;
    data[at + Entry.end] = end;
    this.resources[at / Entry.words] = tracked;
  }

  private meetsDamage(first: number, end: number): boolean {
    for (let at = first; at < end; at += Entry.words)
      if (this.resources[at / Entry.words].damage.length > 0) return true;
    return false;
  }

  private followStep(
    first: number,
    end: number,
    causes: readonly string[] | undefined,
    readback: Address,
  ): void {
    const uses = Array.from({ length: (end - first) / Entry.words }, (_, place) => {
      const at = first + place * Entry.words;
      const { data } = this.entries;
      const tracked = this.resources[at / Entry.words];
      return {
        tracked,
        effect: data[at + Entry.effect],
        start: data[at + Entry.start],
        end: data[at + Entry.end],
      };
    });
    const met = uses.flatMap(({ tracked, effect, start, end }) =>
      tracked.damage.filter((part) => {
        if (part.end <= start || part.start >= end || effect === Effect.replace) return false;
        if (effect === Effect.patch) return !isKnown(part);
        return !(effect === Effect.read && tracked.levels === 0 && part.isRemainder);
      }),
    );
    const all = new Set(met.flatMap((part) => part.failures));
    if (causes !== undefined) all.add({ causes, isKnown: false });
    const failures = [...all].sort((a, b) => Number(a.isKnown) - Number(b.isKnown)).slice(0, MAX_FAILURES);
    for (const { tracked, effect, start, end } of uses) {
      if (effect === Effect.read || effect === Effect.copy) continue;
      tracked.damage = without(tracked.damage, start, end);
      if (failures.length > 0) tracked.damage.push({ start, end, failures });
    }
    if (readback === 0 || failures.length === 0) return;
    failReadback(readback, [...new Set(failures.flatMap((failure) => failure.causes))]);
    for (const failure of failures) failure.isKnown = true;
  }
}
