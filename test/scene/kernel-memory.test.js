// What the core offers to kernels, the scene's or a user's: the heap as their memory, and uploads that they fill.
import { BufferUsage, defineCommand, device, enqueue, heap, t } from 'renderpipe';
import { expect, test } from 'vitest';
import { submit } from '../rhi/support/commands.js';
import { refusal } from './refusal.js';
import { withRuntime } from './studio.js';

const ONE_THREAD = { threads: 'none', workers: 0 };

test("the heap is a WebAssembly memory, in which a block's address is its view's offset", async () => {
  await withRuntime('null', ONE_THREAD, () => {
    const block = heap.from(Int32Array.of(1, 2));
    const memory = heap.memory();
    expect(memory).toBeInstanceOf(WebAssembly.Memory);
    new Int32Array(memory.buffer, heap.view(block).byteOffset)[1] += 5;
    expect([...heap.view(block)]).toEqual([1, 7]);
    heap.free(block);
  });
  expect(() => heap.memory()).toThrow(/The shared heap/);
});

const LENGTH = 1024;

/** Fills the first half of an upload, and reads the buffer back. */
const UploadAndRead = defineCommand({
  name: 'UploadAndRead',
  args: { buffer: t.buffer, cleared: t.optional(t.bool) },
  needs: 'immediate',
  returns: t.uint8Array,
  run({ buffer, cleared }, list) {
    // Leaves something behind in the memory that the upload gets.
    heap.free(heap.from(new Uint8Array(LENGTH).fill(9)));
    const block = list.beginUpload(buffer, 0, Uint8Array, LENGTH, { cleared });
    heap.view(block).fill(1, 0, LENGTH / 2);
    list.endUpload(block);
    return list.readBuffer(buffer);
  },
});

test('an upload starts as zeros, unless it is told that it need not', () =>
  withRuntime('vulkan', ONE_THREAD, async () => {
    const buffer = device.createBuffer({ size: LENGTH, usage: BufferUsage.COPY_DST | BufferUsage.COPY_SRC });
    const halves = async (cleared) => {
      const bytes = await enqueue(UploadAndRead, { buffer, cleared });
      return [bytes[LENGTH / 4], bytes[(3 * LENGTH) / 4]];
    };
    expect(await halves(undefined)).toEqual([1, 0]);
    expect(await halves(true)).toEqual([1, 0]);
    expect(await halves(false)).toEqual([1, 9]);
    const list = device.createList();
    device.record(list, (recorder) => {
      const begin = (options) => () => recorder.beginUpload(buffer, 0, Uint8Array, 4, options);
      expect(begin({ clear: false })).toThrow(refusal('RP_BAD_ARGUMENT', /"clear".*"cleared"/));
      expect(begin({ cleared: 'no' })).toThrow(refusal('RP_BAD_ARGUMENT', /cleared/));
    });
    await submit(list);
    device.release(buffer);
  }));
