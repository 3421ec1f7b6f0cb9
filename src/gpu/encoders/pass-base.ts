// What render passes, compute passes and bundles have in common: bind groups, debug groups and an end.
import { isUint32Array } from 'node:util/types';
import type { BindGroupHandle } from '../../core.js';
import { refuse } from '../errors.js';
import { sequence, text, u32, u64 } from '../idl/convert.js';
import { GPUBindGroup } from '../resources/bind-group.js';
import { GPUObjectBase, STATE, State } from '../state.js';
import type { IndirectCopies } from './indirect.js';
import { closed, type Recording } from './recording.js';

type Offsets = number | ArrayLike<number> | undefined;

export interface Commands {
  setBindGroup(index: number, group: BindGroupHandle | null, offsets: Offsets): void;
  insertDebugMarker?(label: string): void;
}

export class PassState<Rhi extends Commands = Commands, Into extends Recording = Recording> extends State {
  readonly recording: Into;
  /** The RHI's pass. */
  rhi: Rhi = closed('the pass could not begin.');
  hasEnded = false;
  debugDepth = 0;
  draws = 0;
  /** For indirect draws: how many indices are bound, and the copies of their arguments. */
  indexCount = 0;
  copies: IndirectCopies | undefined;

  constructor(recording: Into, kind: string, label: string) {
    super(recording.owner, kind, label);
    this.recording = recording;
  }

  fail(thrown: unknown, call: string): void {
    this.recording.fail(thrown, call, this.hasEnded || this.recording.isFinished);
  }

  /** For a command that is too rare for its closure to matter. */
  command(call: string, record: (rhi: Rhi) => void): void {
    try {
      if (this.hasEnded || this.recording.isFinished) refuse(`${this} has ended.`);
      this.owner.activate();
      record(this.rhi);
    } catch (thrown) {
      this.fail(thrown, call);
    }
  }

  end(finish: (rhi: Rhi) => void): void {
    this.command('end()', (rhi) => {
      if (this.debugDepth > 0) refuse(`a debug group is still open in ${this}.`);
      finish(rhi);
    });
    this.hasEnded = true;
    this.rhi = closed(`${this} has ended.`);
  }
}

const offsetList = sequence(u32);

/** One offset goes to the RHI as a number, which is its fast path (benchmark: gpu-draws-dawn). */
function offsetsOf(offsets: unknown, givenStart: unknown, givenLength: unknown): Offsets {
  if (offsets === undefined) return undefined;
  if (givenStart === undefined) {
    const isOne = (Array.isArray(offsets) || offsets instanceof Uint32Array) && offsets.length === 1;
    return isOne ? u32(offsets[0], 'a dynamic offset') : offsetList(offsets, 'the dynamic offsets');
  }
  // One from another realm is no instance.
  if (!(offsets instanceof Uint32Array || isUint32Array(offsets)))
    throw new TypeError('With a start, the dynamic offsets must be a Uint32Array.');
  const start = u64(givenStart, 'the start');
  const length = u32(givenLength, 'the length');
  if (start + length > offsets.length)
    throw new RangeError(
      `${length} dynamic offsets from ${start} are not among the array's ${offsets.length}.`,
    );
  return length === 1 ? offsets[start] : offsets.slice(start, start + length);
}

export class GPUPassBase<Inside extends PassState> extends GPUObjectBase<Inside> {
  setBindGroup(
    index: number,
    group: GPUBindGroup | null,
    offsets?: Iterable<number>,
    start?: number,
    length?: number,
  ): void {
    const pass = this[STATE];
    if (!(group instanceof GPUBindGroup) && group != null)
      throw new TypeError('The group must be a GPUBindGroup.');
    try {
      const slot = u32(index, 'the index');
      const dynamic = offsetsOf(offsets, start, length);
      if (group == null && (typeof dynamic === 'number' || dynamic?.length))
        refuse('null takes no dynamic offsets.');
      pass.rhi.setBindGroup(slot, group == null ? null : pass.recording.use(group[STATE]), dynamic);
    } catch (thrown) {
      pass.fail(thrown, 'setBindGroup()');
    }
  }

  /** The RHI has no groups inside a pass, so a debugger shows a marker. */
  pushDebugGroup(label: string): void {
    this.insertDebugMarker(label);
    this[STATE].debugDepth++;
  }

  popDebugGroup(): void {
    const pass = this[STATE];
    pass.command('popDebugGroup()', () => {
      if (--pass.debugDepth < 0) refuse(`${pass} has no debug group to pop.`);
    });
  }

  insertDebugMarker(given: string): void {
    const label = text(given, 'the label');
    this[STATE].command('insertDebugMarker()', (rhi) => rhi.insertDebugMarker?.(label));
  }
}
