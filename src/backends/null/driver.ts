// The null back end's `Driver`. Its log is a chain of texts in the shared heap, newest first. A writer pushes by
// compare-and-swap, and a reader takes the whole chain by an exchange.
import { context, GAME_THREAD } from '../../base/context.js';
import { allocateZeroed, free } from '../../memory/heap.js';
import { loadText } from '../../memory/text.js';
import { type Address, i32, layout } from '../../memory/views.js';
import { atomics } from '../../platform/atomics.js';
import {
  type CommandBuffer,
  type Driver,
  type Encoder,
  featureNames,
  nameOf,
  nativeOf,
  type OpenedDevice,
  Queue,
} from '../../rhi/driver/index.js';
import { allocateReserved, storeReservedText } from '../../threads/reserved.js';
import { createEncoder, Native, recordingCodec, violation } from './encoder.js';

const Shared = layout('logging', 'log');
const Entry = layout('older', 'lines');
const queueNames = Object.keys(Queue);

export class NullDriver implements Driver {
  encoder: Encoder = createEncoder(false);
  private shared: Address = 0;
  private logging: boolean;
  private readonly timelines = [0, 0, 0];
  /** What was left in the log when this thread detached. */
  private unread: string[] = [];

  constructor(logging: boolean) {
    this.logging = logging;
  }

  async open(): Promise<OpenedDevice> {
    const shared = allocateZeroed(Shared.words * 4);
    i32[shared + Shared.logging] = Number(this.logging);
    return {
      shared,
      info: { backend: 'null', name: 'Null', type: 'other', timestampPeriod: 1 },
      features: [...featureNames],
      // The strictest alignments in use, so that what passes here passes on a GPU.
      limits: {
        maxTextureDimension1D: 8192,
        maxTextureDimension2D: 16_384,
        maxTextureDimension3D: 2048,
        maxTextureArrayLayers: 256,
        maxBufferSize: 2 ** 30,
        maxUniformBufferBindingSize: 65_536,
        maxStorageBufferBindingSize: 2 ** 27,
        minUniformBufferOffsetAlignment: 256,
        minStorageBufferOffsetAlignment: 256,
        maxComputeWorkgroupsPerDimension: 65_535,
        maxSampledTexturesPerShaderStage: 16,
        maxSamplersPerShaderStage: 16,
        maxStorageBuffersPerShaderStage: 8,
        maxStorageTexturesPerShaderStage: 4,
        maxUniformBuffersPerShaderStage: 12,
        maxInterStageShaderVariables: 16,
        maxComputeWorkgroupStorageSize: 16_384,
        maxComputeInvocationsPerWorkgroup: 256,
        maxComputeWorkgroupSizeX: 256,
        maxComputeWorkgroupSizeY: 256,
        maxComputeWorkgroupSizeZ: 64,
        maxColorAttachments: 8,
        maxColorAttachmentBytesPerSample: 64,
      },
      computeQueue: false,
      transferQueue: false,
      threaded: true,
    };
  }

  async attach(shared: Address): Promise<void> {
    this.shared = shared;
    this.logging = i32[shared + Shared.logging] !== 0;
    this.encoder = createEncoder(this.logging);
  }

  detach(): void {
    if (context.thread === GAME_THREAD) this.unread = this.takeLog();
    this.shared = 0;
  }

  /** There is no device to close. */
  close(): void {}

  create(resource: number): void {
    atomics.store(i32, nativeOf(resource) + Native.exists, resource);
    if (this.logging) this.log([`create ${nameOf(resource)}`]);
  }

  destroy(resource: number): void {
    const native = nativeOf(resource);
    if (atomics.exchange(i32, native + Native.exists, 0) !== resource)
      throw violation(`${nameOf(resource)} was destroyed twice`);
    if (atomics.load(i32, native + Native.users) !== 0)
      throw violation(`${nameOf(resource)} was destroyed while the GPU could use it`);
    if (this.logging) this.log([`destroy ${nameOf(resource)}`]);
  }

  submit(queue: Queue, primaries: readonly CommandBuffer[], waits: readonly number[], signal: number): void {
    if (waits.some((value, other) => value > this.timelines[other]))
      throw violation('a submit waits for one that has not been made');
    this.advance(queue, signal);
    if (!this.logging) return;
    const awaited = waits
      .flatMap((value, other) => (value > 0 ? ` after ${queueNames[other]} ${value}` : []))
      .join('');
    this.log([
      `submit ${queueNames[queue]} ${signal}${awaited}`,
      ...primaries.flatMap((primary) => recordingCodec.load(primary).lines),
    ]);
  }

  present(texture: number, surface: number, signal: number): void {
    this.advance(Queue.graphics, signal);
    if (this.logging) this.log([`present ${nameOf(texture)} surface=${surface}`]);
  }

  completed(queue: Queue): number {
    return this.timelines[queue];
  }

  retire(commandBuffer: CommandBuffer): undefined {
    for (const resource of recordingCodec.load(commandBuffer).resources)
      atomics.add(i32, nativeOf(resource) + Native.users, -1);
    free(commandBuffer);
  }

  takeLog(): string[] {
    if (this.shared === 0) return this.unread.splice(0);
    const texts: string[] = [];
    for (let entry = atomics.exchange(i32, this.shared + Shared.log, 0); entry !== 0; ) {
      const older = i32[entry + Entry.older];
      texts.push(loadText(i32[entry + Entry.lines]));
      free(i32[entry + Entry.lines]);
      free(entry);
      entry = older;
    }
    return texts.reverse().flatMap((text) => text.split('\n'));
  }

  private advance(queue: Queue, signal: number): void {
    if (signal <= this.timelines[queue]) throw violation(`the ${queueNames[queue]} timeline went backwards`);
    this.timelines[queue] = signal;
  }

  private log(lines: readonly string[]): void {
    const entry = allocateReserved(Entry.words * 4);
    const newest = this.shared + Shared.log;
    i32[entry + Entry.lines] = storeReservedText(lines.join('\n'));
    do i32[entry + Entry.older] = atomics.load(i32, newest);
    while (
      atomics.compareExchange(i32, newest, i32[entry + Entry.older], entry) !== i32[entry + Entry.older]
    );
  }
}
