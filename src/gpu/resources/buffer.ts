// Buffers. The RHI maps nothing: a range for reading is a readback, and one for writing is uploaded at the unmap.
import type { BufferHandle } from '../../core.js';
import { operationError, refuse } from '../errors.js';
import { dictionary, flag, label, optional, u32, u64 } from '../idl/convert.js';
import { GPUMapMode, GPUBufferUsage as Usage } from '../idl/enums.js';
import type { Owner } from '../owner.js';
import { LIST_BYTES } from '../runtime/host.js';
import { GPUObjectBase, STATE, State } from '../state.js';
import { Mapping } from './mapping.js';

const bufferDescriptor = dictionary({
  label,
  size: u64,
  usage: u32,
  mappedAtCreation: optional(flag, false),
});

/** Large transfers pass through the shared heap in parts of this size. */
export const PART_BYTES = 32 * 2 ** 20;
/** What the RHI keeps for an upload beside its bytes. */
const UPLOAD_BYTES = 256;
const LARGEST_ARRAY_BUFFER = 2 ** 32;

export class BufferState extends State<BufferHandle> {
  readonly size: number;
  readonly usage: number;
  /** Whether the RHI's buffer is longer, as it has whole words and at least one. */
  readonly isPadded: boolean;
  mapping: Mapping | undefined;
  /** While a map is pending: rejects its promise. */
  abortMap: ((error: DOMException) => void) | undefined;
  /** With MAP_WRITE, nothing else can change the buffer, so the next map shows this copy. */
  written: Uint8Array | undefined;

  constructor(owner: Owner, label: string, size: number, usage: number) {
    super(owner, 'buffer', label);
    this.size = this.bytes = size;
    this.usage = usage;
    this.isPadded = size === 0 || size % 4 !== 0;
    this.isMappable = (usage & (Usage.MAP_READ | Usage.MAP_WRITE)) !== 0;
  }

  protected override get tellsUsers(): boolean {
    return true;
  }

  /** The RHI's buffer also has the usages that mapping and indirect commands need, so it cannot check those. */
  requireUsage(name: keyof typeof Usage): void {
    if ((this.usage & Usage[name]) === 0)
      refuse(`${this} is used as ${name}. Add GPUBufferUsage.${name} to its usage.`);
  }

  /** The size of a range that is given none. */
  bytesFrom(offset: number): number {
    return Math.max(this.size - offset, 0);
  }

  requireRange(offset: number, size: number): void {
    if (offset + size > this.size)
      refuse(`${size} bytes at offset ${offset} lie outside the ${this.size} of ${this}.`);
  }

  /** The size to give the RHI for a range, which by default is the rest. It keeps the range out of the padding. */
  sizeOf<Size extends number | undefined>(offset: number, size: Size): number | Size {
    if (!this.isPadded) return size;
    const length = size ?? this.bytesFrom(offset);
    this.requireRange(offset, length);
    return length;
  }

  override findMapped(): State | undefined {
    return this.mapping === undefined && this.abortMap === undefined ? undefined : this;
  }

  upload(offset: number, bytes: Uint8Array): void {
    const { host } = this.owner;
    // The first part would otherwise be written before the RHI has refused the last.
    if (bytes.length > PART_BYTES)
      host.writes.writeBuffer(this.handle, offset + bytes.length, new Uint8Array());
    let at = 0;
    do {
      const part = bytes.length > PART_BYTES ? bytes.subarray(at, at + PART_BYTES) : bytes;
      host.writes.writeBuffer(this.handle, offset + at, part);
      host.weigh(UPLOAD_BYTES + part.length);
      at += PART_BYTES;
    } while (at < bytes.length);
  }

  /** Ends the mapping or the wait for one, and keeps nothing that was written. */
  abandonMapping(): void {
    this.abortMap?.(new DOMException(`${this} was unmapped before its map completed.`, 'AbortError'));
    this.mapping?.detach();
    this.mapping = this.abortMap = undefined;
    this.owner.mapped.delete(this);
  }

  override release(): void {
    // After a loss, `destroy` must still find the mapping. Otherwise nobody can reach it any more.
    if (!this.owner.isLost) this.owner.mapped.delete(this);
    super.release();
  }
}

function rhiUsageOf(usage: number, isMappedAtCreation: boolean): number {
  if (usage & Usage.MAP_READ && usage & ~(Usage.MAP_READ | Usage.COPY_DST))
    refuse('MAP_READ can be combined only with COPY_DST.');
  if (usage & Usage.MAP_WRITE && usage & ~(Usage.MAP_WRITE | Usage.COPY_SRC))
    refuse('MAP_WRITE can be combined only with COPY_SRC.');
  if (usage === 0) refuse('the usage is 0. Combine flags of GPUBufferUsage with |.');
  const reads = usage & (Usage.MAP_READ | Usage.INDIRECT) ? Usage.COPY_SRC : 0;
  const writes = usage & Usage.MAP_WRITE || isMappedAtCreation ? Usage.COPY_DST : 0;
  return (usage & ~(Usage.MAP_READ | Usage.MAP_WRITE)) | reads | writes;
}

