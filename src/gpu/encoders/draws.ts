// The hot path (benchmark: gpu-draws-dawn). Each call converts its arguments, and goes straight to the RHI's recorder.
import type { BundleEncoder } from '../../core.js';
import { i32, instance, u32, u64 } from '../idl/convert.js';
import { indexFormat } from '../idl/enums.js';
import { GPUBuffer } from '../resources/buffer.js';
import { GPURenderPipeline } from '../resources/pipelines.js';
import { STATE } from '../state.js';
import { Indirect, IndirectCopies } from './indirect.js';
import { GPUPassBase, type PassState } from './pass-base.js';
import { ListRecording } from './recording.js';

export const asBuffer = instance(GPUBuffer);
const asPipeline = instance(GPURenderPipeline);

export class GPURenderCommands<Inside extends PassState<BundleEncoder>> extends GPUPassBase<Inside> {
  setPipeline(pipeline: GPURenderPipeline): void {
    const pass = this[STATE];
    try {
      const state = (pipeline instanceof GPURenderPipeline ? pipeline : asPipeline(pipeline, 'the pipeline'))[
        STATE
      ];
      pass.rhi.setPipeline(pass.recording.use(state));
    } catch (thrown) {
      pass.fail(thrown, 'setPipeline()');
    }
  }

  setVertexBuffer(givenSlot: number, buffer: GPUBuffer | null, givenOffset = 0, givenSize?: number): void {
    const pass = this[STATE];
    try {
      const slot = u32(givenSlot, 'the slot');
      const offset = u64(givenOffset, 'the offset');
      const size = givenSize === undefined ? undefined : u64(givenSize, 'the size');
      if (buffer == null) pass.rhi.setVertexBuffer(slot, null, offset, size);
      else {
        const state = (buffer instanceof GPUBuffer ? buffer : asBuffer(buffer, 'the buffer'))[STATE];
        pass.rhi.setVertexBuffer(slot, pass.recording.use(state), offset, state.sizeOf(offset, size));
      }
    } catch (thrown) {
      pass.fail(thrown, 'setVertexBuffer()');
    }
  }

  setIndexBuffer(buffer: GPUBuffer, givenFormat: GPUIndexFormat, givenOffset = 0, givenSize?: number): void {
    const pass = this[STATE];
    try {
      const state = (buffer instanceof GPUBuffer ? buffer : asBuffer(buffer, 'the buffer'))[STATE];
      const isKnown = givenFormat === 'uint16' || givenFormat === 'uint32';
      const format = isKnown ? givenFormat : indexFormat(givenFormat, 'the format');
      const offset = u64(givenOffset, 'the offset');
      const size = givenSize === undefined ? undefined : u64(givenSize, 'the size');
      pass.rhi.setIndexBuffer(pass.recording.use(state), format, offset, state.sizeOf(offset, size));
      pass.indexCount = (size ?? state.size - offset) >>> (format === 'uint16' ? 1 : 2);
    } catch (thrown) {
      pass.fail(thrown, 'setIndexBuffer()');
    }
  }

  draw(vertexCount: number, instanceCount = 1, firstVertex = 0, firstInstance = 0): void {
    const pass = this[STATE];
    try {
      pass.rhi.draw(
        u32(vertexCount, 'vertexCount'),
        u32(instanceCount, 'instanceCount'),
        u32(firstVertex, 'firstVertex'),
        u32(firstInstance, 'firstInstance'),
      );
      pass.draws++;
    } catch (thrown) {
      pass.fail(thrown, 'draw()');
    }
  }

  drawIndexed(
    indexCount: number,
    instanceCount = 1,
    firstIndex = 0,
    baseVertex = 0,
    firstInstance = 0,
  ): void {
    const pass = this[STATE];
    try {
      pass.rhi.drawIndexed(
        u32(indexCount, 'indexCount'),
        u32(instanceCount, 'instanceCount'),
        u32(firstIndex, 'firstIndex'),
        i32(baseVertex, 'baseVertex'),
        u32(firstInstance, 'firstInstance'),
      );
      pass.draws++;
    } catch (thrown) {
      pass.fail(thrown, 'drawIndexed()');
    }
  }

  drawIndirect(buffer: GPUBuffer, offset: number): void {
    drawFrom(this[STATE], 'drawIndirect', buffer, offset, Indirect.draw);
  }

  drawIndexedIndirect(buffer: GPUBuffer, offset: number): void {
    drawFrom(this[STATE], 'drawIndexedIndirect', buffer, offset, Indirect.indexedDraw);
  }
}

function drawFrom(
  pass: PassState<BundleEncoder>,
  method: 'drawIndirect' | 'drawIndexedIndirect',
  buffer: GPUBuffer,
  givenOffset: number,
  kind: number,
): void {
  try {
    const { owner, recording } = pass;
    const state = asBuffer(buffer, 'the buffer')[STATE];
    const offset = u64(givenOffset, 'the offset');
    const handle = recording.use(state);
    state.sizeOf(offset, 4 * kind);
    const isAlwaysValid = kind === Indirect.draw && owner.features.has('indirect-first-instance');
    if (isAlwaysValid) pass.rhi[method](handle, offset);
    else {
      pass.copies ??= new IndirectCopies(owner, !(recording instanceof ListRecording));
      pass.rhi[method](handle, offset, pass.copies.add(handle, offset, kind, pass.indexCount));
    }
    pass.draws++;
  } catch (thrown) {
    pass.fail(thrown, `${method}()`);
  }
}
