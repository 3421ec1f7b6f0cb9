import type { ComputePassEncoder } from '../../core.js';
import { dictionary, instance, label, u32, u64 } from '../idl/convert.js';
import type { GPUBuffer } from '../resources/buffer.js';
import { GPUComputePipeline } from '../resources/pipelines.js';
import { STATE } from '../state.js';
import { asBuffer } from './draws.js';
import { Indirect, IndirectCopies } from './indirect.js';
import { GPUPassBase, PassState } from './pass-base.js';
import { COMMAND_BYTES, type ListRecording } from './recording.js';
import { beginTimestamps, timestampWrites } from './timestamps.js';

const computePassDescriptor = dictionary({ label, timestampWrites });
const asPipeline = instance(GPUComputePipeline);

/** An indirect dispatch comes with those that check its arguments. */
const INDIRECT_COMMANDS = 6;

export class GPUComputePassEncoder extends GPUPassBase<PassState<ComputePassEncoder, ListRecording>> {
  #endTimestamps = (): void => {};

  constructor(recording: ListRecording, given: unknown) {
    const { label, timestampWrites } = computePassDescriptor(given, 'the descriptor');
    super(new PassState(recording, 'compute pass', label));
    recording.command('beginComputePass()', (list) => {
      this.#endTimestamps = beginTimestamps(recording, list, timestampWrites);
      this[STATE].rhi = list.beginComputePass({ label });
    });
  }

  setPipeline(given: GPUComputePipeline): void {
    const state = this[STATE];
    const pipeline = asPipeline(given, 'the pipeline')[STATE];
    state.command('setPipeline()', (pass) => pass.setPipeline(state.recording.use(pipeline)));
  }

  dispatchWorkgroups(givenX: number, givenY = 1, givenZ = 1): void {
    const [x, y, z] = [
      u32(givenX, 'the count in x'),
      u32(givenY, 'the count in y'),
      u32(givenZ, 'the count in z'),
    ];
    this[STATE].command('dispatchWorkgroups()', (pass) => pass.dispatchWorkgroups(x, y, z));
    this[STATE].recording.weight += COMMAND_BYTES;
  }

  dispatchWorkgroupsIndirect(givenBuffer: GPUBuffer, givenOffset: number): void {
    const { recording, owner } = this[STATE];
    const [buffer, offset] = [asBuffer(givenBuffer, 'the buffer')[STATE], u64(givenOffset, 'the offset')];
    this[STATE].command('dispatchWorkgroupsIndirect()', (pass) => {
      const handle = recording.use(buffer);
      buffer.requireUsage('INDIRECT');
      buffer.sizeOf(offset, 4 * Indirect.dispatch);
      const copies = new IndirectCopies(owner, false);
      const copy = copies.add(
        handle,
        offset,
        Indirect.dispatch,
        owner.limits.maxComputeWorkgroupsPerDimension,
      );
      copies.record(recording.list);
      pass.dispatchWorkgroupsIndirect(handle, offset, copy);
    });
    recording.weight += INDIRECT_COMMANDS * COMMAND_BYTES;
  }

  end(): void {
    this[STATE].end((pass) => {
      pass.end();
      this.#endTimestamps();
    });
  }
}
