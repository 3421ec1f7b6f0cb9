import { RenderpipeError } from '../../base/errors.js';
import { setting } from '../../base/settings/values.js';
import { type Address, f64, i32 } from '../../memory/views.js';
import { atomics } from '../../platform/atomics.js';
import { createEvent } from '../../tasks/events.js';
import { errorHere, reportError } from '../../tasks/faults.js';
import { blockOn } from '../../tasks/wait.js';
import { rhiContext } from '../context.js';
import { type TextureRegion, TextureUsage } from '../descriptors.js';
import { Access } from '../driver/driver.js';
import { Op } from '../driver/stream.js';
import type { ImmediateList, PassKinds, PassTask } from '../lists.js';
import { MessageKind } from '../mailbox.js';
import { Readback } from '../readback.js';
import { allocateReadback, freeReadback, targetOf } from '../readback-block.js';
import { Checker } from '../resources/checker.js';
import { isScalable } from '../resources/format-checks.js';
import { addReference, dispatchDeletions, lookUp } from '../resources/lifetime.js';
import {
  createListRow,
  finishAndSubmit,
  List,
  ListKind,
  listName,
  listRowOf,
  lookUpList,
  Needs,
  Step,
  StepKind,
  setEvent,
  storeCause,
} from './list-row.js';
import { ListWriter } from './list-writer.js';
import { Recorder } from './recorder.js';
import { Region } from './regions.js';

/**
 * Writes the immediate list, which is really a series of lists: each submit sends one, and the next command starts
 * another.
 */
class ImmediateWriter extends ListWriter {
  private list = 0;
  private readonly translateNow: (() => void) | null;

  constructor(translateNow: (() => void) | null) {
    super(0);
    this.translateNow = translateNow;
  }

  override open(): Address {
    if (this.row === 0) {
      this.list = createListRow(ListKind.immediate, 'Immediate');
      this.row = listRowOf(this.list);
    }
    return super.open();
  }

  override ended(): void {
    if (this.translateNow === null || !this.nothingIsOpen()) return;
    this.submit();
    this.translateNow();
  }

  nothingIsOpen(): boolean {
    return this.pass === null && this.uploads.size === 0;
  }

  submit(): void {
    const { row, list } = this;
    if (!this.nothingIsOpen()) throw this.leftOpen(this.unclosed() as string);
    if (row === 0 || i32[row + List.firstStep] === 0) return;
    // Debug groups carry over, since all of these lists run on one queue.
    const debugDepth = i32[row + List.debugDepth];
    this.row = this.outOfMemoryCause = 0;
    // A new Map, since a long-lived one rehashes into V8's old generation, which is rarely collected.
    this.uploads = new Map();
    finishAndSubmit(list);
    if (debugDepth > 0) i32[this.open() + List.debugDepth] = debugDepth;
  }
}

export class ImmediateRecorder extends Recorder<ImmediateWriter> implements ImmediateList {
  isInFrame = false;
  private readbacks: Readback[] = [];

  /** Under bypass, `translateNow` is called as each command or pass ends. */
  constructor(translateNow: (() => void) | null) {
    super(new ImmediateWriter(translateNow));
  }

  submit(lists: readonly number[] = []): void {
    const rows = new Checker('submit').array('lists', lists, Infinity).map(lookUpList);
    const repeated = rows.find(
      (row, index) => atomics.load(i32, row + List.enqueued) !== 0 || rows.indexOf(row) !== index,
    );
    if (repeated !== undefined) {
      throw new RenderpipeError(
        'RP_RHI_LIST_STATE',
        `${listName(repeated)} is submitted twice. Record a new list for each submit.`,
      );
    }
    this.writer.submit();
    for (const row of rows) atomics.store(i32, row + List.enqueued, 1);
    for (const list of lists) rhiContext().submissions.send(MessageKind.list, list);
  }

