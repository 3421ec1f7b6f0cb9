import { RenderpipeError } from '../../base/errors.js';
import { indexOf } from '../../memory/handles.js';
import { loadText } from '../../memory/text.js';
import { type Address, i32 } from '../../memory/views.js';
import { serializeError } from '../../tasks/faults.js';
import { Step, Use } from '../record/list-row.js';
import { conflictError, endOfUses } from '../record/usage-scope.js';
import { resourceOf } from '../resources/table.js';
import type { Journal } from './journal.js';
import type { TrackedResource } from './tracked-resource.js';

/** The error for a discarded step that has none of its own: the heap had no room for one, or close ended an upload. */
export const UNRECORDED = serializeError(
  new RenderpipeError('RP_ABORTED', 'this result depends on a pass or upload that was never recorded whole.'),
);

/** The resources of the step being planned, each once. The uses of a pass, its ranges and its bundles are merged. */
export class StepUses {
  /** Only the first `count` are this step's. */
  readonly resources: TrackedResource[] = [];
  count = 0;
  /** The serialized errors for which the step cannot run: some of it was discarded, or it uses a failed resource. */
  causes: string[] | null = null;
  private readonly tracked: readonly (TrackedResource | undefined)[];
  private id = 0;

  constructor(tracked: readonly (TrackedResource | undefined)[]) {
    this.tracked = tracked;
  }

  begin(): void {
    this.id++;
    this.count = 0;
    this.causes = null;
  }

  fail(cause: string): void {
    this.causes ??= [];
    if (!this.causes.includes(cause)) this.causes.push(cause);
  }

  /** Adds a step's uses. Returns false if one of its resources has not been created yet. */
  gather(step: Address): boolean {
    const cause = i32[step + Step.cause];
    if (i32[step + Step.discarded]) this.fail(cause === 0 ? UNRECORDED : loadText(cause));
    return this.gatherUses(i32[step + Step.uses], endOfUses(step));
  }

  private gatherUses(start: Address, end: Address): boolean {
    for (let use = start; use < end; use += Use.words) {
      const tracked = this.tracked[indexOf(i32[use + Use.resource])];
      if (tracked === undefined) return false;
      if (tracked.failure !== null) this.fail(tracked.failure);
      if (tracked.step !== this.id) this.resources[this.count++] = tracked.beginStep(this.id);
      tracked.want(use);
      // What a bundle uses was created before it.
      if (tracked.usesStart !== tracked.usesEnd) this.gatherUses(tracked.usesStart, tracked.usesEnd);
    }
    return true;
  }

  conflict(): RenderpipeError | null {
    for (let index = 0; index < this.count; index++) {
      const accesses = this.resources[index].conflict();
      if (accesses !== 0) return conflictError(resourceOf(this.resources[index].handle), accesses);
    }
    return null;
  }

  /** Writes a step's uses to the journal. */
  note(step: Address, journal: Journal): void {
    this.noteUses(i32[step + Step.uses], endOfUses(step), journal);
  }

  private noteUses(start: Address, end: Address, journal: Journal): void {
    for (let use = start; use < end; use += Use.words) {
      const tracked = this.tracked[indexOf(i32[use + Use.resource])] as TrackedResource;
      journal.addUse(tracked, use);
      if (tracked.usesStart !== tracked.usesEnd) this.noteUses(tracked.usesStart, tracked.usesEnd, journal);
    }
  }

  hasPoison(): boolean {
    for (let index = 0; index < this.count; index++) if (this.resources[index].poison.length > 0) return true;
    return false;
  }
}
