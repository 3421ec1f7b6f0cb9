import type { BindGroupHandle, ComputePassEncoder, ComputePipelineHandle, OpenList } from '../../core.js';
import { dictionary, instance, label, u32, u64 } from '../idl/convert.js';
import type { BufferState, GPUBuffer } from '../resources/buffer.js';
import { GPUComputePipeline } from '../resources/pipelines.js';
import { LIST_BYTES } from '../runtime/host.js';
import { STATE } from '../state.js';
import { asBuffer } from './draws.js';
import { COUNTS_BYTES, guardCounts } from './indirect-dispatch.js';
import { GPUPassBase, type Offsets, PassState } from './pass-base.js';
import { COMMAND_BYTES, type ListRecording } from './recording.js';
import { beginTimestamps, timestampWrites } from './timestamps.js';

const computePassDescriptor = dictionary({ label, timestampWrites });
const asPipeline = instance(GPUComputePipeline);

/** The RHI's pass, which an indirect dispatch has to end and begin again with the same state. */
class ResumablePass {
  #pass: ComputePassEncoder;
  readonly #list: OpenList;
  readonly #label: string;
  #pipeline: ComputePipelineHandle | undefined;
  readonly #groups = new Map<number, [BindGroupHandle | null, Offsets]>();

  constructor(list: OpenList, label: string) {
    this.#list = list;
    this.#label = label;
    this.#pass = list.beginComputePass({ label });
  }

  setPipeline(pipeline: ComputePipelineHandle): void {
    this.#pass.setPipeline(pipeline);
    this.#pipeline = pipeline;
  }

  setBindGroup(index: number, group: BindGroupHandle | null, offsets: Offsets): void {
    this.#pass.setBindGroup(index, group, offsets);
    this.#groups.set(index, [group, offsets]);
  }

  dispatch(x: number, y: number, z: number): void {
    this.#pass.dispatchWorkgroups(x, y, z);
  }

  end(): void {
    this.#pass.end();
  }

  dispatchFrom({ owner, handle }: BufferState, offset: number): void {
    // Only a dispatch from the user's own buffer gets all the RHI's checks, so one goes into a list that never runs.
    const trial = owner.rhi.openList(owner.rhi.createList({ label: this.#label }));
    try {
      this.#resumeIn(trial).dispatchWorkgroupsIndirect(handle, offset);
      this.#pass.end();
      const counts = guardCounts(owner, this.#list, handle, offset);
      this.#pass = this.#resumeIn(this.#list);
      this.#pass.dispatchWorkgroupsIndirect(counts);
    } finally {
      trial.discard();
      owner.host.weigh(LIST_BYTES);
    }
  }

  #resumeIn(list: OpenList): ComputePassEncoder {
    const pass = list.beginComputePass({ label: this.#label });
    if (this.#pipeline !== undefined) pass.setPipeline(this.#pipeline);
    for (const [index, [group, offsets]] of this.#groups) pass.setBindGroup(index, group, offsets);
    return pass;
  }
}

export class GPUComputePassEncoder extends GPUPassBase<PassState<ResumablePass, ListRecording>> {
  #endTimestamps = (): void => {};

  constructor(recording: ListRecording, given: unknown) {
    const { label, timestampWrites } = computePassDescriptor(given, 'the descriptor');
    super(new PassState(recording, 'compute pass', label));
    recording.command('beginComputePass()', (list) => {
      this.#endTimestamps = beginTimestamps(recording, list, timestampWrites);
      this[STATE].rhi = new ResumablePass(list, label);
    });
  }

  setPipeline(given: GPUComputePipeline): void {
    const state = this[STATE];
    const pipeline = asPipeline(given, 'the pipeline')[STATE];
    state.command('setPipeline()', (rhi) => rhi.setPipeline(state.recording.use(pipeline)));
  }

  dispatchWorkgroups(givenX: number, givenY = 1, givenZ = 1): void {
    const [x, y, z] = [
      u32(givenX, 'the count in x'),
      u32(givenY, 'the count in y'),
      u32(givenZ, 'the count in z'),
    ];
    this[STATE].command('dispatchWorkgroups()', (rhi) => rhi.dispatch(x, y, z));
    this[STATE].recording.weight += COMMAND_BYTES;
  }

  dispatchWorkgroupsIndirect(givenBuffer: GPUBuffer, givenOffset: number): void {
    const state = this[STATE];
    const [buffer, offset] = [asBuffer(givenBuffer, 'the buffer')[STATE], u64(givenOffset, 'the offset')];
    state.command('dispatchWorkgroupsIndirect()', (rhi) => {
      state.recording.use(buffer);
      buffer.sizeOf(offset, COUNTS_BYTES);
      rhi.dispatchFrom(buffer, offset);
    });
    state.recording.weight += 3 * COMMAND_BYTES;
  }

  end(): void {
    this[STATE].end((rhi) => {
      rhi.end();
      this.#endTimestamps();
    });
  }
}