  launchPass<Kind extends keyof PassKinds, Args>(
    task: PassTask<Kind, Args>,
    args: Args,
    descriptor: PassKinds[Kind]['descriptor'] = {},
  ): void {
    const check = new Checker('launchPass');
    if (typeof task?.launch !== 'function' || task.kind === undefined)
      check.fail('it got no task. Give it one from definePassTask.', 'RP_BAD_ARGUMENT');
    // First, since it throws if something is open.
    this.writer.submit();
    const [list, finished] = task.launch(args, check.object('the descriptor', descriptor));
    this.submit([list]);
    if (!setting('rhi.parallelRecording')) blockOn(finished, 'a pass to be recorded');
  }

  discardPass(error: unknown): void {
    const { writer } = this;
    writer.pass?.discard(storeCause(writer.row, error));
    reportError(errorHere(error));
    writer.ended();
  }

  submitUnlessOpen(): void {
    if (this.writer.nothingIsOpen()) this.writer.submit();
  }

  readBuffer(
    handle: number,
    offset = 0,
    size = lookUp(handle, 'buffer').description.size - offset,
  ): Readback {
    const buffer = this.useBuffer(this.begin(), handle, Access.copySource, offset, size);
    if (size === 0)
      throw new RenderpipeError(
        'RP_OUT_OF_BOUNDS',
        `${buffer}: the readback is empty. Read at least 4 bytes.`,
      );
    return this.read(Op.readBuffer, [handle, offset, size], size);
  }

  readTexture(texture: number, where?: TextureRegion): Readback {
    const scope = this.begin();
    const region = new Region(texture, TextureUsage.COPY_SRC, where);
    region.requireReadable();
    if (region.isEmpty)
      region.check.fail('the readback is empty. Read at least one texel.', 'RP_OUT_OF_BOUNDS');
    region.use(scope, Access.copySource);
    return this.read(Op.readTexture, region.fields, region.bytes);
  }

  present(texture: number, surface: number): void {
    const scope = this.begin();
    const region = new Region(texture, TextureUsage.COPY_SRC);
    const { format, dimension } = region.texture.description;
    region.requireReadable();
    if (!isScalable(format) || dimension !== '2d')
      region.check.fail(
        `${dimension} ${format} cannot be presented. Use a 2D texture in a format such as rgba8unorm.`,
        'RP_WRONG_USAGE',
      );
    region.check.number('the surface', surface);
    region.use(scope, Access.copySource);
    f64[(this.writer.step(StepKind.present, Needs.graphics, 0) + Step.surface) / 2] = surface;
    this.submitUnlessOpen();
    if (!this.isInFrame) dispatchDeletions();
  }

  evict(handle: number): void {
    const resource = lookUp(handle);
    if (resource.kind !== 'buffer' && resource.kind !== 'texture')
      throw new RenderpipeError('RP_WRONG_USAGE', `${resource} has no memory to evict. Release it.`);
    this.writer.submit();
    addReference(handle, resource.row);
    rhiContext().submissions.send(MessageKind.evict, handle);
  }

  /** Frees the readbacks that no command returned. Call it between bodies, after a submit. */
  freeUnclaimedReadbacks(): void {
    for (const readback of this.readbacks) {
      if (!readback.claimed) rhiContext().submissions.send(MessageKind.freeWhenDone, readback.block);
      readback.claimed = true;
    }
    this.readbacks.length = 0;
  }

  private read(op: number, fields: number[], bytes: number): Readback {
    const block = allocateReadback(bytes);
    let step: Address;
    try {
      step = this.writer.command(Needs.graphics, op, ...fields, targetOf(block));
    } catch (error) {
      freeReadback(block);
      throw error;
    }
    const readback = new Readback(createEvent(), block);
    setEvent(step + Step.done, readback.ready);
    i32[step + Step.readback] = block;
    this.addCopyWeight(step, bytes);
    this.readbacks.push(readback);
    this.writer.ended();
    return readback;
  }
}