export function createBuffer(owner: Owner, descriptor: unknown): GPUBuffer {
  const { label, size, usage, mappedAtCreation } = bufferDescriptor(descriptor, 'the descriptor');
  if (mappedAtCreation && (size % 4 !== 0 || size > LARGEST_ARRAY_BUFFER))
    throw new RangeError(
      `${size} bytes cannot be mapped at creation. Use a multiple of 4, within maxBufferSize.`,
    );
  const state = new BufferState(owner, label, size, usage);
  const buffer = new GPUBuffer(state);
  state.build(buffer, 'createBuffer()', (rhi) =>
    rhi.createBuffer({ label, size: size || 4, usage: rhiUsageOf(usage, mappedAtCreation) }),
  );
  if (mappedAtCreation) {
    state.mapping = new Mapping(0, size, undefined, true);
    if (state.isHeld || owner.isLost) owner.mapped.add(state);
  }
  return buffer;
}

function checkMap(state: BufferState, mode: number, offset: number, size: number): void {
  state.requireUsable(state.owner);
  if (mode !== GPUMapMode.READ && mode !== GPUMapMode.WRITE)
    refuse('the mode must be GPUMapMode.READ or WRITE.');
  if ((state.usage & mode) === 0)
    refuse(`${state} lacks the usage MAP_${mode === GPUMapMode.READ ? 'READ' : 'WRITE'}.`);
  if (offset % 8 !== 0 || size % 4 !== 0)
    refuse('the offset must be a multiple of 8, and the size one of 4.');
  state.requireRange(offset, size);
}

/** One part at a time, so that the heap has room for a buffer of any size. */
async function read(state: BufferState, offset: number, size: number): Promise<Uint8Array> {
  const { host } = state.owner;
  const readPart = (at: number): Promise<Uint8Array> => {
    const args = { buffer: state.handle, offset: offset + at, size: Math.min(size - at, PART_BYTES) };
    host.flushWrites();
    const bytes = host.core.enqueue(host.core.commands.readBuffer, args);
    host.weigh(LIST_BYTES + args.size);
    return bytes;
  };
  if (size <= PART_BYTES) return readPart(0);
  const bytes = new Uint8Array(size);
  for (let at = 0; at < size && state.isHeld; at += PART_BYTES) bytes.set(await readPart(at), at);
  return bytes;
}

export class GPUBuffer extends GPUObjectBase<BufferState> {
  get size(): number {
    return this[STATE].size;
  }

  get usage(): number {
    return this[STATE].usage;
  }

  get mapState(): GPUBufferMapState {
    const { mapping, abortMap } = this[STATE];
    return mapping !== undefined ? 'mapped' : abortMap !== undefined ? 'pending' : 'unmapped';
  }

  mapAsync(givenMode: number, givenOffset = 0, givenSize?: number): Promise<void> {
    return new Promise((resolve, reject) => {
      const state = this[STATE];
      const { owner } = state;
      const [mode, offset] = [u32(givenMode, 'the mode'), u64(givenOffset, 'the offset')];
      const size = givenSize === undefined ? state.bytesFrom(offset) : u64(givenSize, 'the size');
      if (state.findMapped() !== undefined) {
        owner.attempt('mapAsync()', () => refuse(`${state} is ${this.mapState} already. Unmap it first.`));
        throw operationError(`mapAsync(): ${state} is ${this.mapState} already.`);
      }
      let problem: string | undefined;
      try {
        checkMap(state, mode, offset, size);
      } catch (refusal) {
        problem = (refusal as Error).message;
        owner.report(owner.errorFor(refusal, 'mapAsync()'));
      }
      state.abortMap = reject;
      owner.mapped.add(state);
      const reads = mode === GPUMapMode.READ && size > 0;
      const work: Promise<unknown> =
        problem !== undefined || owner.isLost
          ? Promise.resolve()
          : reads
            ? read(state, offset, size)
            : owner.host.workDone();
      // It refers to `this`, so that the buffer is not collected meanwhile.
      owner.inTurn(work, (outcome) => {
        if (outcome.status === 'rejected') owner.host.failIfFatal(outcome.reason);
        if (this[STATE].abortMap !== reject) return;
        problem ??= outcome.status === 'rejected' ? outcome.reason.message : state.error?.message;
        if (owner.isLost) reject(new DOMException('mapAsync(): the device is lost.', 'AbortError'));
        else if (problem !== undefined) reject(operationError(`mapAsync(): ${problem}`));
        else {
          const bytes = reads
            ? (outcome as PromiseFulfilledResult<Uint8Array>).value
            : state.written?.subarray(offset);
          state.mapping = new Mapping(offset, size, bytes, mode === GPUMapMode.WRITE);
          resolve();
        }
        state.abortMap = undefined;
        if (state.mapping === undefined) owner.mapped.delete(state);
      });
    });
  }

  getMappedRange(givenOffset = 0, givenSize?: number): ArrayBuffer {
    const state = this[STATE];
    const offset = u64(givenOffset, 'the offset');
    const size = givenSize === undefined ? state.bytesFrom(offset) : u64(givenSize, 'the size');
    if (state.mapping === undefined) throw operationError(`getMappedRange(): ${state} is not mapped.`);
    return state.mapping.range(offset, size);
  }

  unmap(): void {
    const state = this[STATE];
    const ranges = state.mapping?.isForWriting && state.isHeld ? state.mapping.ranges : [];
    state.owner.attempt('unmap()', () => {
      for (const { offset, data } of ranges) {
        // The user may have transferred it, which Node cannot forbid.
        if (data.byteLength === 0) continue;
        const bytes = new Uint8Array(data);
        if (state.usage & Usage.MAP_WRITE) {
          state.written ??= new Uint8Array(state.size);
          state.written.set(bytes, offset);
        }
        state.upload(offset, bytes);
      }
    });
    state.abandonMapping();
  }

  destroy(): void {
    const state = this[STATE];
    state.abandonMapping();
    state.written = undefined;
    state.destroy();
  }
}
