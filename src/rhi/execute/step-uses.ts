import type { RenderpipeError } from '../../base/errors.js';
import { indexOf } from '../../memory/handles.js';
import { type Address, i32 } from '../../memory/views.js';
import { Step, Use } from '../record/list-row.js';
import { conflictError } from '../record/usage-scope.js';
import { dropReference } from '../resources/lifetime.js';
import { rowOf } from '../resources/table.js';
import type { Tracked } from './tracked.js';

/** The resources of the step being planned, each once, with the uses of a pass and of its chunks merged. */
export class StepUses {
  /** Only the first `count` are this step's. */
  readonly resources: Tracked[] = [];
  count = 0;
  /** Whether some of it was discarded, or uses a resource that could not be created. */
  unusable = false;
  private readonly tracked: readonly (Tracked | undefined)[];
  private id = 0;

  constructor(tracked: readonly (Tracked | undefined)[]) {
    this.tracked = tracked;
  }

  begin(): void {
    this.id++;
    this.count = 0;
    this.unusable = false;
  }

  /** Returns false if the creator has yet to answer for one of the step's resources. */
  gather(step: Address): boolean {
    if (i32[step + Step.discarded]) this.unusable = true;
    for (let use = i32[step + Step.uses], end = endOfUses(step); use < end; use += Use.words) {
      const tracked = this.tracked[indexOf(i32[use + Use.resource])];
      if (tracked === undefined) return false;
      if (tracked.failed) this.unusable = true;
      if (tracked.step !== this.id) this.resources[this.count++] = tracked.beginStep(this.id);
      tracked.want(use);
    }
    return true;
  }

  conflict(): RenderpipeError | null {
    for (let place = 0; place < this.count; place++) {
      const accesses = this.resources[place].conflict();
      if (accesses !== 0) return conflictError(this.resources[place].resource, accesses);
    }
    return null;
  }

  /** Once a step is planned, the timeline values in each Tracked keep its objects alive. */
  dropReferences(step: Address): void {
    for (let use = i32[step + Step.uses], end = endOfUses(step); use < end; use += Use.words) {
      dropReference(rowOf(i32[use + Use.resource]));
    }
  }
}

function endOfUses(step: Address): Address {
  return i32[step + Step.uses] + i32[step + Step.useCount] * Use.words;
}
