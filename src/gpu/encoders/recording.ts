// What an encoder has recorded, and then the command buffer or bundle that it becomes. The first error of a command is
// kept for `finish` to report.
import type { Device, OpenList, RhiListHandle } from '../../core.js';
import { refuse } from '../errors.js';
import type { Owner } from '../owner.js';
import { LIST_BYTES } from '../runtime/host.js';
import { State } from '../state.js';

/** Stands for an RHI list or pass that takes no commands. */
export function closed<Encoder extends object>(why: string): Encoder {
  return new Proxy({} as Encoder, { get: () => () => refuse(why) });
}

/** What a draw, and any other command, takes in the RHI and in a driver. */
export const DRAW_BYTES = 128;
export const COMMAND_BYTES = 512;

const UNOPENED = closed<OpenList>('the encoder is invalid.');

export class Recording<Handle extends number = number> extends State<Handle> {
  isFinished = false;

  /** For what a command has thrown. After the end, an error is reported at once. */
  fail(thrown: unknown, call: string, hasEnded = this.isFinished): void {
    const error = this.owner.errorFor(thrown, call);
    if (hasEnded) this.owner.report(error);
    // Later commands lack what the destroyed object would have set.
    else if (!this.isUnchecked) this.error ??= error;
  }

  protected override add(part: State): void {
    if (this.isFinished) refuse(`${this} is finished.`);
    // The RHI works out a bind group's alignments when it first meets it.
    this.owner.activate();
    super.add(part);
  }

  /** Reports the first error, and returns whether there is anything to finish. */
  beginFinish(call: string): boolean {
    if (this.isFinished) this.owner.attempt(call, () => refuse(`${this} is finished.`));
    else if (this.error !== undefined) this.owner.report(this.error);
    const canFinish = !this.isFinished && this.error === undefined && !this.isUnchecked;
    this.isFinished = true;
    return canFinish;
  }
}

export class ListRecording extends Recording<RhiListHandle> {
  list = UNOPENED;
  /** About how much memory its commands take, until the GPU has run them. */
  weight = LIST_BYTES;
  #isSubmitted = false;
  // These spare `finish` and `submit` a walk over all the parts, which may be tens of thousands.
  readonly #destroyCount = this.owner.destroyCount;
  readonly #mappable: State[] = [];
  #hasPendingParts = false;

  /** The list is discarded when `encoder` is collected. Its command buffer keeps that alive. */
  open(encoder: object): void {
    try {
      const { rhi, host } = this.owner;
      // For the lists that were discarded, which no submit has weighed.
      host.weigh(0);
      this.handle = rhi.createList({ label: this.label });
      this.list = rhi.openList(this.handle);
      this.hold(encoder);
      host.pacing.noteCreated(LIST_BYTES);
    } catch (thrown) {
      this.fail(thrown, 'createCommandEncoder()');
    }
  }

  protected override add(part: State): void {
    super.add(part);
    this.#hasPendingParts ||= part.isPending;
    if (part.isMappable) this.#mappable.push(part);
  }

  /** Records one command outside a pass. */
  command(call: string, record: (list: OpenList) => void): void {
    try {
      this.owner.activate();
      this.weight += COMMAND_BYTES;
      record(this.list);
    } catch (thrown) {
      this.fail(thrown, call);
    }
  }

  finish(): boolean {
    const wasFinished = this.isFinished;
    if (this.beginFinish('finish()')) this.check('finish()', () => this.list.finish());
    if (wasFinished) return false;
    if (this.error !== undefined || this.destroyed !== undefined) this.release();
    else if (this.#hasPendingParts) this.watch('finish()');
    return true;
  }

  checkForSubmit(queue: Owner): void {
    (this.findInvalid() ?? this).requireValid(queue);
    if (this.#isSubmitted) refuse(`${this} has been submitted before. Record it again.`);
    this.#isSubmitted = true;
    const mayBeNew = queue.destroyCount !== this.#destroyCount;
    const destroyed =
      this.destroyed ?? (mayBeNew ? this.findInParts((part) => part.findDestroyed()) : undefined);
    if (destroyed !== undefined) refuse(`${this} uses ${destroyed}, which has been destroyed.`);
    // Any buffer can be mapped at its creation, and so be in a bind group.
    const mayBeBound = queue.mapped.size > 0 && [...queue.mapped].some(({ isMappable }) => !isMappable);
    const mapped = mayBeBound ? this.findMapped() : this.#mappable.find((part) => part.findMapped());
    if (mapped !== undefined) refuse(`${this} uses ${mapped}, which is mapped. Unmap it first.`);
  }

  /** A submit uses a command buffer up, also when it is refused. */
  drop(): void {
    this.#isSubmitted = true;
    this.release();
  }

  /** The list now belongs to the RHI. */
  handOver(): RhiListHandle {
    this.letGo();
    this.owner.host.pacing.noteCreated(-LIST_BYTES);
    return this.handle;
  }

  protected override takeFailure(): undefined {
    return undefined;
  }

  protected override free(_: Device): void {
    this.owner.host.pacing.add(LIST_BYTES);
    this.list.discard();
    this.list = closed(`${this} is finished.`);
  }
}
